import { deletableIn } from './garo';
import { count } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { releasedWith, runnerFinalizersOf } from '../../../fleet/finalizers';
import * as kinds from '../../../fleet/kinds';
import {
  ancestry,
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  namespacesOf,
  reference,
  titlesOf,
} from '../../../fleet/objects';
import { Kind } from '../../../upstream';
import { CLEANUP_FINALIZER } from '../../../upstream/scale-set';
import { Cluster, Log } from '../../client/cluster';
import { liveObjects, podsOf } from '../../client/live';
import { Step } from '../step';

const LEGACY_PARTS = [kinds.RUNNER_REPLICA_SET, kinds.RUNNER];

type Action = (cluster: Cluster, objects: readonly KubeObject[]) => Promise<void>;

export interface Ways {
  readonly report: Log;
  /** Deletes what is neither a pool nor a controller, where pruning has to do that in a way of its own. */
  readonly removeRest?: Action;
}

/** With `hasSuccessor`, another controller serves the pools that stay, and the guards of the old one would keep it. */
export function removalSteps(
  cluster: Cluster,
  fleet: readonly KubeObject[],
  others: readonly KubeObject[],
  hasSuccessor: boolean,
  ways: Ways,
): Step[] {
  const autoscalers = fleet.filter((object) => isA(object, kinds.AUTOSCALER));
  const pools = fleet.filter((object) => !isA(object, kinds.AUTOSCALER));
  const legacy = pools.filter((pool) => isA(pool, kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET, kinds.RUNNER_REPLICA_SET));
  const garo = pools.filter((pool) => isA(pool, kinds.GARO_POOL) && pool.spec);
  // Webhooks go first: one that outlived its controller would refuse every later pool.
  const workloads = [...kinds.WEBHOOK_CONFIGURATIONS, kinds.DEPLOYMENT].flatMap((kind) =>
    others.filter((object) => isA(object, kind)),
  );
  const guards = others.filter(kinds.isGuard).reverse();
  const rest = others.filter((object) => !workloads.includes(object) && !kinds.isGuard(object)).reverse();

  const step = (title: string, batch: readonly KubeObject[], run: Action, isListed = true): Step[] =>
    batch.length ? [{ title, objects: isListed ? batch : undefined, run: () => run(cluster, batch) }] : [];
  const removingGuards = step('Delete the guards', guards, remove);
  return [
    ...step(`Delete ${count(autoscalers.length, 'autoscaler')}`, autoscalers, remove),
    ...step(
      `Scale ${count(legacy.length, 'legacy pool')} to zero, and wait for running jobs`,
      legacy,
      drainLegacy,
      false,
    ),
    ...step(
      `Delete the pods of ${count(garo.length, 'garo pool')}, each once its job has ended`,
      garo,
      (...args) => drainGaro(...args, ways.report),
      false,
    ),
    ...step(`Delete ${count(pools.length, 'pool')}, and wait for the controller to clean up`, pools, removePools),
    ...(hasSuccessor ? removingGuards : []),
    ...step('Delete the controllers, and wait for their pods', workloads, removeWorkloads),
    ...step(`Delete ${count(rest.length, 'other object')}`, rest, ways.removeRest ?? removeRest),
    ...(hasSuccessor ? [] : removingGuards),
  ];
}

/** The runners and pods of legacy and garo pools. A scale set needs no such care: its finalizer outlasts its parts. */
export async function dependentsOf(
  cluster: Cluster,
  fleet: readonly KubeObject[],
): Promise<{ object: KubeObject; pool: KubeObject }[]> {
  const pools = fleet.filter((pool) => kinds.isPool(pool) && !isA(pool, kinds.SCALE_SET));
  const namespaces = namespacesOf(pools);
  const objects = await liveObjects(cluster, partKindsOf(pools), namespaces);
  const ownersOf = ancestry([...objects, ...pools]);
  const wanted = new Map(pools.map((pool) => [identityOf(pool), pool]));
  return objects.flatMap((object) => {
    const owners = ownersOf(object);
    const candidates = owners.length ? owners : poolNamedBy(object);
    const pool = candidates.map((owner) => wanted.get(identityOf(owner))).find(Boolean);
    return pool ? { object, pool } : [];
  });
}

export function partKindsOf(pools: readonly KubeObject[]): Kind[] {
  const has = (...wanted: Kind[]): boolean => pools.some((pool) => isA(pool, ...wanted));
  return [
    ...(has(kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_REPLICA_SET) ? LEGACY_PARTS : []),
    ...(has(kinds.RUNNER_SET) ? [kinds.STATEFUL_SET] : []),
    kinds.POD,
  ];
}

