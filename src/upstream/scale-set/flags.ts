import { isNewerThanKnown, isWithin, spanOf } from './releases';
import { ScaleSetControllerSettings } from './settings';

/** The address that turns a server off. */
export const OFF = '0';
export const DEFAULT_METRICS = { address: ':8080', path: '/metrics' };

export type FlagValue = string | number | boolean | string[];

export interface Flag {
  readonly name: string;
  /** What is passed unless the user asks for something else. With none, the flag is left out. */
  readonly preset?: FlagValue;
}

/** The controller's flags, by the setting that gives each its value. A new order would restart users' controllers. */
export const FLAGS = {
  scaleSetsOnly: { name: 'auto-scaling-runner-set-only' },
  leaderElection: { name: 'enable-leader-election', preset: true },
  leaderElectionId: { name: 'leader-election-id' },
  imagePullSecrets: { name: 'auto-scaler-image-pull-secrets' },
  logLevel: { name: 'log-level', preset: 'debug' },
  logFormat: { name: 'log-format', preset: 'text' },
  watchNamespace: { name: 'watch-single-namespace' },
  runnerMaxConcurrentReconciles: { name: 'runner-max-concurrent-reconciles', preset: 2 },
  autoscalingRunnerSetMaxConcurrentReconciles: { name: 'autoscaling-runner-set-max-concurrent-reconciles' },
  autoscalingListenerMaxConcurrentReconciles: { name: 'autoscaling-listener-max-concurrent-reconciles' },
  ephemeralRunnerSetMaxConcurrentReconciles: { name: 'ephemeral-runner-set-max-concurrent-reconciles' },
  ephemeralRunnerMaxConcurrentReconciles: { name: 'ephemeral-runner-max-concurrent-reconciles' },
  updateStrategy: { name: 'update-strategy', preset: 'immediate' },
  listenerMetricsAddress: { name: 'listener-metrics-addr', preset: OFF },
  listenerMetricsPath: { name: 'listener-metrics-endpoint', preset: '' },
  metricsAddress: { name: 'metrics-addr', preset: OFF },
  pprofAddress: { name: 'pprof-addr' },
  // With these on its listener and runners, Argo CD takes them for its own and prunes them.
  excludeLabelPropagationPrefixes: {
    name: 'exclude-label-propagation-prefix',
    preset: ['app.kubernetes.io/instance', 'argocd.argoproj.io/instance'],
  },
  kubernetesClientQps: { name: 'k8s-client-rate-limiter-qps' },
  kubernetesClientBurst: { name: 'k8s-client-rate-limiter-burst' },
  workqueueRateLimiter: { name: 'workqueue-rate-limiter' },
  healthProbeAddress: { name: 'health-probe-bind-address', preset: ':8081' },
} satisfies Record<string, Flag> & Record<Exclude<keyof ScaleSetControllerSettings, 'version'>, Flag>;

export type Setting = keyof typeof FLAGS;

export const SETTINGS = Object.keys(FLAGS) as Setting[];

/** A flag that the controller does not know stops it, so a release that we do not know gets no preset. */
export function presetOf(version: string, setting: Setting): FlagValue | undefined {
  const { preset }: Flag = FLAGS[setting];
  return isWithin(version, spanOf(setting)) && !isNewerThanKnown(version) ? preset : undefined;
}
