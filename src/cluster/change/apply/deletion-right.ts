import { getOrAdd, unique } from '../../../fleet/collections';
import { Controller } from '../../../fleet/controllers';
import { concernsPools, Grant, grantsTo, letsDelete, rightToPool, userOf } from '../../../fleet/grants';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject } from '../../../fleet/objects';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveObjects } from '../../client/live';

/** A pool of another version than its controller, which deletes the pool if it may. */
export interface Skew {
  readonly controller: Controller;
  readonly pool: KubeObject;
}

/** Whether the controller may delete the pool. What cannot be found out counts as yes. */
export interface DeletionRight extends Skew {
  readonly now: boolean;
  /** Once the roles and bindings of the manifests are applied. */
  readonly afterwards: boolean;
}

export async function deletionRights(
  cluster: Cluster,
  skews: readonly Skew[],
  manifests: readonly KubeObject[] = [],
): Promise<DeletionRight[]> {
  if (!skews.length) return [];
  const [answers, live] = await Promise.all([askServer(cluster, skews), liveRbac(cluster, skews)]);
  const [grantedNow, grantedAfterwards] = [[], manifests].map((added) => grantedBy([...(live ?? []), ...added]));
  return skews.map((skew, index) => {
    const now = answers?.[index] ?? (!live || grantedNow(skew));
    // The manifests cannot take away what comes from roles that we may not read, or from another authorizer.
    return { ...skew, now, afterwards: grantedAfterwards(skew) || (now && !grantedNow(skew)) };
  });
}

async function askServer(cluster: Cluster, skews: readonly Skew[]): Promise<boolean[] | undefined> {
  const specs = skews.map(({ controller, pool: { metadata } }) => ({
    ...userOf(controller),
    resourceAttributes: { ...rightToPool('delete', metadata.name), namespace: metadata.namespace },
  }));
  return (await unlessForbidden(cluster.review('SubjectAccessReview', specs)))?.map((answer) => answer !== 'false');
}

async function liveRbac(cluster: Cluster, skews: readonly Skew[]): Promise<KubeObject[] | undefined> {
  const namespaces = unique(skews.map(({ pool }) => pool.metadata.namespace!));
  const lists = [
    liveObjects(cluster, [CLUSTER_ROLE, CLUSTER_ROLE_BINDING]),
    liveObjects(cluster, [ROLE, ROLE_BINDING], namespaces),
  ];
  return (await unlessForbidden(Promise.all(lists)))?.flat();
}

/** A later object is laid over an earlier one of the same identity. */
export function grantedBy(objects: readonly KubeObject[]): (skew: Skew) => boolean {
  const byIdentity = new Map<string, KubeObject>();
  for (const object of objects) {
    byIdentity.set(identityOf(object), { ...byIdentity.get(identityOf(object)), ...object });
  }
  const bindings = [...byIdentity.values()].filter((object) => isA(object, ROLE_BINDING, CLUSTER_ROLE_BINDING));
  const grants = new Map<Controller, Grant[]>();
  const grantsOf = (controller: Controller): Grant[] =>
    grantsTo(controller, bindings, (role) => byIdentity.get(identityOf(role))).filter((one) =>
      concernsPools(one, 'delete'),
    );
  return ({ controller, pool }) =>
    getOrAdd(grants, controller, () => grantsOf(controller)).some((grant) => letsDelete(grant, pool));
}
