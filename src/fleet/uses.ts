import { groupBy } from './collections';
import { releasedWith } from './finalizers';
import { roleOf } from './grants';
import * as kinds from './kinds';
import { needsOf } from './needs';
import { identityOf, isA, KubeObject, reference } from './objects';

/** The identities of what live pools or Deployments use. An account brings its bindings among `rbac`, and their roles. */
export function usedBy(users: readonly KubeObject[], rbac: readonly KubeObject[]): Set<string> {
  const direct = users.flatMap((user) => [
    ...needsOf(user).map(({ needed }) => needed),
    ...releasedWith(user),
    ...optionalSourcesOf(user.spec, user.metadata.namespace),
  ]);
  const used = new Set(direct.map(identityOf));
  for (const binding of rbac.filter((object) => isA(object, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE_BINDING))) {
    const accounts = (binding.subjects ?? []).map(({ kind, name, namespace }: Record<string, string>) =>
      reference({ apiVersion: 'v1', kind }, name, namespace ?? binding.metadata.namespace),
    );
    if (!accounts.some((account: KubeObject) => used.has(identityOf(account)))) continue;
    used.add(identityOf(binding)).add(identityOf(roleOf(binding)));
  }
  return used;
}

/** By the identity of an object, those of `users` that use it. */
export function usersOf(users: readonly KubeObject[]): Map<string, KubeObject[]> {
  const uses = users.flatMap((user) => [...usedBy([user], [])].map((identity) => ({ identity, user })));
  const groups = groupBy(uses, ({ identity }) => identity);
  return new Map([...groups].map(([identity, group]) => [identity, group.map(({ user }) => user)]));
}

const SOURCE_FIELDS = new Map([
  ...['imagePullSecrets', 'secret', 'secretRef', 'secretKeyRef'].map((field) => [field, kinds.SECRET] as const),
  ...['configMap', 'configMapRef', 'configMapKeyRef'].map((field) => [field, kinds.CONFIG_MAP] as const),
]);

/** Pull secrets, and optional or projected sources: a pod starts without them, but does not work as it did. */
function optionalSourcesOf(value: unknown, namespace: string | undefined): KubeObject[] {
  if (!value || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([field, child]) => {
    const kind = SOURCE_FIELDS.get(field);
    if (!kind) return optionalSourcesOf(child, namespace);
    return [child].flat().map((source) => reference(kind, source?.secretName ?? source?.name, namespace));
  });
}
