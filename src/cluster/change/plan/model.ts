import { KubeObject } from '../../../fleet/objects';
import { Code } from '../../../rules/codes';
import { Effect } from '../../../upstream';

/** What `plan` says of one object. */
export interface Entry {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** Only a controller has a `restart`. */
  readonly effect: Effect | 'restart' | 'create' | 'delete';
  readonly unsafe: boolean;
  /** The settings that cause the effect, the weightiest first. */
  readonly reasons: readonly string[];
  /** What happens to running jobs. */
  readonly jobs?: string;
  /** Harm to jobs that is the price of the change. It is unsafe only while the pool has such jobs. */
  readonly disruption?: 'cancels' | 'stalls';
  readonly notes: readonly string[];
  /** The objects that are created or deleted along with a pool. */
  readonly parts?: readonly string[];
}

export type Outcome = Pick<Entry, 'effect'> &
  Partial<Pick<Entry, 'reasons' | 'jobs' | 'disruption' | 'notes' | 'parts'>>;

/** This is also the JSON that `plan` prints. */
export interface Plan {
  readonly unsafe: readonly { code: Code; objects: readonly string[]; problem: string; safeWay: string }[];
  /** Every pool of either side, changed or not. The other lists hold only what changes. */
  readonly pools: readonly Entry[];
  readonly controllers: readonly Entry[];
  readonly crds: readonly Entry[];
  readonly objects: readonly Entry[];
  /** How many objects stay as they are, pools aside. */
  readonly unchanged: number;
  readonly notes: readonly string[];
}

/** An object on one side or on both. */
export interface Pair {
  readonly before?: KubeObject;
  readonly after?: KubeObject;
}