/** A legacy pod outlives its Runner or StatefulSet, still held by a finalizer, and then only a label names its pool. */
function poolNamedBy({ metadata: { labels, namespace, ownerReferences } }: KubeObject): KubeObject[] {
  const kind = ownerReferences?.[0]?.kind === kinds.STATEFUL_SET.kind ? kinds.RUNNER_SET : kinds.RUNNER_DEPLOYMENT;
  const name = ownerReferences && labels?.[kinds.nameLabelOf(kind)];
  return name ? [reference(kind, name, namespace)] : [];
}

async function runnersOf(cluster: Cluster, pools: readonly KubeObject[]): Promise<KubeObject[]> {
  return (await dependentsOf(cluster, pools))
    .map(({ object }) => object)
    .filter((object) => isA(object, kinds.POD, kinds.RUNNER));
}

function lingering(objects: readonly KubeObject[]): string | undefined {
  if (!objects.length) return undefined;
  return `${titlesOf(objects)} is still there. Run this again when its jobs have ended; "actions-runners doctor" shows other causes`;
}

/** A scale-down unregisters each runner before its pod is deleted, so no job is lost however long it takes. */
async function drainLegacy(cluster: Cluster, pools: readonly KubeObject[]): Promise<void> {
  const runners = await runnersOf(cluster, pools);
  // Without finalizers there may be no controller either, to admit the patch and to act on it.
  if (!runners.some((runner) => runnerFinalizersOf(runner).length)) return;
  await cluster.merge(pools, { spec: { replicas: 0 } });
  await cluster.waitFor('the runners to stop', () => stragglers(cluster, pools, runners));
}

/** Names the pools' runners, or else whatever is left of `known`. */
async function stragglers(
  cluster: Cluster,
  pools: readonly KubeObject[],
  known: readonly KubeObject[],
): Promise<string | undefined> {
  return lingering(await runnersOf(cluster, pools)) ?? lingering(await cluster.get(known));
}

/**
 * The operator releases pods only while their pool exists, and always keeps one runner. A template without containers
 * stops it from making new ones; applying the pool again restores it.
 */
async function drainGaro(cluster: Cluster, pools: readonly KubeObject[], report: Log): Promise<void> {
  const mayEnd = deletableIn(cluster, report);
  await cluster.merge(pools, { spec: { podTemplateSpec: { spec: { containers: [] } } } });
  await cluster.waitFor('the operator to unregister the runners', async () => {
    const pods = await dependentsOf(cluster, pools);
    const ending: KubeObject[] = [];
    for (const { object, pool } of pods) {
      if (!isTerminating(object) && (await mayEnd(object, pool))) ending.push(object);
    }
    await cluster.delete(ending);
    return lingering(pods.map(({ object }) => object));
  });
}

async function removePools(cluster: Cluster, pools: readonly KubeObject[]): Promise<void> {
  const runners = await runnersOf(cluster, pools);
  await cluster.delete(pools);
  await cluster.waitFor('the pools to go', () => stragglers(cluster, pools, [...pools, ...runners]));
}

export async function remove(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  await cluster.delete(objects);
  await cluster.waitFor('the objects to go', async () => lingering(await cluster.get(objects)));
}

/** A controller needs its rights until it has stopped. */
async function removeWorkloads(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  await remove(cluster, objects);
  for (const controller of controllersAmong(objects)) {
    await cluster.waitFor('the controller to stop', async () => lingering(await podsOf(cluster, controller)));
  }
}

/** A pool that no controller ever accepted leaves the cleanup finalizer on its objects, and nothing else removes it. */
async function removeRest(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const held = await stillHeld(cluster, objects);
  const pools = await liveObjects(cluster, [kinds.SCALE_SET], namespacesOf(held));
  const claimed = new Set(pools.flatMap(releasedWith).map(identityOf));
  const unclaimed = held.filter((object) => !claimed.has(identityOf(object)));
  await cluster.release(unclaimed, (name) => name === CLEANUP_FINALIZER);
  await remove(cluster, objects);
}

/** The live versions of those objects that have the cleanup finalizer. */
export async function stillHeld(cluster: Cluster, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  const isHeld = ({ metadata }: KubeObject): boolean => metadata.finalizers?.includes(CLEANUP_FINALIZER) ?? false;
  return (await cluster.get(objects.filter(isHeld))).filter(isHeld);
}
