import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded, poolNamedBy, setNamedBy } from './runners';
import { Survey } from './survey';
import { unique } from '../../fleet/collections';
import { runnerFinalizersOf } from '../../fleet/finalizers';
import * as kinds from '../../fleet/kinds';
import {
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  namespacesOf,
  secondsSince,
  secondsSinceWritten,
} from '../../fleet/objects';
import { PlannedPod } from '../../fleet/pods/templates';
import { isRegistered } from '../../fleet/scale-sets';
import { poolsOfOtherVersion } from '../../rules/fleet/versions';
import { Cluster, unlessForbidden } from '../client/cluster';
import { dryRun, isVerdict, PodRefusal } from '../client/pod-dry-run';

// Where one list cannot tell a fault from a moment's change, the cluster is asked again. A fleet at rest needs none of it.

/** How long a controller may take to give a runner or a listener its pod. */
export const SECONDS_TO_MAKE_POD = 30;
const SECONDS_BETWEEN_LOOKS = 3;
const MOST_DRY_RUNS = 50;

/** The runners, StatefulSets or listeners of one pool that lack a pod. */
export interface MissingPods {
  readonly pool: KubeObject;
  readonly role: PlannedPod['role'];
  readonly podless: readonly KubeObject[];
  /** Why the API server refuses such a pod in a dry run. */
  readonly refusal?: PodRefusal;
}

export interface Recheck {
  readonly missingPods: readonly MissingPods[];
  /** Listeners that name a deleted EphemeralRunnerSet. */
  readonly dangling: readonly KubeObject[];
  /** Listeners whose pod does not last. */
  readonly restarting: readonly KubeObject[];
  /** Scale sets that have no listener. */
  readonly deaf: readonly KubeObject[];
}

export async function recheck(cluster: Cluster, survey: Survey): Promise<Recheck> {
  const [missingPods, dangling] = await Promise.all([
    missingPodsIn(cluster, survey),
    danglingListeners(cluster, survey),
  ]);
  const explained = new Set([...dangling, ...missingPods.flatMap(({ podless, refusal }) => (refusal ? podless : []))]);
  const listeners = survey.pools
    .filter(isRegistered)
    .flatMap((pool) => survey.partsOf(pool, kinds.LISTENER))
    .filter((listener) => !explained.has(listener));
  const [restarting, deaf] = await Promise.all([
    restartingAmong(cluster, survey, listeners),
    withoutListeners(cluster, survey),
  ]);
  return { missingPods, dangling, restarting, deaf };
}

/** Pools that have a finding of their own for it are left out: those that are outdated, unregistered or of another version. */
async function withoutListeners(cluster: Cluster, survey: Survey): Promise<KubeObject[]> {
  const { fleet } = survey;
  const asked = new Set(survey.pools);
  const running = survey.controllers.filter(
    (controller) =>
      controller.family === 'scale-set' && fleet.sees(kinds.LISTENER, controller.namespace) && survey.runs(controller),
  );
  const suspects = running.flatMap((controller) => {
    const waiting = new Set(poolsOfOtherVersion(fleet, controller));
    return fleet.poolsOf(controller).filter((pool) => {
      const isExplained =
        waiting.has(pool) ||
        pool.status?.phase === 'Outdated' ||
        (!isRegistered(pool) && runnerFinalizersOf(pool).length);
      const isAtRest = !isTerminating(pool) && secondsSinceWritten(pool) > SECONDS_TO_MAKE_POD;
      return asked.has(pool) && isAtRest && !isExplained && !survey.partsOf(pool, kinds.LISTENER).length;
    });
  });
  if (!suspects.length) return [];
  await sleep(2 * SECONDS_BETWEEN_LOOKS * 1000);
  const listeners = await cluster.listWithin(kinds.LISTENER, unique(running.map(({ namespace }) => namespace)));
  const served = new Set(listeners.filter((one) => !isTerminating(one)).map((one) => identityOf(poolNamedBy(one))));
  return suspects.filter((pool) => !served.has(identityOf(pool)));
}

