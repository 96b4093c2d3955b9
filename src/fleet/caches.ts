import { DEPLOYMENT } from './kinds';
import { isA, KubeObject, reference } from './objects';
import { isFromLibrary, labelOf } from './owners';
import { PlannedPod } from './pods/templates';

// A cache is a Deployment with a claim, and a Service and perhaps a NetworkPolicy of the same name.

export const CACHE_COMPONENT = { registry: 'registry-cache', build: 'build-cache' };

/** The labels by which a runner pod names its registry cache. */
export const REGISTRY_CACHE_LABEL = {
  name: 'cdk8s-actions-runners/registry-cache',
  namespace: 'cdk8s-actions-runners/registry-cache-namespace',
};
/** By this a pod names its build cache, which is in its own namespace. */
export const BUILD_CACHE_ANNOTATION = 'cdk8s-actions-runners/build-cache';

/** On the Deployment of a build cache that pools of any scope may share. */
export const TRUST_ANNOTATION = 'cdk8s-actions-runners/pools-trust-each-other';

export function isCache(object: KubeObject): boolean {
  const component = labelOf(object, 'app.kubernetes.io/component') ?? '';
  return isA(object, DEPLOYMENT) && isFromLibrary(object) && Object.values(CACHE_COMPONENT).includes(component);
}

/** References to the Deployments of the caches that a pod uses. */
export function cachesOf({ metadata: { labels = {}, annotations = {} } = {}, namespace }: PlannedPod): KubeObject[] {
  const [registry, build] = [labels[REGISTRY_CACHE_LABEL.name], annotations[BUILD_CACHE_ANNOTATION]];
  return [
    ...(registry ? [reference(DEPLOYMENT, registry, labels[REGISTRY_CACHE_LABEL.namespace])] : []),
    ...(build ? [reference(DEPLOYMENT, build, namespace)] : []),
  ];
}

/** The claims that hold a cache's contents. */
export function claimsOfCache({ spec }: KubeObject): string[] {
  const volumes: { persistentVolumeClaim?: { claimName: string } }[] = spec?.template?.spec?.volumes ?? [];
  return volumes.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
}
