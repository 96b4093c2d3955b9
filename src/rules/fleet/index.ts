import { Fleet } from '../../fleet/fleet';
import { Finding, KubectlLine } from '../finding';

export type FleetRule = (fleet: Fleet, kubectl: KubectlLine) => Iterable<Finding>;

/** Causes come before their symptoms. */
const RULES: FleetRule[] = [];

/** What is wrong in the objects of a fleet, be they a cluster's, a folder's, or a cluster's as a change will leave them. */
export function checkFleet(fleet: Fleet, kubectl: KubectlLine): Finding[] {
  return RULES.flatMap((rule) => [...rule(fleet, kubectl)]);
}
