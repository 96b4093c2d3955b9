import { PlannedPod } from './templates';
import { Cluster } from '../cluster';
import { culprit } from '../collections';
import { POD } from '../kinds';
import { KubeObject } from '../objects';

/** Why the server refused a pod, without the pod's name. A webhook's refusal names none, so `pod` is one that it met. */
export interface PodRefusal {
  readonly pod: PlannedPod;
  readonly reason: string;
  /** The server was not asked, for want of an account to ask with. */
  readonly isUnasked?: boolean;
}

const PODS_PER_CALL = 250;
const SEARCHES = 5;
const NAMED = /^.*?"actions-runners-probe-(\d+)" (?:is (?:forbidden|invalid): (?:: )?)?/;
const STATUS = /^Error from server(?: \(\w+\))?: /;

export async function dryRun(cluster: Cluster, pods: readonly PlannedPod[]): Promise<PodRefusal[]> {
  const batches = Array.from({ length: Math.ceil(pods.length / PODS_PER_CALL) }, (_, index) =>
    pods.slice(index * PODS_PER_CALL, (index + 1) * PODS_PER_CALL),
  );
  const refusals: PodRefusal[] = [];
  const unnamed = new Map<string, PlannedPod[]>();
  await Promise.all(
    batches.map(async (batch) => {
      for (const reason of await reasonsFor(cluster, batch)) {
        const [start, index] = NAMED.exec(reason) ?? [];
        if (start) refusals.push({ pod: batch[Number(index)], reason: reason.slice(start.length) });
        else unnamed.set(reason, batch);
      }
    }),
  );
  for (const [reason, batch] of [...unnamed].slice(0, SEARCHES)) {
    const pod = await culprit(batch, async (half) => (await reasonsFor(cluster, half)).includes(reason));
    refusals.push({ pod, reason: reason.replace(STATUS, '') });
  }
  return refusals;
}

async function reasonsFor(cluster: Cluster, pods: readonly PlannedPod[]): Promise<readonly string[]> {
  const objects = pods.map(({ namespace, metadata, spec }, index): KubeObject => {
    const { labels, annotations } = metadata ?? {};
    const name = `actions-runners-probe-${index}`;
    return { apiVersion: POD.apiVersion, kind: POD.kind, metadata: { name, namespace, labels, annotations }, spec };
  });
  return cluster.tryCreating(objects);
}
