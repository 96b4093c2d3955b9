import { handoverFor } from './apply/handover';
import { applySteps } from './apply/steps';
import { checkDisruptions } from './disruptions';
import { Draft, draftFor, DraftOptions } from './draft';
import { Acceptance, accepting } from './findings';
import { checkSameFolder, namelessSteps, nameSteps } from './names';
import { namesOf } from './names/marks';
import { namespacesNamedBy } from './names/record';
import { poolToTry } from './one-pool';
import { checkOwners } from './ownership/findings';
import { assemble, poolOutcomes } from './plan/assemble';
import { Comparison } from './plan/comparison';
import { Plan } from './plan/model';
import { checkingAgain, Removal } from './removal';
import { accessToRemove } from './removal/rights';
import { removalSteps } from './removal/steps';
import { checkControllersSeen, checkKinds, checkReadable } from './sight';
import { Step } from './step';
import { tryOnServer } from './trials';
import { controllersAmong, watches } from '../../fleet/controllers';
import { isPool } from '../../fleet/kinds';
import { identityOf, KubeObject, titlesOf } from '../../fleet/objects';
import { checkChange, isError } from '../../rules/change';
import { Finding } from '../../rules/finding';
import { accessTo } from '../client/access';
import { Cluster, Log } from '../client/cluster';

export interface ChangeOptions extends DraftOptions, Acceptance {
  /** Applies only this pool of the manifests, and what belongs to it alone. */
  readonly pool?: string;
  readonly report: Log;
}

/** What applying some manifests does. `plan` prints it, and `apply` runs it unless a finding is an error. */
export interface Change {
  readonly plan: Plan;
  readonly findings: readonly Finding[];
  readonly steps: readonly Step[];
  readonly pruning: Removal;
  /** The manifests that it applies. */
  readonly applied: readonly KubeObject[];
  /** Whether a controller is stopped on the way. */
  readonly stopsController: boolean;
}

/** Changes nothing. `folder` must have been placed. */
export async function changeFor(
  cluster: Cluster,
  folder: readonly KubeObject[],
  options: ChangeOptions,
): Promise<Change> {
  const manifests = options.pool ? await poolToTry(cluster, folder, options.pool) : folder;
  const draft = await draftFor(cluster, manifests, folder, options);
  const { change, writes, named, stale, pruning } = draft;
  const comparison = compareWithCluster(draft);
  const outcomes = poolOutcomes(comparison);
  const [handover, disruptions, unserved] = await Promise.all([
    handoverFor(cluster, change, manifests),
    checkDisruptions(draft.snapshot, outcomes),
    checkKinds(cluster, manifests),
  ]);
  const found = [
    ...checkReadable(change.before, manifests),
    ...checkOwners(draft.ownership),
    ...(named ? checkSameFolder(named, folder) : []),
    ...unserved,
    ...checkControllersSeen(change),
    ...handover.findings,
    ...disruptions,
  ];
  const judged = accepting(options, checkChange(change, cluster.kubectl.command, found));

  const naming = named
    ? nameSteps(cluster, change, manifests, named, options)
    : namelessSteps(cluster, change, manifests, folder);
  const trial = await tryOnServer(cluster, change, {
    manifests,
    sent: writes.sent,
    refused: judged.filter(isError).flatMap(({ objects = [] }) => objects.filter(isPool)),
    access: [
      ...naming.access,
      ...(await accessTo(cluster, 'delete', stale)),
      ...(await accessToRemove(cluster, pruning.deleted, { isPruning: true })),
    ],
    excusesReader: options.isPreview,
  });
  const findings = [...judged, ...accepting(options, trial.findings)];

  const hasSuccessor = controllersAmong(manifests).length > 0;
  const steps = [
    ...naming.before,
    ...applySteps(cluster, { manifests, sent: writes.sent, stale, handover, laterPods: trial.laterPods }, options),
    ...naming.afterApplying,
    ...checkingAgain(cluster, pruning.deleted),
    ...removalSteps(cluster, pruning.deleted, { ...options, isPruning: true, hasSuccessor }),
    ...naming.afterPruning,
  ];
  const notes = options.isPreview ? previewNotes(draft, folder) : unprunedNotes(draft, options);
  const plan = assemble(comparison, outcomes, findings, notes);
  return { plan, findings, steps, pruning, applied: manifests, stopsController: handover.stop.length > 0 };
}

function compareWithCluster({ change: { before, deleted }, wanted, writes }: Draft): Comparison {
  const live = [...wanted.flatMap((object) => before.find(object) ?? []), ...deleted];
  const compared = new Set(live.map(identityOf));
  const others = before.controllers.filter(({ deployment }) => !compared.has(identityOf(deployment)));
  return new Comparison(live, wanted, { known: writes.differences, others });
}

function unprunedNotes({ change, named }: Draft, { prune }: ChangeOptions): string[] {
  const left = named?.leftovers.ours.filter((object) => change.after.find(object)) ?? [];
  return left.length && !prune ? [`The manifests no longer hold ${titlesOf(left)}; --prune deletes them.`] : [];
}

/** What a reader of the plan might expect to be deleted. */
function previewNotes(
  { change: { after }, pruning: { deleted, kept }, named }: Draft,
  manifests: readonly KubeObject[],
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
    ...(deleted.length
      ? [`Only "apply --name ${named!.record.name} --prune" deletes what the manifests no longer hold.`]
      : []),
    ...kept.map(({ reason, objects }) => `Not pruned (${reason}): ${titlesOf(objects, 10)}.`),
    ...(others.length ? [`Not in these manifests, and left alone: ${titlesOf(others, 10)}.`] : []),
  ];
}
