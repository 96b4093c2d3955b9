import { KubeObject, titlesOf } from '../../../fleet/objects';
import { Cluster } from '../../client/cluster';

export function lingering(objects: readonly KubeObject[]): string | undefined {
  if (!objects.length) return undefined;
  return `${titlesOf(objects)} is still there. Run this again when its jobs have ended; "actions-runners doctor" shows other causes`;
}

export async function remove(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  await cluster.delete(objects);
  await awaitGone(cluster, objects);
}

export function awaitGone(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  return cluster.waitFor('the objects to go', async () => lingering(await cluster.get(objects)));
}
