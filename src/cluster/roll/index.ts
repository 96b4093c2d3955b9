import { GaroRollOptions, rollGaro } from './garo';
import * as kinds from '../../fleet/kinds';
import { isA, isTerminating, KubeObject, titleOf, titlesOf } from '../../fleet/objects';
import { ROLLED_ANNOTATION } from '../../fleet/owners';
import { runnerPod } from '../../fleet/pods/templates';
import { poolCalled } from '../../fleet/pool-called';
import { mayHaveJob, runnerKindsOf, runnersOf } from '../../fleet/runners';
import { runnerOf, tagOf, waitsForJob } from '../../upstream';
import { Cluster } from '../client/cluster';
import { liveObjects } from '../client/live';
import { Snapshot } from '../client/snapshot';

export interface RollOptions extends GaroRollOptions {
  readonly pool: string;
  readonly namespace: string;
}

/** Flux removes fields that a manager named `kubectl…` has set, which would replace the runners again. */
const FIELD_MANAGER = 'actions-runners-roll';

/** Replaces a pool's idle runners. Gives what its controller does next, unless each pod's fate went to `onPod`. */
export async function roll(cluster: Cluster, options: RollOptions): Promise<string | undefined> {
  const pool = await findPool(cluster, options);
  if (isTerminating(pool)) throw new Error(`nothing was changed: ${titleOf(pool)} is being deleted`);
  if (isA(pool, kinds.GARO_POOL)) return void (await rollGaro(cluster, pool, options));
  if (isA(pool, kinds.RUNNER_SET)) return deletePods(cluster, pool, options);

  const isScaleSet = isA(pool, kinds.SCALE_SET);
  if (pool.status?.phase === 'Outdated') await prepareRevival(cluster, pool, options);
  const metadata = { annotations: { [ROLLED_ANNOTATION]: new Date().toISOString() } };
  if (!options.dryRun) await cluster.merge([pool], { spec: { template: { metadata } } }, FIELD_MANAGER);
  return `${titleOf(pool)}: its controller replaces ${isScaleSet ? 'its listener and ' : ''}its idle runners. Running jobs finish.`;
}

async function findPool(cluster: Cluster, { pool: name, namespace }: RollOptions): Promise<KubeObject> {
  const snapshot = new Snapshot(cluster);
  await Promise.all(kinds.POOL_KINDS.map((kind) => snapshot.listIn(kind, [namespace])));
  const hidden = kinds.POOL_KINDS.filter((kind) => !snapshot.sees(kind, namespace)).map(kinds.resourceOf);
  const doubt = hidden.length ? `, where you may not list ${hidden.join(', ')}` : '';
  return poolCalled(snapshot.fleet().pools, name, `namespace ${namespace}${doubt}`);
}

/** An outdated pool starts again when its spec changes, but only once its old runners have gone. */
async function prepareRevival(cluster: Cluster, pool: KubeObject, { dryRun }: RollOptions): Promise<void> {
  const { image = '', imagePullPolicy } = runnerOf(runnerPod(pool)?.spec) ?? {};
  const policy = imagePullPolicy ?? ([undefined, 'latest'].includes(tagOf(image)) ? 'Always' : 'IfNotPresent');
  if (policy !== 'Always' || image.includes('@')) {
    throw new Error(
      `nothing was changed: GitHub refuses the runner in ${image}, and nodes would not pull that anew. ` +
        'Apply the pool with a newer image or, if the tag moves, with imagePullPolicy Always',
    );
  }
  if (dryRun) return;
  await cluster.waitFor('the outdated runners to go', async () => {
    const sets = await liveObjects(cluster, [kinds.EPHEMERAL_RUNNER_SET], [pool.metadata.namespace!]);
    return (
      titlesOf(sets.filter(({ metadata }) => metadata.ownerReferences?.[0]?.uid === pool.metadata.uid)) || undefined
    );
  });
}

/** A RunnerSet's controller takes no notice of an annotation. Its StatefulSets replace each pod that has gone. */
async function deletePods(cluster: Cluster, pool: KubeObject, { dryRun }: RollOptions): Promise<string> {
  const objects = await liveObjects(cluster, runnerKindsOf([pool]), [pool.metadata.namespace!]);
  const pods = runnersOf([pool], objects).flatMap(({ object }) => (isA(object, kinds.POD) ? object : []));
  const hasty = pods.filter((pod) => mayHaveJob(pod) && !waitsForJob(pod.spec));
  if (hasty.length) {
    throw new Error(`nothing was changed: ${titlesOf(hasty)} would not wait for its job. Delete it when none runs`);
  }
  if (!dryRun) await cluster.delete(pods);
  return `${titleOf(pool)}: its pods are replaced, each once its job has ended.`;
}
