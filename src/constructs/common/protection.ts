import { Construct } from 'constructs';
import { buildCacheDestination, buildCacheOf, isolateBuilds } from './build-cache';
import { validate } from './checks';
import { addBudget } from './disruption-budget';
import { Emitter } from './emitter';
import { nameFromId } from './names';
import { destinationsOf, NetworkUse } from './network-needs';
import { addNetworkPolicy } from './network-policy';
import { PodTemplate } from './pod-template';
import { NetworkDestination, NetworkIsolation, PoolSettings } from './pool-settings';
import { DockerSettings, registryCacheDestination, registryCacheOf } from './registry-cache';
import { show, within } from '../../rules/problem';

const JOB_POD_LABEL = 'cdk8s-actions-runners/job-of';

const KEEP_NODE: Record<string, string> = {
  'karpenter.sh/do-not-disrupt': 'true',
  'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
};

/** No runner's owner has a scale, so Kubernetes takes only a whole `minAvailable`. This one is never met. */
const NO_EVICTIONS = { minAvailable: 1_000_000 };

export function isolationOf({ networkIsolation }: PoolSettings): NetworkIsolation | undefined {
  return networkIsolation?.enabled === false ? undefined : networkIsolation;
}

/** The settings in force that select job pods by their label, or change them. */
export function selectingSettings(settings: PoolSettings): string[] {
  return [
    isolationOf(settings) && 'networkIsolation',
    settings.blockDrains && 'blockDrains',
    buildCacheOf(settings) && 'buildCache',
  ].flatMap((key) => key || []);
}

/** The hook gives job pods nothing that names their pool. */
export function jobPodLabels(stem: string): Record<string, string> {
  return { [JOB_POD_LABEL]: nameFromId(stem, 63) };
}

/** What `surviveScaleDown` lays under a runner's or a job's pod. */
export function scaleDownTemplate({ surviveScaleDown }: PoolSettings): PodTemplate | undefined {
  return surviveScaleDown ? { metadata: { annotations: KEEP_NODE } } : undefined;
}

export interface ProtectedPods extends NetworkUse {
  /** Starts the names of the objects, and differs between pools of one name but different kinds. */
  readonly stem: string;
  /** The labels that the controller gives runner pods, so that protection starts without replacing them. */
  readonly podSelector: Record<string, string>;
  readonly hasJobPods: boolean;
}

/** Checks a pool's protections against its finished pods, and gives what its policies let out. */
function validateProtection(pool: Construct, settings: PoolSettings, use: NetworkUse): NetworkDestination[] {
  const isolation = isolationOf(settings);
  let destinations: NetworkDestination[] = [];
  validate(pool, (report) => {
    if (isolation) destinations = destinationsOf(isolation, use, within(report, 'networkIsolation'));
    if (isolation && use.pods.some(({ spec }) => spec?.hostNetwork)) {
      report(['networkIsolation'], 'no-effect', 'does nothing for a pod with hostNetwork', 'remove one of them');
    }
    for (const { metadata } of settings.surviveScaleDown ? use.pods : []) {
      for (const [key, value] of Object.entries(KEEP_NODE)) {
        const given = metadata?.annotations?.[key];
        const message = `is undone by the annotation ${key} (${show(given)})`;
        if (given !== value) report(['surviveScaleDown'], 'conflict', message, 'remove one of them');
      }
    }
  });
  return destinations;
}

/** Adds a NetworkPolicy and a PodDisruptionBudget for the runners, and again for job pods, as the settings ask. */
export function addProtection(emitter: Emitter, settings: DockerSettings, pods: ProtectedPods): void {
  let destinations = validateProtection(emitter.scope, settings, pods);
  const isolation = isolationOf(settings);
  const registryCache = registryCacheOf(settings);
  if (registryCache) destinations = [...destinations, registryCacheDestination(registryCache)];
  const cache = buildCacheOf(settings);
  if (isolation && cache) {
    isolateBuilds(emitter, cache, {
      name: `${pods.stem}-build-steps`,
      destinations,
      privateRanges: isolation.privateRanges,
    });
    destinations = [...destinations, buildCacheDestination(cache)];
  }
  const jobs = pods.hasJobPods ? jobPodLabels(pods.stem) : undefined;
  const roles = [
    ['Runner', pods.podSelector, jobs],
    ['Job', jobs, pods.podSelector],
  ] as const;
  for (const [role, selector, partners] of roles) {
    if (!selector) continue;
    const name = `${pods.stem}-${role.toLowerCase()}s`;
    if (isolation) {
      const { privateRanges } = isolation;
      addNetworkPolicy(emitter, `${role}NetworkPolicy`, { name, selector, partners, destinations, privateRanges });
    }
    if (settings.blockDrains) addBudget(emitter, `${role}DisruptionBudget`, { name, selector }, NO_EVICTIONS);
  }
}
