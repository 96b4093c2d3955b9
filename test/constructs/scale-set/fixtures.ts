import { App, Chart } from 'cdk8s';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../../src';
import { DEFAULT_VERSION } from '../../../src/upstream/scale-set';

export const TOKEN = 'ghp_0123456789abcdefghijklmnopqrstuvwxyz';
export const PEM = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';
export const ALWAYS_EXEMPT = '$(KUBERNETES_SERVICE_HOST),localhost,127.0.0.1,::1/128,.svc,.svc.cluster.local';
export const ATTRIBUTES = { version: DEFAULT_VERSION, namespace: 'arc-systems', serviceAccountName: 'arc' };
export const BASICS = {
  namespace: 'ci',
  github: GitHubScope.organization('acme'),
  auth: GitHubAuth.fromSecretName('github-app'),
};

/** A chart with a reference to a controller, and a way to add pools to it. Props are untyped, as from JavaScript. */
export function fleet(attributes: any = {}, chartProps: any = {}) {
  const chart = new Chart(new App(), 'Pools', chartProps);
  const controller = ScaleSetController.fromAttributes(chart, 'Arc', { ...ATTRIBUTES, ...attributes });
  const add = (id: string, props: any = {}) => new RunnerScaleSet(chart, id, { controller, ...BASICS, ...props });
  return { chart, controller, add };
}

export function synthPool(props: any = {}, attributes: any = {}) {
  const { chart, add } = fleet(attributes);
  add('Linux', props);
  const objects = chart.toJson();
  const pool = find(objects, 'AutoscalingRunnerSet');
  const pod = pool.spec.template.spec;
  const file = find(objects, 'ConfigMap', 'linux-job-pod')?.data['job-pod.json'];
  const container = (name: string) =>
    [...(pod.initContainers ?? []), ...pod.containers].find((one) => one.name === name);
  return { objects, pool, pod, container, runner: container('runner'), jobPod: file && JSON.parse(file).spec };
}

export function synthController(props: any = {}, chartProps: any = {}) {
  const chart = new Chart(new App(), 'Platform', chartProps);
  const controller = new ScaleSetController(chart, 'Arc', { includeCrds: false, ...props });
  const objects = chart.toJson();
  const deployment = find(objects, 'Deployment');
  return { chart, controller, objects, deployment, manager: deployment.spec.template.spec.containers[0] };
}

export function find(objects: any[], kind: string, name?: string) {
  return objects.find((object) => object.kind === kind && (name === undefined || object.metadata.name === name));
}

export function envOf(container: any) {
  return Object.fromEntries((container.env ?? []).map(({ name, value, valueFrom }: any) => [name, value ?? valueFrom]));
}

export function identities(objects: any[]) {
  return objects.map(({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join(' '));
}

export function withRunner(runner: object, spec: object = {}) {
  return { template: { spec: { containers: [{ name: 'runner', ...runner }], ...spec } } };
}

/** A Pod as the controller or the hook would make it from a template. */
export function podFrom(template: any, name: string, namespace: string) {
  return { apiVersion: 'v1', kind: 'Pod', ...template, metadata: { ...template.metadata, name, namespace } };
}
