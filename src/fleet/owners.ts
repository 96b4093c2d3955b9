import { KubeObject, ManagedFields } from './objects';
import { isMapping } from '../manifests/values';

export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const LIBRARY = 'cdk8s-actions-runners';
/** `Kind/namespace/name` of the pool that an object in another namespace belongs to. */
export const POOL_ANNOTATION = 'cdk8s-actions-runners/pool';
/** `roll` sets this in a pool's pod template, so that its controller replaces the runners. */
export const ROLLED_ANNOTATION = 'cdk8s-actions-runners/rolled-at';
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** Tells what `apply` wrote from what kubectl wrote for others. Flux takes over from any manager named `kubectl…`. */
export const FIELD_MANAGER = 'kubectl-actions-runners';
const KUBECTL_APPLY = 'kubectl-client-side-apply';
const APP_LABELS = ['app', ...['name', 'instance', 'part-of', 'managed-by'].map((key) => `app.kubernetes.io/${key}`)];

const parsedManifests = new WeakMap<object, KubeObject | undefined>();

export function labelOf({ metadata }: KubeObject, key: string): string | undefined {
  return metadata.labels?.[key];
}

export function isFromLibrary(object: KubeObject): boolean {
  return labelOf(object, MANAGED_BY) === LIBRARY;
}

/** The labels that say which application an object is part of, as `key=value`. */
export function appLabelsOf(object: KubeObject): string[] {
  return APP_LABELS.filter((key) => labelOf(object, key)).map((key) => `${key}=${labelOf(object, key)}`);
}

/** The manifest from which a live object was last applied, client-side. */
export function lastAppliedOf({ metadata }: KubeObject): KubeObject | undefined {
  if (!parsedManifests.has(metadata)) parsedManifests.set(metadata, parseLastApplied(metadata));
  return parsedManifests.get(metadata);
}

function parseLastApplied(metadata: KubeObject['metadata']): KubeObject | undefined {
  try {
    const manifest = JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? '');
    return isMapping(manifest?.metadata) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

function writersOf({ metadata }: KubeObject): string[] {
  return (metadata.managedFields ?? []).flatMap(({ manager, subresource }) => (manager && !subresource ? manager : []));
}

export function writersOfLabel({ metadata }: KubeObject, key: string): string[] {
  const entries = metadata.managedFields?.filter(
    ({ fieldsV1 }) => fieldsV1?.['f:metadata']?.['f:labels']?.[`f:${key}`],
  );
  return entries?.flatMap(({ manager }) => manager ?? []) ?? [];
}

export function writesOfAnnotation({ metadata }: KubeObject, key: string): ManagedFields[] {
  return (
    metadata.managedFields?.filter(({ fieldsV1 }) => fieldsV1?.['f:metadata']?.['f:annotations']?.[`f:${key}`]) ?? []
  );
}

/** The fields that Flux, Argo CD or Pulumi applied on the server. Others apply there too, but set no labels. */
export function appliesOnServer({ metadata }: KubeObject): ManagedFields[] {
  return (
    metadata.managedFields?.filter(
      ({ operation, fieldsV1 }) => operation === 'Apply' && fieldsV1?.['f:metadata']?.['f:labels'],
    ) ?? []
  );
}

/** The applies, on the client or the server, by which a tool other than `actions-runners apply` holds a live object. */
export function appliesByOthers(object: KubeObject): ManagedFields[] {
  const applies = [...writesOfAnnotation(object, LAST_APPLIED), ...appliesOnServer(object)];
  return applies.filter(({ manager }) => manager !== FIELD_MANAGER);
}

/** Which of `actions-runners apply` and `kubectl apply` have written a live object. */
export function appliersOf(object: KubeObject): string[] {
  return writersOf(object).filter((writer) => writer === FIELD_MANAGER || writer === KUBECTL_APPLY);
}

/** The Helm release, Flux Kustomization or Argo CD Application that has marked a live object as its own. */
export function releaseOf({ metadata }: KubeObject): string | undefined {
  const [labels, annotations] = [metadata.labels ?? {}, metadata.annotations ?? {}];
  const helm = annotations['meta.helm.sh/release-name'];
  if (helm) return `Helm release ${annotations['meta.helm.sh/release-namespace']}/${helm}`;
  const flux = labels['kustomize.toolkit.fluxcd.io/name'];
  if (flux) return `Flux Kustomization ${labels['kustomize.toolkit.fluxcd.io/namespace']}/${flux}`;
  const argo = annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance'];
  return argo && `Argo CD Application ${argo}`;
}

/** The object whose controller made this one, and would make it again. */
export function parentOf(live: KubeObject): string | undefined {
  const parent = live.metadata.ownerReferences?.find(({ controller }) => controller);
  return parent && !lastAppliedOf(live) ? `${parent.kind} ${parent.name}` : undefined;
}

/** The best name that a live object gives for its owner. */
export function ownerNamedBy(live: KubeObject): string {
  const [labels, writers] = [appLabelsOf(live), writersOf(live)];
  const clues = [...labels, ...(writers.length ? [`written by ${writers.join(', ')}`] : [])];
  return parentOf(live) ?? releaseOf(live) ?? `someone else (${clues.join('; ') || 'it has no labels'})`;
}
