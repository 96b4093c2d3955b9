import { Fleet } from '../../../fleet/fleet';
import { AUTOSCALER, CRON_JOB, DEPLOYMENT, DISRUPTION_BUDGET, isPool, NETWORK_POLICY } from '../../../fleet/kinds';
import { identityOf, isTerminating, KubeObject, namespacesOf } from '../../../fleet/objects';
import { isFromLibrary, LIBRARY, MANAGED_BY, releaseOf } from '../../../fleet/owners';
import { partsOf } from '../../../fleet/parts';
import { Cluster } from '../../client/cluster';
import { listLabelled } from '../../client/live';

/** The parts of a pool that act by themselves, and so go on changing the pool or its pods for as long as they exist. */
const ACTING = [CRON_JOB, NETWORK_POLICY, DISRUPTION_BUDGET];

/** The live schedules, autoscalers, placeholders and protections that the manifests' pools had, and no longer have. */
export async function staleParts(
  cluster: Cluster,
  fleet: Fleet,
  manifests: readonly KubeObject[],
): Promise<KubeObject[]> {
  const pools = manifests.filter(isPool).flatMap((pool) => fleet.find(pool) ?? []);
  if (!pools.length) return [];
  const lists = ACTING.map((kind) => listLabelled(cluster, kind, `${MANAGED_BY}=${LIBRARY}`, namespacesOf(pools)));
  const acting = [...(await Promise.all(lists)).flat(), ...fleet.all(AUTOSCALER, DEPLOYMENT).filter(isFromLibrary)];
  const held = new Set(manifests.map(identityOf));
  const strays = new Set(acting.filter((part) => !held.has(identityOf(part)) && !isTerminating(part)));
  if (!strays.size) return [];
  const parts = partsOf([...pools, ...acting]);
  return pools.flatMap((pool) =>
    parts.get(identityOf(pool))!.filter((part) => strays.has(part) && releaseOf(part) === releaseOf(pool)),
  );
}
