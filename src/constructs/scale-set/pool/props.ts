import { CaCertificate } from './ca-certificate';
import { MinRunnersSchedule } from './schedule';
import { ResourceMeta } from '../../../apis/resource';
import { ProxyConfig } from '../../../apis/scale-set';
import { ScaleSetPoolSettings } from '../../../upstream/scale-set';
import { ContainerMode, DindOptions, KubernetesModeOptions } from '../../common/container-mode';
import { GitHubAuth } from '../../common/github-auth';
import { PodProps, PodTemplate } from '../../common/pod-template';
import { PoolSettings } from '../../common/pool-settings';
import { PoolProps } from '../../common/props';
import { IScaleSetController } from '../controller/interface';

/** GPUs for each job. */
export interface GpuOptions {
  /**
   * How many.
   * @default 1
   * @integer
   * @minimum 1
   */
  readonly count?: number;
  /**
   * The resource that the device plugin offers. A taint of the same name is tolerated.
   * @default 'nvidia.com/gpu'
   */
  readonly resourceName?: string;
}

/** The settings that a pool can take from its controller's `poolDefaults`. The main container is named `runner`. */
export interface RunnerScaleSetOptions extends PodProps, ResourceMeta, PoolSettings, ScaleSetPoolSettings {
  /**
   * How to sign in to GitHub. Every pool needs it, and a Secret that it names must be in each pool's namespace.
   * @default - that of the controller's `poolDefaults`
   */
  readonly auth?: GitHubAuth;
  /**
   * The runner group to join. It must exist in GitHub.
   * @default - the default group
   */
  readonly runnerGroup?: string;
  /**
   * Idle runners to keep ready.
   * @default 0
   * @integer int32
   * @minimum 0
   */
  readonly minRunners?: number;
  /**
   * The most runners at once.
   * @default - no limit
   * @integer int32
   * @minimum 0
   */
  readonly maxRunners?: number;
  /**
   * Other minimums for certain hours of the week. `minRunners` holds outside them.
   * @default - `minRunners` always holds
   */
  readonly minRunnersSchedule?: MinRunnersSchedule;
  /**
   * How to run jobs and actions that need containers.
   * @default ContainerMode.none()
   */
  readonly containerMode?: ContainerMode;
  /**
   * Keeps runners on nodes of this system: `linux` or `windows`. Windows needs an `image` that starts the runner.
   * @default - a Linux runner, on any node
   */
  readonly os?: 'linux' | 'windows';
  /**
   * Keeps runners on nodes of this architecture: `amd64` or `arm64`.
   * @default - any
   */
  readonly arch?: 'amd64' | 'arm64';
  /**
   * GPUs for the runner or, in a Kubernetes container mode, for the job's container. `{}` asks for one.
   * @default - none
   */
  readonly gpu?: GpuOptions;
  /**
   * `restricted` makes the pods meet that Pod Security standard, which rules out `sudo`. `none` leaves them as they are.
   * @default 'none'
   */
  readonly podSecurity?: 'restricted' | 'none';
  /**
   * The proxy for the controller's calls to GitHub, the listener, the runner, the Docker daemon and job pods.
   * @default - none
   */
  readonly proxy?: ProxyConfig;
  /**
   * A private CA for the same parties to trust.
   * @default - only public CAs
   */
  readonly caCertificate?: CaCertificate;
  /**
   * Changes to the listener's pod, whose container is named `listener`. It runs in the controller's namespace.
   * @default - a pod that meets the "restricted" Pod Security standard
   */
  readonly listenerTemplate?: PodTemplate;
  /**
   * Annotations of the runners' ServiceAccount, such as a cloud identity.
   * @default - none
   */
  readonly serviceAccountAnnotations?: { [key: string]: string };
  /**
   * Labels and annotations for single objects.
   * @default - none
   */
  readonly objectMetadata?: ScaleSetObjectMetadata;
  /**
   * The cluster's version, such as `1.28`. Before 1.29, the Docker daemon cannot be a native sidecar.
   * @default - 1.29 or later
   */
  readonly kubernetesVersion?: string;
  /**
   * The `spareCapacityNamespace` of the pool's team. With it, `spareCapacity` needs no rights beyond the team's.
   * @default - that of the team, if this app declares the controller; else placeholders go to the controller's namespace
   */
  readonly spareCapacityNamespace?: string;
}

/** Options of a container mode. Each must be one that the mode's own factory takes. */
export interface ContainerModeOptions extends DindOptions, KubernetesModeOptions {}

/** Properties of `RunnerScaleSet`. */
export interface RunnerScaleSetProps extends PoolProps, RunnerScaleSetOptions {
  /** The controller that serves the pool. */
  readonly controller: IScaleSetController;
  /**
   * Changes options of the container mode in `poolDefaults`, and keeps its others. Objects are merged, lists replaced.
   * @default - none
   */
  readonly containerModeOptions?: ContainerModeOptions;
  /**
   * The name that workflows put in `runs-on`. It need not be a valid object name.
   * @default - the pool's name
   */
  readonly runsOn?: string;
  /**
   * Names the pool's ServiceAccount, Roles and Secret as the Helm chart does, to take over a release in place.
   * @default false
   */
  readonly helmNames?: boolean;
}

/** Labels and annotations for the objects of a pool, and for those that the controller makes from it. */
export interface ScaleSetObjectMetadata {
  /**
   * The pool itself.
   * @default - none
   */
  readonly autoscalingRunnerSet?: ResourceMeta;
  /**
   * The Secret that holds inline credentials.
   * @default - none
   */
  readonly githubConfigSecret?: ResourceMeta;
  /**
   * The controller's Role in the pool's namespace.
   * @default - none
   */
  readonly managerRole?: ResourceMeta;
  /**
   * The binding of the controller's Role.
   * @default - none
   */
  readonly managerRoleBinding?: ResourceMeta;
  /**
   * The runners' ServiceAccount.
   * @default - none
   */
  readonly runnerServiceAccount?: ResourceMeta;
  /**
   * The runners' Role.
   * @default - none
   */
  readonly runnerRole?: ResourceMeta;
  /**
   * The binding of the runners' Role.
   * @default - none
   */
  readonly runnerRoleBinding?: ResourceMeta;
  /**
   * The AutoscalingListener.
   * @default - none
   */
  readonly autoscalingListener?: ResourceMeta;
  /**
   * The listener's ServiceAccount.
   * @default - none
   */
  readonly listenerServiceAccount?: ResourceMeta;
  /**
   * The listener's Role.
   * @default - none
   */
  readonly listenerRole?: ResourceMeta;
  /**
   * The binding of the listener's Role.
   * @default - none
   */
  readonly listenerRoleBinding?: ResourceMeta;
  /**
   * The Secret that configures the listener.
   * @default - none
   */
  readonly listenerConfigSecret?: ResourceMeta;
  /**
   * The EphemeralRunnerSet.
   * @default - none
   */
  readonly ephemeralRunnerSet?: ResourceMeta;
  /**
   * Each EphemeralRunner.
   * @default - none
   */
  readonly ephemeralRunner?: ResourceMeta;
  /**
   * The Secret that holds each runner's registration.
   * @default - none
   */
  readonly ephemeralRunnerConfigSecret?: ResourceMeta;
}
