import * as k8s from '../../../k8s';
import { groupOf, Kind } from '../../../upstream';

/** Requests that a policy judges. */
export interface Requests {
  readonly operations: ('CREATE' | 'UPDATE' | 'DELETE')[];
  readonly kind: Kind;
  readonly names?: string[];
}

/** One reason to refuse a request. Both parts are CEL. */
export interface Refusal {
  readonly when: string;
  readonly message: string;
}

/** The stored objects that a request is compared with, one at a time, as `params`. */
export interface Params {
  readonly kind: Kind;
  readonly selector?: k8s.LabelSelector;
  /**
   * Where they are. A binding reads one namespace and cannot read all, so `known` takes a binding for each namespace in
   * which the app expects pools. `request` is the request's own, or the Namespace that is being deleted.
   */
  readonly namespaces: ('request' | 'known' | 'controller')[];
}

/** A ValidatingAdmissionPolicy, and how to bind it. */
export interface Policy {
  /** Part of its name in users' clusters, so it must never change. */
  readonly id: string;
  readonly requests: Requests[];
  readonly objectSelector?: k8s.LabelSelector;
  /** Whether it also judges requests in namespaces that the controller does not watch. */
  readonly isEverywhere?: boolean;
  readonly params?: Params;
  /**
   * The label that names an object's pool. With it, each pool of the app gets a binding whose only param it is. That is
   * the one way to refuse a request because a pool does not exist.
   */
  readonly poolLabel?: string;
  /** CEL that passes over most params. It costs a third of what reaching the refusals does. */
  readonly onlyIf?: string;
  readonly refusals: Refusal[];
}

/** A value as a CEL literal. JSON's escapes are among CEL's, so no text can end its quotes. */
export function literal(value: string | string[]): string {
  return JSON.stringify(value);
}

/** CEL for a message. The template's own text is quoted, and each `${…}` in it is CEL that gives a string. */
export function message(texts: TemplateStringsArray, ...expressions: string[]): string {
  const parts = texts.flatMap((text, index) => [text && literal(text.replace(/\n\s*/g, ' ')), expressions[index]]);
  return parts.filter(Boolean).join(' + ');
}

/** CEL for `namespace/name` of the object in a variable. */
export function titleOf(object: string): string {
  return `${object}.metadata.namespace + "/" + ${object}.metadata.name`;
}

export function withLabel(key: string): k8s.LabelSelector {
  return { matchExpressions: [{ key, operator: 'Exists' }] };
}

export function inNamespaces(operator: 'In' | 'NotIn', values: string[]): k8s.LabelSelector {
  return { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator, values }] };
}

/** The API server's defaults are stated, since kubectl and Argo CD would report their absence as a change. */
export function matching(namespaceSelector: k8s.LabelSelector = {}, objectSelector: k8s.LabelSelector = {}): object {
  return { matchPolicy: 'Equivalent', namespaceSelector, objectSelector };
}

export function policySpecOf(policy: Policy, watched: string[]): object {
  const { requests, objectSelector, isEverywhere, params, onlyIf, refusals } = policy;
  const resourceRules = requests.map(({ operations, kind, names }) => ({
    operations,
    apiGroups: [groupOf(kind)],
    apiVersions: ['*'],
    resources: [kind.plural],
    resourceNames: names,
    scope: '*',
  }));
  const namespaces = watched.length && !isEverywhere ? inNamespaces('In', watched) : undefined;
  return {
    // With `Fail`, a policy whose params' CRD is gone would refuse every request that it matches.
    // But only `Fail` lets a binding refuse for want of its param.
    failurePolicy: policy.poolLabel ? 'Fail' : 'Ignore',
    matchConstraints: { ...matching(namespaces, objectSelector), resourceRules },
    paramKind: params && { apiVersion: params.kind.apiVersion, kind: params.kind.kind },
    matchConditions: onlyIf && [{ name: 'concerned', expression: onlyIf }],
    validations: refusals.map((refusal) => ({
      expression: `!(${refusal.when})`,
      messageExpression: refusal.message,
      // Pulumi previews a pool that replaces another while both exist, and only this reason does not end the preview.
      reason: 'Forbidden',
    })),
  };
}
