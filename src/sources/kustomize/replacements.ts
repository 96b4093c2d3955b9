import { dirname } from 'node:path';
import { listIn, Resource, Settings, withUnfollowed } from './resource';
import { isPicked } from './selectors';
import { isMapping } from '../../manifests';
import { plainValue } from '../../manifests/scalars';
import { keysOf, valueAt, withValue } from '../data';
import { Repository } from '../files/repository';

/** A path without list indexes or filters. */
const PLAIN_PATH = /^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)*$/;

/** Follows the replacements that copy one whole text to another field, from an object that the build holds. */
export function withReplacements(resources: Resource[], settings: Settings, repository: Repository): Resource[] {
  let all = resources;
  for (const entry of listIn(settings, 'replacements')) {
    const file = repository.open(repository.within(dirname(entry.file), entry.value?.path));
    const replacements: any[] = file ? file.documents.flatMap(({ value }) => value) : [entry.value];
    if (!replacements.length || !replacements.every((one) => Array.isArray(one?.targets))) {
      all = all.map((one) => withUnfollowed(one, entry));
      continue;
    }
    for (const { source, targets } of replacements) {
      const text = textOf(source, all);
      for (const target of targets.filter(isMapping)) {
        all = all.map((one) => {
          const verdict = isTarget(one, target);
          return verdict === false ? one : (verdict && replaced(one, target, text)) || withUnfollowed(one, entry);
        });
      }
    }
  }
  return all;
}

/** A Secret is not read, so that what it holds cannot reach findings or an app's source. */
function textOf(source: unknown, resources: Resource[]): string | undefined {
  if (!isMapping(source) || source.options) return undefined;
  const [found, rival] = resources.filter((one) => isPicked(one, source) !== false);
  if (!found || rival || !isPicked(found, source) || found.unfollowed || found.value.kind === 'Secret') {
    return undefined;
  }
  const path = String(source.fieldPath ?? 'metadata.name');
  const value = PLAIN_PATH.test(path) ? valueAt(found.value, path) : undefined;
  return typeof value === 'string' ? value : undefined;
}

function isTarget(resource: Resource, { select, reject }: Record<string, unknown>): boolean | undefined {
  const verdict = isMapping(select) ? isPicked(resource, select) : undefined;
  // Kustomize rejects by id and by labels separately, so a selector that has both is not read.
  const rejections = [reject ?? []].flat().map((selector: any) => {
    const keys = Object.keys(selector ?? {});
    const marks = keys.filter((key) => key.endsWith('Selector'));
    return marks.length && marks.length < keys.length ? undefined : keys.length > 0 && isPicked(resource, selector);
  });
  if (verdict === false || rejections.includes(true)) return false;
  return rejections.includes(undefined) ? undefined : verdict;
}

/** A field keeps its type in Kustomize, and a new one takes the type that its text reads as. Only text is followed. */
function replaced(resource: Resource, target: Record<string, unknown>, text?: string): Resource | undefined {
  if (text === undefined || valueAt(target, 'options.delimiter')) return undefined;
  const paths = [target.fieldPaths ?? 'metadata.name'].flat().map(String);
  const isCreatable = !!valueAt(target, 'options.create') && plainValue(text) === undefined;
  const takesText = (path: string): boolean => {
    const old = valueAt(resource.value, path);
    return PLAIN_PATH.test(path) && (old === undefined ? isCreatable : typeof old === 'string');
  };
  if (!paths.every(takesText)) return undefined;
  return { ...resource, value: paths.reduce((value, path) => withValue(value, keysOf(path), text), resource.value) };
}
