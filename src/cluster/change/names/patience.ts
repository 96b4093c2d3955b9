import * as kinds from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, titleOf, titlesOf } from '../../../fleet/objects';
import { usedBy } from '../../../fleet/uses';
import { POD_CREDENTIALS_ANNOTATION } from '../../../upstream/legacy';
import { CLEANUP_FINALIZER } from '../../../upstream/scale-set';
import { Cluster } from '../../client/cluster';
import { liveObjects } from '../../client/live';
import { remove, stillHeld } from '../removal/steps';

/** What may still need an object after its pool has let go of it. */
export const RUNNING_KINDS = [kinds.POD, kinds.EPHEMERAL_RUNNER_SET, kinds.EPHEMERAL_RUNNER];

/** Leaves the old runners of a changed pool what they need. */
export async function removeOnceUnused(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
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
