import { isMarked, namesOf } from './marks';
import { NameRecord } from './record';
import { unique } from '../../../fleet/collections';
import { Fleet } from '../../../fleet/fleet';
import { isLasting } from '../../../fleet/kinds';
import { identityOf, KubeObject } from '../../../fleet/objects';
import { appliersOf, appliesByOthers, FIELD_MANAGER } from '../../../fleet/owners';
import { Kept } from '../removal/kept';

/** What was applied under a name, and its manifests no longer hold. */
export interface Leftovers {
  readonly ours: readonly KubeObject[];
  /** Another name applies these too. The last name to drop one deletes it. */
  readonly shared: readonly KubeObject[];
  /** These have lost the mark, or another tool has taken them over. */
  readonly lost: readonly KubeObject[];
  /** References to those that do not exist. */
  readonly gone: readonly KubeObject[];
}

/** References to the recorded objects that the manifests lack. */
export function droppedFrom({ applied, pending }: NameRecord, manifests: readonly KubeObject[]): KubeObject[] {
  const held = new Set(manifests.map(identityOf));
  const recorded = new Map([...applied, ...pending].map((object) => [identityOf(object), object]));
  return [...recorded].flatMap(([identity, object]) => (held.has(identity) || isLasting(object) ? [] : object));
}

/** It takes both the record and the mark: a copy of an object has only the mark, and a namesake only the record. */
export function leftoversOf(fleet: Fleet, record: NameRecord, manifests: readonly KubeObject[]): Leftovers {
  const dropped = droppedFrom(record, manifests);
  const live = dropped.flatMap((object) => fleet.find(object) ?? []);
  const unmarked = new Set(record.pending.map(identityOf));
  const isOurs = (object: KubeObject): boolean =>
    namesOf(object).length
      ? isMarked(object, record.name)
      : unmarked.has(identityOf(object)) &&
        appliersOf(object).includes(FIELD_MANAGER) &&
        !appliesByOthers(object).length;
  return {
    ours: live.filter((object) => isOurs(object) && namesOf(object).length <= 1),
    shared: live.filter((object) => isOurs(object) && namesOf(object).length > 1),
    lost: live.filter((object) => !isOurs(object)),
    gone: dropped.filter((object) => fleet.lacks(object)),
  };
}

export function keptForOthers({ shared, lost }: Leftovers): Kept[] {
  return [
    { reason: `applied under several names: ${unique(shared.flatMap(namesOf)).join(', ')}`, objects: shared },
    { reason: 'another tool or name has taken them over', objects: lost },
  ];
}
