import { layerOf, refusal } from './layers';
import { Dependency, isLocal, LocalChart, LocalCharts } from './local-charts';
import { isChartKey, recognizedChart } from './recognize';
import { AbsentLayer, inPlaceOf, isAbsent, Layer, Layers, Release, valuesOf } from './release';
import { conditionsOf, layersUnder, subchartsIn, switchedOff, switchedOffBy, without } from './subcharts';
import { versionsOf } from './versions';
import { ifReadable, isMapping } from '../../manifests';
import { PlacedFinding } from '../../rules/finding';
import { show } from '../../rules/problem';
import { chartNamed } from '../charts';
import { Chart } from '../charts/chart';
import { SCALE_SET } from '../charts/scale-set';
import { SCALE_SET_CONTROLLER } from '../charts/scale-set-controller';
import { isBlank, valueAt } from '../data';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { Reporter } from '../findings';
import { partOf, Source } from '../source';
import { noEffect } from '../wordings';

/** A chart that a tool installs. It may be ours, wrap ours, or have nothing to do with runners. */
export interface Installation extends Omit<Release, 'chart' | 'layers'> {
  /** The chart's name or address, where that says which chart it is. */
  readonly address?: string;
  /** Where the chart would be, if it is in the repository. */
  readonly folder?: string;
  /** The chart that is meant if neither of those nor the values tell. */
  readonly fallback?: Chart;
  /** A function, since what is wrong with the values of other charts is none of our business. */
  readonly layers: () => Layers;
}

/** Charts that depend on each other several times over multiply. */
const MOST_SUBCHARTS = 10_000;

/** Finds the releases of our charts that an installation comes to. */
export class Installer {
  public readonly charts: LocalCharts;
  /** A note for each subchart that is switched off. */
  public readonly leftOut: PlacedFinding[] = [];
  private subchartsLeft = MOST_SUBCHARTS;

  constructor(private readonly repository: Repository) {
    this.charts = new LocalCharts(repository);
  }

  public releasesOf({ address, folder, fallback, layers, ...release }: Installation): Release[] {
    const local = this.charts.at(folder);
    if (local) {
      this.charts.installed.add(local);
      return this.install(local, { ...release, layers: this.loaded(layers()) });
    }
    const named = chartAt(address);
    if (named) return [{ ...release, chart: named, layers: this.loaded(layers()) }];

    const own = { ...release, layers: ifReadable(() => this.loadedIfOurs(layers())) ?? [] };
    const values = valuesOf(own);
    const isOther = !!address || (folder !== undefined && !!this.charts.file({ folder }, 'Chart.yaml'));
    const chart = isOther ? undefined : (recognizedChart(values.value) ?? fallback);
    if (chart) return [{ ...own, chart }];

    // A chart from elsewhere that wraps ours. Its version is not theirs.
    const defaults = { reference: release.origin, what: 'the values.yaml of the chart that wraps it' };
    const wrapped = { ...own, layers: [defaults, ...own.layers], version: undefined, lowestVersion: undefined };
    return subchartsIn(values.value).flatMap(({ key, chart: inner }) => {
      if (valueAt(values.value, [key, 'enabled']) !== false) {
        return [{ ...wrapped, chart: inner, layers: layersUnder(key, wrapped.layers) }];
      }
      new Reporter(this.leftOut, values).add('note', [key, 'enabled'], switchedOff(key));
      return [];
    });
  }

  /** The releases that a chart of the repository makes with some values over its own. */
  public install(chart: LocalChart, given: Omit<Release, 'chart'>, outerTags?: unknown): Release[] {
    const file = this.charts.file(chart, 'values.yaml');
    const own = file ? this.loaded([{ reference: chart.manifest, what: 'its values.yaml', path: file.path }]) : [];
    const release = { ...given, layers: [...own, ...given.layers] };
    const values = valuesOf(release);
    this.markHandled(release.layers);
    if (chart.copyOf) return [this.releaseOfCopy(chart, chart.copyOf, release)];

    const tags = outerTags ?? values.value.tags ?? {};
    return chart.dependencies.flatMap((dependency) => {
      if (--this.subchartsLeft < 0) {
        throw refusal(chart.manifest, `there are more than ${MOST_SUBCHARTS} subcharts, which is the limit`);
      }
      const { key, version, lowestVersion } = dependency;
      const off = switchedOffBy(dependency, values.value, tags);
      if (off) {
        if (!given.isVariant) new Reporter(this.leftOut, values).add('note', off, switchedOff(key));
        return [];
      }
      if (valueAt(values.value, [key, 'enabled']) === false) {
        const consequence = `no condition in Chart.yaml lets it decide, so Helm installs ${show(key)}`;
        const wording = noEffect(consequence, `give the dependency the condition ${key}.enabled`);
        new Reporter(this.repository.findings, values).warning([key, 'enabled'], wording);
      }
      const isMisplaced = isBlank(values.value[key]) && recognizedChart(values.value) === dependency.chart;
      if (isMisplaced) this.reportMisplaced(values, dependency, given);
      const passed = isMisplaced
        ? without(
            [key, ...this.charts.keysReadBy(chart)].filter((one) => !isChartKey(one)),
            release.layers,
          )
        : layersUnder(key, release.layers);
      const inner = { ...release, version, lowestVersion, layers: passed };
      if (isLocal(dependency.chart)) return this.install(dependency.chart, inner, tags);
      // The parent's templates and conditions may read keys that the subchart does not.
      const switches = conditionsOf(dependency).flatMap((one) => (one.startsWith(`${key}.`) ? one.split('.')[1] : []));
      const read = new Set([...switches, ...this.charts.keysReadBy(chart, key)]);
      const parents = unknownKeys(dependency.chart, valueAt(values.value, [key]), read);
      const layers = [...aliasLayers(dependency), ...without(parents, inner.layers)];
      return [{ ...inner, layers, chart: dependency.chart }];
    });
  }

