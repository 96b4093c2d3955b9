import { Code } from './codes';
import type { KubeObject } from '../fleet/objects';

/** An error fails `check` and `doctor`, and stops a change that causes it or touches its objects. */
export type Severity = 'error' | 'warning' | 'note';

/** A key, a list index, or a list element that has a name. */
export type PathSegment = string | number | { readonly name: string; readonly index: number };
export type Path = readonly PathSegment[];

/** Where a user wrote something. */
export interface Place {
  readonly file: string;
  readonly line: number;
  /** In the document or, with no file, in a construct's props. A finding's `message` continues it. */
  readonly path: Path;
}

/** One thing that is wrong, whether synthesis or a command found it. */
export interface Finding extends Partial<Place> {
  readonly code: Code;
  readonly severity: Severity;
  /** The objects that it concerns: for something missing, also those that need it. */
  readonly objects?: readonly KubeObject[];
  /** What `message` speaks of, such as `Secret ci/github`, unless the message names it. */
  readonly subject?: string;
  readonly message: string;
  /** What goes wrong as a result, unless the message says so. */
  readonly consequence?: string;
  readonly fix: string;
  /** The values to choose from, where there is a list. */
  readonly options?: readonly unknown[];
  /** Shell lines that carry out the fix, or show the detail that it needs. */
  readonly commands?: readonly string[];
  /** Lines from a cluster's logs and events, each after its source. */
  readonly evidence?: readonly string[];
  /** What `import` does about it, where what was meant is certain. */
  readonly repair?: string;
  /** Whether `import` has to stop. */
  readonly blocks?: boolean;
  /** Whether it only follows from another finding, so that `check` leaves it out. */
  readonly isSymptom?: boolean;
}

/** A finding of which some parts are known to be there. */
export type FindingWith<Part extends keyof Finding> = Finding & Required<Pick<Finding, Part>>;
export type PlacedFinding = FindingWith<keyof Place>;

/** What a finding says, before it is given a severity and a place. */
export type Wording = Pick<
  FindingWith<'consequence'>,
  'code' | 'message' | 'consequence' | 'fix' | 'repair' | 'isSymptom'
>;

/** Turns kubectl's arguments into a line for the user's shell, aimed at the cluster that the command was given. */
export type KubectlLine = (...args: readonly string[]) => string;
