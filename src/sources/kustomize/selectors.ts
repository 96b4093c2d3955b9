import { Id, idsOf, Resource } from './resource';
import { valueAt } from '../data';
import { matchesWhole } from '../patterns';

/** `undefined` where a selector is malformed, or outside the subset that is read. */
type Verdict = boolean | undefined;

const TERM = /^(!?) *([\w./-]+) *(?:(!=|==?) *([\w.-]*)|( in| notin) *\(([\w., -]*)\))?$/;

/** Whether the `target` of a patch selects a resource. Its fields are patterns, on the original and the present id. */
export function isSelected(resource: Resource, target: any): Verdict {
  const ids = idsOf(resource);
  const either = (pattern: unknown, textOf: (id: Id) => unknown): Verdict =>
    matches(pattern, textOf(ids[0])) || matches(pattern, textOf(ids.at(-1)!));
  return all([
    ...Object.entries(typeOf(resource.value)).map(([key, text]) => matches(target[key], text)),
    either(target.name, ({ name }) => name),
    either(target.namespace, (id) => namespaceIn(id, resource)),
    hasMarks(resource, target),
  ]);
}

/** Whether a selector of `replacements` selects a resource. Its fields are exact, on any id that the resource has had. */
export function isPicked(resource: Resource, selector: any): Verdict {
  const exact = (wanted: unknown, text: unknown): Verdict =>
    // Kustomize 5.8 takes these as patterns, and earlier releases do not.
    !wanted || wanted === text || (matches(wanted, text) === false ? false : undefined);
  const byId = idsOf(resource).map((id) =>
    all([exact(selector.name, id.name), exact(selector.namespace, namespaceIn(id, resource))]),
  );
  return all([
    ...Object.entries(typeOf(resource.value)).map(([key, text]) => exact(selector[key], text)),
    byId.includes(true) || (byId.includes(undefined) ? undefined : false),
    hasMarks(resource, selector),
  ]);
}

/** Whether a patch without a `target` names a resource, by any id that it has had. */
export function isNamedBy(resource: Resource, { apiVersion, kind, metadata }: any): boolean {
  const isSame = (id: Id): boolean =>
    id.name === metadata?.name && namespaceIn(id, resource) === namespaceIn(metadata, resource);
  return resource.value.kind === kind && resource.value.apiVersion === apiVersion && idsOf(resource).some(isSame);
}

export function matches(pattern: unknown, text: unknown): Verdict {
  return !pattern || pattern === text || matchesWhole(String(pattern), String(text));
}

export function isClusterScoped(kind: string): boolean {
  return /^(Namespace|ClusterRole(Binding)?|PriorityClass|StorageClass)$/.test(kind);
}

function typeOf({ apiVersion, kind }: Resource['value']): Record<string, string> {
  const [version, group = ''] = apiVersion.split('/').reverse();
  return { kind, group, version };
}

function namespaceIn(id: Id | undefined, { value }: Resource): string {
  return isClusterScoped(value.kind) ? '_non_namespaceable_' : id?.namespace || 'default';
}

function hasMarks({ value: { metadata } }: Resource, { labelSelector, annotationSelector }: any): Verdict {
  return all([selects(labelSelector, metadata?.labels), selects(annotationSelector, metadata?.annotations)]);
}

function selects(selector: unknown, labels: unknown): Verdict {
  const terms = selector ? String(selector).split(/,(?![\w., -]{0,999}\))/) : [];
  return all(
    terms.map((term) => {
      const [, not, key, equality, one, membership, list] = TERM.exec(term.trim().replace(/\s+/g, ' ')) ?? [];
      const operator = equality ?? membership;
      if (!key || (not && operator)) return undefined;
      const value = valueAt(labels, [key]);
      if (!operator) return (value === undefined) === !!not;
      const isAmong = value !== undefined && (one ?? list).split(',').some((text) => text.trim() === String(value));
      return isAmong !== ['!=', ' notin'].includes(operator);
    }),
  );
}

function all(verdicts: Verdict[]): Verdict {
  return !verdicts.includes(false) && (verdicts.includes(undefined) ? undefined : true);
}
