import { Acceptance, accepting } from './findings';
import { commonestName, isMarked, namesOf } from './names/marks';
import { forgetting } from './names/record';
import { poolWithParts } from './one-pool';
import { ownedElsewhere, ownershipIn } from './ownership';
import { readForRemoval, Removal, removalOf } from './removal';
import { accessToRemove } from './removal/rights';
import { removalSteps } from './removal/steps';
import { checkReadable } from './sight';
import { Step } from './step';
import { missingRights } from './trials/rights';
import { unique } from '../../fleet/collections';
import { isLasting } from '../../fleet/kinds';
import { KubeObject, namespacesOf, titlesOf } from '../../fleet/objects';
import { checkChange } from '../../rules/change';
import { Finding } from '../../rules/finding';
import { Cluster, Log } from '../client/cluster';
import { readFleet } from '../client/read-fleet';
import { Snapshot } from '../client/snapshot';

export interface DeletionOptions extends Acceptance {
  /** Deletes only this pool of the manifests, and what belongs to it alone. */
  readonly pool?: string;
  readonly report: Log;
}

/** What deleting some manifests does. `delete` runs it unless a finding is an error. */
export interface Deletion extends Removal {
  readonly findings: readonly Finding[];
  readonly steps: readonly Step[];
}

/** Changes nothing. `manifests` must have been placed. */
export async function deletionOf(
  cluster: Cluster,
  manifests: readonly KubeObject[],
  options: DeletionOptions,
): Promise<Deletion> {
  const first = await workOut(cluster, manifests, options);
  // Another run may have removed the pools, and then their controller, between two of our reads.
  return first.findings.some(({ code }) => code === 'would-hang') ? workOut(cluster, manifests, options) : first;
}

async function workOut(
  cluster: Cluster,
  manifests: readonly KubeObject[],
  options: DeletionOptions,
): Promise<Deletion> {
  const chosen = options.pool ? poolWithParts(manifests, options.pool) : manifests;
  const removable = chosen.filter((object) => !isLasting(object));
  const snapshot = new Snapshot(cluster);
  await readFleet(
    snapshot,
    namespacesOf(manifests),
    manifests.filter((object) => !isLasting(object)),
  );
  const liveOf = (objects: readonly KubeObject[]): KubeObject[] => objects.flatMap((one) => snapshot.find(one) ?? []);
  const live = liveOf(removable);
  await readForRemoval(snapshot, live);
  const before = snapshot.fleet();

  const name = commonestName(liveOf(manifests));
  const othersOn = (object: KubeObject): string[] =>
    namesOf(object).filter((other) => other !== name && isMarked(object, other));
  const shared = live.filter((object) => othersOn(object).length);
  const names = unique(shared.flatMap(othersOn)).join(', ');
  const theirs = {
    reason: `applied under the name ${names}`,
    objects: shared,
    error: `kept ${titlesOf(shared)}, which the name ${names} applies. To delete it, take it over with "apply --name NAME --adopt" first`,
  };
  const isShared = new Set(shared);
  const { deleted, kept } = removalOf(
    before,
    live.filter((object) => !isShared.has(object)),
    [{ reason: 'deleting them would also delete whatever else they hold', objects: chosen.filter(isLasting) }, theirs],
  );

  const fix = 'Take it out of the manifests, or take it over with "apply --adopt" first.';
  const foreign = ownershipIn(before, removable).filter(({ standing }) => standing !== 'ours');
  const findings = checkChange(
    { before, after: before.after([], deleted), changed: [], deleted },
    cluster.kubectl.command,
    [
      ...checkReadable(before, removable),
      ...foreign.map((found) => ownedElsewhere(found, fix)),
      ...(await missingRights(cluster, await accessToRemove(cluster, deleted))),
    ],
  );
  const steps = [...removalSteps(cluster, deleted, options), ...forgetting(cluster, deleted)];
  return { deleted, kept, findings: accepting(options, findings), steps };
}
