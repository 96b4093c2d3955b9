import { deletableIn } from './garo';
import { lingering, remove } from './remove';
import { removeOnceUnused, removeRest } from './unused';
import { count } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { runnerFinalizersOf } from '../../../fleet/finalizers';
import * as kinds from '../../../fleet/kinds';
import { isA, isTerminating, KubeObject, namespacesOf } from '../../../fleet/objects';
import { PoolMember, runnerKindsOf, runnersOf } from '../../../fleet/runners';
import { Cluster, Log } from '../../client/cluster';
import { liveObjects, podsOf } from '../../client/live';
import { Step } from '../step';

type Action = (cluster: Cluster, objects: readonly KubeObject[]) => Promise<void>;

export interface RemovalOptions {
  readonly report: Log;
  /** Whether pools live on, whose old runners may still use what is deleted. */
  readonly isPruning?: boolean;
  /** Whether another controller serves the pools that stay. The guards of the old one would then keep it. */
  readonly hasSuccessor?: boolean;
}

export function removalSteps(
  cluster: Cluster,
  deleted: readonly KubeObject[],
  { report, isPruning, hasSuccessor }: RemovalOptions,
): Step[] {
  const fleet = deleted.filter(kinds.familyOf);
  const others = deleted.filter((object) => !kinds.familyOf(object));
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
      (...args) => drainGaro(...args, report),
      false,
    ),
    ...step(`Delete ${count(pools.length, 'pool')}, and wait for the controller to clean up`, pools, removePools),
    ...(hasSuccessor ? removingGuards : []),
    ...step('Delete the controllers, and wait for their pods', workloads, removeWorkloads),
    ...step(`Delete ${count(rest.length, 'other object')}`, rest, isPruning ? removeOnceUnused : removeRest),
    ...(hasSuccessor ? [] : removingGuards),
  ];
}

/** The runners and pods of legacy and garo pools. A scale set needs no such care: its finalizer outlasts its parts. */
async function liveRunners(cluster: Cluster, fleet: readonly KubeObject[]): Promise<PoolMember[]> {
  const pools = fleet.filter((pool) => kinds.isPool(pool) && !isA(pool, kinds.SCALE_SET));
  const members = runnersOf(pools, await liveObjects(cluster, runnerKindsOf(pools), namespacesOf(pools)));
  return members.filter(({ object }) => isA(object, kinds.POD, kinds.RUNNER));
}

function objectsOf(members: readonly PoolMember[]): KubeObject[] {
  return members.map(({ object }) => object);
}

/** A scale-down unregisters each runner before its pod is deleted, so no job is lost however long it takes. */
async function drainLegacy(cluster: Cluster, pools: readonly KubeObject[]): Promise<void> {
  const runners = objectsOf(await liveRunners(cluster, pools));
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
  return lingering(objectsOf(await liveRunners(cluster, pools))) ?? lingering(await cluster.get(known));
}

/**
 * The operator releases pods only while their pool exists, and always keeps one runner. A template without containers
 * stops it from making new ones; applying the pool again restores it.
 */
async function drainGaro(cluster: Cluster, pools: readonly KubeObject[], report: Log): Promise<void> {
  const mayEnd = deletableIn(cluster, report);
  await cluster.merge(pools, { spec: { podTemplateSpec: { spec: { containers: [] } } } });
  await cluster.waitFor('the operator to unregister the runners', async () => {
    const pods = await liveRunners(cluster, pools);
    const ending: KubeObject[] = [];
    for (const { object, pool } of pods) {
      if (!isTerminating(object) && (await mayEnd(object, pool))) ending.push(object);
    }
    await cluster.delete(ending);
    return lingering(objectsOf(pods));
  });
}

async function removePools(cluster: Cluster, pools: readonly KubeObject[]): Promise<void> {
  const runners = objectsOf(await liveRunners(cluster, pools));
  await cluster.delete(pools);
  await cluster.waitFor('the pools to go', () => stragglers(cluster, pools, [...pools, ...runners]));
}

/** A controller needs its rights until it has stopped. */
async function removeWorkloads(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  await remove(cluster, objects);
  for (const controller of controllersAmong(objects)) {
    await cluster.waitFor('the controller to stop', async () => lingering(await podsOf(cluster, controller)));
  }
}
