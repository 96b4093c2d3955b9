import { culprit, groupBy } from '../../../fleet/collections';
import { KubeObject, titleOf } from '../../../fleet/objects';
import { errorOn } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';
import { Cluster } from '../../client/cluster';
import { Cause, Reason } from '../../client/refusals';

const SEARCHES = 5;
/** An earlier step will bring up the webhook, or create the role that a binding names. */
const PASSING: Cause[] = ['webhook-down', 'not-found', 'not-discovered'];

export async function tryObjects(cluster: Cluster, objects: readonly KubeObject[]): Promise<Finding[]> {
  const byName = groupBy(objects, ({ metadata }) => metadata.name as string | undefined);
  const findings: Finding[] = [];
  for (const [index, { cause, message, name, kind, detail }] of (await lastingRefusals(cluster, objects)).entries()) {
    // The API server does not name an object that it cannot decode.
    const suspects = index < SEARCHES ? objects.filter((object) => object.kind === kind) : [];
    const isAmong = async (half: KubeObject[]): Promise<boolean> =>
      (await lastingRefusals(cluster, half)).some((again) => again.message === message);
    const found = await culprit(suspects, isAmong);
    const code = cause === 'lacks-right' ? 'missing-right' : 'refused';
    const fix = cause === 'crd-too-large' ? 'Shrink it with "actions-runners crd slim".' : '';
    findings.push(
      found
        ? errorOn([found], code, `${titleOf(found)}: ${detail}`, fix)
        : errorOn(byName.get(name) ?? [], code, fix ? `${message}.` : message, fix),
    );
  }
  return findings;
}

async function lastingRefusals(cluster: Cluster, objects: readonly KubeObject[]): Promise<Reason[]> {
  const reasons = await cluster.tryApplying(objects);
  return reasons.filter(({ cause }) => !PASSING.includes(cause));
}
