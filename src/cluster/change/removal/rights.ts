import { RUNNING_KINDS } from './unused';
import { controllersAmong } from '../../../fleet/controllers';
import * as kinds from '../../../fleet/kinds';
import { isA, KubeObject, namespacesOf } from '../../../fleet/objects';
import { runnerKindsOf } from '../../../fleet/runners';
import { Kind } from '../../../upstream';
import { CLEANUP_FINALIZER } from '../../../upstream/scale-set';
import { Access, accessTo } from '../../client/access';
import { Cluster } from '../../client/cluster';

/** The rights for deleting these live objects, so that no deletion stops halfway. */
export async function accessToRemove(
  cluster: Cluster,
  doomed: readonly KubeObject[],
  { isPruning }: { isPruning?: boolean } = {},
): Promise<Access[]> {
  const within = ({ metadata: { namespace } }: KubeObject, verb: string, kind: Kind): Access => ({
    verb,
    kind,
    namespace,
  });
  const pools = doomed.filter(kinds.isPool);
  const drained = pools.filter((pool) => !isA(pool, kinds.SCALE_SET, kinds.RUNNER));
  const held = doomed.filter(({ metadata }) => metadata.finalizers?.includes(CLEANUP_FINALIZER));
  const running = await Promise.all((isPruning ? RUNNING_KINDS : []).map((kind) => cluster.served(kind)));
  return [
    ...(await accessTo(cluster, 'delete', doomed)),
    ...(await accessTo(cluster, 'patch', [...drained, ...held])),
    ...(await accessTo(cluster, 'list', pools)).map((access) => ({ ...access, name: undefined })),
    ...held.map((object) => within(object, 'list', kinds.SCALE_SET)),
    ...drained.flatMap((pool) => runnerKindsOf([pool]).map((kind) => within(pool, 'list', kind))),
    ...pools.filter((pool) => isA(pool, kinds.GARO_POOL)).map((pool) => within(pool, 'delete', kinds.POD)),
    ...controllersAmong(doomed).map(({ deployment }) => within(deployment, 'list', kinds.POD)),
    ...namespacesOf(doomed).flatMap((namespace) =>
      running.flatMap((kind) => (kind ? { verb: 'list', kind, namespace } : [])),
    ),
  ];
}
