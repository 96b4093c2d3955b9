import { cachesOf, isCache } from './caches';
import { getOrAdd, groupBy, unique } from './collections';
import { releasedWith } from './finalizers';
import { Fleet } from './fleet';
import { roleOf } from './grants';
import * as kinds from './kinds';
import { needsOf } from './needs';
import { identityOf, isA, KubeObject, reference, referenceTo } from './objects';
import { providerNeedOf, SECRET_MAKERS, secretMadeBy } from './secret-makers';
import { defineKind, Kind } from '../upstream';

// What an object relies on, which is more than it needs: a pod starts without its pull secret, but does not work as it did.

/** The fields that name another object, in pods, claims, accounts, stores and issuers. */
const SOURCE_FIELDS: [RegExp, Kind][] = [
  [/^(?:imagePullSecrets|secret|secretName)$|[sS]ecret(?:Key)?Ref$/, kinds.SECRET],
  [/^configMap(?:Ref|KeyRef)?$/, kinds.CONFIG_MAP],
  [/^serviceAccount(?:Name|Ref)$/, kinds.SERVICE_ACCOUNT],
  [/^claimName$/, kinds.CLAIM],
  [/^volumeName$/, defineKind('v1', 'PersistentVolume', false)],
  [/^storageClassName$/, defineKind('storage.k8s.io/v1', 'StorageClass', false)],
  [/^priorityClassName$/, kinds.PRIORITY_CLASS],
  [/^runtimeClassName$/, kinds.RUNTIME_CLASS],
];
const kindsByField = new Map<string, Kind | undefined>();

function namedIn(value: unknown, namespace: string | undefined): KubeObject[] {
  if (!value || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([field, child]) => {
    const kind = getOrAdd(kindsByField, field, () => SOURCE_FIELDS.find(([pattern]) => pattern.test(field))?.[1]);
    const sources = (kind ? [child].flat() : []).flatMap((source) => {
      const name = typeof source === 'string' ? source : source?.name;
      return name ? reference(kind!, name, kind!.namespaced ? (source.namespace ?? namespace) : undefined) : [];
    });
    return [...sources, ...namedIn(child, namespace)];
  });
}

/** What an object itself names. */
function sourcesOf(user: KubeObject): KubeObject[] {
  const { metadata, spec, imagePullSecrets } = user;
  return [
    ...needsOf(user).map(({ needed }) => needed),
    ...releasedWith(user),
    ...namedIn({ spec, imagePullSecrets }, metadata.namespace),
  ];
}

function accountsOf({ subjects, metadata }: KubeObject): KubeObject[] {
  return (subjects ?? []).map(({ kind, name, namespace }: Record<string, string>) =>
    reference({ apiVersion: 'v1', kind }, name, namespace ?? metadata.namespace),
  );
}

/**
 * By their identities, those of `candidates` that `users` rely on, each with a user that does. It goes on through the
 * objects of `fleet`: from a pool to its job pod's Secret, to the ExternalSecret that makes it, to that one's store.
 */
export function reliedOn(
  fleet: Fleet,
  users: readonly KubeObject[],
  candidates: readonly KubeObject[],
): Map<string, KubeObject> {
  const isCandidate = new Set(candidates.map(identityOf));
  const indexBy = (
    objects: readonly KubeObject[],
    keysOf: (one: KubeObject) => KubeObject[],
  ): Map<string, KubeObject[]> => {
    const index = new Map<string, KubeObject[]>();
    for (const one of objects) for (const key of keysOf(one)) getOrAdd(index, identityOf(key), () => []).push(one);
    return index;
  };
  const makers = indexBy(fleet.all(...SECRET_MAKERS), (maker) => [secretMadeBy(maker)]);
  const bindings = indexBy(candidates, accountsOf);
  const next = (wanted: KubeObject): KubeObject[] => {
    const [identity, object] = [identityOf(wanted), fleet.find(wanted) ?? wanted];
    const making = makers.get(identity) ?? [];
    const successors = making.filter((maker) => !isCandidate.has(identityOf(maker)));
    return [
      ...sourcesOf(object),
      ...(kinds.isPool(object)
        ? fleet.podsOf(object).flatMap((pod) => [...namedIn(pod.spec, pod.namespace), ...cachesOf(pod)])
        : []),
      ...(isCache(object)
        ? [kinds.SERVICE, kinds.NETWORK_POLICY].map((kind) => ({ ...object, ...kind })).map(referenceTo)
        : []),
      ...(successors.length ? successors : making),
      ...(isA(object, ...SECRET_MAKERS) ? providerNeedOf(object).map(({ needed }) => needed) : []),
      // A binding that goes while its account stays is a right taken away on purpose.
      ...(isCandidate.has(identity)
        ? [...(bindings.get(identity) ?? []), ...(object.roleRef ? [roleOf(object)] : [])]
        : []),
    ];
  };

  const reached = new Map<string, KubeObject>();
  for (const user of users) {
    const queue = next(user);
    for (const object of queue) {
      if (reached.has(identityOf(object))) continue;
      reached.set(identityOf(object), user);
      queue.push(...next(object));
    }
  }
  return new Map([...reached].filter(([identity]) => isCandidate.has(identity)));
}

/** The identities of those among `objects` that `users` rely on. */
export function usedBy(users: readonly KubeObject[], objects: readonly KubeObject[]): Set<string> {
  return new Set(reliedOn(new Fleet([...objects, ...users]), users, objects).keys());
}

/** By the identity of an object, those of `users` that name it. */
export function usersOf(users: readonly KubeObject[]): Map<string, KubeObject[]> {
  const uses = users.flatMap((user) => unique(sourcesOf(user).map(identityOf)).map((identity) => ({ identity, user })));
  const groups = groupBy(uses, ({ identity }) => identity);
  return new Map([...groups].map(([identity, group]) => [identity, group.map(({ user }) => user)]));
}
