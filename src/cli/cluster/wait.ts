import { describe } from './doctor';
import { print, report } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { PoolsNotReady, waitForPools } from '../../cluster/doctor/wait';
import { KubeObject } from '../../fleet/objects';

/** The end of `apply --wait`. */
export async function waitAfterApply(options: ClusterOptions, objects: readonly KubeObject[]): Promise<void> {
  try {
    // The first connection knows nothing of the CRDs that were applied through it.
    await waitForPools(await Cluster.connect(options), objects, report);
  } catch (error) {
    if (error instanceof PoolsNotReady) for (const finding of error.findings) print(`\n${describe(finding)}`);
    throw error;
  }
  report('Applied. Every pool can take a job.');
}
