import { Fleet } from '../../fleet/fleet';
import { KubeObject } from '../../fleet/objects';
import { Code } from '../codes';
import { Finding, KubectlLine } from '../finding';

/** A fleet before and after one change. The fleet's own rules judge the result; those of this folder judge the way there. */
export interface FleetChange {
  readonly before: Fleet;
  readonly after: Fleet;
  /** The objects that it creates or changes, as they will be. */
  readonly changed: readonly KubeObject[];
  /** The objects that it deletes, as they are. That comes after the rest is applied. */
  readonly deleted: readonly KubeObject[];
}

export type ChangeRule = (change: FleetChange, kubectl: KubectlLine) => Iterable<Finding>;

export function errorOn(objects: readonly KubeObject[], code: Code, message: string, fix: string): Finding {
  return { code, severity: 'error', objects, message, fix };
}

export function warningOn(objects: readonly KubeObject[], code: Code, message: string, fix = ''): Finding {
  return { code, severity: 'warning', objects, message, fix };
}
