import { findingsFor } from './index';
import { obstacleOf, podsToLast, Readiness, readinessOf } from './readiness';
import { danglingListeners } from './recheck';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { isPool } from '../../fleet/kinds';
import { identityOf, KubeObject, titleOf } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { Cluster, Log, Timeout, unlessForbidden } from '../client/cluster';

const SECONDS_TO_LAST = 5;
const MOST_NAMESPACES_EXPLAINED = 5;

export class PoolsNotReady extends Error {
  constructor(
    message: string,
    public readonly findings: readonly Finding[],
  ) {
    super(message);
  }
}

/** The pools for which there is nothing left to wait for, by what was seen of each. */
export type Settled = Record<Readiness, KubeObject[]>;

/** Ends when no pool among `objects` has an obstacle, or else throws `PoolsNotReady` at the time limit. */
export async function waitForPools(cluster: Cluster, objects: readonly KubeObject[], report: Log): Promise<Settled> {
  const settled: Settled = { ready: [], paused: [], unseen: [] };
  let waiting = objects.filter(isPool);
  if (!waiting.length) return settled;
  report(`Waiting for ${count(waiting.length, 'pool')}`);
  const readySince = new Map<string, { pods: string; time: number }>();

  const obstacleIn = (survey: Survey, wanted: KubeObject): string | undefined => {
    const [identity, pool] = [identityOf(wanted), survey.fleet.find(wanted)];
    const obstacle = pool ? obstacleOf(survey, pool) : 'it does not exist, or you may not list it';
    if (obstacle) {
      readySince.delete(identity);
      return obstacle;
    }
    const pods = podsToLast(survey, pool!);
    if (readySince.get(identity)?.pods !== pods) readySince.set(identity, { pods, time: Date.now() });
    const isSteady =
      Date.now() - readySince.get(identity)!.time >= Math.min(SECONDS_TO_LAST, cluster.kubectl.timeout / 2) * 1000;
    return isSteady ? undefined : 'its pods have only just started';
  };

  try {
    await cluster.waitFor('the pools', async () => {
      const survey = await Survey.ofRunners(cluster, waiting);
      await replaceDanglingListeners(cluster, survey, report);
      const obstacles = new Map(waiting.map((pool) => [pool, obstacleIn(survey, pool)]));
      for (const pool of waiting.filter((one) => !obstacles.get(one))) {
        settled[readinessOf(survey, survey.fleet.find(pool)!)].push(pool);
      }
      waiting = waiting.filter((pool) => obstacles.get(pool));
      return someOf(waiting.map((pool) => `${titleOf(pool)} (${obstacles.get(pool)})`)) || undefined;
    });
    return settled;
  } catch (error) {
    if (!(error instanceof Timeout)) throw error;
    const groups = [...groupBy(waiting, ({ metadata }) => metadata.namespace).values()];
    const findings = await Promise.all(
      groups.slice(0, MOST_NAMESPACES_EXPLAINED).map((pools) => findingsFor(cluster, pools)),
    );
    // Pools of several namespaces share their controller's findings.
    const distinct = new Map(
      findings.flat().map((finding) => [`${finding.code} ${finding.subject} ${finding.message}`, finding]),
    );
    throw new PoolsNotReady(`everything is applied, but it ${error.message}`, [...distinct.values()]);
  }
}

async function replaceDanglingListeners(cluster: Cluster, survey: Survey, report: Log): Promise<void> {
  const listeners = await danglingListeners(cluster, survey);
  if (!listeners.length || !(await unlessForbidden(cluster.delete(listeners).then(() => true)))) return;
  for (const listener of listeners) report(`Replacing ${titleOf(listener)}, which names a deleted runner set`);
}
