import { hasEnded } from './runners';
import { Survey } from './survey';
import { count } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { legacySettingsOf, POD, SCALE_SET } from '../../fleet/kinds';
import { isA, isTerminating, KubeObject, qualifiedName, titleOf } from '../../fleet/objects';
import { runsOnOf } from '../../fleet/scale-sets';
import { scopeTitle } from '../../fleet/scope';
import { Container, EnvVar } from '../../k8s';
import { Family } from '../../upstream';
import { REGISTRATION_VARIABLES } from '../../upstream/garo';
import { Finding } from '../../rules/finding';

export interface ControllerRow {
  readonly type: Family;
  readonly namespace: string;
  readonly name: string;
  readonly version?: string;
  readonly ready: number;
  readonly replicas: number;
  /** Absent when it watches all namespaces. */
  readonly watches?: readonly string[];
}

/** How a workflow asks for a pool. */
interface Address {
  readonly runsOn: string;
  readonly labels: readonly string[];
  /** Absent for the default group. */
  readonly group?: string;
}

export interface PoolRow extends Address {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly github?: string;
  readonly min?: number;
  readonly max?: number;
  /** Absent when pods could not be seen. */
  readonly pods?: { readonly running: number; readonly total: number };
  readonly controller?: string;
}

export function controllerRow({ family, namespace, deployment, version, watched }: Controller): ControllerRow {
  return {
    type: family,
    namespace,
    name: deployment.metadata.name,
    version,
    ready: deployment.status?.readyReplicas ?? 0,
    replicas: deployment.spec.replicas,
    watches: watched,
  };
}

export function poolRows(survey: Survey): PoolRow[] {
  return survey.pools.map((pool) => {
    const { kind, metadata, spec = {} } = pool;
    const autoscaler = survey.autoscalerOf(pool)?.spec;
    const runners = survey.runnerPodsOf(pool);
    const running = runners.filter(({ status }) => status?.phase === 'Running').length;
    const [controller] = survey.fleet.watchersOf(pool);
    return {
      kind,
      namespace: metadata.namespace!,
      name: metadata.name,
      github: scopeTitle(pool) || undefined,
      min: spec.minRunners ?? autoscaler?.minReplicas ?? spec.replicas,
      max: spec.maxRunners ?? autoscaler?.maxReplicas ?? spec.replicas,
      pods: survey.fleet.sees(POD, metadata.namespace) ? { running, total: runners.length } : undefined,
      controller: controller && qualifiedName(controller.deployment),
      ...addressOf(pool),
    };
  });
}

export function addressOf(pool: KubeObject): Address {
  const { runnerScaleSetLabels, runnerGroup, podTemplateSpec } = pool.spec ?? {};
  if (isA(pool, SCALE_SET)) {
    return { runsOn: runsOnOf(pool), labels: runnerScaleSetLabels ?? [], group: runnerGroup || undefined };
  }
  const env: EnvVar[] = podTemplateSpec?.spec?.containers?.flatMap((container: Container) => container.env ?? []) ?? [];
  const variable = (wanted: string): string | undefined => env.find(({ name }) => name === wanted)?.value || undefined;
  const { labels, group } = legacySettingsOf(pool);
  return {
    runsOn: 'self-hosted',
    labels: labels ?? variable(REGISTRATION_VARIABLES.labels)?.split(',') ?? [],
    group: group || variable(REGISTRATION_VARIABLES.group),
  };
}

/** A legacy pool without an autoscaler has a size, and no maximum to reach. */
export function* checkCapacity(survey: Survey): Generator<Finding> {
  for (const pool of survey.pools.filter((candidate) => !isTerminating(candidate))) {
    const max = pool.spec?.maxRunners ?? survey.autoscalerOf(pool)?.spec.maxReplicas;
    const pods = survey.runnerPodsOf(pool).filter((pod) => !hasEnded(pod));
    const runners = Math.max(pods.length, pool.status?.currentRunners ?? 0);
    if (max === undefined || runners < max) continue;
    yield {
      code: 'pool-full',
      severity: 'note',
      subject: titleOf(pool),
      message: `It has ${count(runners, 'runner')}, and its maxRunners is ${max}. While all are busy, further jobs wait.`,
      fix: 'If jobs wait too long, raise maxRunners.',
    };
  }
}
