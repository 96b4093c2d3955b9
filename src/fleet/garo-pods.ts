import { isTerminating, KubeObject } from './objects';
import type { Container } from '../k8s';
import { named } from '../upstream';
import { TEMPLATE_HASH_LABEL } from '../upstream/garo';

/** `roll` puts this on pods that are to be replaced although their template is the pool's. */
export const STALE_ANNOTATION = 'cdk8s-actions-runners/stale';

export function isOwnedBy(pool: KubeObject, pod: KubeObject): boolean {
  return pod.metadata.ownerReferences?.some(({ uid }) => uid === pool.metadata.uid) ?? false;
}

export function stalePods(pool: KubeObject, pods: readonly KubeObject[]): KubeObject[] {
  return pods.filter((pod) => !isTerminating(pod) && isStale(pool, pod));
}

/** Whether a pod was made from an earlier template. A pool that has no hash is judged by its images. */
export function isStale(pool: KubeObject, pod: KubeObject): boolean {
  if (pod.metadata.annotations?.[STALE_ANNOTATION]) return true;
  const template = pool.spec?.podTemplateSpec;
  const hash = template?.metadata?.labels?.[TEMPLATE_HASH_LABEL];
  if (hash) return pod.metadata.labels?.[TEMPLATE_HASH_LABEL] !== hash;
  const wanted: Container[] = template?.spec?.containers ?? [];
  return wanted.some(({ name, image }) => named<Container>(pod.spec.containers, name)?.image !== image);
}
