import { isDeepStrictEqual } from 'node:util';
import * as k8s from '../../k8s';
import { show } from '../../rules/problem';
import { CREDENTIAL_KEYS } from '../../sources/charts/keys';
import { LEGACY_CONTROLLER } from '../../sources/charts/legacy-controller';
import { selectorLabels, truncated } from '../../sources/charts/names';
import { compact, unless } from '../../sources/data';
import { named } from '../../upstream';
import { SERVERS, SIGNATURE_KEY, SIGNATURE_VARIABLE } from '../../upstream/legacy';
import { credential, inlineAuth, secretAuth } from '../common/github';
import { envList, ifChanged } from '../common/pod';
import { TrackedValues } from '../common/tracked-values';
import { accountProps, containerContext, leaveNameOverride, workloadProps } from '../common/workload';
import { Call } from '../program/expression';

const PROGRAMS = { githubWebhookServer: SERVERS.webhookServer, actionsMetricsServer: SERVERS.actionsMetricsServer };

interface Metrics {
  readonly proxy?: boolean;
  readonly serviceMonitor?: object;
}

interface Controller {
  readonly release?: string;
  readonly name: string;
  readonly metrics?: Metrics;
}

/** The options of one of the legacy chart's two servers; nothing if it is off. */
export function serverOptions(
  key: keyof typeof PROGRAMS,
  root: TrackedValues,
  controller: Controller,
): object | undefined {
  const settings = root.under(key);
  if (!settings.take('enabled')) return undefined;
  const program = PROGRAMS[key];
  const scales = key === 'githubWebhookServer';
  const prefix = scales ? 'WEBHOOK_' : 'METRICS_';
  const usualName = `${controller.name}-${program}`;
  const { name = usualName, selector } = identityOf(settings, program, controller.release);

  // The chart puts the monitors of both servers where the metrics server's is told to go.
  const own = scales ? controller.metrics : metricsOf(root.under('actionsMetrics'));
  const namespace = own?.serviceMonitor && root.take('actionsMetrics.serviceMonitor.namespace');
  const metrics = namespace ? { ...own, serviceMonitor: { ...own.serviceMonitor, namespace } } : own;

  const env = envList(settings.take('env'));
  const container = {
    name: program,
    env: env.filter((variable) => variable.name !== SIGNATURE_VARIABLE),
    lifecycle: settings.take('lifecycle'),
  };
  const pod = {
    terminationGracePeriodSeconds: settings.changed('terminationGracePeriodSeconds'),
    containers: proxyContainer(root, metrics),
  };
  const usesAuth = settings.take('secret.enabled') && (!scales || settings.take('useRunnerGroupsVisibility'));
  if (!usesAuth) settings.leave('useRunnerGroupsVisibility', 'the chart acts on it only with secret.enabled: true');
  const workload = workloadProps(settings, container, pod);
  return {
    name: unless(name, usualName.length <= 63 && usualName),
    selector: unless(selector, selectorLabels(name, LEGACY_CONTROLLER.name, {})),
    replicas: settings.changed('replicaCount'),
    ...secretProps(settings.under('secret'), named(env, SIGNATURE_VARIABLE), usesAuth, prefix),
    ...accountProps(settings, name),
    queueLimit: settings.take('queueLimit') || undefined,
    ...logProps(settings),
    service: serviceOf(settings.under('service')),
    ingress: ingressOf(settings.under('ingress')),
    metrics: isDeepStrictEqual(metrics, controller.metrics) ? undefined : (metrics ?? {}),
    podDisruptionBudget: budgetOf(settings.under('podDisruptionBudget')),
    ...workload,
    // Unless told otherwise, a server of the library has the controller's.
    imagePullSecrets: workload.imagePullSecrets ?? (root.peek('imagePullSecrets') && []),
  };
}

function identityOf(settings: TrackedValues, program: string, release?: string): { name?: string; selector?: object } {
  const override = settings.take('fullnameOverride');
  if (!release) {
    leaveNameOverride(settings);
    return { name: override };
  }
  const base = settings.take('nameOverride') ?? LEGACY_CONTROLLER.name;
  const instance = `${release}-${program}`;
  return {
    name: truncated(override ?? (instance.includes(base) ? instance : `${release}-${base}-${program}`)),
    selector: selectorLabels(instance, base, {}),
  };
}

