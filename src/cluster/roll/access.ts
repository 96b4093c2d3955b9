import { isStopped, watches } from '../../fleet/controllers';
import { KubeObject, titleOf } from '../../fleet/objects';
import { Cluster, Log } from '../client/cluster';
import { liveControllers } from '../client/live';
import { garoAccess } from '../github/access';
import { connectToGitHub } from '../github/client';
import { GitHubRunners } from '../github/runners';

/** A garo pool's runners in GitHub, by the server and credentials that the operator itself uses. */
export async function runnersInGitHub(
  cluster: Cluster,
  pool: KubeObject,
  report: Log,
  givenUrl?: string,
): Promise<GitHubRunners> {
  const controllers = await liveControllers(cluster);
  const operator = controllers?.find((controller) => watches(controller, pool) && !isStopped(controller));
  if (controllers && !operator) {
    throw new Error(`no running operator watches ${titleOf(pool)}, so no pod would be replaced`);
  }
  const { name } = pool.spec.tokenRef ?? {};
  if (!operator && !(name && givenUrl)) {
    // Guessing github.com could send an Enterprise Server's token there.
    const what = name ? 'GitHub server; name it with --github-api-url' : 'GitHub App';
    throw new Error(`you may not list Deployments, so cannot find the operator's ${what}`);
  }
  const access = await garoAccess(async (wanted) => (await cluster.get([wanted]))[0], pool, operator, givenUrl);
  const client = await connectToGitHub({ ...access, report, timeout: cluster.kubectl.patience });
  return new GitHubRunners(client, pool.spec.organization, pool.spec.repository);
}
