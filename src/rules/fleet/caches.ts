import { BUILD_CACHE_ANNOTATION, TRUST_ANNOTATION } from '../../fleet/caches';
import { groupBy, someOf, unique } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { DEPLOYMENT } from '../../fleet/kinds';
import { identityOf, isTerminating, KubeObject, reference, titleOf, titlesOf } from '../../fleet/objects';
import { runsOnFor } from '../../fleet/runs-on';
import { ownerOf } from '../../fleet/scope';
import { Finding } from '../finding';

/** BuildKit does not separate its clients. Synthesis sees only the pools of one app. */
export function* checkSharedBuildCaches(fleet: Fleet): Generator<Finding> {
  const uses = fleet.pools
    .filter((pool) => !isTerminating(pool))
    .flatMap((pool) => fleet.podsOf(pool))
    .flatMap(({ pool, namespace, metadata }) => {
      const name = metadata?.annotations?.[BUILD_CACHE_ANNOTATION];
      return name ? { pool, wanted: reference(DEPLOYMENT, name, namespace) } : [];
    });
  for (const group of groupBy(uses, ({ wanted }) => identityOf(wanted)).values()) {
    const cache = fleet.find(group[0].wanted);
    if (!cache || cache.metadata.annotations?.[TRUST_ANNOTATION] === 'true') continue;
    const pools = unique(group.map(({ pool }) => pool));
    const served = unique(pools.map(servedBy));
    if (served.length < 2) continue;
    yield {
      code: 'shared-build-cache',
      severity: 'error',
      objects: [...pools, cache],
      subject: titlesOf(pools),
      message: `They share the build cache ${titleOf(cache)} but serve ${someOf(served)}, so the jobs of one could read and poison another's builds.`,
      fix: "Give each a cache of its own, or set the cache's poolsTrustEachOther.",
    };
  }
}

/** Whose jobs a pool runs. A repository has no runner groups. */
function servedBy(pool: KubeObject): string {
  const scope = ownerOf(pool);
  const isRepository = /^(?!enterprises\/)[^/]+\//.test(scope);
  return (isRepository ? scope : `${scope} (group ${runsOnFor(pool).group ?? 'default'})`).toLowerCase();
}
