/** What a change to a pool replaces, from the least to the most. After an `update`, nothing restarts. */
export const EFFECTS = ['none', 'update', 'listener', 'runners'] as const;

export type Effect = (typeof EFFECTS)[number];

/** A field that differs. In the path, an item of a list goes by its name if it has one. */
export interface Difference {
  readonly path: readonly string[];
  readonly from: unknown;
  readonly to: unknown;
}

export interface ChangedPool {
  readonly kind: string;
  readonly spec: any;
  /** The release of its controller. */
  readonly version: string;
}

/** The settings of a controller that reach a pool as it stands, and what a change to one of them replaces. */
export interface Inherited {
  readonly effect: Effect;
  readonly flags: readonly string[];
  readonly variables: readonly string[];
  readonly release?: boolean;
}

/**
 * What becomes of a running job when its runner is replaced. With `finish-first`, no new runner starts until the old ones
 * have gone. With `cancelled` the pod is deleted, and the job with it unless the pod waits.
 */
export type JobFate = 'finish' | 'finish-first' | 'cancelled';

/** How a controller acts on a changed pool. */
export interface ChangeRules {
  /** Whether a plain deletion of the pool lets its jobs finish, even in pods that do not wait. */
  readonly deletesGently: boolean;
  /** The field of the spec whose changes reach new pods only, and replace none. */
  readonly newPodsOnly?: string;
  effectOf(pool: ChangedPool, difference: Difference): Effect;
  inheritedBy?(pool: ChangedPool): Inherited | undefined;
  /** `flag` reads a flag of the controller. Absent if the controller replaces no runner. */
  jobsOnReplacing?(pool: ChangedPool, flag: (name: string) => string | undefined): JobFate;
  /** Whether this release keeps a pool's runners in one set, of the pool's name, and leaves earlier releases' sets alone. */
  keepsOneSet?(version: string): boolean;
}
