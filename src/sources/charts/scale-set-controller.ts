import { defineChart, switched } from './chart';
import {
  ARC_WORKLOAD_KEYS,
  bare,
  count,
  imageKeys,
  KeySchema,
  listOf,
  mapOf,
  OLDER_CHART,
  oneOf,
  quoted,
  typed,
  under,
  WORKLOAD_HINTS,
} from './keys';
import { DEFAULT_VERSION, NEWEST_MINOR, REPOSITORY, Setting, spanOf } from '../../upstream/scale-set';

const ONE_NAMESPACE = 'use flags.watchSingleNamespace';

/** The keys that each become one flag, by the prop that does the same. */
export const FLAG_KEYS: Partial<Record<Setting, [key: string, schema: KeySchema]>> = {
  watchNamespace: ['flags.watchSingleNamespace', bare()],
  logLevel: ['flags.logLevel', quoted('debug')],
  logFormat: ['flags.logFormat', oneOf(['text', 'json'], 'text')],
  updateStrategy: ['flags.updateStrategy', oneOf(['immediate', 'eventual'], 'immediate')],
  runnerMaxConcurrentReconciles: ['flags.runnerMaxConcurrentReconciles', count(2)],
  autoscalingRunnerSetMaxConcurrentReconciles: ['flags.autoscalingRunnerSetMaxConcurrentReconciles', count()],
  autoscalingListenerMaxConcurrentReconciles: ['flags.autoscalingListenerMaxConcurrentReconciles', count()],
  ephemeralRunnerSetMaxConcurrentReconciles: ['flags.ephemeralRunnerSetMaxConcurrentReconciles', count()],
  ephemeralRunnerMaxConcurrentReconciles: ['flags.ephemeralRunnerMaxConcurrentReconciles', count()],
  excludeLabelPropagationPrefixes: ['flags.excludeLabelPropagationPrefixes', listOf(quoted())],
  kubernetesClientQps: ['flags.k8sClientRateLimiterQPS', count()],
  kubernetesClientBurst: ['flags.k8sClientRateLimiterBurst', count()],
  workqueueRateLimiter: ['flags.rateLimiter.name', oneOf(['bucket_rate_limiter', 'typed_rate_limiter'])],
  healthProbeAddress: ['flags.healthProbeBindAddress', quoted()],
  pprofAddress: ['pprof.addr', quoted()],
};

const flagKeys = Object.entries(FLAG_KEYS).map(([prop, [key, schema]]): [string, KeySchema] => {
  const { successor, ...span } = spanOf(prop);
  return [key, { ...schema, span: { ...span, successor: FLAG_KEYS[successor as Setting]?.[0] } }];
});

export const SCALE_SET_CONTROLLER = defineChart({
  name: 'gha-runner-scale-set-controller',
  version: DEFAULT_VERSION,
  newestMinor: NEWEST_MINOR,
  largeCrdsSince: '0.6.1',
  distinctiveKeys: [
    ...['flags.watchSingleNamespace', 'flags.updateStrategy'],
    ...flagKeys.map(([key]) => key).filter((key) => key.endsWith('MaxConcurrentReconciles')),
    ...['flags.excludeLabelPropagationPrefixes', 'metrics.listenerAddr', 'metrics.controllerManagerAddr'],
  ],
  keys: {
    ...ARC_WORKLOAD_KEYS,
    ...imageKeys(REPOSITORY),
    namespaceOverride: { ...bare(), span: { since: '0.11.0' } },
    terminationGracePeriodSeconds: { ...count(), span: spanOf('stopsSlowly') },
    labels: mapOf(quoted()),
    env: { ...listOf(typed('k8s.EnvVar')), handling: 'dropped' },
    volumes: listOf(typed('k8s.Volume')),
    volumeMounts: listOf(typed('k8s.VolumeMount')),
    ...under('metrics', { controllerManagerAddr: quoted(), listenerAddr: quoted(), listenerEndpoint: quoted() }),
    ...Object.fromEntries(flagKeys),
    runnerMaxConcurrentReconciles: OLDER_CHART,
  },
  gates: [switched('serviceAccount', 'create', ['annotations'])],
  hints: {
    ...WORKLOAD_HINTS,
    runnerMaxConcurrentReconciles: 'move it to flags.runnerMaxConcurrentReconciles',
    extraEnv: 'use env',
    replicas: 'use replicaCount',
    watchNamespace: ONE_NAMESPACE,
    'flags.watchNamespace': ONE_NAMESPACE,
  },
});
