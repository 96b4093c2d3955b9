import { droppedFrom, Leftovers, leftoversOf } from './leftovers';
import { mark, namesOf, needsMark, unmark } from './marks';
import { configMapOf, findRecord, NameRecord, updateRecord } from './record';
import { unique } from '../../../fleet/collections';
import { CONFIG_MAP, isLasting, isPool, NAMESPACE } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, titleOf, titlesOf } from '../../../fleet/objects';
import { errorOn, FleetChange } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';
import { Access } from '../../client/access';
import { Cluster } from '../../client/cluster';
import { Snapshot } from '../../client/snapshot';
import { Acceptance } from '../findings';
import { Step } from '../step';

/** The steps with which an apply keeps its name's record and marks true. */
export interface NameSteps {
  readonly before: readonly Step[];
  readonly afterApplying: readonly Step[];
  readonly afterPruning: readonly Step[];
  /** The rights that they need. */
  readonly access: readonly Access[];
}

export interface Named {
  readonly record: NameRecord;
  readonly leftovers: Leftovers;
}

/** For a name's first apply, the record is a new one. */
export async function readName(snapshot: Snapshot, name: string, manifests: readonly KubeObject[]): Promise<Named> {
  const { cluster } = snapshot;
  const record = (await findRecord(cluster, name, manifests)) ?? {
    name,
    namespace: namespacesOf(manifests)[0] ?? (await cluster.defaultNamespace()),
    applied: [],
    pending: [],
  };
  await snapshot.get(droppedFrom(record, manifests));
  return { record, leftovers: leftoversOf(snapshot.fleet(), record, manifests) };
}

function accessToRecord(record: NameRecord): Access[] {
  const { name, namespace } = configMapOf(record).metadata;
  return [
    { verb: 'create', kind: CONFIG_MAP, namespace },
    { verb: 'list', kind: CONFIG_MAP, namespace },
    { verb: 'patch', kind: CONFIG_MAP, namespace, name },
  ];
}

export function nameSteps(
  cluster: Cluster,
  { before, after, deleted }: FleetChange,
  manifests: readonly KubeObject[],
  { record, leftovers }: Named,
  { adopt = false }: Acceptance,
): NameSteps {
  const objects = manifests.map((manifest) => after.find(manifest) ?? manifest);
  const { name } = record;
  const members = objects.filter((object) => !isLasting(object));
  const [applied, pending] = [record.applied, record.pending].map((side) => new Set(side.map(identityOf)));
  // An object that was recorded and has since been deleted is about to be made again, without its mark.
  const due = members.filter((object) => !applied.has(identityOf(object)) || !before.find(object));
  const home = objects.filter((object) => isA(object, NAMESPACE) && object.metadata.name === record.namespace);

  const isDeleted = new Set(deleted.map(identityOf));
  const staying = leftovers.ours.filter((object) => !isDeleted.has(identityOf(object)));
  const unmarked = [...members, ...staying].filter((object) => needsMark(object, name, adopt));
  const [existing, created] = [true, false].map((exists) => unmarked.filter((one) => !!before.find(one) === exists));
  const settled = [...due, ...[...members, ...staying].filter((object) => pending.has(identityOf(object)))];
  const forgotten = [...deleted, ...leftovers.shared, ...leftovers.lost, ...leftovers.gone];

  const step = (isDue: unknown, title: string, run: () => Promise<void>): Step[] => (isDue ? [{ title, run }] : []);
  const recordTitle = titleOf(configMapOf(record));
  return {
    access: settled.length + forgotten.length ? accessToRecord(record) : [],
    // What exists is marked first, so that the name which it moves from spares it even if this run fails.
    before: step(due.length + existing.length, `Record the objects of the name ${name} in ${recordTitle}`, async () => {
      await cluster.apply(home.filter((namespace) => !before.find(namespace)));
      await updateRecord(cluster, record, { pending: due });
      await mark(cluster, existing, name, adopt);
    }),
    afterApplying: step(
      created.length + leftovers.shared.length,
      `Mark the objects with the name ${name}`,
      async () => {
        await mark(cluster, created, name, adopt);
        await unmark(cluster, leftovers.shared, name);
      },
    ),
    afterPruning: step(settled.length + forgotten.length, `Bring ${recordTitle} up to date`, () =>
      updateRecord(cluster, record, { applied: settled, forgotten }),
    ),
  };
}

/**
 * An apply without a name that holds only some of a name's pools and controllers may be another team's, which has taken
 * them over. It takes the marks off, so that the name does not prune them. The name's next apply marks what it still holds.
 */
export function namelessSteps(
  cluster: Cluster,
  { before }: FleetChange,
  manifests: readonly KubeObject[],
  folder: readonly KubeObject[],
): NameSteps {
  const held = new Set(folder.map(identityOf));
  const live = manifests.flatMap((object) => before.find(object) ?? []);
  const workloads = [...before.pools, ...before.controllers.map(({ deployment }) => deployment)];
  const elsewhere = new Set(workloads.filter((object) => !held.has(identityOf(object))).flatMap(namesOf));
  const unmarking = unique(live.flatMap(namesOf))
    .filter((name) => elsewhere.has(name))
    .map((name) => ({
      title: `Take the name ${name} off these objects, since it also stands for others`,
      run: () =>
        unmark(
          cluster,
          live.filter((object) => namesOf(object).includes(name)),
          name,
        ),
    }));
  return { before: unmarking, afterApplying: [], afterPruning: [], access: [] };
}

/** The next prune would wipe the first folder, so this is refused even without `--prune`. */
export function* checkSameFolder(
  { record, leftovers: { ours } }: Named,
  manifests: readonly KubeObject[],
): Generator<Finding> {
  const recorded = new Set([...record.applied, ...record.pending].map(identityOf));
  if (!ours.length || manifests.some((object) => recorded.has(identityOf(object)))) return;
  const shown = [...ours.filter(isPool), ...ours.filter((object) => !isPool(object))];
  const message = `The name ${record.name} stands for ${titlesOf(shown)}, and these manifests hold none of its objects.`;
  yield errorOn(ours, 'other-folder', message, 'Give each folder a name of its own.');
}
