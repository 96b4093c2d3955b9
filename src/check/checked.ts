import { Mapping } from '../manifests';
import { Reporter } from '../sources/findings';
import { Release } from '../sources/helm/release';
import { Source } from '../sources/source';

export interface CheckedRelease {
  readonly release: Release;
  /** The chart's version, where the files show it. */
  readonly version?: string;
  /** What the user wrote. */
  readonly given: Source<Mapping>;
  /** The values in force, as they were meant: over the chart's own, and without what does not fit. */
  readonly values: any;
  readonly reporter: Reporter;
}

export interface CheckedObject {
  readonly source: Source;
  /** As it was meant, without what does not fit or what a cluster adds. */
  readonly object: { kind: string; metadata: any; spec: any };
  readonly reporter: Reporter;
  /** Whether rules can rely on the spec's types. */
  readonly isSound: boolean;
}

/** The autoscaler of each pool that has one. */
export type Autoscalers = Map<CheckedObject, CheckedObject>;

export interface Checked {
  readonly releases: CheckedRelease[];
  readonly objects: CheckedObject[];
  readonly autoscalers: Autoscalers;
  /** Objects that are neither pools nor autoscalers. */
  readonly others: Source[];
}

export const POD_REFUSED = 'Kubernetes refuses the pod or cannot start it';
export const NOT_RENDERED = 'the chart fails to render';

/** Repairs to how a legacy or garo pool is wired up. */
export const REWIRED = {
  pool: 'the library sees to it',
  trigger: 'imported as the one trigger that works, on workflowJob events',
};
