import { Snapshot } from './snapshot';
import { Fleet } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { KubeObject, namespacesOf } from '../../fleet/objects';

/** The kinds that users declare, and those that are pools when nothing owns them. */
const DECLARED = [...kinds.POOL_KINDS, kinds.RUNNER_REPLICA_SET, kinds.RUNNER, kinds.AUTOSCALER];

/**
 * Reads what the rules on a fleet look at: every pool and controller in sight, their rights and what they need.
 * `manifests` are about to join the fleet, and `namespaces` are where to look for a user who may not look everywhere.
 */
export async function readFleet(
  snapshot: Snapshot,
  namespaces: readonly string[],
  manifests: readonly KubeObject[] = [],
): Promise<Fleet> {
  await Promise.all([kinds.DEPLOYMENT, ...DECLARED].map((kind) => snapshot.listEverywhere(kind, namespaces)));
  const { pools, controllers } = snapshot.fleet().after(manifests);
  const watched = controllers.flatMap((controller) => [controller.namespace, ...(controller.watched ?? [])]);
  if (controllers.length) {
    await Promise.all([
      ...[kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING].map((kind) => snapshot.listEverywhere(kind)),
      ...[kinds.ROLE, kinds.ROLE_BINDING].map((kind) =>
        snapshot.listEverywhere(kind, [...namespacesOf(pools), ...watched]),
      ),
    ]);
  }
  const needed = snapshot
    .fleet()
    .after(manifests)
    .needs.map((need) => need.needed);
  await snapshot.get([...manifests, ...needed]);
  return snapshot.fleet();
}
