import { Kept, keptAmong, USERS } from './kept';
import { Fleet } from '../../../fleet/fleet';
import { CLAIM, familyOf, isPool, SCALE_SET, SECRET, STATEFUL_SET } from '../../../fleet/kinds';
import { needsOf } from '../../../fleet/needs';
import { identityOf, isA, KubeObject, namespacesOf, titlesOf } from '../../../fleet/objects';
import { runnerKindsOf } from '../../../fleet/runners';
import { Cluster } from '../../client/cluster';
import { readNeeds } from '../../client/read-fleet';
import { Snapshot } from '../../client/snapshot';
import { claimsOn } from '../names/marks';
import { Step } from '../step';

/** What `delete` or pruning takes away, and what it leaves. */
export interface Removal {
  readonly deleted: readonly KubeObject[];
  readonly kept: readonly Kept[];
}

/** Reads what decides whether these live objects can go: who else may use them, and their pools' runners. */
export async function readForRemoval(snapshot: Snapshot, leaving: readonly KubeObject[]): Promise<void> {
  const pools = leaving.filter((object) => isPool(object) && !isA(object, SCALE_SET));
  const others = leaving.filter((object) => !familyOf(object));
  const needed = leaving.filter(isPool).flatMap((pool) => needsOf(pool).map((need) => need.needed));
  await Promise.all([
    snapshot.get(needed),
    ...runnerKindsOf(pools).map((kind) => snapshot.listIn(kind, namespacesOf(pools))),
    ...USERS.map((kind) => snapshot.listIn(kind, namespacesOf(others))),
    snapshot.listIn(STATEFUL_SET, namespacesOf(others.filter((object) => isA(object, SECRET, CLAIM)))),
  ]);
}

/** `fleet` is as it will be once the manifests are applied. `leaving` is live, and known to be the user's. */
export function removalOf(fleet: Fleet, leaving: readonly KubeObject[], keptAlready: readonly Kept[]): Removal {
  const kept = [...keptAlready, ...keptAmong(fleet, leaving)].filter(({ objects }) => objects.length);
  const staying = new Set(kept.flatMap(({ objects }) => objects));
  return { deleted: leaving.filter((object) => !staying.has(object)), kept };
}

/** A question may stay open for hours, and an apply take minutes. So this looks again just before the first deletion. */
export function checkingAgain(cluster: Cluster, deleted: readonly KubeObject[]): Step[] {
  const run = async (): Promise<void> => {
    const snapshot = new Snapshot(cluster);
    await Promise.all(USERS.map((kind) => snapshot.listEverywhere(kind, namespacesOf(deleted))));
    await readNeeds(snapshot, () => snapshot.fleet(), deleted);
    const live = deleted.flatMap((object) => snapshot.find(object) ?? []);
    await readForRemoval(snapshot, live);
    const earlier = new Map(deleted.map((object) => [identityOf(object), claimsOn(object)]));
    const moved = live.filter((object) => claimsOn(object) !== earlier.get(identityOf(object)));
    const [kept] = removalOf(snapshot.fleet(), live, [{ reason: 'applied by someone else', objects: moved }]).kept;
    if (!kept) return;
    throw new Error(`nothing was deleted, since ${titlesOf(kept.objects)} is now ${kept.reason}. Run this again`);
  };
  return deleted.length ? [{ title: 'Check that nobody has taken over what is to be deleted', run }] : [];
}
