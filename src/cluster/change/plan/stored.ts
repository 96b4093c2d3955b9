import { isDeepStrictEqual } from 'node:util';
import { byName, comparable, fieldOf } from './differences';
import { unique } from '../../../fleet/collections';
import { NAMESPACE } from '../../../fleet/kinds';
import { isA, isCustom, KubeObject } from '../../../fleet/objects';
import { appliesOnServer, LAST_APPLIED, lastAppliedOf, writesOfAnnotation } from '../../../fleet/owners';
import { isMapping, Mapping } from '../../../manifests/values';
import { secondsOf } from '../../../rules/duration';
import { amountOf } from '../../../rules/resources';

/** The lists of built-in kinds in which an apply leaves others' items alone. In custom resources it replaces all lists. */
const MERGED = 'containers initContainers env volumes volumeMounts ports imagePullSecrets secrets webhooks'.split(' ');
/** Stands for a value of which managed fields tell only that it was applied. */
const APPLIED = Symbol('applied');

interface Place {
  readonly isCustom: boolean;
  /** Whether the apply overwrites all that is here, whoever wrote it. */
  readonly isOverwritten: boolean;
  /** What programs other than the last to apply have written here, as managed fields. Unset if that is not known. */
  readonly edits?: readonly Mapping[];
  readonly path: readonly string[];
}

/**
 * A live object, cut down to what applying `wanted` decides: the fields that it states, and those that the last apply
 * stated and this one would remove. Defaults, and what controllers, schedules and autoscalers write, are left out.
 */
export function asApplied(live: KubeObject, wanted: KubeObject): KubeObject {
  const last = lastAppliedOf(live);
  // Nothing is ever taken off a Namespace.
  const applied: any = isA(live, NAMESPACE) ? undefined : last ? comparable(last) : appliedOnServer(live);
  const [stored, manifest] = [comparable(live), comparable(wanted)];
  const stated = [manifest, applied].flatMap((object) => object?.metadata?.finalizers ?? []);
  const finalizers = stored.metadata.finalizers?.filter((name) => stated.includes(name));
  const place = { isCustom: isCustom(live), isOverwritten: false, edits: editsOf(live), path: [] };
  return cut({ ...stored, metadata: { ...stored.metadata, finalizers } }, manifest, applied, place);
}

function cut(live: any, wanted: any, applied: any, place: Place): any {
  if (isEmpty(live) && isEmpty(wanted)) return wanted;
  // The API server drops `false` and 0 from most fields.
  if (live === undefined) return !wanted && applied !== undefined ? wanted : undefined;
  // If nobody has touched what was applied, any difference is the work of defaults or a webhook, and would come again.
  if (place.edits?.length === 0 && !isMapping(wanted) && isDeepStrictEqual(applied, wanted)) return wanted;
  if (Array.isArray(live) && Array.isArray(wanted ?? [])) return cutList(live, wanted, applied, place);
  if (!isMapping(live) || !isMapping(wanted)) return isRespelled(live, wanted, applied, place) ? wanted : live;

  const isOverwritten = place.isOverwritten || (place.isCustom && applied === APPLIED);
  const keys = unique([...Object.keys(wanted), ...Object.keys(live)]).filter(
    (key) =>
      (fieldOf(wanted, key) ?? fieldOf(applied, key)) !== undefined ||
      (isOverwritten && !(key === 'protocol' && live[key] === 'TCP')),
  );
  return Object.fromEntries(
    keys.map((key) => {
      const inside = { ...place, isOverwritten, edits: editsUnder(place, key), path: [...place.path, key] };
      const last = applied === APPLIED && fieldOf(wanted, key) !== undefined ? APPLIED : fieldOf(applied, key);
      return [key, cut(fieldOf(live, key), fieldOf(wanted, key), last, inside)];
    }),
  );
}

function cutList(live: any[], wanted: any[] = [], applied: unknown, place: Place): unknown[] {
  const last = Array.isArray(applied) ? applied : [];
  const [wantedItems, lastItems] = byName(live) ? [byName(wanted), byName(last)] : [];
  const keepsOthers = !place.isCustom && MERGED.includes(place.path.at(-1)!);
  return live.flatMap((item, index) => {
    const own = wantedItems ? wantedItems.get(item.name) : wanted[index];
    const earlier = applied === APPLIED ? APPLIED : lastItems ? lastItems.get(item.name) : last[index];
    if (own === undefined) return keepsOthers && earlier === undefined ? [] : [item];
    // Managed fields know a list's items by keys that we do not, so within an edited list any field may be edited.
    const edits = place.edits?.length ? undefined : place.edits;
    return [cut(item, own, earlier, { ...place, edits, isOverwritten: place.isCustom && !edits })];
  });
}

function editsOf(live: KubeObject): Mapping[] | undefined {
  const [applier] = writesOfAnnotation(live, LAST_APPLIED);
  return applier && live.metadata.managedFields!.filter((entry) => entry !== applier).map(({ fieldsV1 }) => fieldsV1);
}

/** A field that has none of its own among the managed fields was written as a whole. */
function editsUnder({ edits }: Place, key: string): Mapping[] | undefined {
  return edits?.flatMap((fields) => (Object.keys(fields ?? {}).length ? (fieldOf(fields, `f:${key}`) ?? []) : [{}]));
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return !value.length;
  return isMapping(value) ? Object.values(value).every(isEmpty) : value === undefined || value === '';
}

/** Go writes `0.5` back as `500m`, and `30m` as `30m0s`. */
function isRespelled(live: unknown, wanted: unknown, applied: unknown, { path }: Place): boolean {
  if (applied !== wanted && !['requests', 'limits'].includes(path.at(-2)!)) return false;
  const [one, other] = [String(live), String(wanted)];
  return amountOf(one) === amountOf(other) || (secondsOf(one) ?? NaN) === secondsOf(other);
}

function appliedOnServer(live: KubeObject): unknown {
  const [entry] = appliesOnServer(live);
  return entry && shapeOf(entry.fieldsV1);
}

/** `f:` starts a field, `k:` the key of a list's item and `v:` a member of a set. */
function shapeOf(fields: Mapping): unknown {
  const entries = Object.entries(fields).filter(([key]) => key !== '.') as [string, Mapping][];
  if (!entries.length) return APPLIED;
  if (entries[0][0].startsWith('f:')) {
    return Object.fromEntries(entries.map(([key, own]) => [key.slice(2), shapeOf(own)]));
  }
  return entries.map(([key, own]) => {
    const value = JSON.parse(key.slice(2));
    // A key may hold defaults, such as a port's protocol, that were never applied.
    return key.startsWith('k:') ? { ...(shapeOf(own) as object), name: value.name } : value;
  });
}
