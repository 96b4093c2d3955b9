import { defineChart, Gate, switched } from './chart';
import {
  ARC_WORKLOAD_KEYS,
  bare,
  count,
  CREDENTIAL_KEYS,
  fields,
  imageKeys,
  inert,
  KeySchema,
  KeyTable,
  listOf,
  mapOf,
  NEWER_CHART,
  OLDER_CHART,
  oneOf,
  quoted,
  toggle,
  typed,
  under,
  WORKLOAD_HINTS,
} from './keys';
import { APP_KEYS, DIND_IMAGE } from '../../upstream';
import { METRICS_PROXY, REPOSITORY, RUNNER_IMAGE, SIGNATURE_KEY } from '../../upstream/legacy';
import { valueAt } from '../data';

const UNREAD = 'no template of the chart reads it';
const SERVICE_TYPE = oneOf(['ClusterIP', 'NodePort', 'LoadBalancer'], 'ClusterIP');
const ENV: KeySchema = { ...listOf(typed('k8s.EnvVar')), or: mapOf(quoted()) };
const LOG_KEYS: KeyTable = { logLevel: quoted(), logFormat: oneOf(['text', 'json'], 'text') };
const AMOUNT: KeySchema = { anyOf: [{ type: 'integer' }, { type: 'string' }] };

const BUDGET_KEYS = under('podDisruptionBudget', {
  enabled: toggle(false),
  minAvailable: AMOUNT,
  maxUnavailable: AMOUNT,
});

const METRICS_KEYS: KeyTable = {
  port: count(8443),
  serviceAnnotations: mapOf(),
  serviceMonitorLabels: mapOf(),
  ...under('serviceMonitor', { enable: toggle(false), namespace: bare(), timeout: bare('30s'), interval: bare('1m') }),
  'proxy.enabled': { type: 'boolean', preset: true },
  'proxy.image.repository': quoted(METRICS_PROXY.repository),
  'proxy.image.tag': quoted(METRICS_PROXY.tag),
};

const INGRESS_HOST = fields({
  host: quoted(),
  paths: listOf(fields({ path: bare(), pathType: oneOf(['Exact', 'Prefix', 'ImplementationSpecific']) }, ['pathType'])),
  extraPaths: listOf(typed('k8s.HTTPIngressPath')),
});

const serverKeys = (secretName: string): KeyTable => ({
  enabled: toggle(false),
  ...ARC_WORKLOAD_KEYS,
  ...LOG_KEYS,
  env: ENV,
  terminationGracePeriodSeconds: count(10),
  lifecycle: typed('k8s.Lifecycle'),
  ...under('secret', {
    enabled: toggle(false),
    create: toggle(false),
    name: bare(secretName),
    [SIGNATURE_KEY]: quoted(),
    ...CREDENTIAL_KEYS,
  }),
  ...under('service', {
    type: SERVICE_TYPE,
    annotations: mapOf(),
    ports: listOf(typed('k8s.ServicePort'), [{ port: 80, targetPort: 'http', protocol: 'TCP', name: 'http' }]),
    loadBalancerSourceRanges: listOf(bare()),
  }),
  ...under('ingress', {
    enabled: toggle(false),
    ingressClassName: bare(),
    annotations: mapOf(),
    hosts: listOf(INGRESS_HOST, [{ host: 'chart-example.local', paths: [], extraPaths: [] }]),
    tls: listOf(typed('k8s.IngressTLS')),
  }),
});

const budgetGate = (group: string): Gate => switched(group, 'enabled', ['minAvailable', 'maxUnavailable']);

function tokenGate(secret: string): Gate {
  return {
    keys: APP_KEYS.map((key) => `${secret}.${key}`),
    isOpen: (values) => !valueAt(values, `${secret}.github_token`),
    needs: `no ${secret}.github_token, which is preferred to an App`,
  };
}

function serverGates(server: string, more: string[]): Gate[] {
  const groups = new Set(Object.keys(serverKeys('')).map((key) => key.split('.')[0]));
  groups.delete('enabled');
  return [
    switched(server, 'enabled', [...groups, ...more]),
    switched(`${server}.secret`, 'create', [SIGNATURE_KEY, ...Object.keys(CREDENTIAL_KEYS)]),
    tokenGate(`${server}.secret`),
    switched(`${server}.ingress`, 'enabled', ['ingressClassName', 'annotations', 'hosts', 'tls']),
    switched(`${server}.serviceAccount`, 'create', ['annotations']),
  ];
}

function metricsGates(group: string): Gate[] {
  return [
    switched(group, 'serviceMonitor.enable', ['serviceMonitorLabels']),
    switched(`${group}.proxy`, 'enabled', ['image']),
  ];
}

