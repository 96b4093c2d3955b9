import { describe } from './doctor';
import { printLines, report } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { PoolsNotReady, waitForPools } from '../../cluster/doctor/wait';
import { KubeObject, titlesOf } from '../../fleet/objects';

/** The end of `apply --wait`. */
export async function waitAfterApply(options: ClusterOptions, objects: readonly KubeObject[]): Promise<void> {
  // The first connection knows nothing of the CRDs that were applied through it.
  const { ready, paused, unseen } = await waitForPools(await Cluster.connect(options), objects, report).catch(
    (error) => {
      if (error instanceof PoolsNotReady) printLines(error.findings.flatMap((one) => [{ text: '' }, ...describe(one)]));
      throw error;
    },
  );
  const all = paused.length || unseen.length ? titlesOf(ready) : 'Every pool';
  const sentences = [
    'Applied.',
    ready.length && `${all} can take a job.`,
    paused.length && `Paused, and so without new jobs: ${titlesOf(paused)}.`,
    unseen.length &&
      `In order as far as you may see, which is not the controller or the listener: ${titlesOf(unseen)}.`,
  ];
  report(sentences.filter(Boolean).join(' '));
}
