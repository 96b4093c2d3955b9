import { errorOn, FleetChange, warningOn } from './change';
import { isPool, SCALE_SET } from '../../fleet/kinds';
import { identityOf, isA, titleOf, titlesOf } from '../../fleet/objects';
import { retirementArguments, scaleSetEdits, scaleSetTitle, sharedScaleSets } from '../../fleet/scale-sets';
import { hasSameScope, scopeTitle } from '../../fleet/scope';
import { Finding, KubectlLine } from '../finding';
import { prevention } from '../fleet/scale-sets';

// Edits after which a pool would stand for another scale set or scope, or two pools for one.

/** A pool holds its scale set until it has gone or has been applied anew, and takes the scale set along when it goes. */
export function* checkScaleSetsPassedOn(change: FleetChange, kubectl: KubectlLine): Generator<Finding> {
  const { before, after } = change;
  const [changed, deleted] = [change.changed, change.deleted].map((objects) => new Set(objects.map(identityOf)));
  for (const pools of sharedScaleSets([...before.pools, ...change.changed])) {
    const staying = pools.filter((pool) => after.find(pool));
    const holders = pools.flatMap((pool) => before.find(pool) ?? []);
    const leaving = holders.find((pool) => deleted.has(identityOf(pool)));
    if (leaving && staying.length && holders.length === pools.length && sharedScaleSets(holders).length) {
      const message = `Deleting ${titleOf(leaving)} would remove ${scaleSetTitle(leaving)}, which ${titlesOf(staying)} uses too.`;
      const finding = errorOn(pools, 'duplicate-scale-set', message, 'Make it let go of the scale set first:');
      yield { ...finding, commands: [kubectl(...retirementArguments(leaving))] };
    } else if (pools.some((pool) => changed.has(identityOf(pool))) && holders.length) {
      const message = `${titlesOf(pools)} would share ${scaleSetTitle(pools.at(-1)!)}, and deleting one would remove it for all.`;
      yield errorOn(pools, 'duplicate-scale-set', message, prevention(holders[0]));
    }
  }
}

export function* checkScaleSetEdits({ before, changed }: FleetChange): Generator<Finding> {
  for (const { pool, prop, from, to, isRespelling } of scaleSetEdits(before.pools, changed)) {
    if (isRespelling) {
      const message = `${titleOf(pool)} spells its ${prop} in another way, which leaves its old listener behind.`;
      const fix =
        'Keep the spelling, or run "actions-runners doctor" afterwards, which shows how to remove the listener.';
      yield warningOn([pool], 'scale-set-edited', message, fix);
    } else {
      const message = `${titleOf(pool)} changes its ${prop} from ${from} to ${to}, which the controller cannot follow.`;
      yield errorOn([pool], 'scale-set-edited', message, addAnother(prop));
    }
  }
}

/** A legacy or garo pool can move to another scope, but that looks the same as overwriting another team's pool. */
export function* checkScopeEdits({ before, changed }: FleetChange): Generator<Finding> {
  for (const pool of changed.filter((object) => isPool(object) && !isA(object, SCALE_SET))) {
    const old = before.find(pool);
    if (!old || !scopeTitle(old) || hasSameScope(old, pool)) continue;
    const message = `${titleOf(pool)} changes its github from ${scopeTitle(old)} to ${scopeTitle(pool)}, which takes its runners away from the first.`;
    yield errorOn([pool], 'owned-elsewhere', message, addAnother('github'));
  }
}

function addAnother(prop: string): string {
  return `Leave that pool as it is, add one of another name with the new ${prop}, and then delete the old one.`;
}