export const LEGACY_CONTROLLER = defineChart({
  name: 'actions-runner-controller',
  version: '0.23.7',
  largeCrdsSince: '0.16.1',
  distinctiveKeys: [
    ...['authSecret', 'githubWebhookServer', 'actionsMetricsServer', 'githubEnterpriseServerURL', 'certManagerEnabled'],
    ...['defaultScaleDownDelay', 'image.actionsRunnerRepositoryAndTag', 'scope.singleNamespace'],
  ],
  keys: {
    ...ARC_WORKLOAD_KEYS,
    ...imageKeys(REPOSITORY),
    ...LOG_KEYS,
    ...BUDGET_KEYS,
    'image.actionsRunnerRepositoryAndTag': quoted(RUNNER_IMAGE),
    'image.dindSidecarRepositoryAndTag': quoted(DIND_IMAGE),
    'image.actionsRunnerImagePullSecrets': listOf(quoted()),
    labels: mapOf(bare()),
    env: ENV,
    additionalVolumes: listOf(typed('k8s.Volume')),
    additionalVolumeMounts: listOf(typed('k8s.VolumeMount')),
    hostNetwork: toggle(),
    dnsPolicy: oneOf(['ClusterFirst', 'ClusterFirstWithHostNet', 'Default']),
    webhookPort: count(9443),
    syncPeriod: quoted('1m'),
    defaultScaleDownDelay: quoted('10m'),
    enableLeaderElection: toggle(true),
    leaderElectionId: quoted(),
    dockerGID: count(),
    dockerRegistryMirror: quoted(),
    githubEnterpriseServerURL: bare(),
    githubURL: bare(),
    githubUploadURL: bare(),
    runnerGithubURL: quoted(),
    createDummySecret: toggle(),
    ...under('authSecret', {
      enabled: toggle(true),
      create: toggle(false),
      name: bare('controller-manager'),
      annotations: mapOf(),
      ...CREDENTIAL_KEYS,
      github_basicauth_username: bare(),
      github_basicauth_password: quoted(),
    }),
    'runner.statusUpdateHook.enabled': toggle(false),
    'rbac.allowGrantingKubernetesContainerModePermissions': toggle(),
    'scope.singleNamespace': toggle(false),
    'scope.watchNamespace': bare(),
    certManagerEnabled: toggle(true),
    'admissionWebHooks.caBundle': quoted(),
    'admissionWebHooks.timeoutSeconds': count(),
    'service.type': SERVICE_TYPE,
    'service.annotations': mapOf(),
    'service.port': inert('the chart always uses port 443', 443),
    ...under('metrics', { ...METRICS_KEYS, 'serviceMonitor.namespace': inert(UNREAD) }),
    ...under('actionsMetrics', { ...METRICS_KEYS, serviceAnnotations: inert(UNREAD), env: inert(UNREAD) }),
    ...under('actionsMetricsServer', serverKeys('actions-metrics-server')),
    ...under('githubWebhookServer', {
      ...serverKeys('github-webhook-server'),
      ...BUDGET_KEYS,
      useRunnerGroupsVisibility: toggle(false),
      queueLimit: count(),
      syncPeriod: OLDER_CHART,
      image: OLDER_CHART,
    }),
    githubAPICacheDuration: OLDER_CHART,
    kube_rbac_proxy: OLDER_CHART,
    autoscaling: OLDER_CHART,
    namespaceOverride: NEWER_CHART,
    healthProbeBindAddress: NEWER_CHART,
  },
  gates: [
    switched('authSecret', 'create', [...Object.keys(CREDENTIAL_KEYS), 'github_basicauth_password', 'annotations']),
    {
      keys: ['authSecret.github_basicauth_password'],
      isOpen: ({ authSecret }) => authSecret?.github_basicauth_username,
      needs: 'authSecret.github_basicauth_username',
    },
    {
      keys: Object.keys(CREDENTIAL_KEYS).map((key) => `authSecret.${key}`),
      isOpen: ({ authSecret }) => !(authSecret?.github_basicauth_username && authSecret.github_basicauth_password),
      needs: 'no basic auth, which the controller prefers',
    },
    tokenGate('authSecret'),
    {
      keys: ['githubURL', 'githubUploadURL', 'runnerGithubURL'],
      isOpen: (values) => !values.githubEnterpriseServerURL,
      needs: 'no githubEnterpriseServerURL, which the controller prefers',
    },
    switched('scope', 'singleNamespace', ['watchNamespace']),
    switched('serviceAccount', 'create', ['annotations']),
    budgetGate('podDisruptionBudget'),
    ...serverGates('githubWebhookServer', ['podDisruptionBudget', 'useRunnerGroupsVisibility', 'queueLimit']),
    budgetGate('githubWebhookServer.podDisruptionBudget'),
    ...serverGates('actionsMetricsServer', []),
    ...metricsGates('metrics'),
    ...metricsGates('actionsMetrics'),
  ],
  formerSwitches: { 'metrics.serviceMonitor': 'enable', 'actionsMetrics.serviceMonitor': 'enable' },
  hints: {
    ...WORKLOAD_HINTS,
    extraEnv: 'use env',
    kube_rbac_proxy: 'use metrics.proxy',
    namespaceOverride: 'install the release in that namespace',
    'githubWebhookServer.image': 'use image at the top, which the servers share with the controller',
    'actionsMetrics.env': 'move it to actionsMetricsServer.env',
    'actionsMetrics.serviceAnnotations': 'move it to actionsMetricsServer.service.annotations',
    replicas: 'use replicaCount',
    volumes: 'use additionalVolumes',
    volumeMounts: 'use additionalVolumeMounts',
  },
});
