import { Named, readName } from './names';
import { keptForOthers } from './names/leftovers';
import { commonestName } from './names/marks';
import { Ownership, ownershipIn } from './ownership';
import { keepingNamespaces } from './ownership/findings';
import { readForRemoval, Removal, removalOf } from './removal';
import { staleParts } from './removal/stale-parts';
import { snapshotFor } from './sight';
import { Writes, writesFor } from './writes';
import { identityOf, isTerminating, KubeObject } from '../../fleet/objects';
import { FleetChange } from '../../rules/change/change';
import { changedCrds, storedKindOf } from '../../rules/change/crds';
import { Cluster } from '../client/cluster';
import { Snapshot } from '../client/snapshot';

export interface DraftOptions {
  /** The name to apply under. */
  readonly name?: string;
  readonly prune?: boolean;
  /** Whether the manifests are a whole output, so that a part which a pool lacks in them is one that it has lost. */
  readonly isWhole?: boolean;
  /** For `plan`, which takes the name from the live objects if none is given, and which a mere reader may run. */
  readonly isPreview?: boolean;
}

/** What applying some manifests writes and deletes, before it is judged. */
export interface Draft {
  readonly snapshot: Snapshot;
  readonly change: FleetChange;
  readonly ownership: readonly Ownership[];
  /** The manifests, in which each Namespace keeps what others have given it. */
  readonly wanted: readonly KubeObject[];
  readonly writes: Writes;
  readonly named?: Named;
  /** Live parts that their pools have lost. */
  readonly stale: readonly KubeObject[];
  readonly pruning: Removal;
}

/** `manifests` are those of `folder` that are to be applied. */
export async function draftFor(
  cluster: Cluster,
  manifests: readonly KubeObject[],
  folder: readonly KubeObject[],
  options: DraftOptions,
): Promise<Draft> {
  const snapshot = await snapshotFor(cluster, manifests);
  const fleet = snapshot.fleet();
  const ownership = ownershipIn(fleet, manifests);
  const wanted = keepingNamespaces(manifests, ownership);
  const name = options.name ?? (options.isPreview ? commonestName(ownership.map(({ live }) => live)) : undefined);
  const writes = writesFor(fleet, wanted, name !== undefined);

  const storedKinds = changedCrds(fleet, writes.changed).flatMap(({ live }) => storedKindOf(live) ?? []);
  const [named, stale] = await Promise.all([
    name === undefined ? undefined : readName(snapshot, name, folder),
    options.isWhole ? staleParts(cluster, fleet, manifests) : [],
    ...storedKinds.map((kind) => snapshot.listEverywhere(kind)),
  ]);
  const isStale = new Set(stale.map(identityOf));
  const leftovers = options.prune ? named?.leftovers : undefined;
  const dropped = leftovers?.ours.filter((object) => !isStale.has(identityOf(object))) ?? [];
  await readForRemoval(snapshot, dropped);

  const before = snapshot.fleet();
  // A pool that is being deleted needs its controller and credentials until it has gone.
  const meanwhile = before.after([...before.pools.filter(isTerminating), ...writes.changed]);
  const pruning = removalOf(meanwhile, dropped, leftovers ? keptForOthers(leftovers) : []);
  const deleted = [...stale, ...pruning.deleted];
  const change = { before, after: before.after(writes.changed, deleted), changed: writes.changed, deleted };
  return { snapshot, change, ownership, wanted, writes, named, stale, pruning };
}