/** A set may have been made since the sets were listed, so each is asked for by name. */
export async function danglingListeners(cluster: Cluster, survey: Survey): Promise<KubeObject[]> {
  const isLive = (set?: KubeObject): boolean => set !== undefined && !isTerminating(set);
  const suspects = survey.pools
    .flatMap((pool) => survey.partsOf(pool, kinds.LISTENER))
    .filter((listener) => setNamedBy(listener) && !isLive(survey.fleet.find(setNamedBy(listener)!)));
  if (!suspects.length || !survey.snapshot.serves(kinds.EPHEMERAL_RUNNER_SET)) return [];
  // The listeners too, since the controller replaces both when a pool changes.
  const found = await unlessForbidden(cluster.get([...suspects.map((listener) => setNamedBy(listener)!), ...suspects]));
  const live = new Map(found?.filter(isLive).map((object) => [identityOf(object), object.metadata.uid]));
  return suspects.filter(
    (listener) =>
      live.get(identityOf(listener)) === listener.metadata.uid && !live.has(identityOf(setNamedBy(listener)!)),
  );
}

async function missingPodsIn(cluster: Cluster, survey: Survey): Promise<MissingPods[]> {
  const missingPods = survey.pools.flatMap((pool) => {
    const podless = (parts: KubeObject[]): KubeObject[] => parts.filter((part) => lacksPod(survey, part));
    const runners = survey.partsOf(pool, kinds.EPHEMERAL_RUNNER, kinds.RUNNER, kinds.STATEFUL_SET);
    const both: MissingPods[] = [
      { pool, role: 'runner', podless: podless(runners) },
      { pool, role: 'listener', podless: podless(survey.partsOf(pool, kinds.LISTENER)) },
    ];
    return both.filter((missing) => missing.podless.length);
  });
  const probes = missingPods
    .slice(0, MOST_DRY_RUNS)
    .flatMap(({ pool, role }) => survey.fleet.podsOf(pool).filter((pod) => pod.role === role));
  const refusals = (await dryRun(cluster, probes)).filter(isVerdict);
  return missingPods.map((missing) => ({
    ...missing,
    refusal: refusals.find(({ pod }) => pod.pool === missing.pool && pod.role === missing.role),
  }));
}

function lacksPod(survey: Survey, part: KubeObject): boolean {
  const { metadata, spec, status } = part;
  if (!survey.fleet.sees(kinds.POD, metadata.namespace) || survey.podOf(part)) return false;
  if (isA(part, kinds.STATEFUL_SET)) return spec.replicas > 0;
  return !['Succeeded', 'Failed', 'Outdated'].includes(status?.phase);
}

/** The controller replaces a listener's pod as soon as it exits, so no pod shows a count of restarts. */
async function restartingAmong(cluster: Cluster, survey: Survey, listeners: KubeObject[]): Promise<KubeObject[]> {
  const isSettled = ({ metadata }: KubeObject): boolean =>
    secondsSince(metadata.creationTimestamp) > SECONDS_TO_MAKE_POD;
  const suspects = listeners.filter((listener) => {
    const pod = survey.podOf(listener);
    return isSettled(listener) && survey.fleet.sees(kinds.POD, listener.metadata.namespace) && !(pod && isSettled(pod));
  });
  if (!suspects.length) return [];
  const namespaces = namespacesOf(suspects);
  const look = async (): Promise<Map<string | undefined, KubeObject>> => {
    await sleep(SECONDS_BETWEEN_LOOKS * 1000);
    const pods = await cluster.listWithin(kinds.POD, namespaces);
    return new Map(pods.map((pod) => [pod.metadata.ownerReferences?.[0]?.uid, pod]));
  };
  const looks = [await look(), await look()];
  return suspects.filter((listener) => {
    const pods = [survey.podOf(listener), ...looks.map((found) => found.get(listener.metadata.uid))];
    const last = pods.at(-1);
    return !last || hasEnded(last) || pods.some((pod) => pod && pod.metadata.uid !== last.metadata.uid);
  });
}
