import { Code } from './codes';
import { KubeObject } from '../fleet/objects';

/** An error fails `check` and `doctor`, and stops a change that causes it or touches its objects. */
export type Severity = 'error' | 'warning' | 'note';

/** One thing that is wrong, whichever command found it. */
export interface Finding {
  readonly code: Code;
  readonly severity: Severity;
  /** The objects that it concerns: for something missing, also those that need it. */
  readonly objects?: readonly KubeObject[];
  /** What `message` speaks of, such as `Secret ci/github`, unless the message names it. */
  readonly subject?: string;
  readonly message: string;
  readonly fix: string;
  /** Shell lines that carry out the fix, or show the detail that it needs. */
  readonly commands?: readonly string[];
  /** Lines from a cluster's logs and events, each after its source. */
  readonly evidence?: readonly string[];
}

/** Turns kubectl's arguments into a line for the user's shell, aimed at the cluster that the command was given. */
export type KubectlLine = (...args: readonly string[]) => string;
