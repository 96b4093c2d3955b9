import { isMarked, namesOf } from './marks';
import { NameRecord } from './record';
import { isLasting } from '../../../fleet/kinds';
import { identityOf, KubeObject } from '../../../fleet/objects';
import { FIELD_MANAGER, appliersOf } from '../../../fleet/owners';
import { Cluster } from '../../client/cluster';
import { servedAmong } from '../manifests';

/** The live objects that were applied under a name, and that its manifests no longer hold. */
export interface Leftovers {
  readonly ours: readonly KubeObject[];
  /** Another name applies these too. The last name to drop one deletes it. */
  readonly shared: readonly KubeObject[];
  /** These have lost the mark, or another tool has taken them over. */
  readonly lost: readonly KubeObject[];
}

/** It takes both the record and the mark: a copy of an object has only the mark, and a namesake only the record. */
export async function findLeftovers(
  cluster: Cluster,
  { name, applied, pending }: NameRecord,
  objects: readonly KubeObject[],
): Promise<Leftovers> {
  const held = new Set(objects.map(identityOf));
  const dropped = [...applied, ...pending].filter((object) => !held.has(identityOf(object)) && !isLasting(object));
  const live = await cluster.get(await servedAmong(cluster, dropped));
  const unmarked = new Set(pending.map(identityOf));
  const isOurs = (object: KubeObject): boolean =>
    namesOf(object).length
      ? isMarked(object, name)
      : unmarked.has(identityOf(object)) && appliersOf(object).includes(FIELD_MANAGER);
  return {
    ours: live.filter((object) => isOurs(object) && namesOf(object).length <= 1),
    shared: live.filter((object) => isOurs(object) && namesOf(object).length > 1),
    lost: live.filter((object) => !isOurs(object)),
  };
}
