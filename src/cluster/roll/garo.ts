import { runnersInGitHub } from './access';
import { someOf } from '../../fleet/collections';
import { isOwnedBy, isStale, STALE_ANNOTATION, stalePods } from '../../fleet/garo-pods';
import { POD } from '../../fleet/kinds';
import { isTerminating, KubeObject } from '../../fleet/objects';
import { named } from '../../upstream';
import { GARO_POOL_LABEL } from '../../upstream/garo';
import { Cluster, Log } from '../client/cluster';
import { GitHubRunner, GitHubRunners } from '../github/runners';

/** Marks a pod whose runner we are about to unregister, so that a later run knows why GitHub does not list it. */
const RETIRING_ANNOTATION = 'cdk8s-actions-runners/retiring';

export interface GaroRollOptions {
  readonly githubApiUrl?: string;
  readonly dryRun?: boolean;
  readonly report: Log;
  /** Receives the fate of each stale pod, once it is settled. */
  readonly onPod: (name: string, outcome: 'deleted' | 'busy') => void;
}

/** Replaces a garo pool's stale pods, one at a time. If none is stale, it takes them all for stale. */
export async function rollGaro(cluster: Cluster, pool: KubeObject, options: GaroRollOptions): Promise<void> {
  const pods = await podsOf(cluster, pool);
  const outdated = stalePods(pool, pods);
  const stale = inDeletionOrder(pool, outdated.length ? outdated : pods.filter((pod) => !isTerminating(pod)));
  if (!stale.length) return;

  const { github, unregistered } = await inspect(cluster, pool, pods, stale, options).catch((error: Error) => {
    throw new Error(`cannot tell which runners are busy, so nothing was deleted: ${error.message}`);
  });

  // By this mark, the next run knows the busy ones that this run leaves.
  if (!outdated.length && !options.dryRun) {
    await cluster.merge(stale, { metadata: { annotations: { [STALE_ANNOTATION]: 'true' } } });
  }

  // These serve no job, and the operator makes no new pod until they are gone.
  for (const pod of unregistered) {
    if (!options.dryRun) await retire(cluster, pod, options.report);
    options.onPod(pod.metadata.name, 'deleted');
  }

  const settle = (): Promise<void> =>
    cluster.waitFor('the pool to be whole again', () => shortfall(cluster, github, pool));
  let isShort = unregistered.length > 0;
  for (const pod of stale.filter((candidate) => !unregistered.includes(candidate))) {
    const { name } = pod.metadata;
    let runner = await github.find(name);
    if (runner && !runner.busy && !options.dryRun) {
      await settle();
      runner = await github.find(name);
    }
    // It may have finished a job and left since the first look.
    if (!runner) continue;
    const isFree =
      !runner.busy && (options.dryRun || (await retire(cluster, pod, options.report, () => github.unregister(runner))));
    options.onPod(name, isFree ? 'deleted' : 'busy');
    isShort ||= isFree;
  }
  if (isShort && !options.dryRun) await settle();
}

async function podsOf(cluster: Cluster, pool: KubeObject): Promise<KubeObject[]> {
  const { name, namespace } = pool.metadata;
  const pods = await cluster.list(POD, { namespace, labelSelector: `${GARO_POOL_LABEL}=${name}` });
  return pods.filter((pod) => isOwnedBy(pool, pod));
}

function inDeletionOrder(pool: KubeObject, pods: KubeObject[]): KubeObject[] {
  const direction = pool.spec?.deletionOrder === 'MostRecent' ? -1 : 1;
  const created = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp!);
  return pods.sort((a, b) => direction * (created(a) - created(b)));
}

/** Accounts for every stale pod before any is touched. */
async function inspect(
  cluster: Cluster,
  pool: KubeObject,
  pods: KubeObject[],
  stale: KubeObject[],
  { githubApiUrl, report }: GaroRollOptions,
): Promise<{ github: GitHubRunners; unregistered: KubeObject[] }> {
  const github = await runnersInGitHub(cluster, pool, report, githubApiUrl);
  const runners = (await github.list()).filter(({ name }) => name.startsWith(pool.metadata.name));
  const listed = new Set(runners.map(({ name }) => name));

  const unregistered: KubeObject[] = [];
  for (const pod of stale.filter(({ metadata }) => !listed.has(metadata.name))) {
    const { name, annotations } = pod.metadata;
    if (await github.find(name)) continue;
    if (mayHoldRunner(pod) && !annotations?.[RETIRING_ANNOTATION]) {
      throw new Error(
        `pod ${name} is running, but GitHub lists no runner of that name. If it has just started, try again; if it never registers, delete it`,
      );
    }
    unregistered.push(pod);
  }
  warnOfStrays(runners, pods, report);
  return { github, unregistered };
}

/** A pod that is pending, has ended or has a crashing container named `runner` cannot be running a job. */
export function mayHoldRunner({ status }: KubeObject): boolean {
  const containers: { name: string; state?: { running?: object } }[] = status?.containerStatuses ?? [];
  const runner = containers.length === 1 ? containers[0] : named(containers, 'runner');
  return ['Running', 'Unknown'].includes(status?.phase) && (!runner || runner.state?.running !== undefined);
}

function warnOfStrays(runners: GitHubRunner[], pods: KubeObject[], report: Log): void {
  const names = new Set(pods.map(({ metadata }) => metadata.name));
  const strays = runners.map(({ name }) => name).filter((name) => !names.has(name));
  if (!strays.length) return;
  report(
    `warning: GitHub lists ${someOf(strays)}, which has no pod. The operator makes no new pods until you remove it there.`,
  );
}

/** Gives false, and leaves the pod, if `unregister` finds that its runner has just taken a job. */
async function retire(
  cluster: Cluster,
  pod: KubeObject,
  report: Log,
  unregister?: () => Promise<boolean>,
): Promise<boolean> {
  const mark = (value: string | null): Promise<void> =>
    cluster.merge([pod], { metadata: { annotations: { [RETIRING_ANNOTATION]: value } } });
  report(`Replacing ${pod.metadata.name}`);
  if (unregister) {
    await mark('true');
    if (!(await unregister())) {
      await mark(null);
      return false;
    }
  }
  await cluster.delete([pod]);
  await cluster.waitFor(`pod ${pod.metadata.name} to go`, async () =>
    (await cluster.get([pod])).length
      ? 'the operator has not released it; "actions-runners doctor" may show why'
      : undefined,
  );
  return true;
}

/** Why the pool cannot yet spare another runner. A new template that does not work thus costs one runner, not all. */
async function shortfall(cluster: Cluster, github: GitHubRunners, pool: KubeObject): Promise<string | undefined> {
  const pods = (await podsOf(cluster, pool)).filter((pod) => !isTerminating(pod));
  // The operator keeps one runner even when the minimum is zero.
  const least = Math.max(pool.spec.minRunners ?? 1, 1);
  const advice = '"actions-runners doctor" may show why';
  if (pods.length < least) return `it has ${pods.length} of at least ${least} pods; ${advice}`;
  const fresh = pods.filter((pod) => !isStale(pool, pod)).map(({ metadata }) => metadata.name);
  for (const name of fresh.filter((candidate) => !github.hasSeenOnline(candidate))) {
    if ((await github.find(name))?.status !== 'online') {
      return `the runner of the new pod ${name} is not online; ${advice}`;
    }
  }
  return undefined;
}
