import { partKindsOf } from './steps';
import { controllersAmong } from '../../../fleet/controllers';
import * as kinds from '../../../fleet/kinds';
import { isA, KubeObject } from '../../../fleet/objects';
import { Kind } from '../../../upstream';
import { CLEANUP_FINALIZER } from '../../../upstream/scale-set';
import { Access, accessTo, missingRights } from '../../client/access';
import { Cluster } from '../../client/cluster';

/** The rights that the user lacks for deleting these live objects, so that no deletion stops halfway. */
export async function missingDeleteRights(cluster: Cluster, doomed: readonly KubeObject[]): Promise<string[]> {
  const within = ({ metadata: { namespace } }: KubeObject, verb: string, kind: Kind): Access => ({
    verb,
    kind,
    namespace,
  });
  const pools = doomed.filter(kinds.isPool);
  const drained = pools.filter((pool) => !isA(pool, kinds.SCALE_SET, kinds.RUNNER));
  const held = doomed.filter(({ metadata }) => metadata.finalizers?.includes(CLEANUP_FINALIZER));
  const wanted = [
    ...(await accessTo(cluster, 'delete', doomed)),
    ...(await accessTo(cluster, 'patch', [...drained, ...held])),
    ...(await accessTo(cluster, 'list', pools)).map((access) => ({ ...access, name: undefined })),
    ...held.map((object) => within(object, 'list', kinds.SCALE_SET)),
    ...drained.flatMap((pool) => partKindsOf([pool]).map((kind) => within(pool, 'list', kind))),
    ...pools.filter((pool) => isA(pool, kinds.GARO_POOL)).map((pool) => within(pool, 'delete', kinds.POD)),
    ...controllersAmong(doomed).map(({ deployment }) => within(deployment, 'list', kinds.POD)),
  ];
  return missingRights(cluster, wanted);
}
