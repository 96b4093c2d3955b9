import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { addLegacyPool, PoolKind } from './pool';
import { PoolParts } from './pool-parts';
import { RunnerDeploymentProps } from './pool-props';
import * as legacy from '../../apis/legacy';
import { DEFINITIONS } from '../../crds';
import { SHORTHANDS } from '../../fleet/pods/legacy';
import * as k8s from '../../k8s';
import { keysSet } from '../../rules/formats';
import { hasDockerSidecar } from '../../rules/legacy';
import { Report } from '../../rules/problem';
import { JobAccess } from '../common/job-access';
import { withoutUnset } from '../common/merge';
import { unlessEmpty } from '../common/plain';
import { RunnerPoolBase } from '../common/runner-pool';

const KIND: PoolKind<RunnerDeploymentProps> = {
  kind: 'RunnerDeployment',
  configPath: 'spec.template.spec',
  checkPod,
  specOf,
  written,
};

/** A pool of like runners for the legacy controller, which replaces them when their template changes. */
export class RunnerDeployment extends RunnerPoolBase {
  /** The name of the pool's object. */
  public readonly name: string;
  /** The namespace of the pool and its runners. */
  public readonly namespace: string;
  /** The pool's object, for JSON patches. */
  public readonly apiObject: ApiObject;
  /** Its HorizontalRunnerAutoscaler, if it has one. */
  public readonly autoscaler?: ApiObject;
  public readonly runsOn: string;
  public readonly runsOnLabels: string[];
  /** @internal */
  protected readonly _jobs: JobAccess;

  constructor(scope: Construct, id: string, props: RunnerDeploymentProps) {
    super(scope, id);
    const pool = addLegacyPool(this, props, KIND);
    this.name = pool.apiObject.name;
    this.namespace = pool.apiObject.metadata.namespace!;
    this.apiObject = pool.apiObject;
    this.autoscaler = pool.autoscaler;
    this.runsOnLabels = pool.runsOnLabels;
    this.runsOn = JSON.stringify(pool.runsOnLabels);
    this._jobs = pool.jobs;
  }
}

function checkPod(pod: k8s.PodSpec, report: Report): void {
  // A Runner's `resources` are its container's, not its pod's.
  const { resources: _ofContainer, ...known } = DEFINITIONS['legacy.RunnerSpec'].properties!;
  for (const key of keysSet(pod).filter((name) => !Object.hasOwn(known, name))) {
    report([key], 'unknown-field', 'is not a field of a RunnerDeployment', 'remove it, or use a RunnerSet');
  }
}

function specOf({ config, replicas, selector, template }: PoolParts): legacy.RunnerDeploymentSpec {
  return { replicas, selector, template: { metadata: template.metadata, spec: { ...config, ...template.spec } } };
}

/** Uses the CRD's shorthands where they can say it all, as upstream's documentation and existing pools do. */
function written(spec: legacy.RunnerDeploymentSpec): legacy.RunnerDeploymentSpec {
  const { containers: [{ image, ...runner }, ...others] = [], ...rest } = spec.template.spec!;
  const docker = others.find(({ name }) => name === 'docker' && hasDockerSidecar(rest));
  const special: k8s.Container[] = docker ? [runner, docker] : [runner];
  const sidecars = others.filter((container) => container !== docker);
  const fields = special.flatMap(({ name, lifecycle: _hooks, readinessProbe: _probe, ...own }) => {
    const shorthands: Record<string, string> = SHORTHANDS[name as 'runner' | 'docker'];
    return Object.entries(own).map(([field, value]) => [shorthands[field], value]);
  });
  // The controller completes these from the shorthands, but only those that are listed.
  const hooked = special.map(({ name, lifecycle, readinessProbe }) =>
    withoutUnset({ name, lifecycle, readinessProbe }),
  );
  const containers = hooked.some((one) => Object.keys(one).length > 1) ? hooked : undefined;
  // As a shorthand, this mount would be added to the controller's instead of replacing it.
  const movesSocket = runner.volumeMounts?.some(({ name }) => name === 'var-run');
  const isShort = !movesSocket && fields.every(([shorthand]) => shorthand);
  const main = isShort ? { ...Object.fromEntries(fields), containers } : { containers: special };
  const runnerSpec = { ...rest, image, ...main, sidecarContainers: unlessEmpty(sidecars) };
  return { ...spec, template: { ...spec.template, spec: runnerSpec } };
}
