import { KubeObject } from '../../fleet/objects';

/** A change that would lose a pool or data, or that the controller cannot follow. Both texts are whole sentences. */
export interface Hazard {
  readonly objects: readonly KubeObject[];
  readonly problem: string;
  readonly safeWay: string;
}

export function describeHazard({ problem, safeWay }: Hazard): string {
  return `${problem} ${safeWay}`;
}
