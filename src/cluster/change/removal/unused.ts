import { awaitGone, remove } from './remove';
import { releasedWith } from '../../../fleet/finalizers';
import { Fleet } from '../../../fleet/fleet';
import * as kinds from '../../../fleet/kinds';
import { needsOf } from '../../../fleet/needs';
import { identityOf, isA, KubeObject, namespacesOf, titleOf, titlesOf } from '../../../fleet/objects';
import { reliedOn } from '../../../fleet/uses';
import { POD_CREDENTIALS_ANNOTATION } from '../../../upstream/legacy';
import { CLEANUP_FINALIZER } from '../../../upstream/scale-set';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveObjects } from '../../client/live';

/** What may still need an object after its pool has let go of it. */
export const RUNNING_KINDS = [kinds.POD, kinds.EPHEMERAL_RUNNER_SET, kinds.EPHEMERAL_RUNNER];

/** Leaves the old runners of a changed pool what they need. */
export async function removeOnceUnused(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  let left = objects;
  await cluster.waitFor('old runners to end', async () => {
    const running = await liveObjects(cluster, RUNNING_KINDS, namespacesOf(left));
    const users = running.filter(({ status }) => !['Succeeded', 'Failed'].includes(status?.phase));
    // A job's pod is made from a template in a ConfigMap, which may name further Secrets.
    const templates = users.length ? await unlessForbidden(cluster.get(configMapsOf(users.map(asPool)))) : [];
    const standIns = new Map(users.map((user) => [asPool(user), user]));
    const used = reliedOn(new Fleet([...left, ...(templates ?? [])]), [...standIns.keys()], left);
    const free = left.filter((object) => !used.has(identityOf(object)));
    left = left.filter((object) => used.has(identityOf(object)));
    // The controller releases these only with their pool, which may live on.
    await cluster.release(await stillHeld(cluster, free), (name) => name === CLEANUP_FINALIZER);
    await cluster.delete(free);
    if (!left.length) return undefined;
    const holder = standIns.get(used.get(identityOf(left[0]))!)!;
    return `${titlesOf(left)} is still used by ${titleOf(holder)}. Run this again when that has gone`;
  });
  await awaitGone(cluster, objects);
}

function configMapsOf(pools: readonly KubeObject[]): KubeObject[] {
  const needed = pools.flatMap(needsOf).map((need) => need.needed);
  return [...new Map(needed.filter((one) => isA(one, kinds.CONFIG_MAP)).map((one) => [identityOf(one), one])).values()];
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

/** A pool that no controller ever accepted leaves the cleanup finalizer on its objects, and nothing else removes it. */
export async function removeRest(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const held = await stillHeld(cluster, objects);
  const pools = await liveObjects(cluster, [kinds.SCALE_SET], namespacesOf(held));
  const claimed = new Set(pools.flatMap(releasedWith).map(identityOf));
  const unclaimed = held.filter((object) => !claimed.has(identityOf(object)));
  await cluster.release(unclaimed, (name) => name === CLEANUP_FINALIZER);
  await remove(cluster, objects);
}

/** The live versions of those objects that have the cleanup finalizer. */
async function stillHeld(cluster: Cluster, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  const isHeld = ({ metadata }: KubeObject): boolean => metadata.finalizers?.includes(CLEANUP_FINALIZER) ?? false;
  return (await cluster.get(objects.filter(isHeld))).filter(isHeld);
}
