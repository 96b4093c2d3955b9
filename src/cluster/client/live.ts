import { Cluster, unlessForbidden } from './cluster';
import { unique } from '../../fleet/collections';
import { Controller, controllersAmong, runsPod } from '../../fleet/controllers';
import { DEPLOYMENT, POD } from '../../fleet/kinds';
import { KubeObject } from '../../fleet/objects';
import { Kind, selects } from '../../upstream';
import { LISTENER_LABELS } from '../../upstream/scale-set';

/** The cluster's controllers, or nothing if the user may not look for them. */
export async function liveControllers(cluster: Cluster): Promise<Controller[] | undefined> {
  const deployments = await unlessForbidden(cluster.list(DEPLOYMENT));
  return deployments && controllersAmong(deployments);
}

/** All objects of these kinds, in the given namespaces or else in all. A kind without a CRD has none. */
export async function liveObjects(
  cluster: Cluster,
  kinds: readonly Kind[],
  namespaces?: readonly string[],
): Promise<KubeObject[]> {
  const lists = kinds.map(async (kind) => {
    if (!(await cluster.served(kind))) return [];
    return namespaces ? cluster.listWithin(kind, namespaces) : cluster.list(kind);
  });
  return (await Promise.all(lists)).flat();
}

/** The objects with a label, in all namespaces or, for a user who may not list all, in those of `otherwise` that they may. */
export async function listLabelled(
  cluster: Cluster,
  kind: Kind,
  labelSelector: string,
  otherwise: readonly string[],
): Promise<KubeObject[]> {
  const list = (namespace?: string): Promise<KubeObject[] | undefined> =>
    unlessForbidden(cluster.list(kind, { namespace, labelSelector }));
  return (await list()) ?? (await Promise.all(otherwise.map(list))).flatMap((found) => found ?? []);
}

/** Where these controllers watch; nothing if one of them watches everywhere. */
export function watchedBy(controllers: readonly Controller[]): string[] | undefined {
  if (controllers.some(({ watched }) => !watched)) return undefined;
  return unique(controllers.flatMap(({ watched }) => watched!));
}

/** The controller's pods that run or may yet run. */
export async function podsOf(cluster: Cluster, controller: Controller): Promise<KubeObject[]> {
  const pods = await cluster.list(POD, { namespace: controller.namespace });
  return pods.filter(
    (pod) => runsPod(controller, pod) && !['Succeeded', 'Failed'].includes(pod.status?.phase) && !isListener(pod),
  );
}

/** A listener inherits its pool's labels, which may happen to match the controller's selector. */
function isListener({ metadata }: KubeObject): boolean {
  return selects({ matchLabels: LISTENER_LABELS }, metadata.labels);
}
