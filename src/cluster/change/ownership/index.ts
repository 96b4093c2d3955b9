import { judge, Ownership, Pair } from './judge';
import { isPool, POOL_KINDS } from '../../../fleet/kinds';
import { identityOf, KubeObject, namespacesOf, titleOf } from '../../../fleet/objects';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveObjects } from '../../client/live';
import { servedAmong } from '../manifests';

export type { Ownership };

/** Who owns each of the manifests' objects that exists in the cluster. `objects` must have been placed. */
export async function ownershipOf(cluster: Cluster, objects: readonly KubeObject[]): Promise<Ownership[]> {
  const found = await cluster.get(await servedAmong(cluster, objects));
  const live = new Map(found.map((object) => [identityOf(object), object]));
  const pairs = objects.flatMap((wanted): Pair[] => {
    const stored = live.get(identityOf(wanted));
    return stored ? [{ wanted, live: stored }] : [];
  });

  // Pools of different kinds name their Secret and account alike.
  const occupied = new Set(found.map(({ metadata }) => metadata.namespace));
  const absent = objects.filter((object) => isPool(object) && !live.has(identityOf(object)));
  const namespaces = namespacesOf(absent).filter((name) => occupied.has(name));
  const neighbours = await Promise.all(
    POOL_KINDS.map(async (kind) => (await unlessForbidden(liveObjects(cluster, [kind], namespaces))) ?? []),
  );
  return judge(objects, pairs, neighbours.flat());
}

export function describeOwner({ live, owner }: Ownership): string {
  return `${titleOf(live)} belongs to ${owner}`;
}
