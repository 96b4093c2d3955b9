import { isDeepStrictEqual } from 'node:util';
import { isMapping, Mapping, setKey } from '../manifests/values';
import { Path } from '../rules/problem';

export type Key = string | number;

/** A path, or its keys joined by dots. */
export type Where = Path | string;

export function pathOf(where: Where): Path {
  return typeof where === 'string' ? keysOf(where) : where;
}

export function keysOf(where: Where): readonly Key[] {
  if (typeof where === 'string') return where ? where.split('.') : [];
  return where.map((segment) => (typeof segment === 'object' ? segment.index : segment));
}

export function valueAt(root: unknown, where: Where): any {
  let value: any = root;
  for (const key of keysOf(where)) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
  }
  return value;
}

/** The path of the first string that passes a test. */
export function pathOfText(value: unknown, test: (text: string) => boolean): Key[] | undefined {
  if (typeof value === 'string') return test(value) ? [] : undefined;
  for (const [key, part] of Object.entries(value ?? {})) {
    const rest = pathOfText(part, test);
    if (rest) return [Array.isArray(value) ? Number(key) : key, ...rest];
  }
  return undefined;
}

/** Each text and number in a value. The `name` of a list item is left out, since it serves as a key. */
export function textsIn(value: unknown, found = new Set<string>(), isItem = false): Set<string> {
  if (typeof value === 'object') {
    for (const [key, part] of Object.entries(value ?? {})) {
      if (!isItem || key !== 'name') textsIn(part, found, Array.isArray(value));
    }
  } else if (value !== '' && value !== undefined && typeof value !== 'boolean') {
    found.add(String(value));
  }
  return found;
}

/** A copy in which each string that is no key has been replaced. */
export function mapTexts(value: unknown, replace: (text: string) => unknown): unknown {
  if (typeof value === 'string') return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, replace));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapTexts(field, replace)]));
}

/** A copy of `root` that has `value` at a path. */
export function withValue(root: unknown, [key, ...rest]: readonly Key[], value: unknown): unknown {
  if (key === undefined) return value;
  const copy = typeof key === 'number' ? [...(Array.isArray(root) ? root : [])] : { ...(isMapping(root) && root) };
  setKey(copy as Mapping, String(key), withValue(valueAt(root, [key]), rest, value));
  return copy;
}

/** Lays values over others as Helm does: mappings merge, and anything else replaces. */
export function overlay(base: unknown, over: unknown): unknown {
  if (!isMapping(base) || !isMapping(over)) return over;
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) setKey(merged, key, overlay(valueAt(base, [key]), value));
  return merged;
}

/** Whether a value says nothing: unset, `""`, or a list or mapping with nothing in it. */
export function isBlank(value: unknown): boolean {
  if (isMapping(value)) return Object.values(value).every(isBlank);
  return value === undefined || value === null || value === '' || (Array.isArray(value) && !value.length);
}

/** The value, unless it is blank or one of `defaults`. */
export function unless<T>(value: T, ...defaults: unknown[]): T | undefined {
  return isBlank(value) || defaults.some((usual) => isDeepStrictEqual(value, usual)) ? undefined : value;
}

/** Without the fields that are unset, `[]` or `{}`; `undefined` when none is left. */
export function compact<T extends object>(fields: T | undefined): T | undefined {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && !Object.keys(value ?? {}).length);
  const kept = Object.entries(fields ?? {}).filter(([, value]) => !isEmpty(value));
  return kept.length ? (Object.fromEntries(kept) as T) : undefined;
}
