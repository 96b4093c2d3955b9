import { Job, jobOf, RunnerState, stateOf } from './runners';
import { groupBy, unique } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { isPaused, Limits, limitsOf } from '../../fleet/limits';
import { identityOf, isA, isTerminating, KubeObject, namespacesOf } from '../../fleet/objects';
import { runnerImageOf } from '../../fleet/runner-image';
import { runnerKindsOf, runnersOf } from '../../fleet/runners';
import { Kind } from '../../upstream';
import { Cluster } from '../client/cluster';
import { DECLARED } from '../client/read-fleet';
import { Snapshot } from '../client/snapshot';

/** A count is absent where it cannot be known. */
export interface PoolStatus extends Limits {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly state: 'active' | 'paused' | 'outdated' | 'deleting';
  /** Those that are up, whether busy or idle. */
  readonly running?: number;
  readonly busy?: number;
  readonly idle?: number;
  readonly starting?: number;
  /** Jobs that GitHub has given to the pool, and that no runner has taken. */
  readonly waiting?: number;
  /** Whether the pool is at its maximum, so that more jobs may wait than it shows. */
  readonly isFull?: boolean;
  readonly image?: string;
  readonly jobs: readonly Job[];
}

export interface Status {
  readonly pools: readonly PoolStatus[];
  /** What the user was not allowed to see. */
  readonly notes: readonly string[];
}

/** What the runners are doing, from one list of each kind. Changes nothing. */
export async function statusOf(cluster: Cluster, asked?: string): Promise<Status> {
  const snapshot = new Snapshot(cluster);
  const listIn = (types: readonly Kind[], namespaces: readonly string[]): Promise<unknown> =>
    Promise.all(types.map((kind) => snapshot.listIn(kind, namespaces)));
  if (!asked) await Promise.all(DECLARED.map((kind) => snapshot.listEverywhere(kind)));
  // A team that names no namespace means that of its context.
  const namespace = asked ?? (snapshot.refused.length ? await cluster.defaultNamespace() : undefined);
  if (namespace) await listIn(DECLARED, [namespace]);

  const { pools } = snapshot.fleet();
  const hidden = kinds.POOL_KINDS.filter((kind) => !snapshot.sees(kind, namespace)).map(kinds.resourceOf);
  const lacking = `may not list ${hidden.join(', ')} in namespace ${namespace}`;
  if (hidden.length && !pools.length) throw new Error(`you ${lacking}; name one of yours with --namespace`);
  await Promise.all(
    [...groupBy(pools, ({ kind }) => kind).values()].map((alike) => {
      const more = isA(alike[0], kinds.SCALE_SET) ? [kinds.EPHEMERAL_RUNNER_SET] : [];
      // A legacy controller has the image of the pools that name none.
      const controllers = kinds.familyOf(alike[0]) === 'legacy' && snapshot.listEverywhere(kinds.DEPLOYMENT);
      return Promise.all([listIn([...runnerKindsOf(alike), ...more], namespacesOf(alike)), controllers]);
    }),
  );
  const notes = [
    ...(namespace && !asked ? [`You may not list every namespace, so this may show only ${namespace}.`] : []),
    ...(hidden.length ? [`You ${lacking}.`] : []),
  ];
  return { pools: poolsIn(snapshot.fleet()), notes };
}

export function poolsIn(fleet: Fleet): PoolStatus[] {
  const members = groupBy(runnersOf(fleet.pools, fleet.objects), ({ pool }) => pool);
  const autoscalers = new Map(fleet.all(kinds.AUTOSCALER).map((one) => [identityOf(kinds.scaleTargetOf(one)), one]));
  const sets = groupBy(
    fleet.all(kinds.EPHEMERAL_RUNNER_SET).filter((set) => !isTerminating(set)),
    ({ metadata }) => metadata.ownerReferences?.[0]?.uid,
  );
  return fleet.pools.map((pool) => {
    const { name, namespace, uid } = pool.metadata;
    const autoscaler = autoscalers.get(identityOf(pool));
    const type = isA(pool, kinds.SCALE_SET) ? kinds.EPHEMERAL_RUNNER : kinds.POD;
    const runners = (members.get(pool) ?? []).map(({ object }) => object).filter((object) => isA(object, type));
    const byState = groupBy(runners, (runner) => stateOf(fleet, runner));
    const amount = (...states: RunnerState[]): number => states.flatMap((state) => byState.get(state) ?? []).length;
    const counts = fleet.sees(type, namespace) && {
      running: amount('busy', 'idle', 'running'),
      ...(!amount('running') && { busy: amount('busy'), idle: amount('idle') }),
      starting: amount('starting'),
    };
    const state = stateOfPool(pool, autoscaler);
    return {
      ...{ kind: pool.kind, namespace: namespace!, name, state },
      ...counts,
      ...(counts && state === 'active' && waitingFor(pool, sets.get(uid), amount('busy'))),
      ...limitsOf(pool, autoscaler),
      image: runnerImageOf(fleet, pool),
      jobs: (byState.get('busy') ?? []).map((runner) => jobOf(fleet, runner)),
    };
  });
}

function stateOfPool(pool: KubeObject, autoscaler?: KubeObject): PoolStatus['state'] {
  if (isTerminating(pool)) return 'deleting';
  if (pool.status?.phase === 'Outdated') return 'outdated';
  return isPaused(pool, autoscaler) ? 'paused' : 'active';
}

/** A listener asks for a runner for each job that it was given, and for the pool's minimum besides, up to its maximum. */
function waitingFor(
  { spec }: KubeObject,
  sets: KubeObject[] = [],
  busy: number,
): Pick<PoolStatus, 'waiting' | 'isFull'> {
  const [wanted, other] = unique(sets.map((set): number => set.spec?.replicas ?? 0));
  const { minRunners = 0, maxRunners = Infinity } = spec ?? {};
  // The pool is in the middle of a change, or its listener has not spoken.
  if (wanted === undefined || other !== undefined || wanted < minRunners) return {};
  return { waiting: Math.max(0, wanted - minRunners - busy), isFull: wanted >= maxRunners };
}
