import { Api } from './api';
import { selfSigned } from './certificates';
import { endpoints, unserved } from './objects';
import { mapRootSchemas } from '../../../src/crd-gen/crd';
import { mapSchema } from '../../../src/crd-gen/walk';
import * as kinds from '../../../src/fleet/kinds';
import { KubeObject, reference } from '../../../src/fleet/objects';
import { readDocuments } from '../../../src/manifests';
import { Kind } from '../../../src/upstream';
import { shared } from '../../support/paths';

export const SCALE_SET_CONTROLLER = reference(kinds.DEPLOYMENT, 'arc-gha-rs-controller', 'arc-systems');
export const LEGACY_CONTROLLER = reference(kinds.DEPLOYMENT, 'arc-actions-runner-controller', 'actions-runner-system');
export const GARO_OPERATOR = reference(kinds.DEPLOYMENT, 'garo-github-actions-runner-operator', 'garo-system');

const legacy = (kind: Kind, suffix: string) =>
  reference(kind, `arc-actions-runner-controller-${suffix}`, 'actions-runner-system');
export const CERTIFICATE = legacy(kinds.CERTIFICATE, 'serving-cert');
export const SERVING_SECRET = legacy(kinds.SECRET, 'serving-cert');
export const WEBHOOK_ENDPOINTS = endpoints('arc-actions-runner-controller-webhook', 'actions-runner-system');
export const MUTATING_WEBHOOKS = legacy(kinds.WEBHOOK_CONFIGURATIONS[0], 'mutating-webhook-configuration');
export const SERVING = selfSigned('DNS:arc-actions-runner-controller-webhook.actions-runner-system.svc');

export function read(...path: string[]): any[] {
  return [...readDocuments([shared(...path)])].map(({ value }) => value);
}

/** Upstream's own CRDs, less the descriptions that make them slow to install. */
export function upstreamCrds(folder: string): any[] {
  return read('upstream', 'crds', folder).map((crd) =>
    mapRootSchemas(crd, (root) => mapSchema(root, ({ description: _, ...schema }) => schema)),
  );
}

export function rendered(chart: string, name: string, namespace: string): any[] {
  return read('upstream', 'rendered', chart, name, 'manifests.yaml').map((object) => ({
    ...object,
    metadata: {
      ...object.metadata,
      namespace: /^Cluster|Configuration$/.test(object.kind) ? undefined : (object.metadata.namespace ?? namespace),
    },
  }));
}

export async function createAll(api: Api, objects: KubeObject[]) {
  const created = [];
  for (const object of objects) created.push(await api.create(object));
  return created;
}

export function namespaceWithAccount(name: string) {
  return [reference(kinds.NAMESPACE, name), reference(kinds.SERVICE_ACCOUNT, 'default', name)];
}

export function setReady(api: Api, deployment: KubeObject, isReady = true) {
  return api.setStatus(deployment, { replicas: 1, readyReplicas: Number(isReady) });
}

/** The three controllers as their Helm charts install them, with the status that a kubelet and cert-manager add. */
export async function installControllers(api: Api) {
  const legacyChart = rendered('actions-runner-controller', 'token-default', 'actions-runner-system').map(unserved);
  for (const { clientConfig } of legacyChart.flatMap(({ webhooks = [] }) => webhooks)) {
    clientConfig.caBundle = btoa(SERVING.cert);
  }
  await createAll(api, [
    ...['arc-systems', 'actions-runner-system', 'garo-system'].flatMap(namespaceWithAccount),
    ...rendered('gha-runner-scale-set-controller', 'default', 'arc-systems'),
    ...legacyChart,
    ...rendered('github-actions-runner-operator', 'default', 'garo-system'),
    { ...SERVING_SECRET, stringData: { 'tls.crt': SERVING.cert, 'tls.key': SERVING.key } },
    WEBHOOK_ENDPOINTS,
  ]);
  await api.setStatus(CERTIFICATE, { conditions: [{ type: 'Ready', status: 'True' }] });
  for (const deployment of [SCALE_SET_CONTROLLER, LEGACY_CONTROLLER, GARO_OPERATOR]) await setReady(api, deployment);
}

function reworded(objects: object[], words: Record<string, string>): any[] {
  return JSON.parse(
    Object.entries(words).reduce((text, [from, to]) => text.replaceAll(from, to), JSON.stringify(objects)),
  );
}

/** The pool chart's output, under another name and in another namespace. */
export function helmScaleSet(name: string, namespace: string, version = '0.14.2') {
  return reworded(rendered('gha-runner-scale-set', 'token-minimal', namespace), {
    'example-pool': name,
    'arc-runners': namespace,
    '0.14.2': version,
  }).map((object) =>
    // Pools of one name in two namespaces would share a scale set.
    object.kind === kinds.SCALE_SET.kind
      ? { ...object, spec: { ...object.spec, runnerScaleSetName: `${namespace}-${name}` } }
      : object,
  );
}

/** A pool that gives its rights to the account of `helmScopedController`. */
export function helmScopedPool(name: string, namespace: string, version?: string) {
  const subjects = [{ kind: 'ServiceAccount', name: 'existing-controller', namespace }];
  return helmScaleSet(name, namespace, version).map((object) => (object.subjects ? { ...object, subjects } : object));
}

/** The output of the controller's chart. Its Deployment, `arc-scoped`, runs in the one namespace that it watches. */
export function helmScopedController(namespace: string, version = '0.14.2') {
  const objects = rendered('gha-runner-scale-set-controller', 'single-namespace', namespace);
  return [
    reference(kinds.SERVICE_ACCOUNT, 'existing-controller', namespace),
    ...reworded(objects, { 'arc-systems': namespace, 'arc-runners': namespace, '0.14.2': version }),
  ];
}

/** The garo chart's output, for an operator that runs in the one namespace that it watches. */
export function helmGaroOperator(namespace: string, env: object[] = []) {
  const deployment = rendered('github-actions-runner-operator', 'default', namespace).find(
    ({ kind }) => kind === 'Deployment',
  );
  deployment.metadata.namespace = namespace;
  deployment.spec.template.spec.containers[0].env = [{ name: 'WATCH_NAMESPACE', value: namespace }, ...env];
  return deployment;
}
