import { LegacyControllerProps } from './controller-props';
import { LegacyMetrics } from './server-props';
import * as k8s from '../../k8s';
import { Path } from '../../rules/problem';
import { FLAGS, METRICS_PROXY, PROXIED_PORT, REPOSITORY, SERVER_VARIABLE, TAG } from '../../upstream/legacy';
import { PodProps } from '../common';
import { addDeployment, credentialsAnnotation, flags } from '../common/deployment';
import { addBudget, DisruptionBudget } from '../common/disruption-budget';
import { Emitter } from '../common/emitter';
import { Manifest } from '../common/manifest';
import { addServiceMonitor } from '../common/monitors';
import { inRegistry } from '../common/names';
import { envOf, templateOf } from '../common/pod-props';

const METRICS_PORT_NAME = 'metrics-port';

export const METRICS_PORT = 8443;

/** What the user can set on the controller and on each of its servers. */
export interface ProcessOptions extends PodProps {
  readonly replicas?: number;
  readonly metrics?: LegacyMetrics;
  readonly podDisruptionBudget?: DisruptionBudget;
  readonly logLevel?: string;
  readonly logFormat?: string;
}

/** One of the three programs in the controller's image. */
export interface Process {
  /** Starts the construct ids of its objects. */
  readonly id: string;
  /** The name of the program and of its container. */
  readonly program: string;
  readonly names: Record<'deployment' | 'account' | 'metricsService' | 'serviceMonitor' | 'budget', string>;
  readonly selector: Record<string, string>;
  readonly port: k8s.ContainerPort;
  readonly args: string[];
  readonly env: k8s.EnvVar[];
  /** Secrets to mount: the volume's name, the Secret's, and the path. */
  readonly mounts?: [string, string, string][];
  /** The inline credentials that it reads at its start. */
  readonly secretData?: Record<string, string>;
  readonly templatePath?: Path;
}

/** Adds a process's Deployment, which it gives, and its metrics Service, ServiceMonitor and disruption budget. */
export function addProcess(
  emitter: Emitter,
  process: Process,
  options: ProcessOptions,
  shared: LegacyControllerProps,
): Manifest {
  const { id, program, names, selector, mounts = [] } = process;
  const { port = METRICS_PORT, proxy = true, proxyImage, serviceAnnotations, serviceMonitor } = options.metrics ?? {};
  const metricsPort = { name: METRICS_PORT_NAME, containerPort: port };
  const { apiProxy = {}, serverUrl } = shared;
  const urls = { [SERVER_VARIABLE]: serverUrl, GITHUB_URL: apiProxy.apiUrl, GITHUB_UPLOAD_URL: apiProxy.uploadUrl };

  const container: k8s.Container = {
    name: program,
    image: inRegistry(`${REPOSITORY}:${TAG}`, shared.imageRegistry),
    command: [`/${program}`],
    args: [
      ...flags({
        'metrics-addr': proxy ? `127.0.0.1:${PROXIED_PORT}` : `0.0.0.0:${port}`,
        [FLAGS.runnerUrl]: apiProxy.runnerUrl,
        // At their own default, debug, the controller prints runners' pods, registration tokens included.
        'log-level': options.logLevel ?? 'info',
        'log-format': options.logFormat ?? 'text',
      }),
      ...process.args,
    ],
    env: [...envOf(urls as Record<string, string>).filter(({ value }) => value), ...process.env],
    ports: [process.port, ...(proxy ? [] : [metricsPort])],
    // There is no health endpoint, and a TCP probe that went on would fill the log with failed handshakes.
    startupProbe: { tcpSocket: { port: process.port.name! }, periodSeconds: 2, failureThreshold: 150 },
    volumeMounts: mounts.map(([name, , mountPath]) => ({ name, mountPath, readOnly: true })),
  };
  const sidecar: k8s.Container = {
    name: 'kube-rbac-proxy',
    image: proxyImage ?? inRegistry(`${METRICS_PROXY.repository}:${METRICS_PROXY.tag}`, shared.imageRegistry),
    imagePullPolicy: options.imagePullPolicy,
    args: flags({ 'secure-listen-address': `0.0.0.0:${port}`, upstream: `http://127.0.0.1:${PROXIED_PORT}/` }),
    ports: [metricsPort],
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
  const own = {
    metadata: {
      annotations: { 'kubectl.kubernetes.io/default-container': program, ...credentialsAnnotation(process.secretData) },
    },
    spec: {
      containers: proxy ? [sidecar] : [],
      volumes: mounts.map(([name, secretName]) => ({ name, secret: { secretName } })),
      terminationGracePeriodSeconds: 10,
    },
  };

  const meta = { labels: selector };
  const service = { selector, ports: [{ name: METRICS_PORT_NAME, port, targetPort: METRICS_PORT_NAME }] };
  const serviceMeta = { ...meta, annotations: serviceAnnotations };
  emitter.add(`${id}MetricsService`, 'v1/Service', names.metricsService, { spec: service }, serviceMeta);
  if (serviceMonitor) {
    const endpoint = { port: METRICS_PORT_NAME, ...(proxy && THROUGH_PROXY) };
    const scraped = { name: names.serviceMonitor, selector, endpoint };
    addServiceMonitor(emitter, `${id}ServiceMonitor`, scraped, serviceMonitor);
  }
  addBudget(emitter, `${id}DisruptionBudget`, { name: names.budget, selector, meta }, options.podDisruptionBudget);
  return addDeployment(emitter, id || 'Resource', {
    name: names.deployment,
    replicas: options.replicas,
    selector,
    serviceAccountName: names.account,
    container,
    templates: [own, templateOf(options, program)],
    templatePath: process.templatePath,
    meta,
  });
}

/** The proxy makes up a certificate at its start, so Prometheus cannot verify it. */
const THROUGH_PROXY = {
  scheme: 'https',
  bearerTokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token',
  tlsConfig: { insecureSkipVerify: true },
};

export function selectorFor(name: string): Record<string, string> {
  return { 'app.kubernetes.io/name': 'actions-runner-controller', 'app.kubernetes.io/instance': name };
}

/** A name and a suffix in 63 characters, cut as the Helm chart cuts it so that a release keeps its names. */
export function suffixed(name: string, suffix: string): string {
  return name.slice(0, 63 - suffix.length) + suffix;
}
