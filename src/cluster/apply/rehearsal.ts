import { Cluster } from '../cluster';
import { culprit } from '../collections';
import { NOT_FOUND, refusalsOf, WEBHOOK_DOWN } from '../kubectl-errors';
import { KubeObject, titleOf } from '../objects';
import { Verdict } from './verdict';

const CRD_TOO_LARGE = /CustomResourceDefinition.*annotations: Too long/;
/** The API server does not name an object that it cannot decode. */
const UNDECODABLE = /^Error from server \(BadRequest\): (\w+) in version "\w+" cannot be handled as a \w+: (.*)/;
const SEARCHES = 5;

/** Has the API server judge the objects, so that a refusal comes before the first change and not halfway. */
export async function rehearse(cluster: Cluster, objects: readonly KubeObject[], verdict: Verdict): Promise<void> {
  for (const [index, reason] of (await lastingRefusals(cluster, objects)).entries()) {
    const [, kind, detail] = UNDECODABLE.exec(reason) ?? [];
    const suspects = index < SEARCHES ? objects.filter((object) => object.kind === kind) : [];
    const advice = CRD_TOO_LARGE.test(reason) ? '. Shrink it with "actions-runners crd slim".' : '';
    const found = await culprit(suspects, async (half) => (await lastingRefusals(cluster, half)).includes(reason));
    verdict.problems.push(suspects.length ? `${titleOf(found)}: ${detail}` : reason + advice);
  }
}

async function lastingRefusals(cluster: Cluster, objects: readonly KubeObject[]): Promise<string[]> {
  const reasons = await refusalsOf(cluster.apply(objects, '--dry-run=server'));
  // An earlier step will bring up the webhook, or create the role that a binding names.
  return reasons.filter((reason) => !WEBHOOK_DOWN.test(reason) && !NOT_FOUND.test(reason));
}
