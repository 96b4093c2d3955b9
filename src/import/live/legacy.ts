import { commonValues, LiveValues } from './controllers';
import { LiveWorkload } from './workload';
import { Fleet } from '../../fleet/fleet';
import { DEPLOYMENT, SERVICE, WEBHOOK_CONFIGURATIONS } from '../../fleet/kinds';
import { KubeObject, reference, titleOf } from '../../fleet/objects';
import { Container } from '../../k8s';
import { Mapping } from '../../manifests/values';
import { APP_KEYS, BASIC_KEY, defineKind, named, TOKEN_KEY } from '../../upstream';
import { SERVERS, SIGNATURE_KEY, SIGNATURE_VARIABLE } from '../../upstream/legacy';
import { ownMetadata } from '../common/metadata';

export const INGRESS = defineKind('networking.k8s.io/v1', 'Ingress');
const PROXY = 'kube-rbac-proxy';
const URLS = {
  githubEnterpriseServerURL: 'GITHUB_ENTERPRISE_URL',
  githubURL: 'GITHUB_URL',
  githubUploadURL: 'GITHUB_UPLOAD_URL',
};

export function legacyControllerValues(fleet: Fleet, live: LiveWorkload): LiveValues {
  const { name, namespace } = live.deployment.metadata;
  const secret = credentialsSecretOf(live);
  const watchNamespace = live.flag('watch-namespace');
  const configuration = fleet.find(reference(WEBHOOK_CONFIGURATIONS[0], `${name}-mutating-webhook-configuration`));
  const isInjected = !configuration || !!configuration.metadata.annotations?.['cert-manager.io/inject-ca-from'];
  const [additionalVolumes, additionalVolumeMounts] = live.volumesBeside('tmp', 'cert', 'secret');
  const servers = Object.entries({
    githubWebhookServer: SERVERS.webhookServer,
    actionsMetricsServer: SERVERS.actionsMetricsServer,
  }).flatMap(([key, program]) => {
    const server = serverOf(fleet, namespace!, program);
    return server ? { key, server, values: serverValues(fleet, server) } : [];
  });
  const metricsServer = servers.find(({ key }) => key === 'actionsMetricsServer')?.server;
  const values = {
    ...commonValues(fleet, live),
    ...{ labels: live.labels, additionalVolumes, additionalVolumeMounts, hostNetwork: live.pod.hostNetwork },
    dnsPolicy: live.pod.dnsPolicy === 'ClusterFirst' ? undefined : live.pod.dnsPolicy,
    replicaCount: live.deployment.spec.replicas || 1,
    image: {
      ...live.image,
      actionsRunnerRepositoryAndTag: live.flag('runner-image'),
      dindSidecarRepositoryAndTag: live.flag('docker-image'),
      actionsRunnerImagePullSecrets: live.flags('runner-image-pull-secret'),
    },
    authSecret: {
      enabled: !!secret,
      name: secret,
      github_basicauth_username: live.variable('GITHUB_BASICAUTH_USERNAME')?.value,
    },
    ...Object.fromEntries(Object.entries(URLS).map(([key, variable]) => [key, live.variable(variable)?.value])),
    ...logValues(live),
    webhookPort: live.number('port'),
    syncPeriod: live.flag('sync-period'),
    defaultScaleDownDelay: live.flag('default-scale-down-delay'),
    enableLeaderElection: live.isOn('enable-leader-election'),
    leaderElectionId: live.flag('leader-election-id'),
    dockerGID: live.number('docker-gid'),
    dockerRegistryMirror: live.flag('docker-registry-mirror'),
    runnerGithubURL: live.flag('runner-github-url'),
    runner: { statusUpdateHook: { enabled: live.isOn('runner-status-update-hook') } },
    rbac: { allowGrantingKubernetesContainerModePermissions: mayGrantJobPods(fleet, live) },
    scope: watchNamespace && { singleNamespace: true, watchNamespace },
    certManagerEnabled: isInjected,
    admissionWebHooks: isInjected ? undefined : { caBundle: configuration.webhooks?.[0]?.clientConfig.caBundle },
    metrics: metricsValues(live),
    actionsMetrics: metricsServer && metricsValues(metricsServer),
    ...Object.fromEntries(servers.map((one) => [one.key, one.values])),
    env: live.otherVariables,
  };
  const ofServers = servers.flatMap(({ server }) =>
    server.leftOut(PROXY).map((what) => `${what} of ${titleOf(server.deployment)}`),
  );
  return { values, leftOut: [...live.leftOut(PROXY), ...ofServers] };
}

