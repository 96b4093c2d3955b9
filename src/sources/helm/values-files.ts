import { possibleCharts, recognizedChart } from './recognize';
import { Layer, Release, valuesOf } from './release';
import { Mapping } from '../../manifests';
import { groupBy } from '../../manifests/values';
import { PlacedFinding } from '../../rules/finding';
import { Chart } from '../charts/chart';
import { SCALE_SET } from '../charts/scale-set';
import { Reporter } from '../findings';

export interface ValuesOptions {
  /** The chart of values that do not name theirs. */
  readonly chart?: Chart;
  /** Whether to layer the values files on the command line into one release. Complete pools are still kept apart. */
  readonly alwaysLayer?: boolean;
  /** Whether to layer complete pools too, as `--release` asks. */
  readonly isOneRelease?: boolean;
}

export interface ValuesFile {
  readonly file: string;
  /** Whether it was found in a folder, not named. It may then be anything, and its place in the order says nothing. */
  readonly isFound: boolean;
  /** One for each document. */
  readonly layers: Layer[];
  /** Set for the part of an umbrella chart's values that goes to one of ours. */
  readonly subchart?: { readonly key: string; readonly chart: Chart };
}

/** Sorts values files into releases. Each comes as one release for every chart that it could be of. */
export function releasesOfValues(files: ValuesFile[], options: ValuesOptions, findings: PlacedFinding[]): Release[][] {
  const named = files.filter(({ isFound }) => !isFound);
  const found = files.filter((file) => file.isFound && isOurs(file, options.chart));
  return [...groupIntoReleases(named, options), ...found.map((file) => [file])].flatMap((stack) => {
    const layers = stack.flatMap((file) => file.layers);
    const release = { layers, origin: layers[0] };
    const [{ subchart, isFound }] = stack;
    const chart = subchart?.chart ?? (isFound ? recognizedChart(merged(stack[0])) : undefined) ?? options.chart;
    warnOfTwoPools(stack, findings);
    const charts = chart ? [chart] : possibleCharts(valuesOf(release).value);
    if (!charts.length) {
      new Reporter(findings, layers[0]).error([], {
        code: 'unknown-chart',
        message: 'the file holds neither Kubernetes objects nor a key of any runner chart',
        consequence: 'nothing in it can be read',
        fix: 'if it holds Helm values, name their chart with --chart',
      });
    }
    return charts.length ? [charts.map((one) => ({ ...release, chart: one }))] : [];
  });
}

/** Files of two pools that are given together look just like layers, and the first pool would vanish. */
function warnOfTwoPools(stack: ValuesFile[], findings: PlacedFinding[]): void {
  for (const key of ['githubConfigUrl', 'runnerScaleSetName']) {
    const [first, ...later] = stack.flatMap(({ layers }) => layers).filter(({ value }) => value[key]);
    for (const layer of later.filter(({ value }) => value[key] !== first.value[key])) {
      new Reporter(findings, layer).warning(key, {
        code: 'layered-pools',
        message: `replaces the one in ${first.file}`,
        consequence: 'the files are layered into one pool, as Helm would',
        fix: 'if they are separate pools, give their folder',
      });
    }
  }
}

function merged({ layers }: ValuesFile): Mapping {
  return valuesOf({ layers, origin: layers[0] }).value;
}

function isOurs(file: ValuesFile, given: Chart | undefined): boolean {
  const values = merged(file);
  return !!(file.subchart ?? recognizedChart(values) ?? (given && possibleCharts(values).length));
}

/** A file that does not show its chart goes with the one before it, or else with the first that does. */
function groupIntoReleases(
  files: ValuesFile[],
  { chart: given, alwaysLayer, isOneRelease }: ValuesOptions,
): ValuesFile[][] {
  const chartsOf = (file: ValuesFile): readonly Chart[] => (given ? [given] : possibleCharts(merged(file)));
  const choices = new Map(files.map((file) => [file, chartsOf(file)]));
  let last = [...choices.values()].find((charts) => charts.length === 1)?.[0];
  const groups = groupBy(files, (file) => {
    if (file.subchart) return file.subchart.key;
    const charts = choices.get(file)!;
    if (charts.length === 1) last = charts[0];
    return last && (alwaysLayer || charts.includes(last)) ? last : undefined;
  });

  return [...groups].flatMap(([key, group]) => {
    const standsAlone = (file: ValuesFile): unknown =>
      key === SCALE_SET || file.subchart ? merged(file).githubConfigUrl : given || choices.get(file)!.length === 1;
    const wholePools = group.map(merged).filter((values) => values.githubConfigUrl && values.githubConfigSecret);
    const areLayers = alwaysLayer ? wholePools.length <= 1 : key && group.filter(standsAlone).length <= 1;
    return isOneRelease || areLayers ? [group] : group.map((file) => [file]);
  });
}
