import { servedAmong } from './manifests';
import { NAMESPACE, isPool } from '../../fleet/kinds';
import { identityOf, isA, KubeObject } from '../../fleet/objects';
import { partsOf } from '../../fleet/parts';
import { poolCalled } from '../../fleet/pool-called';
import { usedBy } from '../../fleet/uses';
import { Cluster } from '../client/cluster';

/** The pool of that name, with what belongs to it alone. */
export function poolWithParts(objects: readonly KubeObject[], name: string): KubeObject[] {
  const pool = poolCalled(objects.filter(isPool), name, 'the manifests');
  const chosen = new Set([pool, ...partsOf(objects).get(identityOf(pool))!]);
  return objects.filter((object) => chosen.has(object));
}

/** For `apply --pool`. What the pool shares with others is made if it is missing, but never changed. */
export async function poolToTry(cluster: Cluster, folder: readonly KubeObject[], name: string): Promise<KubeObject[]> {
  const own = new Set(poolWithParts(folder, name));
  const pool = [...own].find(isPool)!;
  const used = usedBy([pool], folder);
  const isHome = (object: KubeObject): boolean =>
    isA(object, NAMESPACE) && object.metadata.name === pool.metadata.namespace;
  const shared = folder.filter((object) => !own.has(object) && (used.has(identityOf(object)) || isHome(object)));
  const live = new Set((await cluster.get(await servedAmong(cluster, shared))).map(identityOf));
  return folder.filter((object) => own.has(object) || (shared.includes(object) && !live.has(identityOf(object))));
}
