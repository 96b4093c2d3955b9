import { Resource } from './resource';
import { setKey } from '../../manifests/values';
import { show } from '../../rules/problem';
import { Key, valueAt, withValue } from '../data';
import { refusal } from '../helm/layers';
import { Source } from '../source';

/** One operation of a JSON patch. Gives nothing for one that is not read, and throws where Kustomize fails. */
export function withOperation(resource: Resource, operation: Source): Resource | undefined {
  const { op, path, value } = operation.value ?? {};
  if (!['add', 'replace', 'remove'].includes(op) || !/^\/(?!(apiVersion|kind)$)./.test(path)) return undefined;
  if (op !== 'remove' && (value === undefined || value === null)) return undefined;
  const absent = (): Error =>
    refusal(operation, `the ${resource.value.kind} has no place ${show(path)} to ${op}, so kustomize fails`);

  const at: Key[] = [];
  for (const part of path.slice(1).split('/')) {
    const parent = valueAt(resource.value, at);
    if (typeof parent !== 'object' || parent === null) throw absent();
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(parent) && !/^(\d+|-)$/.test(key)) return undefined;
    at.push(Array.isArray(parent) ? (key === '-' ? parent.length : Number(key)) : key);
  }

  const [above, key] = [at.slice(0, -1), at.at(-1)!];
  const old = valueAt(resource.value, above);
  const parent = Array.isArray(old) ? [...old] : { ...old };
  if (Array.isArray(parent)) {
    if (Number(key) > parent.length - (op === 'add' ? 0 : 1)) throw absent();
    parent.splice(Number(key), op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [value]));
  } else if (op !== 'remove') {
    setKey(parent, String(key), value);
  } else if (Object.hasOwn(parent, key)) {
    delete parent[key];
  } else {
    throw absent();
  }

  const locate: Source['locate'] = (inner) => {
    const isInside =
      op !== 'remove' && at.every((one, depth) => one === ((inner[depth] as any)?.index ?? inner[depth]));
    return isInside
      ? { ...operation.locate(['value', ...inner.slice(at.length)]), path: inner }
      : resource.locate(inner);
  };
  return { ...resource, value: withValue(resource.value, above, parent), locate };
}
