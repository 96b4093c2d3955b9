import { Cluster } from './cluster';
import { Reason } from './refusals';
import { culprit } from '../../fleet/collections';
import { POD } from '../../fleet/kinds';
import { KubeObject } from '../../fleet/objects';
import { PlannedPod } from '../../fleet/pods/templates';

/** Why the server refused a pod. A webhook's refusal names none, so `pod` is then one that it met. */
export interface PodRefusal extends Pick<Reason, 'cause' | 'detail'> {
  readonly pod: PlannedPod;
}

const PODS_PER_CALL = 250;
const SEARCHES = 5;
const PROBE = 'actions-runners-probe-';

/** Whether the server judged the pod, rather than the user or the dry run. */
export function isVerdict({ cause }: PodRefusal): boolean {
  return cause !== 'no-account' && cause !== 'lacks-right' && cause !== 'no-dry-run';
}

export async function dryRun(cluster: Cluster, pods: readonly PlannedPod[]): Promise<PodRefusal[]> {
  const batches = Array.from({ length: Math.ceil(pods.length / PODS_PER_CALL) }, (_, index) =>
    pods.slice(index * PODS_PER_CALL, (index + 1) * PODS_PER_CALL),
  );
  const refusals: PodRefusal[] = [];
  const unnamed = new Map<string, { reason: Reason; batch: PlannedPod[] }>();
  await Promise.all(
    batches.map(async (batch) => {
      for (const reason of await reasonsFor(cluster, batch)) {
        if (reason.name?.startsWith(PROBE)) {
          refusals.push({ ...reason, pod: batch[Number(reason.name.slice(PROBE.length))] });
        } else {
          unnamed.set(reason.message, { reason, batch });
        }
      }
    }),
  );
  for (const [message, { reason, batch }] of [...unnamed].slice(0, SEARCHES)) {
    const isAmong = async (half: PlannedPod[]): Promise<boolean> =>
      (await reasonsFor(cluster, half)).some((again) => again.message === message);
    refusals.push({ ...reason, pod: await culprit(batch, isAmong) });
  }
  return refusals;
}

async function reasonsFor(cluster: Cluster, pods: readonly PlannedPod[]): Promise<readonly Reason[]> {
  const objects = pods.map(({ namespace, metadata, spec }, index): KubeObject => {
    const { labels, annotations } = metadata ?? {};
    const name = PROBE + index;
    return { apiVersion: POD.apiVersion, kind: POD.kind, metadata: { name, namespace, labels, annotations }, spec };
  });
  return cluster.tryCreating(objects);
}
