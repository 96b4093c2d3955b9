import { Controller } from './controllers';
import { CLUSTER_ROLE, ROLE, SCALE_SET } from './kinds';
import { groupOf, KubeObject, reference } from './objects';

/** One request that a controller makes. */
export interface Right {
  readonly group: string;
  readonly resource: string;
  readonly verb: string;
  readonly name?: string;
}

export interface Rule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

/** A binding, with the rules of its role. Those of a binding without a namespace hold everywhere. */
export interface Grant {
  readonly binding: KubeObject;
  readonly rules: readonly Rule[];
}

/** A ServiceAccount, such as a controller's. */
export type Account = Pick<Controller, 'namespace' | 'account'>;

/** Who it is to the API server. */
export function userOf({ namespace, account }: Account): { user: string; groups: string[] } {
  return {
    user: `system:serviceaccount:${namespace}:${account}`,
    groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`],
  };
}

/** The users and groups that a binding names, spelt as `subjectsFor` spells them. */
export function subjectsOf({ subjects, metadata }: KubeObject): string[] {
  return (subjects ?? []).map(({ kind, name, namespace }: Record<string, string>) =>
    kind === 'Group' || kind === 'User'
      ? `${kind} ${name}`
      : `User ${userOf({ namespace: namespace || metadata.namespace!, account: name }).user}`,
  );
}

/** The subjects through which a binding reaches an account. */
export function subjectsFor(account: Account): string[] {
  const { user, groups } = userOf(account);
  return [`User ${user}`, ...groups.map((group) => `Group ${group}`)];
}

export function binds(binding: KubeObject, account: Account): boolean {
  const wanted = subjectsFor(account);
  return subjectsOf(binding).some((subject) => wanted.includes(subject));
}

export function roleOf({ roleRef, metadata }: KubeObject): KubeObject {
  const { kind, name } = roleRef ?? {};
  return kind === ROLE.kind ? reference(ROLE, name, metadata.namespace) : reference(CLUSTER_ROLE, name);
}

export function allows(rule: Rule, { group, resource, verb, name }: Right): boolean {
  const covers = (listed: readonly string[] | undefined, ...wanted: string[]): boolean =>
    (listed ?? []).some((entry) => entry === '*' || wanted.includes(entry));
  return (
    covers(rule.verbs, verb) &&
    covers(rule.apiGroups, group) &&
    covers(rule.resources, resource, resource.replace(/^[^/]+\//, '*/')) &&
    (!rule.resourceNames?.length || (name !== undefined && rule.resourceNames.includes(name)))
  );
}

/** Without a name, the right to all scale-set pools. */
export function rightToPool(verb: string, name?: string): Right {
  return { group: groupOf(SCALE_SET), resource: SCALE_SET.plural, verb, name };
}

/** Whether it allows the verb on scale-set pools, be it only on some that it names. */
export function concernsPools({ rules }: Grant, verb: string): boolean {
  return rules.some((rule) => allows({ ...rule, resourceNames: [] }, rightToPool(verb)));
}

export function letsDelete({ binding, rules }: Grant, { metadata }: KubeObject): boolean {
  const reaches = [undefined, metadata.namespace].includes(binding.metadata.namespace);
  return reaches && rules.some((rule) => allows(rule, rightToPool('delete', metadata.name)));
}