function secretProps(
  secret: TrackedValues,
  variable: k8s.EnvVar | undefined,
  usesAuth: boolean,
  prefix: string,
): object {
  const [name, isCreated] = [secret.take('name'), secret.take('create')];
  const reference = variable?.valueFrom?.secretKeyRef;
  const isInline = variable ? !reference : isCreated;
  const value = variable?.value ?? secret.take(SIGNATURE_KEY);
  if (!variable && !isCreated) {
    const consequence = `the library checks every signature, so the server starts only once the Secret ${show(name)} has ${SIGNATURE_KEY}`;
    secret.reporter.note([], 'is not made by the chart', consequence);
  }
  const existing = reference ? [reference.name, unless(reference.key, SIGNATURE_KEY)] : [name];

  const keys = Object.keys(CREDENTIAL_KEYS);
  if (!usesAuth) keys.forEach((key) => secret.leave(key, 'the chart does not pass it to the server with these values'));
  const credentials = usesAuth ? compact(Object.fromEntries(keys.map((key) => [key, secret.take(key)]))) : undefined;
  return {
    secret: isInline
      ? new Call('WebhookSecret.fromValue', credential(`${prefix}SECRET`, value))
      : new Call('WebhookSecret.fromSecretName', ...existing),
    auth: credentials ? inlineAuth(credentials, prefix) : usesAuth && !isCreated ? secretAuth(name) : undefined,
    authSecretName: isCreated && (isInline || credentials) ? name : undefined,
  };
}

function serviceOf(service: TrackedValues): object | undefined {
  return compact({
    type: service.changed('type'),
    annotations: service.take('annotations'),
    // Kubernetes defaults the target to the port's own number, and the library to the server's port.
    ports: service.changed('ports')?.map((port: k8s.ServicePort) => ({
      ...port,
      protocol: unless(port.protocol, 'TCP'),
      targetPort: unless(port.targetPort ?? port.port, 'http'),
    })),
    loadBalancerSourceRanges: service.take('loadBalancerSourceRanges'),
  });
}

function ingressOf(ingress: TrackedValues): object | undefined {
  if (!ingress.take('enabled')) return undefined;
  const hosts = ingress.take('hosts')?.map(({ host, paths, extraPaths }: any) => {
    const own = paths?.map(({ path = '/', pathType }: any) => ({ path, pathType: unless(pathType, 'Prefix') }));
    return {
      host: unless(host),
      paths: unless(own, [{ path: '/', pathType: undefined }]),
      extraPaths: unless(extraPaths),
    };
  });
  return {
    ingressClassName: ingress.take('ingressClassName'),
    annotations: ingress.take('annotations'),
    hosts,
    tls: ingress.take('tls'),
  };
}

export function logProps(settings: TrackedValues): object {
  return { logLevel: settings.take('logLevel'), logFormat: settings.changed('logFormat') };
}

export function metricsOf(metrics: TrackedValues): Metrics | undefined {
  const hasOwnImage = [metrics.changed('proxy.image.repository'), metrics.changed('proxy.image.tag')].some(Boolean);
  const monitor = metrics.take('serviceMonitor.enable') && {
    labels: metrics.take('serviceMonitorLabels'),
    interval: metrics.take('serviceMonitor.interval'),
    scrapeTimeout: metrics.take('serviceMonitor.timeout'),
  };
  return compact({
    port: metrics.changed('port'),
    proxy: metrics.changed('proxy.enabled'),
    proxyImage: hasOwnImage
      ? `${metrics.take('proxy.image.repository')}:${metrics.take('proxy.image.tag')}`
      : undefined,
    serviceAnnotations: metrics.take('serviceAnnotations'),
    serviceMonitor: monitor || undefined,
  });
}

/** The chart gives each metrics proxy the resources and the security context of the controller. */
export function proxyContainer(root: TrackedValues, metrics: Metrics | undefined): k8s.Container[] {
  const securityContext = containerContext(root.peek('securityContext'), root.peek('podSecurityContext'));
  const container = ifChanged({ name: 'kube-rbac-proxy', resources: root.peek('resources'), securityContext });
  return container && metrics?.proxy !== false ? [container] : [];
}

export function budgetOf(budget: TrackedValues): object | undefined {
  if (!budget.peek('enabled')) return undefined;
  // The chart prints an amount without quotes, and takes 0 for none.
  const amount = (key: string): unknown =>
    Number(budget.take(key)) || (/%$/.test(budget.peek(key)) ? budget.peek(key) : undefined);
  const amounts = compact({ minAvailable: amount('minAvailable'), maxUnavailable: amount('maxUnavailable') });
  if (amounts) budget.take('enabled');
  else budget.leave('enabled', 'the budget has neither minAvailable nor maxUnavailable');
  return amounts;
}
