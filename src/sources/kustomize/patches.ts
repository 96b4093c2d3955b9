import { dirname } from 'node:path';
import { Resource, withUnfollowed } from './resource';
import { ifReadable, isMapping, parseDocuments } from '../../manifests';
import { setKey } from '../../manifests/values';
import { Key, valueAt, withValue } from '../data';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { valuesOf } from '../helm/release';
import { itemsOf, partOf, Source, sourceOf } from '../source';

/** The entries of a kustomization, or of the spec of Flux's, that hold or name a patch, in the order of their use. */
function entriesOf(settings: Source): Source[] {
  return ['patchesStrategicMerge', 'patches', 'patchesJson6902'].flatMap((key) => itemsOf(settings, key));
}

export function patchFilesOf(settings: Source, repository: Repository): InputFile[] {
  return entriesOf(settings).flatMap((entry) => fileOf(entry, repository) ?? []);
}

function fileOf({ value, file }: Source, repository: Repository): InputFile | undefined {
  return repository.open(repository.within(dirname(file), isMapping(value) ? value.path : value));
}

export function withPatches(resources: Resource[], settings: Source, repository: Repository): Resource[] {
  return entriesOf(settings).reduce((all, entry) => {
    const target = entry.value?.target;
    if (!all.some((one) => !target || isSelected(one, target))) return all;
    const file = fileOf(entry, repository);
    const patches = file ? file.documents.map((document) => sourceOf(document)) : inlinePatches(entry);
    if (!patches.length) {
      return all.map((one) => (target && isSelected(one, target) ? withUnfollowed(one, entry) : one));
    }
    return patches.reduce(
      (current, patch) =>
        current.flatMap((one) => {
          if (!isSelected(one, target ?? ownTarget(patch))) return [one];
          if (file) file.isHandled = true;
          return patched(one, patch) ?? [withUnfollowed(one, entry)];
        }),
      all,
    );
  }, resources);
}

/** Kustomize takes each of these as a regular expression. A selector that is not understood selects nothing. */
export function isSelected({ value, formerNames = [] }: Resource, target: any): boolean {
  const [version, group = ''] = value.apiVersion.split('/').reverse();
  const { name, namespace, labels, annotations } = value.metadata ?? {};
  return (
    matches(target.kind, value.kind) &&
    matches(target.group, group) &&
    matches(target.version, version) &&
    [name, ...formerNames].some((one) => matches(target.name, one)) &&
    (!namespace || matches(target.namespace, namespace)) &&
    selects(target.labelSelector, labels) &&
    selects(target.annotationSelector, annotations)
  );
}

function matches(pattern: unknown, text: unknown): boolean {
  if (!pattern || pattern === text) return true;
  if (!/[.*+?|[\\^$]/.test(String(pattern))) return false;
  try {
    return new RegExp(`^(?:${pattern})$`).test(String(text));
  } catch {
    return false;
  }
}

function selects(selector: unknown, labels: unknown): boolean {
  return (String(selector ?? '').match(/(?:[^,(]|\([^()]*\))+/g) ?? []).every((term) => {
    const [, not, key, operator, operand = ''] = /^\s*(!?)([\w./-]+)\s*(!=|==?|in\b|notin\b)?(.*)$/.exec(term) ?? [];
    const value = valueAt(labels, [key ?? '']);
    if (!operator) return !!key && (value === undefined) === !!not;
    return (operand.match(/[\w./-]+/g) ?? ['']).some((one) => one === value) !== ['!=', 'notin'].includes(operator);
  });
}

function ownTarget({ value }: Source): object {
  const { name = '-', namespace } = value.metadata ?? {};
  return { kind: value.kind ?? '-', name: String(name).replaceAll('.', '\\.'), namespace };
}

function inlinePatches(entry: Source): Source[] {
  const holder = entry.value?.patch ? partOf(entry, 'patch') : entry;
  if (typeof holder.value !== 'string') return isMapping(holder.value) && holder.value.kind ? [holder] : [];
  return (ifReadable(() => [...parseDocuments(holder.value, holder.file)]) ?? [])
    .filter(({ value }) => typeof value === 'object')
    .map((document) => ({
      file: holder.file,
      value: document.value,
      locate: (path) => sourceOf(document, holder.locate([]).path, holder.locate([]).line).locate(path),
    }));
}

/** Nothing, if the patch does what is not followed. */
function patched(resource: Resource, patch: Source): Resource[] | undefined {
  if (Array.isArray(patch.value)) {
    const result = itemsOf(patch).reduce<Resource | undefined>(
      (one, step) => one && withOperation(one, step),
      resource,
    );
    return result && isObject(result.value) ? [result] : undefined;
  }
  if (!isMapping(patch.value)) return undefined;
  if (patch.value.$patch === 'delete') return [];
  const { apiVersion, kind, metadata, ...rest } = patch.value;
  const { name, namespace, ...own } = isMapping(metadata) ? metadata : ({} as Record<string, unknown>);
  const change = { ...rest, metadata: own };
  if (hasDirective(change)) return undefined;
  return [withChange(resource, merged(resource.value, change), { ...patch, value: change })];
}

function isObject({ apiVersion, kind }: any): boolean {
  return typeof apiVersion === 'string' && typeof kind === 'string';
}

function hasDirective(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, field]) => key.startsWith('$') || hasDirective(field));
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

/** One operation of a JSON patch. */
function withOperation(resource: Resource, operation: Source): Resource | undefined {
  const { op, path, value } = operation.value ?? {};
  if (!['add', 'replace', 'remove'].includes(op) || !/^\/./.test(path)) return undefined;
  const at: Key[] = [];
  for (const part of path.slice(1).split('/')) {
    const parent = valueAt(resource.value, at);
    if (typeof parent !== 'object' || parent === null) return undefined;
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(parent) && key !== '-' && !(/^\d+$/.test(key) && Number(key) <= parent.length)) return undefined;
    at.push(Array.isArray(parent) ? (key === '-' ? parent.length : Number(key)) : key);
  }

  const [above, key] = [at.slice(0, -1), at.at(-1)!];
  const old = valueAt(resource.value, above);
  const parent = Array.isArray(old) ? [...old] : { ...old };
  if (Array.isArray(parent)) parent.splice(Number(key), op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [value]));
  else if (op === 'remove') delete parent[key];
  else setKey(parent, String(key), value);

  const locate: Source['locate'] = (inner) => {
    const isInside =
      op !== 'remove' && at.every((one, depth) => one === ((inner[depth] as any)?.index ?? inner[depth]));
    return isInside
      ? { ...operation.locate(['value', ...inner.slice(at.length)]), path: inner }
      : resource.locate(inner);
  };
  return { ...resource, value: withValue(resource.value, above, parent), locate };
}

/** Findings go to the patch where it wrote the value. */
function withChange(resource: Resource, value: unknown, change: Source): Resource {
  const locate: Source['locate'] = (path) =>
    (path.length ? valuesOf({ layers: [resource, change], origin: resource }) : resource).locate(path);
  return { ...resource, value, locate };
}
