import { COMMON_TYPES } from './checks';
import { withoutUnset } from './merge';
import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { checkText, checkTexts, HTTP_URL, IMAGE } from '../../rules/formats';
import { Report } from '../../rules/problem';
import { checkThen, markAs, Types } from '../../rules/schema';

/** The work folder of a runner that shares it with its jobs' containers. */
export interface WorkVolumeOptions {
  /**
   * The claim for each runner's work volume. Fields left out are 10Gi, ReadWriteOnce, of the default storage class.
   * @default - the node's disk with dind, and else such a claim
   */
  readonly workVolumeClaim?: k8s.PersistentVolumeClaimSpec;
}

/** The Docker daemon beside each runner. In a template, its container is named `dind` for scale sets. */
export interface DindOptions extends WorkVolumeOptions {
  /**
   * The daemon's image.
   * @default - `docker:dind`, or `docker:dind-rootless` if `rootless`
   */
  readonly image?: string;
  /**
   * Runs the daemon, and root in its containers, as the runner's user. Its container is still privileged.
   * @default false
   */
  readonly rootless?: boolean;
  /**
   * The claim for each daemon's images, containers and build cache, with the same defaults as `workVolumeClaim`.
   * @default - the node's disk
   */
  readonly storageVolumeClaim?: k8s.PersistentVolumeClaimSpec;
  /**
   * URLs of mirrors of Docker Hub, for the daemon and for the builders that `docker buildx create` makes.
   * @default - none
   */
  readonly registryMirrors?: string[];
  /**
   * The MTU of Docker's networks, those made for jobs included. Jobs hang when it is above the pod network's.
   * @default 1500
   * @integer
   * @minimum 68
   * @maximum 65535
   */
  readonly mtu?: number;
  /**
   * Requests and limits of the daemon, which also cover the containers that jobs start.
   * @default - none
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * More arguments for `dockerd`.
   * @default - none
   */
  readonly extraArgs?: string[];
}

/** The pods in which a runner's container jobs run. */
export interface JobPod {
  /**
   * Requests and limits of the job's container, GPUs included.
   * @default - none
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * Environment variables of the job's container.
   * @default - none
   */
  readonly env?: { [name: string]: string | k8s.EnvVarSource };
  /**
   * Labels that a node must have to run the pod, besides those of the runner.
   * @default - the runner's
   */
  readonly nodeSelector?: { [label: string]: string };
  /**
   * Taints that the pod tolerates, besides those of the runner.
   * @default - the runner's
   */
  readonly tolerations?: k8s.Toleration[];
  /**
   * Anything else about the pod. The job's own container is named `$job`.
   * @default - none
   */
  readonly template?: PodTemplate;
}

/** Container jobs as pods of their own. */
export interface KubernetesNoVolumeOptions {
  /**
   * Settings for the pods of jobs.
   * @default - placed like the runner
   */
  readonly jobPod?: JobPod;
  /**
   * Whether to fail jobs that name no container. Such a job runs in the runner's pod, with its right to read Secrets, so
   * `false` needs credentials in a vault, or `exposeSecretsToJobs`.
   * @default true
   */
  readonly requireJobContainer?: boolean;
  /**
   * Accepts that, with `requireJobContainer: false`, any step can read every Secret in the pool's namespace, its GitHub
   * credentials included.
   * @default false
   */
  readonly exposeSecretsToJobs?: boolean;
  /**
   * More rights for the runner's ServiceAccount.
   * @default - none
   */
  readonly additionalRoleRules?: k8s.PolicyRule[];
}

/** Container jobs as pods of their own, which share a volume with the runner. */
export interface KubernetesModeOptions extends KubernetesNoVolumeOptions, WorkVolumeOptions {}

/** @internal */
export type ModeKind = 'none' | 'dind' | 'kubernetes' | 'kubernetes-novolume';

const OPTION_TYPES = {
  dind: 'props.DindOptions',
  kubernetes: 'props.KubernetesModeOptions',
  'kubernetes-novolume': 'props.KubernetesNoVolumeOptions',
};

/**
 * How a pool runs jobs and actions that need containers.
 * @madeBy ContainerMode.dind(…), .kubernetes(…), .kubernetesNoVolume(…) or .none()
 */
export class ContainerMode {
  /** Docker in Docker: a privileged daemon in each runner's pod. */
  public static dind(options?: DindOptions): ContainerMode {
    return new ContainerMode('dind', options);
  }

  /** Each container job is a pod, which shares a volume with its runner. Nothing is privileged. */
  public static kubernetes(options?: KubernetesModeOptions): ContainerMode {
    return new ContainerMode('kubernetes', options);
  }

  /** Each container job is a pod, to and from which the runner copies the work folder. For scale sets only. */
  public static kubernetesNoVolume(options?: KubernetesNoVolumeOptions): ContainerMode {
    return new ContainerMode('kubernetes-novolume', options);
  }

  /** Jobs run in the runner's container and cannot start others. */
  public static none(): ContainerMode {
    return new ContainerMode('none');
  }

  /** @internal */
  public readonly _kind: ModeKind;
  /** @internal */
  public _options: DindOptions & KubernetesModeOptions;

  /** With no member in the published types, any value would pass for this class. */
  declare private readonly nominal: never;

  private constructor(kind: ModeKind, options: DindOptions | KubernetesModeOptions = {}) {
    this._kind = kind;
    this._options = options;
    markAs(this, 'ContainerMode');
  }

  /** @internal */
  public _check(report: Report): void {
    if (this._kind === 'none') return;
    // Pools read a default mode long after this check, so keep what was checked.
    const keep = (): unknown => (this._options = withoutUnset(this._options));
    // A job's pod is never stored in a custom resource, and the claim is checked again in the runner's.
    checkThen(this._options, OPTION_TYPES[this._kind], { ...TYPES, isBuiltIn: this._kind !== 'dind' }, report, keep);
  }
}

function checkDind({ image, registryMirrors }: DindOptions, report: Report): void {
  checkText(image, IMAGE, ['image'], report);
  checkTexts(registryMirrors, HTTP_URL, ['registryMirrors'], report);
}

/** The claim with its defaults filled in. */
export function claimOf(claim: k8s.PersistentVolumeClaimSpec | undefined): k8s.PersistentVolumeClaimSpec {
  return {
    ...claim,
    accessModes: claim?.accessModes ?? ['ReadWriteOnce'],
    resources: { ...claim?.resources, requests: { storage: '10Gi', ...claim?.resources?.requests } },
  };
}

const TYPES: Types = { ...COMMON_TYPES, rules: { ...COMMON_TYPES.rules, 'props.DindOptions': checkDind } };
