import { count } from '../../../fleet/collections';
import { isCurrent, isExternalSecret } from '../../../fleet/external-secrets';
import { KubeObject, target, titleOf, titlesOf } from '../../../fleet/objects';
import { failureOf } from '../../../rules/conditions';
import { Cluster, Log, Timeout, unlessForbidden } from '../../client/cluster';
import { Step } from '../step';

/** The operator sets a status within moments, so longer would only delay a cluster on which it is not running. */
const PATIENCE_SECONDS = 15;

/** Keeps a pool from being moved to a Secret that cannot be made. */
export function awaitingSync(cluster: Cluster, objects: readonly KubeObject[], report: Log): Step[] {
  const wanted = objects.filter(isExternalSecret);
  let left: KubeObject[] = [];
  const pending = async (): Promise<string> => {
    left = ((await unlessForbidden(cluster.get(wanted))) ?? []).filter((object) => !isCurrent(object));
    return titlesOf(left);
  };
  const giveUp = (error: Error): void => {
    if (!(error instanceof Timeout)) throw error;
    const [failed, ...others] = left.filter(failureOf);
    if (!failed) {
      return report(`warning: ${titlesOf(left)} has not synced yet. Is the External Secrets Operator running?`);
    }
    const also = others.length ? ` So did ${titlesOf(others)}.` : '';
    throw new Error(
      `${titleOf(failed)} failed to sync (${failureOf(failed)}).${also} No controller or pool was applied. ` +
        `Check the store, the key and its fields, and run this again: ${cluster.kubectl.command('describe', ...target(failed))}`,
    );
  };
  const run = (): Promise<void> => cluster.waitFor('Secrets to sync', pending, PATIENCE_SECONDS).catch(giveUp);
  return wanted.length ? [{ title: `Wait for ${count(wanted.length, 'ExternalSecret')}`, run }] : [];
}
