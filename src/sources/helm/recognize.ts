import { isMapping, Mapping } from '../../manifests/values';
import { suggest } from '../../rules/suggest';
import { CHARTS } from '../charts';
import { Chart } from '../charts/chart';
import { EXPERIMENTAL, isExperimental } from '../charts/experimental';
import { valueAt } from '../data';

/** Whether one of the charts has such a key at the top of its values, or one that is spelt much like it. */
export function isChartKey(key: string, charts = CHARTS): boolean {
  const tables = charts.map(({ definitions, root }) => definitions[root].properties!);
  return tables.some((keys) => Object.hasOwn(keys, key)) || tables.some((keys) => suggest(key, Object.keys(keys)));
}

/** The chart that values are for even if they could be for any chart in the world. */
export function recognizedChart(values: unknown): Chart | undefined {
  if (isExperimental(values)) return EXPERIMENTAL;
  const recognized = bestScoring(
    CHARTS,
    (chart) => chart.distinctiveKeys.filter((key) => valueAt(values, key) !== undefined).length,
  );
  if (recognized.length === 1) return recognized[0];
  const repository = String(valueAt(values, 'image.repository'));
  return CHARTS.find((chart) => repository === valueAt(chart.presets, 'image.repository'));
}

/** The charts that fit best, given that the values are for one of the four. None, if no chart knows any key. */
export function possibleCharts(values: Mapping): readonly Chart[] {
  const recognized = recognizedChart(values);
  if (recognized) return [recognized];
  if (!Object.keys(values).length) return CHARTS;
  return bestScoring(CHARTS, (chart) => knownKeys(values, chart, chart.root));
}

function bestScoring(charts: readonly Chart[], scoreOf: (chart: Chart) => number): Chart[] {
  const scores = charts.map(scoreOf);
  return charts.filter((_, index) => scores[index] > 0 && scores[index] === Math.max(...scores));
}

function knownKeys(values: unknown, chart: Chart, group: string): number {
  if (!isMapping(values)) return 0;
  const properties = chart.definitions[group]?.properties ?? {};
  return Object.keys(values)
    .filter((key) => Object.hasOwn(properties, key))
    .reduce((sum, key) => sum + 1 + knownKeys(values[key], chart, `${group}.${key}`), 0);
}
