import { isMarked, namesOf } from './marks';
import { groupBy, unique } from '../../../fleet/collections';
import { CONFIG_MAP, NAMESPACE } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, reference, titleOf } from '../../../fleet/objects';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { listLabelled } from '../../client/live';
import { isRefusal } from '../../client/refusals';
import { servedAmong } from '../manifests';
import { Step } from '../step';

const RECORD_LABEL = 'cdk8s-actions-runners/record';

/** What was applied under a name, kept in a ConfigMap, since annotations cannot be searched for. */
export interface NameRecord {
  readonly name: string;
  readonly namespace: string;
  /** References to the objects that were marked. */
  readonly applied: readonly KubeObject[];
  /** References to those that a run was about to apply. If it was interrupted, they may exist without a mark. */
  readonly pending: readonly KubeObject[];
  /** Of its ConfigMap. A new record has none. */
  readonly resourceVersion?: string;
}

/** References to the objects whose entries change. */
export interface RecordUpdate {
  readonly applied?: readonly KubeObject[];
  readonly pending?: readonly KubeObject[];
  /** Each is forgotten unless it exists with the name's mark, as it does if another run has made it meanwhile. */
  readonly forgotten?: readonly KubeObject[];
}

export function configMapOf({ name, namespace }: NameRecord): KubeObject {
  return reference(CONFIG_MAP, `actions-runners-${name}`, namespace);
}

/** Looks in all namespaces or, for a user who may not, in those of `objects`. */
export async function findRecord(
  cluster: Cluster,
  name: string,
  objects: readonly KubeObject[],
): Promise<NameRecord | undefined> {
  const namespaces = namespacesNamedBy(objects);
  const all = await listLabelled(cluster, CONFIG_MAP, `${RECORD_LABEL}=${name}`, namespaces);
  // Teams that see only their own namespaces may have chosen one name.
  const near = all.filter(({ metadata }) => namespaces.includes(metadata.namespace!));
  const found = near.length ? near : all;
  if (found.length > 1) {
    throw new Error(`the name ${name} has several records: ${found.map(titleOf).join(', ')}. Use another name`);
  }
  return found[0] && recordIn(found[0], name);
}

function recordIn(configMap: KubeObject, name: string): NameRecord {
  const { namespace, resourceVersion } = configMap.metadata;
  const [applied, pending] = ['applied', 'pending'].map((field) => decode(configMap, field));
  return { name, namespace: namespace!, applied, pending, resourceVersion };
}

/** Changes only the given entries, in the record as it is by now: another run may be writing to it too. */
export async function updateRecord(cluster: Cluster, known: NameRecord, update: RecordUpdate): Promise<void> {
  const { applied = [], pending = [], forgotten = [] } = update;
  if (!applied.length && !pending.length && !forgotten.length) return;
  await cluster.waitFor(`${titleOf(configMapOf(known))} to be written`, async () => {
    const [live] = await cluster.get([configMapOf(known)]);
    const record = live ? recordIn(live, known.name) : { ...known, resourceVersion: undefined };
    const existing = await cluster.get(await servedAmong(cluster, forgotten));
    const marked = new Set(existing.filter((object) => isMarked(object, known.name)).map(identityOf));
    const moved = new Set([...applied, ...pending].map(identityOf));
    for (const identity of forgotten.map(identityOf)) if (!marked.has(identity)) moved.add(identity);
    const others = (entries: readonly KubeObject[]): KubeObject[] =>
      entries.filter((one) => !moved.has(identityOf(one)));
    try {
      await write(cluster, {
        ...record,
        applied: [...others(record.applied), ...applied],
        pending: [...others(record.pending), ...pending],
      });
      return undefined;
    } catch (error) {
      if (isRefusal(error, 'conflict')) return 'other runs keep changing it';
      throw error;
    }
  });
}

/** Fails if the record has changed since it was read. A large fleet's would not fit the annotation of a client-side apply. */
async function write(cluster: Cluster, record: NameRecord): Promise<void> {
  const { metadata, ...type } = configMapOf(record);
  const { name, resourceVersion } = record;
  const data = { applied: encode(record.applied), pending: encode(record.pending) };
  const configMap = {
    ...type,
    metadata: { ...metadata, resourceVersion, labels: { [RECORD_LABEL]: name } },
    data,
  } as KubeObject;
  await (resourceVersion
    ? cluster.apply([configMap], '--server-side', '--force-conflicts')
    : cluster.create([configMap]));
}

/** `{"v1 Secret ci": ["a", "b"]}` */
function encode(objects: readonly KubeObject[]): string {
  const groups = groupBy(
    objects,
    ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.namespace ?? ''}`,
  );
  const entries = [...groups].map(([key, alike]) => [key.trim(), unique(alike.map(({ metadata }) => metadata.name))]);
  return JSON.stringify(Object.fromEntries(entries));
}

function decode(configMap: KubeObject, field: string): KubeObject[] {
  try {
    return Object.entries<string[]>(JSON.parse(configMap.data[field])).flatMap(([key, names]) => {
      const [apiVersion, kind, namespace] = key.split(' ');
      return names.map((name) => reference({ apiVersion, kind }, String(name), namespace));
    });
  } catch {
    throw new Error(`${titleOf(configMap)} is damaged. Delete it; the next apply records what the manifests then hold`);
  }
}

/** For `delete`: a record goes with the last of its objects. */
export function forgetting(cluster: Cluster, doomed: readonly KubeObject[]): Step[] {
  const gone = new Set(doomed.map(identityOf));
  return unique(doomed.flatMap(namesOf)).map((name) => ({
    title: `Delete the record of the name ${name}, if none of its objects is left`,
    run: async () => {
      const record = await findRecord(cluster, name, doomed);
      if (!record) return;
      const rest = [...record.applied, ...record.pending].filter((object) => !gone.has(identityOf(object)));
      const left = await unlessForbidden(cluster.get(await servedAmong(cluster, rest)));
      if (left?.length === 0) await unlessForbidden(cluster.delete([configMapOf(record)]));
    },
  }));
}

/** The namespaces that the objects are in, or are. */
export function namespacesNamedBy(objects: readonly KubeObject[]): string[] {
  return unique(objects.flatMap((one) => (isA(one, NAMESPACE) ? one.metadata.name : one.metadata.namespace) ?? []));
}
