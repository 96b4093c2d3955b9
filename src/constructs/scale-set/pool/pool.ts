import { Construct } from 'constructs';
import { overDefaults } from './defaults';
import { helmNames, PoolNames, poolNames } from './names';
import { RunnerScaleSetOptions, RunnerScaleSetProps } from './props';
import { ProxyConfig } from '../../../apis/scale-set';
import * as k8s from '../../../k8s';
import { Report } from '../../../rules/problem';
import { kubernetesMinorOf, runnerOf, osOf } from '../../../upstream';
import { LONGEST_NAME_WITH_JOB_PODS, RUNNER_IMAGE } from '../../../upstream/scale-set';
import { DindOptions, KubernetesModeOptions, ModeKind } from '../../common/container-mode';
import { GitHubAuth } from '../../common/github-auth';
import { GitHubScope } from '../../common/github-scope';
import { mergeTemplates } from '../../common/merge';
import { inRegistry, nameFromId } from '../../common/names';
import { templateOf } from '../../common/pod-props';
import { PodTemplate } from '../../common/pod-template';
import { poolNamespaceOf } from '../../common/pool-setup';
import { proxyForJobs } from '../../common/proxy';
import { Fleet, fleetOf } from '../controller/fleet';

export const RUNNER = 'runner';

/** The controller replaces a pod only when its template changes, so that carries a hash of what the pod mounts or uses. */
export const INPUTS_HASH = 'cdk8s-actions-runners/inputs-hash';

/** A pool's props laid over its controller's defaults, with what follows from them. */
export interface Pool extends RunnerScaleSetProps {
  readonly github: GitHubScope;
  readonly auth: GitHubAuth;
  readonly namespace: string;
  readonly names: PoolNames;
  readonly fleet: Fleet;
  readonly mode: ModeKind;
  readonly modeOptions: DindOptions & KubernetesModeOptions;
  /** All that the user said of the runner's pod, flat props included. */
  readonly template: PodTemplate;
  readonly image: string;
  readonly isWindows: boolean;
  /** `proxy` as runners and jobs get it. */
  readonly jobProxy?: ProxyConfig;
  /** The minor part of `kubernetesVersion`. */
  readonly kubernetesMinor?: number;
}

export function resolvePool(construct: Construct, props: RunnerScaleSetProps): Pool {
  const { controller } = props;
  const fleet = fleetOf(controller);
  const defaults: RunnerScaleSetOptions = fleet.poolDefaults ?? {};
  const options = overDefaults(props, defaults);

  const template = mergeTemplates(templateOf(defaults, RUNNER), templateOf(props, RUNNER));
  const image = runnerOf(template.spec)!.image;
  const name = props.name ?? nameFromId(construct.node.id, LONGEST_NAME_WITH_JOB_PODS);
  const mode = options.containerMode?._kind ?? 'none';

  return {
    ...options,
    github: options.github!,
    auth: options.auth!,
    namespace: poolNamespaceOf(construct, props),
    names: props.helmNames ? helmNames(name, props.runsOn ?? name, mode) : poolNames(name),
    fleet,
    mode,
    modeOptions: options.containerMode?._options ?? {},
    template,
    listenerTemplate: mergeTemplates(defaults.listenerTemplate, props.listenerTemplate),
    image: image ?? inRegistry(RUNNER_IMAGE, fleet.imageRegistry),
    isWindows: (options.os ?? osOf(template.spec)) === 'windows',
    jobProxy: options.proxy && proxyForJobs(options.proxy, options.github!._target.serverUrl),
    kubernetesMinor: kubernetesMinorOf(options.kubernetesVersion),
  };
}

/** The runner's container as far as the user has described it. */
export function givenRunner({ template }: Pool): k8s.Container {
  return runnerOf(template.spec)!;
}

/** An image's own entry point is unknown, so no script can go before it. */
export function canHaveStartScript(pool: Pool): boolean {
  return !pool.isWindows && givenRunner(pool).command?.length !== 0;
}

export function hasNativeSidecars({ kubernetesMinor }: Pool): boolean {
  return (kubernetesMinor ?? Infinity) >= 29;
}

/** The rules are those of Kubernetes 1.34, so what it keeps behind a feature gate is left to a later release to judge. */
export function forKubernetesOf({ kubernetesMinor = 0 }: Pool, report: Report): Report {
  return (path, code, message, fix, ...rest) => {
    if (code !== 'feature-gate') report(path, code, message, fix, ...rest);
    else if (kubernetesMinor < 35) report(path, code, message, `${fix}, or set kubernetesVersion to 1.35 or later`);
  };
}
