import { getOrAdd } from '../../../fleet/collections';
import { KubeObject, titleOf } from '../../../fleet/objects';
import { waitsForJob } from '../../../upstream';
import { Cluster, Log } from '../../client/cluster';
import { GitHubRunners } from '../../github/runners';
import { runnersInGitHub } from '../../roll/access';
import { mayHoldRunner } from '../../roll/garo';

/**
 * Gives a function that tells whether a garo pod can be deleted without losing a job. Of a pod that would not wait for
 * its job, only GitHub knows that; and unregistering an idle runner keeps it from taking one.
 */
export function deletableIn(cluster: Cluster, report: Log): (pod: KubeObject, pool: KubeObject) => Promise<boolean> {
  const connections = new Map<KubeObject, Promise<GitHubRunners>>();
  const free = async (pod: KubeObject, pool: KubeObject): Promise<boolean> => {
    const github = await getOrAdd(connections, pool, () => runnersInGitHub(cluster, pool, report));
    const runner = await github.find(pod.metadata.name);
    return !runner || (!runner.busy && (await github.unregister(runner)));
  };
  return async (pod, pool) =>
    waitsForJob(pod.spec) ||
    !mayHoldRunner(pod) ||
    free(pod, pool).catch((error: Error) => {
      const way = 'Delete the pod yourself, which cancels any job, and run this again';
      throw new Error(`cannot tell whether ${titleOf(pod)} is busy: ${error.message}. ${way}`);
    });
}
