import { handoverFor } from './apply/handover';
import { applySteps } from './apply/steps';
import { checkDisruptions } from './disruptions';
import { Acceptance, accepting } from './findings';
import { accessToRecord, nameSteps, newRecord, unmarking } from './names';
import { checkSameFolder, droppedFrom, keptForOthers, leftoversOf } from './names/leftovers';
import { commonestName, namesOf } from './names/marks';
import { findRecord, NameRecord, namespacesNamedBy } from './names/record';
import { ownershipIn } from './ownership';
import { checkOwners, keepingNamespaces } from './ownership/findings';
import { assemble, poolOutcomes } from './plan/assemble';
import { Comparison } from './plan/comparison';
import { Plan } from './plan/model';
import { asApplied } from './plan/stored';
import { checkingAgain, readForRemoval, Removal, removalOf } from './removal';
import { accessToRemove } from './removal/rights';
import { staleParts } from './removal/stale-parts';
import { removalSteps } from './removal/steps';
import { checkControllersSeen, checkKinds, checkReadable, snapshotFor } from './sight';
import { Step } from './step';
import { tryOnServer } from './trials';
import { writesFor } from './writes';
import { controllersAmong, watches } from '../../fleet/controllers';
import { isPool } from '../../fleet/kinds';
import { identityOf, isTerminating, KubeObject, titlesOf } from '../../fleet/objects';
import { checkChange, isError } from '../../rules/change';
import { FleetChange } from '../../rules/change/change';
import { changedCrds, storedKindOf } from '../../rules/change/crds';
import { Finding } from '../../rules/finding';
import { accessTo } from '../client/access';
import { Cluster, Log } from '../client/cluster';
import { Snapshot } from '../client/snapshot';

export interface ChangeOptions extends Acceptance {
  /** The name to apply under. */
  readonly name?: string;
  readonly prune?: boolean;
  /** Whether the manifests are a whole output, so that a part which a pool lacks in them is one that it has lost. */
  readonly isWhole?: boolean;
  /** For `plan`, which takes the name from the live objects if none is given, and which a mere reader may run. */
  readonly isPreview?: boolean;
  readonly report: Log;
}

/** What applying some manifests does. `plan` prints it, and `apply` runs it unless a finding is an error. */
export interface Change {
  readonly plan: Plan;
  readonly findings: readonly Finding[];
  readonly steps: readonly Step[];
  readonly pruning: Removal;
  /** Whether a controller is stopped on the way. */
  readonly stopsController: boolean;
}

/** Changes nothing. `manifests` must have been placed. */
export async function changeFor(
  cluster: Cluster,
  manifests: readonly KubeObject[],
  options: ChangeOptions,
): Promise<Change> {
  const { adopt = false, report } = options;
  const { snapshot, record, stale } = await readForChange(cluster, manifests, options);
  const before = snapshot.fleet();
  const ownership = ownershipIn(before, manifests);
  const wanted = keepingNamespaces(manifests, ownership);
  const writes = writesFor(before, wanted, !!record);
  const applied = before.after(writes.changed);

  const leftovers = record && leftoversOf(before, record, manifests);
  const isStale = new Set(stale.map(identityOf));
  const dropped = leftovers?.ours.filter((object) => !isStale.has(identityOf(object))) ?? [];
  // A pool that is being deleted needs its controller and credentials until it has gone.
  const withDeparting = applied.after(before.pools.filter(isTerminating));
  const pruning =
    leftovers && options.prune ? removalOf(withDeparting, dropped, keptForOthers(leftovers)) : { deleted: [], kept: [] };
  const deleted = [...stale, ...pruning.deleted];
  const change: FleetChange = { before, after: applied.after([], deleted), changed: writes.changed, deleted };

  const comparison = compareWithCluster(change, manifests);
  const outcomes = poolOutcomes(comparison);
  const named = record && {
    record,
    leftovers: leftovers!,
    objects: manifests.map((one) => applied.find(one) ?? one),
    adopt,
  };
  const [handover, disruptions, unserved] = await Promise.all([
    handoverFor(cluster, change, manifests),
    checkDisruptions(snapshot, outcomes),
    checkKinds(cluster, manifests),
  ]);
  const judged = accepting(
    options,
    checkChange(change, cluster.kubectl.command, [
      ...checkReadable(before, manifests),
      ...checkOwners(ownership),
      ...(named ? checkSameFolder(named.record, named.leftovers, manifests) : []),
      ...unserved,
      ...checkControllersSeen(change),
      ...handover.findings,
      ...disruptions,
    ]),
  );

  const names = named && nameSteps(cluster, change, named);
  const trial = await tryOnServer(cluster, change, {
    manifests,
    sent: writes.sent,
    refused: judged.filter(isError).flatMap(({ objects = [] }) => objects.filter(isPool)),
    access: [
      ...(names && Object.values(names).flat().length ? accessToRecord(named.record) : []),
      ...(await accessTo(cluster, 'delete', stale)),
      ...(await accessToRemove(cluster, pruning.deleted, { isPruning: true })),
    ],
    excusesReader: options.isPreview,
  });
  const findings = [...judged, ...accepting(options, trial.findings)];
  const steps = [
    ...(names?.before ?? unmarking(cluster, change, manifests)),
    ...applySteps(cluster, { manifests, sent: writes.sent, stale, handover, laterPods: trial.laterPods }, options),
    ...(names?.afterApplying ?? []),
    ...checkingAgain(cluster, pruning.deleted),
    ...removalSteps(cluster, pruning.deleted, {
      report,
      isPruning: true,
      hasSuccessor: controllersAmong(manifests).length > 0,
    }),
    ...(names?.afterPruning ?? []),
  ];
  const notes = [
    ...(dropped.length && !options.prune
      ? [`The manifests no longer hold ${titlesOf(dropped)}; --prune deletes them.`]
      : []),
    ...(options.isPreview ? previewNotes(change, manifests, pruning, record?.name) : []),
  ];
  const plan = assemble(comparison, outcomes, findings, notes);
  return { plan, findings, steps, pruning, stopsController: handover.stop.length > 0 };
}

