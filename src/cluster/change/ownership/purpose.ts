import { unique } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { isPool } from '../../../fleet/kinds';
import { KubeObject } from '../../../fleet/objects';
import { isFromLibrary, labelOf, releaseOf } from '../../../fleet/owners';
import { hasSameScope, scopeOf, scopeTitle } from '../../../fleet/scope';
import { POOL_NAME_LABEL } from '../../../upstream/scale-set';

/**
 * Whom a live object serves, if that is not whom its manifest serves. This tells two users of one tool apart.
 * `controllerNamespaces` are the namespaces of the manifests' controllers.
 */
export function otherPurposeOf(
  wanted: KubeObject,
  live: KubeObject,
  controllerNamespaces: readonly string[],
): string | undefined {
  if (isPool(wanted)) {
    return scopeOf(live) && !hasSameScope(live, wanted) ? poolOwner(live) : undefined;
  }
  const [[ours], [theirs]] = [controllersAmong([wanted]), controllersAmong([live])];
  if (ours && theirs && ours.family !== theirs.family) return `a ${theirs.family} controller`;

  if (wanted.metadata.namespace && controllerNamespaces.includes(wanted.metadata.namespace)) return undefined;
  const [here, there] = [controllerNamespacesOf(wanted), controllerNamespacesOf(live)];
  const isElsewhere =
    here.some((namespace) => controllerNamespaces.includes(namespace)) &&
    !there.some((namespace) => here.includes(namespace));
  return isElsewhere && there.length ? `the controller in namespace ${there.join(', ')}` : undefined;
}

export function poolOwner(pool: KubeObject): string {
  const release = isFromLibrary(pool) ? undefined : releaseOf(pool);
  return `${release ?? 'another team'}, whose pool serves ${scopeTitle(pool)}`;
}

/** The namespaces of the controller that an object grants rights to, sends admission requests to, or is labelled for. */
function controllerNamespacesOf(object: KubeObject): string[] {
  // A pool's binding follows the pool to another controller.
  if (labelOf(object, POOL_NAME_LABEL)) return [];
  const listed = (field: unknown): any[] => (Array.isArray(field) ? field : []);
  const label = labelOf(object, 'app.kubernetes.io/namespace');
  if (label) return [label];
  return unique([
    ...listed(object.subjects).flatMap((subject) => subject?.namespace ?? []),
    ...listed(object.webhooks).flatMap((webhook) => webhook?.clientConfig?.service?.namespace ?? []),
  ]);
}
