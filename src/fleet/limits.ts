import { KubeObject } from './objects';

/** How many runners a pool keeps at least and at most. */
export interface Limits {
  readonly min?: number;
  readonly max?: number;
}

export function limitsOf({ spec = {} }: KubeObject, autoscaler?: KubeObject): Limits {
  return {
    min: spec.minRunners ?? autoscaler?.spec?.minReplicas ?? spec.replicas,
    max: spec.maxRunners ?? autoscaler?.spec?.maxReplicas ?? spec.replicas,
  };
}

export function isPaused(pool: KubeObject, autoscaler?: KubeObject): boolean {
  return limitsOf(pool, autoscaler).max === 0;
}
