import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../fleet/collections';
import { SECRET } from '../../../fleet/kinds';
import { isA, KubeObject, withoutNulls } from '../../../fleet/objects';
import { LAST_APPLIED } from '../../../fleet/owners';
import { isMapping } from '../../../manifests/values';
import { Difference } from '../../../upstream';

/** What an apply would write of an object, in one spelling. */
export function comparable(object: KubeObject): KubeObject {
  const { status: _status, metadata, ...stated } = object;
  const body = withoutNulls(stated);
  const { [LAST_APPLIED]: _applied, ...annotations } = withoutNulls(metadata.annotations) ?? {};
  const [name, labels, finalizers] = [
    metadata.name,
    withoutNulls(metadata.labels) ?? {},
    metadata.finalizers ?? undefined,
  ];
  const plain = { ...body, metadata: { name, labels, annotations, finalizers } } as KubeObject;
  if (!isA(object, SECRET)) return plain;
  const { stringData = {}, data, ...rest } = plain;
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(String(text)).toString('base64')]);
  const unwrapped = Object.entries(data ?? {}).map(([key, text]) => [key, String(text).replace(/\s/g, '')]);
  return { ...rest, data: Object.fromEntries([...unwrapped, ...encoded]) } as KubeObject;
}

function nameOf(item: any): string | undefined {
  return typeof item?.name === 'string' ? item.name : undefined;
}

/** The items of a list by their names, if each has one of its own. */
export function byName(list: readonly any[]): Map<string, unknown> | undefined {
  const items = new Map(list.map((item) => [item?.name, item]));
  return items.size === list.length && list.every((item) => nameOf(item) !== undefined) ? items : undefined;
}

/** A key such as `constructor` is absent unless the mapping has it. */
export function fieldOf(mapping: unknown, key: string): any {
  return isMapping(mapping) && Object.hasOwn(mapping, key) ? mapping[key] : undefined;
}

/** The smallest fields that differ. An item that a list gains or loses is one difference, and so is a list of words. */
export function differences(from: any, to: any, path: readonly string[] = []): Difference[] {
  if (from === to) return [];
  const whole = [{ path, from, to }];
  if (isMapping(from ?? {}) && isMapping(to ?? {})) {
    const keys = unique([...Object.keys(to ?? {}), ...Object.keys(from ?? {})]);
    const inside = keys.flatMap((key) => differences(fieldOf(from, key), fieldOf(to, key), [...path, key]));
    return inside.length || (from && to) ? inside : whole;
  }
  const [old, now] = [from ?? [], to ?? []];
  if (!Array.isArray(old) || !Array.isArray(now) || ![...old, ...now].some(isMapping)) {
    return isDeepStrictEqual(from, to) ? [] : whole;
  }

  const ofItem = (before: any, after: any, key: string): Difference[] =>
    before === after || (before && after && nameOf(before) === nameOf(after))
      ? differences(before, after, [...path, key])
      : [{ path: [...path, key], from: before, to: after }];
  const [oldItems, items] = [byName(old), byName(now)];
  if (!oldItems || !items) {
    return Array.from({ length: Math.max(old.length, now.length) }, (_, index) =>
      ofItem(old[index], now[index], nameOf(now[index] ?? old[index]) ?? String(index)),
    ).flat();
  }
  const [oldOrder, order] = [oldItems, items].map((side) =>
    [...side.keys()].filter((name) => oldItems.has(name) && items.has(name)),
  );
  return [
    ...unique([...items.keys(), ...oldItems.keys()]).flatMap((name) =>
      ofItem(oldItems.get(name), items.get(name), name),
    ),
    ...differences(oldOrder, order, [...path, 'order']),
  ];
}
