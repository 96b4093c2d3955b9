import { namesOf } from './marks';
import { groupBy, unique } from '../../../fleet/collections';
import { CONFIG_MAP, NAMESPACE } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, reference, titleOf } from '../../../fleet/objects';
import { Cluster, unlessForbidden } from '../../client/cluster';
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
  const namespaces = unique(
    objects.flatMap((one) => (isA(one, NAMESPACE) ? one.metadata.name : one.metadata.namespace) ?? []),
  );
  const list = (namespace?: string): Promise<KubeObject[] | undefined> =>
    unlessForbidden(cluster.list(CONFIG_MAP, { namespace, labelSelector: `${RECORD_LABEL}=${name}` }));
  const all = (await list()) ?? (await Promise.all(namespaces.map(list))).flatMap((found) => found ?? []);
  // Teams that see only their own namespaces may have chosen one name.
  const near = all.filter(({ metadata }) => namespaces.includes(metadata.namespace!));
  const found = near.length ? near : all;
  if (found.length > 1) {
    throw new Error(`the name ${name} has several records: ${found.map(titleOf).join(', ')}. Use another name`);
  }
  return found.map((configMap) => ({
    name,
    namespace: configMap.metadata.namespace!,
    applied: decode(configMap, 'applied'),
    pending: decode(configMap, 'pending'),
  }))[0];
}

/** On the server, since a large fleet's record would not fit the annotation of a client-side apply. */
export async function writeRecord(cluster: Cluster, record: NameRecord): Promise<void> {
  const { metadata, ...type } = configMapOf(record);
  const data = { applied: encode(record.applied), pending: encode(record.pending) };
  const configMap = { ...type, metadata: { ...metadata, labels: { [RECORD_LABEL]: record.name } }, data };
  await cluster.apply([configMap as KubeObject], '--server-side', '--force-conflicts');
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
