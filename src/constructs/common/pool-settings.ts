import { IBuildCache } from './build-cache-reference';
import { GitHubScope } from './github-scope';
import { IRegistryCache } from './registry-cache-reference';
import * as k8s from '../../k8s';

/** Addresses or pods that an isolated pool may reach. Set `cidr`, or else `namespace`, `podLabels` or both. */
export interface NetworkDestination {
  /**
   * An address or a range, such as `10.0.8.0/24`. Most network plugins ignore a Service's address: select its pods.
   * @default - pods are selected
   */
  readonly cidr?: string;
  /**
   * The namespace of the pods.
   * @default - the pool's
   */
  readonly namespace?: string;
  /**
   * Labels that the pods have.
   * @default - every pod of the namespace
   */
  readonly podLabels?: { [label: string]: string };
  /**
   * The ports. For pods, these are their own and not their Service's.
   * @default - all
   * @minItems 1
   * @integer
   * @minimum 1
   * @maximum 65535
   */
  readonly ports?: number[];
  /**
   * `TCP`, `UDP` or `SCTP`.
   * @default - TCP where there are `ports`, else all
   */
  readonly protocol?: 'TCP' | 'UDP' | 'SCTP';
}

/**
 * What an isolated pool may reach besides DNS and the internet. Synthesis asks for each destination that the pool is
 * known to need; answer `[]` where its address is public.
 */
export interface NetworkIsolation {
  /**
   * Turn it off for a pool that must not take the isolation of `poolDefaults`.
   * @default true
   */
  readonly enabled?: boolean;
  /**
   * Caches, registries and whatever else jobs use. A pool's entries add to those of `poolDefaults`.
   * @default - none
   */
  readonly allow?: NetworkDestination[];
  /**
   * The Kubernetes API server: both the address and the endpoints of the Service `kubernetes` in `default`.
   * @default - required where jobs are pods or have rights
   */
  readonly apiServer?: NetworkDestination[];
  /**
   * The GitHub Enterprise Server.
   * @default - required for one that has a host name
   */
  readonly githubServer?: NetworkDestination[];
  /**
   * The pool's proxy.
   * @default - taken from a URL that has an IP address, and else required
   */
  readonly proxy?: NetworkDestination[];
  /**
   * The mirrors in `ContainerMode.dind(…)`.
   * @default - taken from a URL that has an IP address, and required for a name that is plainly internal
   */
  readonly registryMirrors?: NetworkDestination[];
  /**
   * The metadata server or agent that hands out the pool's cloud credentials.
   * @default - required for GKE's Workload Identity, kube2iam and AAD Pod Identity
   */
  readonly cloudIdentity?: NetworkDestination[];
  /**
   * More ranges to treat as private, such as a cluster's global IPv6 range. `0.0.0.0/0` and `::/0` close the internet.
   * @default - none
   */
  readonly privateRanges?: string[];
}

/** What pools of every controller take, and a scale-set controller's `poolDefaults` too. */
export interface PoolSettings {
  /**
   * Whose jobs the pool runs. Every pool needs it.
   * @default - that of the controller's `poolDefaults`
   */
  readonly github?: GitHubScope;
  /**
   * Gives runners and job pods a NetworkPolicy: nothing comes in, and only DNS and the internet can be reached.
   * `{}` is enough for most pools.
   * @default - no policy
   */
  readonly networkIsolation?: NetworkIsolation;
  /**
   * The cache from which the pool's Docker daemon and buildx's builders pull Docker Hub's images. Pools without Docker
   * pass over that of `poolDefaults`, and `RegistryCache.none()` turns it off.
   * @default - each job pulls from Docker Hub
   */
  readonly registryCache?: IRegistryCache;
  /**
   * The BuildKit daemon on which jobs' `docker build` and `docker buildx build` run, so that layers outlive the job. It
   * must be in the pool's namespace. `BuildCache.none()` turns off that of `poolDefaults`.
   * @default - each job builds from nothing, in its own Docker
   */
  readonly buildCache?: IBuildCache;
  /**
   * How many runners' worth of room to keep on nodes that have the pool's images, with placeholder pods that a runner
   * displaces at once. They live in the controller's namespace. The pool must request resources.
   * @default 0
   * @integer int32
   * @minimum 0
   */
  readonly spareCapacity?: number;
  /**
   * Takes no new job, and keeps the other settings for later. Running jobs finish. garo cannot pause a pool.
   * @default false
   */
  readonly paused?: boolean;
  /**
   * How long a pod that is deleted or evicted waits for its job. An idle runner leaves at once. With 0 no pod waits,
   * and neither does a Windows one.
   * @default 360
   * @integer
   * @minimum 0
   * @maximum 10080
   */
  readonly drainTimeoutMinutes?: number;
  /**
   * Keeps Karpenter and Cluster Autoscaler from removing a node under a runner or a job pod, and gives job pods the
   * runner's priority class. An idle runner holds its node too.
   * @default false
   */
  readonly surviveScaleDown?: boolean;
  /**
   * Adds a PodDisruptionBudget that lets no runner or job pod be evicted. A drain then waits for each runner to finish a
   * job, and an idle one may never get any.
   * @default false
   */
  readonly blockDrains?: boolean;
  /**
   * What the pool's jobs may do in its namespace, as with `grantJobs`. A pool's rules add to those of `poolDefaults`.
   * @default - nothing
   */
  readonly jobRules?: k8s.PolicyRule[];
  /**
   * The text of a script that the runner runs before each job: Bash, unless its `#!` line names another program. If it
   * fails, so does the job. `''` turns off that of `poolDefaults`.
   * @default - none
   */
  readonly jobStartedHook?: string;
  /**
   * The same, after each job's last step.
   * @default - none
   */
  readonly jobCompletedHook?: string;
}
