import { isMarked, namesOf } from './marks';
import { NameRecord } from './record';
import { unique } from '../../../fleet/collections';
import { Fleet } from '../../../fleet/fleet';
import { isLasting, isPool } from '../../../fleet/kinds';
import { identityOf, KubeObject, titlesOf } from '../../../fleet/objects';
import { appliersOf, appliesByOthers, FIELD_MANAGER } from '../../../fleet/owners';
import { errorOn } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';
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

/** The next prune would wipe the first folder, so this is refused even without `--prune`. */
export function* checkSameFolder(
  record: NameRecord,
  { ours }: Leftovers,
  manifests: readonly KubeObject[],
): Generator<Finding> {
  const recorded = new Set([...record.applied, ...record.pending].map(identityOf));
  if (!ours.length || manifests.some((object) => recorded.has(identityOf(object)))) return;
  const shown = [...ours.filter(isPool), ...ours.filter((object) => !isPool(object))];
  const message = `The name ${record.name} stands for ${titlesOf(shown)}, and these manifests hold none of its objects.`;
  yield errorOn(ours, 'other-folder', message, 'Give each folder a name of its own.');
}
