import { afterReferences } from './env-order';
import { sortedCopy, unlessEmpty } from './plain';
import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { isMarked } from '../../rules/schema';
import { allContainers } from '../../upstream';

type Fields = Record<string, any>;
type KeysOf = (element: any) => unknown[];

const byName: KeysOf = ({ name }) => [name];
const byContent: KeysOf = (element) => [JSON.stringify(sortedCopy(element))];

/** Lists that add up. A later element displaces an earlier one with which it shares a key. */
const ADDED_LISTS = new Map<string, KeysOf>([
  ['env', byName],
  ['volumes', byName],
  ['imagePullSecrets', byName],
  ['volumeMounts', ({ name, mountPath }) => [name, mountPath]],
  ['ports', ({ name, containerPort }) => [name ?? containerPort, containerPort]],
  ['tolerations', byContent],
  ['envFrom', byContent],
]);

/** Objects that hold one of several alternatives, so that merging two would give an invalid one. */
const REPLACED_WHOLE = /Probe$|Profile$|^(postStart|preStop)$/;

/** Lays pod templates over each other, later ones on top, as `PodTemplate` describes. */
export function mergeTemplates(...templates: (PodTemplate | undefined)[]): PodTemplate {
  return templates.reduce<PodTemplate>((base, over) => (over ? mergeTemplate(base, over) : base), {});
}

function mergeTemplate(base: PodTemplate, { metadata, spec }: PodTemplate): PodTemplate {
  const merged = mergeFields(base, { metadata, spec: { ...spec, initContainers: undefined, containers: undefined } });
  const unmatched = new Map(allContainers(spec).map((container) => [container.name, container]));

  // A container stays in its list: whether dind is a native sidecar is not the template's concern.
  const change = (container: k8s.Container): k8s.Container => {
    const changes = unmatched.get(container.name);
    return unmatched.delete(container.name) ? mergeFields(container, changes!) : container;
  };
  const init = base.spec?.initContainers?.map(change) ?? [];
  const main = base.spec?.containers?.map(change) ?? [];
  for (const added of spec?.initContainers ?? []) if (unmatched.has(added.name)) init.push(mergeFields({}, added));
  for (const added of spec?.containers ?? []) if (unmatched.has(added.name)) main.push(mergeFields({}, added));
  merged.spec.initContainers = unlessEmpty(init);
  merged.spec.containers = main;
  return merged;
}

/** Merges plain data. What is taken from `over` is copied, so that changing the props later changes nothing. */
export function mergeFields<T extends Fields = Fields>(base: Fields, over: Fields): T {
  const merged = { ...base };
  for (const key of Object.keys(over)) {
    const value = over[key];
    if (value === undefined || value === null) continue;
    merged[key] = typeof value === 'object' ? mergeField(key, Object.hasOwn(base, key) && base[key], value) : value;
  }
  return merged as T;
}

function mergeField(key: string, earlier: any, later: Fields): Fields {
  if (!Array.isArray(later)) return mergeFields(earlier && !REPLACED_WHOLE.test(key) ? earlier : {}, later);
  const copies = later.map((item) => (typeof item === 'object' ? mergeFields({}, item) : item));
  const keysOf = earlier && ADDED_LISTS.get(key);
  const kept = keysOf ? notDisplaced(earlier, later, keysOf) : [];
  if (!kept.length) return copies;
  return key === 'env' ? afterReferences([...kept, ...copies]) : [...kept, ...copies];
}

/** A deep copy of props without the keys that are `null` or `undefined`. Factories and constructs stay as they are. */
export function withoutUnset<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutUnset) as T;
  if (typeof value !== 'object' || value === null || isMarked(value)) return value;
  const entries = Object.entries(value).filter(([, field]) => field !== undefined && field !== null);
  return Object.fromEntries(entries.map(([key, field]) => [key, withoutUnset(field)])) as T;
}

function notDisplaced(earlier: unknown[], later: unknown[], keysOf: KeysOf): unknown[] {
  const taken = new Set(later.flatMap(keysOf));
  return earlier.filter((element) => !keysOf(element).some((key) => taken.has(key)));
}
