import * as kinds from '../../../src/fleet/kinds';
import { KubeObject, reference } from '../../../src/fleet/objects';
import { Kind } from '../../../src/upstream';

export const TEMPLATE_HASH = 'cdk8s-actions-runners/template-hash';

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** A CRD that accepts anything, or only this `spec`. It installs far faster than the real one. */
export function openCrd(type: Kind, spec: object = OPEN) {
  const [group, name] = type.apiVersion.split('/');
  const schema = { openAPIV3Schema: { ...OPEN, properties: { spec } } };
  const versions = [{ name, served: true, storage: true, schema }];
  return {
    ...reference(kinds.CRD, kinds.resourceOf(type)),
    spec: { group, names: { kind: type.kind, plural: type.plural }, scope: 'Namespaced', versions },
  };
}

export function secret(name: string, namespace: string, stringData: Record<string, string>) {
  return { ...reference(kinds.SECRET, name, namespace), stringData };
}

/** A ready endpoint for a Service. Its address is reserved for documentation, and never dialled. */
export function endpoints(service: string, namespace: string) {
  const metadata = { name: service, namespace, labels: { 'kubernetes.io/service-name': service } };
  return {
    ...reference(kinds.ENDPOINT_SLICE, service),
    metadata,
    addressType: 'IPv4',
    endpoints: [{ addresses: ['192.0.2.1'], conditions: { ready: true } }],
  };
}

/** Nothing serves webhooks in these tests, so they are given nothing to admit. Other objects pass through. */
export function unserved(object: any) {
  const objectSelector = { matchLabels: { admitted: 'never' } };
  return object.webhooks
    ? { ...object, webhooks: object.webhooks.map((webhook: object) => ({ ...webhook, objectSelector })) }
    : object;
}

export function runnerDeployment(name: string, namespace: string, spec: object = {}) {
  return {
    ...reference(kinds.RUNNER_DEPLOYMENT, name, namespace),
    spec: { template: { spec: { organization: 'acme' } }, ...spec },
  };
}

export function autoscaler(name: string, namespace: string, scaleTargetRef: object) {
  return { ...reference(kinds.AUTOSCALER, name, namespace), spec: { scaleTargetRef, minReplicas: 1, maxReplicas: 4 } };
}

/** Its token is the key `token` of the Secret `github`. */
export function garoPool(name: string, namespace: string, spec: object = {}) {
  const podTemplateSpec = {
    metadata: { labels: { [TEMPLATE_HASH]: 'new' } },
    spec: { containers: [{ name: 'runner', image: 'runner' }] },
  };
  const tokenRef = { name: 'github', key: 'token' };
  return {
    ...reference(kinds.GARO_POOL, name, namespace),
    spec: { organization: 'acme', minRunners: 1, maxRunners: 5, tokenRef, podTemplateSpec, ...spec },
  };
}

/** `object`, as a controller would make it for the live object `owner`. */
export function ownedBy(owner: KubeObject, object: KubeObject, metadata: object = {}): any {
  const {
    apiVersion,
    kind,
    metadata: { name, uid, namespace },
  } = owner;
  return {
    ...object,
    metadata: { ...object.metadata, namespace, ownerReferences: [{ apiVersion, kind, name, uid }], ...metadata },
  };
}

export function pod(name: string, namespace?: string, labels: Record<string, string> = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels },
    spec: { containers: [{ name: 'runner', image: 'runner' }] },
  };
}

export function garoPod(pool: KubeObject, name: string, hash: string, metadata: object = {}) {
  return ownedBy(
    pool,
    pod(name, undefined, { 'garo.tietoevry.com/pool': pool.metadata.name, [TEMPLATE_HASH]: hash }),
    metadata,
  );
}
