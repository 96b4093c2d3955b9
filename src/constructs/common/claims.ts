import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getOrAdd } from '../../manifests/values';

const STATE = new WeakMap<IConstruct, Map<string, unknown>>();

/** What constructs have recorded under `key` for `scope`. */
function stateOf<T>(scope: IConstruct, key: string, initial: () => T): T {
  const state = STATE.get(scope) ?? STATE.set(scope, new Map()).get(scope)!;
  return getOrAdd(state, key, initial) as T;
}

/** A construct still knows its scope after `tryRemoveChild`, so ask the scopes. */
function isInApp(construct: IConstruct): boolean {
  const { scope, id } = construct.node;
  return !scope || (scope.node.tryFindChild(id) === construct && isInApp(scope));
}

function ownersIn(scope: IConstruct): Map<string, IConstruct> {
  return stateOf(scope, 'claims', () => new Map());
}

/**
 * Records that `owner` uses `key` within `scope`, and gives the construct that used it first, if that is still there.
 * Claims are made at construction, because cdk8s repeats its own validation of the whole app for every chart.
 */
export function claim(scope: IConstruct, key: string, owner: IConstruct): IConstruct | undefined {
  const first = ownersIn(scope).get(key);
  if (first && isInApp(first)) return first;
  ownersIn(scope).set(key, owner);
  return undefined;
}

/**
 * Claims something that a chart emits once for all who need it, such as `the Namespace ci`. If another construct has
 * it, synthesis fails should that one be removed with no replacement.
 */
export function claimShared(user: IConstruct, what: string): IConstruct | undefined {
  const chart = Chart.of(user);
  const first = claim(chart, what, user);
  if (first) {
    const message = `needs ${what}, but ${first.node.path} emitted that and was removed; remove it before adding this`;
    user.node.addValidation({ validate: () => (isInApp(ownersIn(chart).get(what)!) ? [] : [message]) });
  }
  return first;
}

export interface Records<T> {
  add(record: T): void;
  /** Those whose owner is still in the app. */
  all(): T[];
}

/** The list that constructs keep under `key` for `scope`. */
export function recordsOf<T extends { owner: IConstruct }>(scope: IConstruct, key: string): Records<T> {
  const records = stateOf(scope, key, (): T[] => []);
  return { add: (record) => records.push(record), all: () => records.filter(({ owner }) => isInApp(owner)) };
}

/** Takes a pool, and gives the earlier ones that it may clash with. */
export interface PoolIndex<Pool> {
  add(pool: Pool): Pool[];
}

/** Adds `owner`'s pool to an index of `scope`, and gives the earlier pools that it may clash with and are still there. */
export function indexPool<Pool>(
  { scope, key, Index }: { scope: IConstruct; key: string; Index: new () => PoolIndex<Pool> },
  pool: Pool,
  owner: IConstruct,
): Pool[] {
  const state = stateOf(scope, key, () => ({ index: new Index(), owners: new Map<Pool, IConstruct>() }));
  let others = state.index.add(pool);
  // A removed pool may hide one that is left, so the index is built again.
  if (!others.every((other) => isInApp(state.owners.get(other)!))) {
    state.index = new Index();
    for (const [earlier, construct] of state.owners) if (isInApp(construct)) state.index.add(earlier);
    others = state.index.add(pool);
  }
  state.owners.set(pool, owner);
  return others;
}