/** The Secret from which the process takes its credentials, under upstream's keys. */
function credentialsSecretOf(live: LiveWorkload): string | undefined {
  const sources = [TOKEN_KEY, ...APP_KEYS, BASIC_KEY.password].flatMap((key) => {
    const source = named(live.container.env, key.toUpperCase())?.valueFrom?.secretKeyRef;
    return source?.key === key ? { key, secret: source.name } : [];
  });
  for (const { key } of sources) live.variable(key.toUpperCase());
  return sources[0]?.secret;
}

function mayGrantJobPods(fleet: Fleet, { pod, deployment }: LiveWorkload): boolean {
  const grants = fleet.grantsTo({ account: pod.serviceAccountName, namespace: deployment.metadata.namespace! });
  return grants.some(({ rules }) => rules.some(({ resources }) => resources?.includes('pods/exec')));
}

function logValues(live: LiveWorkload): Mapping {
  return { logLevel: live.flag('log-level'), logFormat: live.flag('log-format') };
}

function metricsValues(live: LiveWorkload): Mapping {
  const proxy = named<Container>(live.pod.containers, PROXY);
  const address = live.flag('metrics-addr');
  if (!proxy) return { port: Number(address?.split(':').at(-1)) || undefined, proxy: { enabled: false } };
  const { repository, tag } = new LiveWorkload(live.deployment, proxy).image;
  return { port: proxy.ports?.[0]?.containerPort, proxy: { image: { repository, tag } } };
}

function serverOf(fleet: Fleet, namespace: string, program: string): LiveWorkload | undefined {
  for (const deployment of fleet.all(DEPLOYMENT).filter(({ metadata }) => metadata.namespace === namespace)) {
    const containers: Container[] = deployment.spec.template.spec.containers;
    const container = containers.find(({ command = [] }) => command[0]?.endsWith(program));
    if (container) return new LiveWorkload(deployment, container);
  }
  return undefined;
}

function serverValues(fleet: Fleet, live: LiveWorkload): Mapping {
  const { name, namespace } = live.deployment.metadata;
  const [service, ingress] = [SERVICE, INGRESS].map((kind) => fleet.find(reference(kind, name, namespace)));
  const signature = named(live.container.env, SIGNATURE_VARIABLE)?.valueFrom?.secretKeyRef;
  if (signature?.key === SIGNATURE_KEY) live.variable(SIGNATURE_VARIABLE);
  const credentials = credentialsSecretOf(live);
  // The servers take these from the controller's values.
  for (const variable of Object.values(URLS)) live.variable(variable);
  for (const flag of ['metrics-addr', 'watch-namespace', 'runner-github-url']) live.flag(flag);
  const isWebhookServer = live.container.command![0].endsWith(SERVERS.webhookServer);
  return {
    enabled: true,
    ...commonValues(fleet, live),
    ...logValues(live),
    nameOverride: live.selector['app.kubernetes.io/name'],
    replicaCount: live.deployment.spec.replicas || 1,
    terminationGracePeriodSeconds: live.pod.terminationGracePeriodSeconds,
    lifecycle: live.container.lifecycle,
    secret: { enabled: !!credentials, name: credentials ?? signature?.name },
    ...(isWebhookServer && { useRunnerGroupsVisibility: !!credentials, queueLimit: live.number('queue-limit') }),
    service: service && serviceValues(service),
    ingress: ingress && ingressValues(ingress),
    env: live.otherVariables,
  };
}

function serviceValues({ metadata, spec }: KubeObject): Mapping {
  const ports = spec.ports.filter(({ name }: { name?: string }) => name !== 'metrics-port');
  const { type, loadBalancerSourceRanges } = spec;
  return { type, ports, loadBalancerSourceRanges, annotations: ownMetadata(metadata).annotations };
}

function ingressValues({ metadata, spec }: KubeObject): Mapping {
  const hosts = spec.rules?.map(({ host, http }: any) => {
    const isOwn = ({ backend }: any): boolean => backend.service?.name === metadata.name;
    const paths = http?.paths.filter(isOwn).map(({ path, pathType }: any) => ({ path, pathType }));
    return { host, paths, extraPaths: http?.paths.filter((path: unknown) => !isOwn(path)) };
  });
  const { ingressClassName, tls } = spec;
  return { enabled: true, ingressClassName, tls, hosts, annotations: ownMetadata(metadata).annotations };
}
