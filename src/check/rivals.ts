import { Pool } from './pools';
import { scaleSetKey } from '../fleet/scale-sets';
import { groupBy } from '../manifests/values';
import { show } from '../rules/problem';
import { markerIn } from '../sources/markers';
import { deploymentOf } from '../sources/source';

/** Two pools may share neither an object nor a scale set. Two files may be alternatives, or two forms of one pool. */
export function checkRivalPools(pools: Pool[]): void {
  const named = pools.filter(
    ({ runsOn, githubUrl, group }) => runsOn?.value && githubUrl && ![runsOn.value, githubUrl, group].some(markerIn),
  );
  const byScaleSet = groupBy(named, (pool) => scaleSetKey(pool.githubUrl!, pool.group, pool.runsOn!.value!));
  for (const [first, ...later] of byScaleSet.values()) {
    for (const { reporter, runsOn, origin, isPartial } of later) {
      const { file, line } = first.reporter.locate(first.runsOn!.path);
      const own = reporter.locate(runsOn!.path);
      const rival = own.file === file && own.line === line ? 'for several deployments' : `as ${file}:${line} does`;
      reporter[deploymentOf(origin) === deploymentOf(first.origin) && !isPartial ? 'error' : 'warning'](runsOn!.path, {
        code: 'duplicate-scale-set',
        message: `names the scale set ${show(runsOn!.value)}, ${rival}, with the same URL and group`,
        consequence: 'if both are deployed, two listeners claim it, and deleting either removes it for both',
        fix: 'give one another name or runner group',
      });
    }
  }

  const placed = pools.filter(({ name, namespace }) => name && namespace && !markerIn(name));
  const byObject = groupBy(placed, ({ origin, kind, namespace, name }) =>
    [deploymentOf(origin), kind, namespace, name].join('\n'),
  );
  for (const { reporter, runsOn, name, namespace } of [...byObject.values()].flatMap((same) => same.slice(1))) {
    reporter.warning(runsOn?.path ?? 'metadata.name', {
      code: 'name-taken',
      message: `makes a second pool called ${show(name)} in ${show(namespace)}`,
      consequence: 'in one cluster, it replaces the first',
      fix: 'give it another name or namespace',
    });
  }
}
