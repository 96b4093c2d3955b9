import { POD_CREDENTIALS_ANNOTATION } from '../../upstream/legacy';
import { CLEANUP_FINALIZER } from '../../upstream/scale-set';
import { Cluster, Log } from '../cluster';
import { getOrAdd } from '../collections';
import { drainGaro, remove, stillHeld, Ways } from '../delete/steps';
import { liveObjects } from '../fleet';
import { GitHubRunners } from '../github/runners';
import * as kinds from '../kinds';
import { identityOf, isA, KubeObject, namespacesOf, titleOf, titlesOf } from '../objects';
import { mayHoldRunner } from '../roll';
import { runnersInGitHub } from '../roll/access';
import { usedBy } from '../uses';

/** What may still need an object after its pool has let go of it. */
export const RUNNING_KINDS = [kinds.POD, kinds.EPHEMERAL_RUNNER_SET, kinds.EPHEMERAL_RUNNER];

/** Pruning cancels no job, and leaves the old runners of a changed pool what they need. */
export function patientWays(report: Log): Ways {
  return {
    garoJobs: 'each once its job has ended',
    drainGaro: (cluster, pools) => drainGaro(cluster, pools, freeing(cluster, report)),
    removeRest: removeOnceUnused,
  };
}

/** Only GitHub knows whether a garo runner is busy. Unregistering an idle one keeps it from taking a job. */
function freeing(cluster: Cluster, report: Log): (pod: KubeObject, pool: KubeObject) => Promise<boolean> {
  const connections = new Map<KubeObject, Promise<GitHubRunners>>();
  const free = async (pod: KubeObject, pool: KubeObject): Promise<boolean> => {
    const github = await getOrAdd(connections, pool, () => runnersInGitHub(cluster, pool, report));
    const runner = await github.find(pod.metadata.name);
    return !runner || (!runner.busy && (await github.unregister(runner)));
  };
  return async (pod, pool) =>
    !mayHoldRunner(pod) ||
    free(pod, pool).catch((error: Error) => {
      const way = 'Delete the pod yourself, which cancels any job, and run this again';
      throw new Error(`cannot tell whether ${titleOf(pod)} is busy: ${error.message}. ${way}`);
    });
}

async function removeOnceUnused(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  let left = objects;
  await cluster.waitFor('old runners to end', async () => {
    const running = await liveObjects(cluster, RUNNING_KINDS, namespacesOf(left));
    const users = running.filter(({ status }) => !['Succeeded', 'Failed'].includes(status?.phase));
    const used = usedBy(users.map(asPool), left);
    const free = left.filter((object) => !used.has(identityOf(object)));
    left = left.filter((object) => used.has(identityOf(object)));
    // The controller releases these only with their pool, which may live on.
    await cluster.release(await stillHeld(cluster, free), (name) => name === CLEANUP_FINALIZER);
    await cluster.delete(free);
    if (!left.length) return undefined;
    const holder = users.find((user) => usedBy([asPool(user)], left).has(identityOf(left[0])))!;
    return `${titlesOf(left)} is still used by ${titleOf(holder)}. Run this again when that has gone`;
  });
  await remove(cluster, objects);
}

/** A pod, a runner or a set of runners, as a pool that would need the same. */
function asPool(object: KubeObject): KubeObject {
  const { name, namespace, annotations } = object.metadata;
  const metadata = { name, namespace };
  if (isA(object, kinds.POD)) {
    const githubAPICredentialsFrom = { secretRef: { name: annotations?.[POD_CREDENTIALS_ANNOTATION] } };
    return { ...kinds.RUNNER_SET, metadata, spec: { githubAPICredentialsFrom, template: { spec: object.spec } } };
  }
  const runner = object.spec?.ephemeralRunnerSpec ?? object.spec;
  return { ...kinds.SCALE_SET, metadata, spec: { ...runner, template: { spec: runner?.spec } } };
}
