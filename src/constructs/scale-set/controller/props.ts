import { AlertOptions } from './alerts';
import { DashboardOptions } from './dashboard';
import * as k8s from '../../../k8s';
import { ScaleSetControllerSettings } from '../../../upstream/scale-set';
import { MonitorOptions } from '../../common/monitors';
import { NamespaceLimits } from '../../common/namespace-limits';
import { ControllerProps } from '../../common/props';
import { RunnerScaleSetOptions } from '../pool/props';

/** What a pool must know of a controller that is declared elsewhere. */
export interface ScaleSetControllerAttributes {
  /** The running controller's release. A pool made for another waits for it; Helm's controller deletes the pool. */
  readonly version: string;
  /** The controller's namespace. */
  readonly namespace: string;
  /** The controller's ServiceAccount. */
  readonly serviceAccountName: string;
  /**
   * The only namespace in which the controller serves pools.
   * @default - it serves all
   */
  readonly watchNamespace?: string;
  /**
   * A mirror to take the place of the host in the pools' default images.
   * @default - upstream's registries
   */
  readonly imageRegistry?: string;
  /**
   * Settings for every pool that refers to this controller.
   * @default - none
   */
  readonly poolDefaults?: RunnerScaleSetOptions;
}

/** Metrics of the controller and its listeners. */
export interface ScaleSetMetrics {
  /**
   * Where the controller serves metrics.
   * @default ':8080'
   */
  readonly controllerAddress?: string;
  /**
   * Where each listener serves metrics.
   * @default ':8080'
   */
  readonly listenerAddress?: string;
  /**
   * The path of the listeners' metrics.
   * @default '/metrics'
   */
  readonly listenerPath?: string;
  /**
   * Whether to emit a PodMonitor for the controller and one for the listeners. They need the Prometheus Operator.
   * @default true
   */
  readonly podMonitors?: boolean;
  /**
   * Labels and timings of the PodMonitors.
   * @default - none
   */
  readonly monitorOptions?: MonitorOptions;
  /**
   * Alerts for full pools, waiting jobs, failing or slow runners, and a listener or controller that is down.
   * @default - none
   */
  readonly alerts?: AlertOptions;
  /**
   * A Grafana dashboard.
   * @default - none
   */
  readonly dashboard?: DashboardOptions;
}

/** A namespace, its limits, and who may manage its pools. That includes reading its Secrets and running pods in it. */
export interface PoolTeam extends NamespaceLimits {
  /** The team's namespace. */
  readonly namespace: string;
  /**
   * Groups of users.
   * @default - none
   */
  readonly groups?: string[];
  /**
   * Single users.
   * @default - none
   */
  readonly users?: string[];
  /**
   * ServiceAccounts, as `name` in the team's namespace or as `namespace/name`.
   * @default - none
   */
  readonly serviceAccounts?: string[];
  /**
   * More rights for the members, such as to NetworkPolicies, PodDisruptionBudgets or what their pools grant to jobs.
   * @default - those that pools with the controller's `poolDefaults` need
   */
  readonly additionalRules?: k8s.PolicyRule[];
  /**
   * Whether to emit the team's Namespace.
   * @default - true, unless it is the controller's own or watched one, and the controller does not emit those
   */
  readonly createNamespace?: boolean;
  /**
   * A namespace to emit for the placeholders of the team's `spareCapacity`, in which the members may deploy them. A pool
   * of another app names it as its own `spareCapacityNamespace`.
   * @default - placeholders go to the controller's namespace, where the members have no rights
   */
  readonly spareCapacityNamespace?: string;
}

/** Properties of `ScaleSetController`. In `template`, the main container is named `manager`. */
export interface ScaleSetControllerProps extends ControllerProps, ScaleSetControllerSettings {
  /**
   * Serves pools in this namespace only, with Roles in place of a ClusterRole.
   * @default - all namespaces
   */
  readonly watchNamespace?: string;
  /**
   * Settings for every pool of this controller, and for their listeners. A pool's own settings are laid over them.
   * @default - none
   */
  readonly poolDefaults?: RunnerScaleSetOptions;
  /**
   * Teams that may manage pools in their own namespace.
   * @default - none
   */
  readonly teams?: PoolTeam[];
  /**
   * Turns on the metrics of the controller and the listeners, with PodMonitors. `{}` is enough.
   * @default - no metrics
   */
  readonly metrics?: ScaleSetMetrics;
  /**
   * Whether the pods elect a leader. Without one, the old and the new pod of a rollout undo each other's work.
   * @default - true, except for one replica of a release that is newer than this library knows
   */
  readonly leaderElection?: boolean;
  /**
   * Prefixes of pool labels that must not reach listeners and runners, besides Argo CD's tracking labels.
   * @default - none
   */
  readonly excludeLabelPropagationPrefixes?: string[];
}
