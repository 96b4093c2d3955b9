import { Resource } from './resource';
import { isMapping } from '../../manifests';
import { setKey } from '../../manifests/values';
import { valueAt } from '../data';
import { valuesOf } from '../helm/release';
import { Source } from '../source';

/** A strategic merge patch. Gives nothing for one that is not read, and an empty list for a deletion. */
export function withMerged(resource: Resource, patch: Source): Resource[] | undefined {
  if (patch.value.$patch === 'delete') return [];
  const { apiVersion, kind, metadata, ...rest } = patch.value;
  const { name, namespace, ...own } = isMapping(metadata) ? metadata : ({} as Record<string, unknown>);
  const change = { ...rest, metadata: own };
  const isBuiltIn = /^(\w+\/)?v\w+$|\.k8s\.io\//.test(resource.value.apiVersion);
  if (!isPlain(resource.value, change, isBuiltIn)) return undefined;

  // Findings go to the patch where it wrote the value.
  const layers = [resource, { ...patch, value: change }];
  const locate: Source['locate'] = (path) =>
    (path.length ? valuesOf({ layers, origin: resource }) : resource).locate(path);
  return [{ ...resource, value: merged(resource.value, change), locate }];
}

/** Whether a patch has no directive, changes no value's shape, and has no list that Kustomize merges by a schema. */
function isPlain(base: unknown, patch: unknown, isBuiltIn: boolean): boolean {
  const shapeOf = (value: unknown): unknown => (Array.isArray(value) ? 'list' : isMapping(value));
  if (patch === null) return true;
  if (base !== undefined && base !== null && shapeOf(base) !== shapeOf(patch)) return false;
  // Kustomize keeps the quotes of the old value, if it had any, and so may turn a number into text.
  if (typeof patch !== 'object') return typeof base !== 'string' || typeof patch === 'string';
  const isList = Array.isArray(patch);
  if (isList && isBuiltIn) return false;
  return Object.entries(patch).every(
    ([key, field]) => !key.startsWith('$') && isPlain(isList ? undefined : valueAt(base, [key]), field, isBuiltIn),
  );
}

/** Kustomize has no schema of custom resources, so it replaces their lists whole. */
function merged(base: unknown, patch: unknown): unknown {
  if (!isMapping(patch)) return patch;
  const result = { ...(isMapping(base) && base) };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setKey(result, key, merged(valueAt(result, [key]), value));
  }
  return result;
}
