import { Snapshot } from './snapshot';
import { Fleet } from '../../fleet/fleet';
import { hookUsersOf } from '../../fleet/hooks';
import * as kinds from '../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, reference } from '../../fleet/objects';
import { EXTERNAL_SECRET_VERSIONS, hasMaker, SEALED_SECRET } from '../../fleet/secret-makers';
import { Kind } from '../../upstream';

/** The kinds that users declare, and those that are pools when nothing owns them. */
export const DECLARED = [...kinds.POOL_KINDS, kinds.RUNNER_REPLICA_SET, kinds.RUNNER, kinds.AUTOSCALER];

/** Lists a kind in the given namespaces, or in more. */
export type Lister = (kind: Kind, namespaces: readonly string[]) => Promise<void>;

/**
 * Reads what the rules on a fleet look at: every pool and controller in sight, their rights and what they need.
 * `manifests` are about to join the fleet, and `namespaces` are where to look for a user who may not look everywhere.
 */
export async function readFleet(
  snapshot: Snapshot,
  namespaces: readonly string[],
  manifests: readonly KubeObject[] = [],
): Promise<Fleet> {
  const list: Lister = (kind, otherwise) => snapshot.listEverywhere(kind, otherwise);
  await Promise.all([kinds.DEPLOYMENT, ...DECLARED].map((kind) => list(kind, namespaces)));
  const fleet = (): Fleet => new Fleet([...snapshot.fleet().objects, ...manifests], snapshot.sees);
  await readRights(snapshot, fleet(), list);
  await readNeeds(snapshot, fleet, manifests);
  return snapshot.fleet();
}

/** Reads the roles and bindings of the fleet's controllers and container hooks. */
export async function readRights(snapshot: Snapshot, fleet: Fleet, list: Lister): Promise<void> {
  const { pools, controllers } = fleet;
  const ofJobs = pools
    .flatMap((pool) => fleet.unlessMalformed(pool, () => hookUsersOf(pool)))
    .map(({ jobNamespace }) => jobNamespace);
  if (!controllers.length && !ofJobs.length) return;
  const watched = controllers.flatMap((controller) => [controller.namespace, ...(controller.watched ?? [])]);
  await Promise.all([
    ...[kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING].map((kind) => snapshot.listEverywhere(kind)),
    ...[kinds.ROLE, kinds.ROLE_BINDING].map((kind) => list(kind, [...namespacesOf(pools), ...watched, ...ofJobs])),
  ]);
}

/**
 * Reads what a fleet needs, in rounds: a ConfigMap shows what a job pod needs, and a Secret's maker which issuer or
 * store. A round with nothing new to read starts no kubectl.
 */
export async function readNeeds(
  snapshot: Snapshot,
  fleet: () => Fleet,
  besides: readonly KubeObject[] = [],
): Promise<void> {
  const neededBy = ({ needs }: Fleet): KubeObject[] => needs.map(({ needed }) => needed);
  const first = fleet();
  const podNamespaces = first.pools.flatMap((pool) => first.podsOf(pool).map(({ namespace }) => namespace));
  const namespaces = [...podNamespaces, ...namespacesOf(first.workloads)].map((name) =>
    reference(kinds.NAMESPACE, name),
  );
  await snapshot.get([...besides, ...namespaces, ...neededBy(first)]);
  const asked = new Set([...besides, ...neededBy(first)].map(identityOf));
  const getNew = async (from: Fleet): Promise<void> => {
    const wanted = neededBy(from).filter((needed) => !asked.has(identityOf(needed)));
    for (const needed of wanted) asked.add(identityOf(needed));
    await snapshot.get(wanted);
  };

  const second = fleet();
  await getNew(second);
  const made = neededBy(second).filter((needed) => {
    if (!isA(needed, kinds.SECRET) || !snapshot.sees(needed, needed.metadata.namespace, needed.metadata.name)) {
      return false;
    }
    const secret = snapshot.find(needed) ?? second.find(needed);
    return !secret || hasMaker(secret);
  });
  if (!made.length) return;
  await listSecretMakers(snapshot, namespacesOf(made));
  await getNew(fleet());
}

export async function listSecretMakers(snapshot: Snapshot, namespaces: readonly string[]): Promise<void> {
  if (!namespaces.length) return;
  const [newest, older] = EXTERNAL_SECRET_VERSIONS;
  const externalSecret = (await snapshot.cluster.served(newest)) ?? older;
  await Promise.all(
    [kinds.CERTIFICATE, externalSecret, SEALED_SECRET].map((kind) => snapshot.listIn(kind, namespaces)),
  );
}
