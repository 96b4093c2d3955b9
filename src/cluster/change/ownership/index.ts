import { judge, Ownership } from './judge';
import { Fleet } from '../../../fleet/fleet';
import { KubeObject, titleOf } from '../../../fleet/objects';
import { errorOn } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';

export type { Ownership };

/** Who owns each of the manifests' objects that exists in the cluster. `manifests` must have been placed. */
export function ownershipIn(fleet: Fleet, manifests: readonly KubeObject[]): Ownership[] {
  const pairs = manifests.flatMap((wanted) => {
    const live = fleet.find(wanted);
    return live ? [{ wanted, live }] : [];
  });
  // Pools of different kinds name their Secret and account alike, so all of the fleet's count.
  return judge(manifests, pairs, fleet.pools);
}

export function ownedElsewhere({ live, owner }: Ownership, fix: string): Finding {
  return errorOn([live], 'owned-elsewhere', `${titleOf(live)} belongs to ${owner}.`, fix);
}
