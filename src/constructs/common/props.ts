import { DisruptionBudget } from './disruption-budget';
import { PodProps } from './pod-template';
import { PoolSettings } from './pool-settings';
import { CrdOptions } from './runner-crds';
import { ResourceMeta } from '../../apis/resource';

/** What every pool takes. `labels` and `annotations` go on each of its objects; `template` has the pods'. */
export interface PoolProps extends PodProps, ResourceMeta, PoolSettings {
  /**
   * The name of the pool's object, from which its other objects are named.
   * @default - the construct's id in lower case, with words joined by "-"
   */
  readonly name?: string;
  /**
   * The namespace of the pool and its runners.
   * @default - the chart's, else the one that the controller watches, else the controller's
   */
  readonly namespace?: string;
  /**
   * Whether to emit the Namespace.
   * @default false
   */
  readonly createNamespace?: boolean;
  /**
   * More labels that a workflow's `runs-on` can ask for.
   * @default - none
   */
  readonly runnerLabels?: string[];
}

/** What every controller takes. `labels` and `annotations` go on each of its objects but CRDs and Namespaces. */
export interface ControllerProps extends PodProps, ResourceMeta {
  /**
   * The name of the Deployment, from which the controller's other objects are named.
   * @default - the construct's id in lower case, with words joined by "-"
   */
  readonly name?: string;
  /**
   * The controller's namespace.
   * @default - the chart's, else the one that upstream's documentation uses
   */
  readonly namespace?: string;
  /**
   * Whether to emit the controller's own Namespace and those that it watches. Argo CD and Flux are told never to prune them.
   * @default true
   */
  readonly createNamespace?: boolean;
  /**
   * More namespaces to emit, for pools. The guards cover them, also for pools of other apps.
   * @default - none
   */
  readonly poolNamespaces?: string[];
  /**
   * Whether to emit the CRDs. Turn it off where `RunnerCrds` or another controller provides them.
   * @default true
   */
  readonly includeCrds?: boolean;
  /**
   * Labels, annotations and GitOps options for the CRDs.
   * @default - protected from pruning
   */
  readonly crdOptions?: CrdOptions;
  /**
   * Whether to emit admission policies, with which the API server refuses changes that would lose a pool or a job.
   * @default - true, unless `kubernetesVersion` is below 1.30, or nothing else needs cluster rights: a scale-set
   * controller with `watchNamespace` and `includeCrds: false`
   */
  readonly guards?: boolean;
  /**
   * The cluster's version, such as `1.29`. Before 1.30 there are no admission policies, and so no `guards`.
   * @default - 1.30 or later
   */
  readonly kubernetesVersion?: string;
  /**
   * A mirror, such as `registry.example.com/mirror`, to take the place of the host in every default image of the
   * controller and its pools. An image that you name is left as it is.
   * @default - upstream's registries
   */
  readonly imageRegistry?: string;
  /**
   * How many pods to run. One of them leads, and the others stand by.
   * @default 1
   * @integer int32
   * @minimum 0
   */
  readonly replicas?: number;
  /**
   * A PodDisruptionBudget for the controller, such as `{ maxUnavailable: 1 }` with two replicas.
   * @default - none
   */
  readonly podDisruptionBudget?: DisruptionBudget;
  /**
   * The Deployment's selector, which cannot change once applied. Set it only to take over an existing Deployment.
   * @default - derived from the name
   */
  readonly selector?: { [label: string]: string };
  /**
   * The name of the controller's ServiceAccount.
   * @default - the controller's name
   */
  readonly serviceAccountName?: string;
  /**
   * Whether to emit the ServiceAccount.
   * @default true
   */
  readonly createServiceAccount?: boolean;
  /**
   * Annotations of the ServiceAccount, such as a cloud identity.
   * @default - none
   */
  readonly serviceAccountAnnotations?: { [key: string]: string };
}