  /** The values in a file, which is then no release of its own. */
  public layersOf(file: InputFile): Layer[] {
    const { documents, failure } = file;
    file.isPartOfAnother = true;
    file.isHandled ||= !!failure;
    return documents.map((document) => layerOf(document));
  }

  public markHandled(layers: Layers): void {
    for (const layer of layers) if (!isAbsent(layer)) this.repository.known(layer.file)!.isHandled = true;
  }

  /** The values are then read as they were meant, so that what they lack is not reported as well. */
  private reportMisplaced(values: Source, { key, chart }: Dependency, { isWrapped }: Omit<Release, 'chart'>): void {
    const { name, distinctiveKeys } = chart as Chart;
    const where = distinctiveKeys.find((one) => valueAt(values.value, one) !== undefined) ?? [];
    new Reporter(this.repository.findings, values).add(isWrapped ? 'error' : 'warning', where, {
      code: 'no-effect',
      message: `and the values beside it are those of ${name}, but stand at the top of a chart that depends on it`,
      consequence: `${isWrapped ? '' : 'if this chart is installed, '}Helm passes none of them on`,
      fix: `put them under ${key}`,
      repair: 'imported as if they stood under it',
    });
  }

  /** A copy may have been given keys and templates of its own. */
  private releaseOfCopy(copy: LocalChart, chart: Chart, release: Omit<Release, 'chart'>): Release {
    const values = valuesOf(release);
    const added = unknownKeys(chart, values.value, this.charts.keysReadBy(copy));
    const layers = without(added, release.layers);
    const patches = [...(release.patches ?? []), ...added.map((key) => partOf(values, key))];
    return { ...release, chart, layers, patches, ...versionsOf(partOf(copy.manifest, 'version')) };
  }

  private loaded(layers: Layers): Layers {
    return layers.flatMap((layer): Layers => {
      const file = isAbsent(layer) && this.repository.open(layer.path);
      if (!file) return [layer];
      const own = this.layersOf(file).map((one) => inPlaceOf(layer, one));
      if (file.failure) return [{ ...layer, file: undefined, isUnread: true } as AbsentLayer];
      // SOPS leaves the keys, and encrypts the values.
      return own.some(({ value }) => isMapping(value.sops)) ? [layer] : own;
    });
  }

  private loadedIfOurs(given: Layers): Layers {
    const files = given.filter(isAbsent).map(({ path }) => this.repository.open(path));
    return files.some((file) => file?.hints.mentionsRunners) ? this.loaded(given) : given;
  }
}

export function chartAt(address: string | undefined): Chart | undefined {
  const name = address?.replace(/\/$/, '').split('/').at(-1);
  return chartNamed(name?.replace(/(:[\w.-]+|-\d+\.\d+\.\d+\.tgz)$/, ''));
}

function unknownKeys({ definitions, root }: Chart, values: unknown, among: Set<string>): string[] {
  const known = definitions[root]?.properties ?? {};
  return Object.keys(values ?? {}).filter((key) => among.has(key) && !Object.hasOwn(known, key));
}

/** An alias replaces the chart's name, from which all but the scale-set charts make their objects' names. */
function aliasLayers({ entry, key, chart }: Dependency): Layer[] {
  if (isLocal(chart) || key === chart.name || [SCALE_SET, SCALE_SET_CONTROLLER].includes(chart)) return [];
  return [{ ...partOf(entry, 'alias'), at: ['nameOverride'] }];
}
