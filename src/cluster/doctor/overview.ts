import { hasEnded } from './runners';
import { Survey } from './survey';
import { count } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { POD } from '../../fleet/kinds';
import { isPaused, limitsOf } from '../../fleet/limits';
import { isTerminating, qualifiedName, titleOf } from '../../fleet/objects';
import { RunsOn, runsOnFor } from '../../fleet/runs-on';
import { scopeTitle } from '../../fleet/scope';
import { Finding } from '../../rules/finding';
import { Family } from '../../upstream';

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

export interface PoolRow extends RunsOn {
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
    const { kind, metadata } = pool;
    const runners = survey.runnerPodsOf(pool);
    const running = runners.filter(({ status }) => status?.phase === 'Running').length;
    const [controller] = survey.fleet.watchersOf(pool);
    return {
      kind,
      namespace: metadata.namespace!,
      name: metadata.name,
      github: scopeTitle(pool) || undefined,
      ...limitsOf(pool, survey.autoscalerOf(pool)),
      pods: survey.fleet.sees(POD, metadata.namespace) ? { running, total: runners.length } : undefined,
      controller: controller && qualifiedName(controller.deployment),
      ...runsOnFor(pool),
    };
  });
}

/** A legacy pool without an autoscaler has a size, and no maximum to reach. */
export function* checkCapacity(survey: Survey): Generator<Finding> {
  for (const pool of survey.pools.filter((candidate) => !isTerminating(candidate))) {
    if (isPaused(pool, survey.autoscalerOf(pool))) {
      yield {
        code: 'pool-paused',
        severity: 'note',
        subject: titleOf(pool),
        message: 'It is paused, or its maximum is 0, so jobs that ask for it wait.',
        fix: 'To resume it, remove paused and apply.',
      };
      continue;
    }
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