async function readForChange(
  cluster: Cluster,
  manifests: readonly KubeObject[],
  options: ChangeOptions,
): Promise<{ snapshot: Snapshot; record?: NameRecord; stale: KubeObject[] }> {
  const snapshot = await snapshotFor(cluster, manifests);
  const fleet = snapshot.fleet();
  const live = manifests.flatMap((object) => fleet.find(object) ?? []);
  const name = options.name ?? (options.isPreview ? commonestName(live) : undefined);
  const [found, stale] = await Promise.all([
    name ? findRecord(cluster, name, manifests) : undefined,
    options.isWhole ? staleParts(cluster, fleet, manifests) : [],
    ...changedCrds(fleet, manifests)
      .flatMap((crd) => storedKindOf(crd.live) ?? [])
      .map((kind) => snapshot.listEverywhere(kind)),
  ]);
  if (found) await snapshot.get(droppedFrom(found, manifests));
  if (found && options.prune) await readForRemoval(snapshot, leftoversOf(snapshot.fleet(), found, manifests).ours);
  return {
    snapshot,
    record: found ?? (options.name ? await newRecord(cluster, options.name, manifests) : undefined),
    stale,
  };
}

function compareWithCluster({ before, deleted }: FleetChange, manifests: readonly KubeObject[]): Comparison {
  const live = [...manifests.flatMap((object) => before.find(object) ?? []), ...deleted];
  const compared = new Set(live.map(identityOf));
  const others = before.controllers.filter(({ deployment }) => !compared.has(identityOf(deployment)));
  return new Comparison(live, manifests, { view: asApplied, others });
}

/** What a reader of the plan might expect to be deleted. */
function previewNotes(
  { after }: FleetChange,
  manifests: readonly KubeObject[],
  { deleted, kept }: Removal,
  name?: string,
): string[] {
  const held = new Set(manifests.map(identityOf));
  const controllers = controllersAmong(manifests);
  const namespaces = new Set(namespacesNamedBy(manifests));
  const others = after.pools.filter(
    (pool) =>
      !held.has(identityOf(pool)) &&
      !namesOf(pool).length &&
      (namespaces.has(pool.metadata.namespace!) || controllers.some((controller) => watches(controller, pool))),
  );
  return [
    ...(deleted.length ? [`Only "apply --name ${name} --prune" deletes what the manifests no longer hold.`] : []),
    ...kept.map(({ reason, objects }) => `Not pruned (${reason}): ${titlesOf(objects, 10)}.`),
    ...(others.length ? [`Not in these manifests, and left alone: ${titlesOf(others, 10)}.`] : []),
  ];
}
