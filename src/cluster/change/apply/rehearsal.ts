import { Verdict } from './verdict';
import { culprit } from '../../../fleet/collections';
import { KubeObject, titleOf } from '../../../fleet/objects';
import { Cluster } from '../../client/cluster';
import { Reason, refusalsOf } from '../../client/refusals';

const SEARCHES = 5;

/** Has the API server judge the objects, so that a refusal comes before the first change and not halfway. */
export async function rehearse(cluster: Cluster, objects: readonly KubeObject[], verdict: Verdict): Promise<void> {
  for (const [index, reason] of (await lastingRefusals(cluster, objects)).entries()) {
    const { kind, detail, message, cause } = reason;
    const suspects = index < SEARCHES ? objects.filter((object) => object.kind === kind) : [];
    const advice = cause === 'crd-too-large' ? '. Shrink it with "actions-runners crd slim".' : '';
    const found = await culprit(suspects, async (half) =>
      (await lastingRefusals(cluster, half)).some((again) => again.message === message),
    );
    verdict.problems.push(suspects.length ? `${titleOf(found)}: ${detail}` : message + advice);
  }
}

async function lastingRefusals(cluster: Cluster, objects: readonly KubeObject[]): Promise<Reason[]> {
  const reasons = await refusalsOf(cluster.apply(objects, '--dry-run=server'));
  // An earlier step will bring up the webhook, or create the role that a binding names.
  return reasons.filter(({ cause }) => !['webhook-down', 'not-found', 'not-discovered'].includes(cause));
}
