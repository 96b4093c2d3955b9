// Keeps room for runners with placeholder pods. A quota counts a pod before the scheduler can displace another for it,
// so they live outside the pool's namespace.
import { ApiObject } from 'cdk8s';
import { validate } from './checks';
import { Emitter, emitterFor } from './emitter';
import { ARGO_SYNC_WAVE } from './gitops';
import { hashOf, nameFromId } from './names';
import { Placeholder, placeholderPodOf, requestsOf } from './placeholder-pod';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import { ResourceMeta } from '../../apis/resource';
import { POOL_ANNOTATION } from '../../fleet/owners';
import { Report } from '../../rules/problem';
import { runnerOf } from '../../upstream';

export const SPARE_CAPACITY = { 'app.kubernetes.io/component': 'spare-capacity' };

/** The lowest for which Cluster Autoscaler adds a node. Karpenter adds one for any. */
const PRIORITY = -10;

export interface SparePool extends Pick<Placeholder, 'namespace' | 'defaultResources' | 'imageRegistry'> {
  /** Differs between the pools of a namespace. */
  readonly stem: string;
  /** The labels that the controller gives runner pods. */
  readonly podSelector: Record<string, string>;
  /** The finished pods of one job. */
  readonly runner: PodTemplate;
  readonly job?: PodTemplate;
  readonly isJobOnRunnersNode?: boolean;
  /** Such a pod displaces nothing, and its node turns it away if placeholders have the room. */
  readonly jobPassesSchedulerBy?: boolean;
  readonly maxRunners?: number;
  readonly controllerNamespace: string;
  /** A namespace that a controller has prepared for placeholders, along with a PriorityClass of the same name. */
  readonly preparedNamespace?: string;
}

/** Adds the objects of a pool's `spareCapacity`, which must be above 0, after the pool's own object. */
export function addSpareCapacity({ scope }: Emitter, settings: PoolSettings & ResourceMeta, pool: SparePool): void {
  const { namespace, stem, runner, job, preparedNamespace } = pool;
  const groups = job && !pool.isJobOnRunnersNode ? [[runner], [job]] : [job ? [runner, job] : [runner]];
  const needsRoom = (pods: PodTemplate[]): boolean => Object.keys(requestsOf(pods, pool.defaultResources)).length > 0;
  validate(scope, (report) => checkSpareCapacity(settings.spareCapacity!, pool, groups.some(needsRoom), report));

  // With the hash, the pool "b-c" in "a" differs from "c" in "a-b".
  const name = `${nameFromId(`${namespace}-${stem}`, 45)}-spare-${hashOf([namespace, stem], 4)}`;
  const owner = ApiObject.of(scope);
  const meta = {
    labels: { ...settings.labels, ...SPARE_CAPACITY },
    annotations: { ...settings.annotations, [POOL_ANNOTATION]: `${owner.kind}/${namespace}/${owner.name}` },
  };
  const emitter = emitterFor(scope, preparedNamespace ?? pool.controllerNamespace, meta);
  if (!preparedNamespace) addPlaceholderPriority(emitter, 'SparePriority', name);

  for (const pods of groups.filter((group) => group[0] === runner || needsRoom(group))) {
    const isRunner = pods[0] === runner;
    const instance = isRunner ? name : `${name}-jobs`;
    const selector = { ...SPARE_CAPACITY, 'app.kubernetes.io/instance': instance };
    const podLabels = { ...pods[0].metadata?.labels, ...(isRunner && pool.podSelector) };
    const template = placeholderPodOf({
      ...pool,
      pods,
      runnerImage: runnerOf(runner.spec)!.image,
      podLabels,
      selector,
      priorityClassName: preparedNamespace ?? name,
    });
    // A rolling update would have nodes added for its surge.
    const strategy = { type: 'Recreate' };
    const replicas = settings.paused ? 0 : settings.spareCapacity;
    const spec = { replicas, selector: { matchLabels: selector }, strategy, template };
    // Argo CD would hold the pool back until the placeholders have nodes.
    const annotations = { [ARGO_SYNC_WAVE]: '2' };
    const id = isRunner ? 'SpareRunners' : 'SpareJobs';
    emitter.add(id, 'apps/v1/Deployment', instance, { spec }, { labels: selector, annotations });
  }
}

export function addPlaceholderPriority(emitter: Emitter, id: string, name: string): void {
  const description = 'Placeholders that keep room for GitHub Actions runners.';
  const body = { value: PRIORITY, preemptionPolicy: 'Never', description };
  emitter.add(id, 'scheduling.k8s.io/v1/PriorityClass', name, body, { labels: SPARE_CAPACITY });
}

function checkSpareCapacity(count: number, pool: SparePool, needsRoom: boolean, report: Report): void {
  const { runner, job, maxRunners = Infinity } = pool;
  const path = ['spareCapacity'];
  if (!needsRoom) {
    const message = `(${count}) keeps no room, since the pool's pods request no resources`;
    report(path, 'no-effect', message, 'set resources.requests, or set this to 0');
  }
  if (count > maxRunners) {
    report(path, 'out-of-range', `(${count}) exceeds the pool's ${maxRunners} runners at most`, 'lower it');
  }
  if ([runner, job].some((pod) => pod?.spec!.preemptionPolicy === 'Never')) {
    report(path, 'conflict', 'keeps room that a pod with preemptionPolicy Never cannot take', 'remove one of them');
  }
  if (pool.jobPassesSchedulerBy) {
    const message = "would take room from this pool's job pods, which are placed without the scheduler";
    report(path, 'conflict', message, "set it to 0, or use a RunnerScaleSet with the library's own hook settings");
  }
  if (runner.spec!.nodeName) {
    report(path, 'conflict', 'needs the scheduler, which nodeName passes by', 'use nodeSelector');
  }
  if ([runner, job].some((pod) => pod?.spec!.resourceClaims?.length)) {
    report(path, 'unsupported', 'cannot hold resourceClaims, which belong to a namespace', 'set it to 0');
  }
}
