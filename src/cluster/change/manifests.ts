import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { documentsUnder, FolderOptions } from './folder';
import { controllersAmong } from '../../fleet/controllers';
import { CRD, NAMESPACE } from '../../fleet/kinds';
import { needsOf } from '../../fleet/needs';
import { groupOf, identityOf, isA, KubeObject, titleOf } from '../../fleet/objects';
import { errorAt, kubernetesObjects } from '../../manifests';
import { Cluster, Log } from '../client/cluster';

const files = new WeakMap<KubeObject, string>();

/** Every object in a folder of synthesised manifests, in the order of its files. */
export function readBundle(directory: string, report?: Log, options: FolderOptions = {}): KubeObject[] {
  const objects = Array.from(kubernetesObjects(documentsUnder(directory, report, options)), (document) => {
    const { kind, metadata } = document.value;
    if (typeof metadata?.name !== 'string' || !metadata.name) {
      throw errorAt(document, ['metadata', 'name'], `this ${kind} needs a metadata.name that is text`);
    }
    const object = document.value as KubeObject;
    try {
      needsOf(object);
    } catch {
      throw errorAt(
        document,
        ['spec'],
        `the pod of ${titleOf(object)} has a field of the wrong type, such as a map for a list`,
      );
    }
    files.set(object, document.file);
    return object;
  });
  if (!objects.length && !options.mayBeEmpty) {
    throw new Error(`${directory} holds no Kubernetes objects; run cdk8s synth first`);
  }
  return objects;
}

/** The CRD among `objects` that defines the kind of `object`. */
export function definitionOf(object: KubeObject, crds: readonly KubeObject[]): KubeObject | undefined {
  return crds.find(({ spec }) => spec?.group === groupOf(object) && spec.names?.kind === object.kind);
}

/** What `place` asks of a cluster. */
export interface Placement {
  served(object: KubeObject): Promise<{ namespaced: boolean } | undefined>;
  defaultNamespace(): Promise<string>;
}

/** Gives each object the namespace that it will have in the cluster. Gives one object for each identity. */
export async function place(cluster: Placement, objects: readonly KubeObject[], report?: Log): Promise<KubeObject[]> {
  const crds = objects.filter((object) => isA(object, CRD));
  const placed = new Map<string, KubeObject>();
  let fallback: string | undefined;
  for (const object of objects) {
    const namespaced =
      (await cluster.served(object))?.namespaced ?? definitionOf(object, crds)?.spec.scope !== 'Cluster';
    const namespace = namespaced
      ? object.metadata.namespace || (fallback ??= await cluster.defaultNamespace())
      : undefined;
    // Helm writes `annotations: null` for none.
    const stated = Object.entries(object.metadata).filter(([, value]) => value !== null);
    const copy = { ...object, metadata: { ...Object.fromEntries(stated), namespace } } as KubeObject;
    const earlier = placed.get(identityOf(copy));
    files.set(copy, files.get(object) ?? '');
    const merged = earlier ? reconcile(earlier, copy, report) : copy;
    files.set(merged, files.get(copy)!);
    placed.set(identityOf(copy), merged);
  }
  return [...placed.values()];
}

/** Two files that disagree on an object, or two folders that each hold one controller, are meant for two clusters. */
function reconcile(earlier: KubeObject, later: KubeObject, report?: Log): KubeObject {
  const [first, second] = [files.get(earlier)!, files.get(later)!];
  const isSecondController = dirname(first) !== dirname(second) && controllersAmong([later]).length > 0;
  if (isDeepStrictEqual(earlier, later) && !isSecondController) return later;
  if (isA(later, NAMESPACE) && isDeepStrictEqual(overlay(earlier, later), overlay(later, earlier))) {
    return overlay(earlier, later);
  }
  if (first !== second) {
    throw new Error(
      `nothing was changed: ${titleOf(later)} is defined twice, in ${first} and in ${second}. ` +
        "If they are for different clusters, name one cluster's folder or file; otherwise remove one of the two.",
    );
  }
  report?.(`warning: ${titleOf(later)} is defined twice in ${second}, with differences. The later one is used.`);
  return later;
}

/** Several charts may each declare the Namespace that they share. */
function overlay({ metadata: below }: KubeObject, above: KubeObject): KubeObject {
  const labels = { ...below.labels, ...above.metadata.labels };
  const annotations = { ...below.annotations, ...above.metadata.annotations };
  return { ...above, metadata: { ...above.metadata, labels, annotations } };
}

/** Those whose kind the cluster serves. No other can exist yet. */
export async function servedAmong(cluster: Cluster, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  const served = await Promise.all(objects.map((object) => cluster.served(object)));
  return objects.filter((_, index) => served[index]);
}
