import * as kinds from './kinds';
import { ancestry, identityOf, isA, KubeObject, reference } from './objects';
import { labelOf } from './owners';
import { Kind } from '../upstream';
import { POOL_NAME_LABEL } from '../upstream/scale-set';

/** A runner, a pod or a set of them, and the pool that it was made for. */
export interface PoolMember {
  readonly object: KubeObject;
  readonly pool: KubeObject;
}

/** The kinds to read for `runnersOf`. A scale set's runners tell more than their pods. */
export function runnerKindsOf(pools: readonly KubeObject[]): Kind[] {
  const has = (...wanted: Kind[]): boolean => pools.some((pool) => isA(pool, ...wanted));
  return [
    ...(has(kinds.SCALE_SET) ? [kinds.EPHEMERAL_RUNNER] : []),
    ...(has(kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_REPLICA_SET) ? [kinds.RUNNER_REPLICA_SET, kinds.RUNNER] : []),
    ...(has(kinds.RUNNER_SET) ? [kinds.STATEFUL_SET] : []),
    ...(pools.some((pool) => !isA(pool, kinds.SCALE_SET)) ? [kinds.POD] : []),
  ];
}

/** What the controllers have made for these pools, among live `objects`. */
export function runnersOf(pools: readonly KubeObject[], objects: readonly KubeObject[]): PoolMember[] {
  if (!pools.length) return [];
  const types = runnerKindsOf(pools);
  const candidates = objects.filter((object) => isA(object, ...types));
  const ownersOf = ancestry([...candidates, ...pools]);
  const wanted = new Map(pools.map((pool) => [identityOf(pool), pool]));
  // A long name is shortened in the label, on the pool and its runners alike.
  const labelled = new Map(
    pools.filter((pool) => isA(pool, kinds.SCALE_SET)).map((pool) => [scaleSetLabelOf(pool), pool]),
  );
  return candidates.flatMap((object) => {
    const owners = ownersOf(object);
    const pool = isA(object, kinds.EPHEMERAL_RUNNER)
      ? labelled.get(scaleSetLabelOf(object))
      : (owners.length ? owners : poolNamedBy(object)).map((owner) => wanted.get(identityOf(owner))).find(Boolean);
    return pool ? { object, pool } : [];
  });
}

/** Only a scale set's runner says whether it has a job. Any other pod that runs may have one. */
export function mayHaveJob(object: KubeObject): boolean {
  const { status = {} } = object;
  if (isA(object, kinds.POD)) return status.phase === 'Running';
  return !!(status.jobRequestId || status.jobId) && !['Succeeded', 'Failed'].includes(status.phase);
}

function scaleSetLabelOf(object: KubeObject): string {
  return `${object.metadata.namespace}/${labelOf(object, POOL_NAME_LABEL) ?? object.metadata.name}`;
}

/** A legacy pod outlives its Runner or StatefulSet, still held by a finalizer, and then only a label names its pool. */
function poolNamedBy({ metadata: { labels, namespace, ownerReferences } }: KubeObject): KubeObject[] {
  const kind = ownerReferences?.[0]?.kind === kinds.STATEFUL_SET.kind ? kinds.RUNNER_SET : kinds.RUNNER_DEPLOYMENT;
  const name = ownerReferences && labels?.[kinds.nameLabelOf(kind)];
  return name ? [reference(kind, name, namespace)] : [];
}
