import { findLeftovers, Leftovers } from './leftovers';
import { mark, namesOf, unmark } from './marks';
import { removeOnceUnused, RUNNING_KINDS } from './patience';
import { configMapOf, findRecord, NameRecord, writeRecord } from './record';
import { count, unique } from '../../../fleet/collections';
import { CONFIG_MAP, isLasting, NAMESPACE } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, titleOf, titlesOf } from '../../../fleet/objects';
import { Access, missingRights } from '../../client/access';
import { Cluster, Log } from '../../client/cluster';
import { refusedFor } from '../apply/verdict';
import { Ownership } from '../ownership';
import { planRemoval, Teardown } from '../removal/plan';
import { Step } from '../step';

export interface NamedOptions {
  readonly name: string;
  readonly ownership: readonly Ownership[];
  readonly prune?: boolean;
  readonly adopt?: boolean;
  readonly report: Log;
}

export interface NamedApply {
  /** What is pruned, and what is spared. */
  readonly pruning: Teardown;
  /** Puts the steps of the apply between those that record, mark and prune. */
  around(steps: readonly Step[]): Step[];
}

/** Changes nothing. Throws if the run could not finish. */
export async function planNamedApply(
  cluster: Cluster,
  objects: readonly KubeObject[],
  { name, ownership, prune, adopt, report }: NamedOptions,
): Promise<NamedApply> {
  const members = objects.filter((object) => !isLasting(object));
  const record: NameRecord = (await findRecord(cluster, name, objects)) ?? {
    name,
    namespace:
      members.find(({ metadata }) => metadata.namespace)?.metadata.namespace ?? (await cluster.defaultNamespace()),
    applied: [],
    pending: [],
  };
  const leftovers = await findLeftovers(cluster, record, objects);
  const problems = await missingRights(cluster, await accessFor(cluster, record, prune ? leftovers.ours : []));
  if (problems.length) throw refusedFor(problems);

  if (leftovers.ours.length && !prune) {
    report(`warning: the manifests no longer hold ${titlesOf(leftovers.ours)}; --prune deletes them.`);
  }
  const pruning = prune ? await planPruning(cluster, leftovers, objects, report) : { steps: [], kept: [] };
  const pruned = new Set(pruning.steps.flatMap((step) => step.objects ?? []));
  const live = new Map(ownership.map((found) => [identityOf(found.live), found.live]));
  const recorded = new Set([...record.applied, ...record.pending].map(identityOf));
  const home = objects.filter((object) => isA(object, NAMESPACE) && object.metadata.name === record.namespace);

  const begin = {
    title: `Record the objects of the name ${name} in ${titleOf(configMapOf(record))}`,
    run: async () => {
      await cluster.apply(home.filter((namespace) => !live.has(identityOf(namespace))));
      // An object that was recorded and has since been deleted is about to be made again, without its mark.
      const due = members.filter((object) => !recorded.has(identityOf(object)) || !live.has(identityOf(object)));
      const isDue = new Set(due.map(identityOf));
      const applied = record.applied.filter((object) => !isDue.has(identityOf(object)));
      await writeRecord(cluster, { ...record, applied, pending: [...record.pending, ...due] });
    },
  };
  const marking = {
    title: `Mark the objects with the name ${name}`,
    run: async () => {
      const applied = members.map((object) => withMetadataOf(live.get(identityOf(object)), object));
      await mark(cluster, [...applied, ...leftovers.ours], name, adopt);
      await unmark(cluster, leftovers.shared, name);
    },
  };
  const staying = [...members, ...leftovers.ours.filter((object) => !pruned.has(object))];
  const end = {
    title: `Record ${count(staying.length, 'object')} as applied`,
    run: () => writeRecord(cluster, { ...record, applied: staying, pending: [] }),
  };
  return { around: (steps) => [begin, ...steps, marking, ...pruning.steps, end], pruning };
}

async function accessFor(cluster: Cluster, record: NameRecord, doomed: readonly KubeObject[]): Promise<Access[]> {
  const { name, namespace } = configMapOf(record).metadata;
  const served = await Promise.all(RUNNING_KINDS.map((kind) => cluster.served(kind)));
  return [
    { verb: 'create', kind: CONFIG_MAP, namespace },
    { verb: 'list', kind: CONFIG_MAP, namespace },
    { verb: 'patch', kind: CONFIG_MAP, namespace, name },
    ...namespacesOf(doomed).flatMap((place) =>
      served.flatMap((kind) => (kind ? { verb: 'list', kind, namespace: place } : [])),
    ),
  ];
}

async function planPruning(
  cluster: Cluster,
  { ours, shared, lost }: Leftovers,
  objects: readonly KubeObject[],
  report: Log,
): Promise<Teardown> {
  const removal = {
    leaving: ours,
    live: ours,
    staying: objects,
    ways: { report, removeRest: removeOnceUnused },
    outcome: 'nothing was changed',
  };
  const { steps, kept } = ours.length ? await planRemoval(cluster, removal) : { steps: [], kept: [] };
  const theirs = [
    { reason: `applied under several names: ${unique(shared.flatMap(namesOf)).join(', ')}`, objects: shared },
    { reason: 'another tool or name has taken them over', objects: lost },
  ];
  return { steps, kept: [...kept, ...theirs].filter((group) => group.objects.length) };
}

/** The labels and annotations that an object has once it is applied. */
function withMetadataOf(live: KubeObject | undefined, wanted: KubeObject): KubeObject {
  const labels = { ...live?.metadata.labels, ...wanted.metadata.labels };
  const annotations = { ...live?.metadata.annotations, ...wanted.metadata.annotations };
  return { ...wanted, metadata: { ...wanted.metadata, labels, annotations } };
}
