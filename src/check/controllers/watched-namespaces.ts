import { groupBy } from '../../manifests/values';
import { show } from '../../rules/problem';
import { Chart } from '../../sources/charts/chart';
import { GARO_OPERATOR } from '../../sources/charts/garo-operator';
import { LEGACY_CONTROLLER } from '../../sources/charts/legacy-controller';
import { SCALE_SET_CONTROLLER } from '../../sources/charts/scale-set-controller';
import { markerIn } from '../../sources/markers';
import { deploymentOf } from '../../sources/source';
import { Family } from '../../upstream';
import { CheckedRelease } from '../checked';
import { Pool } from '../pools';

interface Scope {
  readonly chart: Chart;
  /** The setting that confines the controller. */
  readonly key: string;
  /** The namespaces that it watches, with commas. Nothing for all, or for what the files do not show. */
  watched(values: CheckedRelease['values'], own: string | undefined): string | undefined;
}

const SCOPES: Record<Family, Scope> = {
  'scale-set': {
    chart: SCALE_SET_CONTROLLER,
    key: 'flags.watchSingleNamespace',
    watched: ({ flags }) => flags?.watchSingleNamespace,
  },
  legacy: {
    chart: LEGACY_CONTROLLER,
    key: 'scope.singleNamespace',
    watched: ({ scope }, own) => (scope?.singleNamespace ? scope.watchNamespace || own : undefined),
  },
  garo: {
    chart: GARO_OPERATOR,
    key: 'clusterScoped',
    watched: ({ clusterScoped, watchNamespace }, own) => (clusterScoped ? undefined : watchNamespace || own),
  },
};

/** Checks that some controller among the files watches each pool, if any of its kind is there. */
export function checkWatchedNamespaces(pools: Pool[], releases: CheckedRelease[]): void {
  for (const [family, own] of groupBy(pools, (pool) => pool.family)) {
    const { chart, key, watched } = SCOPES[family];
    const lists = releases
      .filter(({ release }) => release.chart === chart)
      .map(({ values, release }) => watched(values, release.namespace));
    if (!lists.length || lists.some((list) => !list || markerIn(list))) continue;
    const namespaces = [...new Set(lists.flatMap((list) => list!.split(',')))];
    for (const { namespace, reporter, origin } of own) {
      if (!namespace || markerIn(namespace) || namespaces.includes(namespace)) continue;
      reporter.on(origin).error([], {
        code: 'unwatched-namespace',
        message: `the pool is in ${show(namespace)}, but the controller watches only ${namespaces.map(show).join(' and ')}`,
        consequence: 'the pool gets no runners',
        fix: `move the pool, or change the controller's ${key}`,
      });
    }
  }
}

/** Controllers of different files may be of different clusters. */
export function checkRivalControllers(releases: CheckedRelease[]): void {
  const { chart, key, watched } = SCOPES['scale-set'];
  const controllers = releases.filter(({ release }) => release.chart === chart);
  for (const together of groupBy(controllers, ({ release }) => deploymentOf(release.origin)).values()) {
    const seen = new Set<string>();
    for (const { values, release, reporter } of together) {
      const namespace = watched(values, release.namespace) ?? '';
      if (seen.has(namespace) || seen.has('') || (seen.size && !namespace)) {
        reporter.warning(key, {
          code: 'rival-controllers',
          message: 'overlaps with what another controller in this file watches',
          consequence: 'in one cluster, the two fight over the pools',
          fix: 'give each controller a namespace of its own to watch',
        });
      }
      seen.add(namespace);
    }
  }
}
