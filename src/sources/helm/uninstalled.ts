import { basename, dirname, resolve } from 'node:path';
import { Installer } from './installer';
import { LocalChart } from './local-charts';
import { recognizedChart } from './recognize';
import { Layer, Release, valuesOf } from './release';
import { conditionsOf, tagsOf } from './subcharts';
import { isKubernetesObject, isMapping } from '../../manifests';
import { groupBy } from '../../manifests/values';
import { SCALE_SET } from '../charts/scale-set';
import { isBlank, valueAt } from '../data';
import { InputFile } from '../files/input-file';
import { ancestorsOf, Repository } from '../files/repository';
import { Reporter } from '../findings';
import { partOf } from '../source';

/**
 * The releases of charts in the repository that are installed by hand: with their own values, and with each other
 * values file that is meant for them. With `alwaysLayer`, the files that the user named make one installation.
 */
export function releasesOfCharts(
  repository: Repository,
  installer: Installer,
  given: InputFile[],
  alwaysLayer?: boolean,
): Release[] {
  const chartIn = (file: InputFile): LocalChart | undefined => installer.charts.at(dirname(file.path));
  const isManifest = (file: InputFile): boolean => basename(file.path) === 'Chart.yaml';
  const listed = new Set(installer.charts.among(given));
  const beside = given.filter((file) => file.isNamed && file.path !== '-').flatMap((file) => chartIn(file) ?? []);
  const charts = [...new Set([...listed, ...beside])];
  if (!charts.length) return [];
  const byFolder = new Map(charts.map((chart) => [resolve(chart.folder), chart]));

  const ownerOf = (file: InputFile): LocalChart | undefined => {
    if (file.isPartOfAnother || file.templateOf || isManifest(file) || !(file.type === 'yaml' || file.isNamed)) return;
    const above = ancestorsOf(resolve(dirname(file.path))).find((folder) => byFolder.has(folder));
    const candidates = above ? [byFolder.get(above)!] : file.isRelevant ? charts.filter(({ copyOf }) => !copyOf) : [];
    const owners = candidates.filter((chart) => isFor(chart, file));
    return owners.length === 1 ? owners[0] : undefined;
  };
  const owned = groupBy(given, ownerOf);

  return charts.flatMap((chart) =>
    repository.attempt(() => {
      const own = installer.charts.file(chart, 'values.yaml');
      const files = (owned.get(chart) ?? []).filter((file) => file !== own);
      const named = files.filter((file) => file.isNamed);
      const install = (stack: InputFile[], isVariant?: boolean): Release[] => {
        const layers = stack.flatMap((file) => installer.layersOf(file));
        const top = stack.at(-1) ?? own;
        const origin = { ...(top?.source ?? chart.manifest), entry: top?.name };
        return installer.install(chart, { layers, origin, isVariant }).map(withOwnOrigin);
      };

      const isInstalled = installer.charts.installed.has(chart) && !own?.isNamed;
      const isAsked = own?.isNamed ? !(alwaysLayer && named.length) : listed.has(chart) && !named.length;
      const base = isAsked && !isInstalled ? install([]) : [];
      // A chart's own values are often mere defaults, which only its other files complete.
      const isWhole =
        own?.isNamed ||
        (chart.copyOf ? chart.copyOf === SCALE_SET && haveOwnValues(base) : !files.length || haveOwnValues(base));
      if (base.length && !isWhole && !files.length) warnOfCopy(chart, repository);
      const isVariant = isInstalled || named.length > 0 || (isWhole && base.length > 0);
      return [
        ...(isWhole ? base : []),
        ...(alwaysLayer && named.length ? install(named) : named.flatMap((file) => install([file]))),
        ...files.filter((file) => !file.isNamed).flatMap((file) => install([file], isVariant)),
      ];
    }),
  );
}

function isFor({ copyOf, dependencies }: LocalChart, file: InputFile): boolean {
  const values = file.source?.value;
  if (!isMapping(values) || isKubernetesObject(values)) return false;
  if (copyOf) return recognizedChart(values) === copyOf;
  return dependencies.some((dependency) => {
    const switches = [...conditionsOf(dependency), ...tagsOf(dependency).map((tag) => `tags.${tag}`)];
    return isMapping(valueAt(values, [dependency.key])) || switches.some((one) => valueAt(values, one) !== undefined);
  });
}

/** Whether releases have more than defaults: each pool its address, or where there are none, a controller some value. */
function haveOwnValues(releases: Release[]): boolean {
  const pools = releases.filter(({ chart }) => chart === SCALE_SET);
  if (pools.length) return pools.every((pool) => valuesOf(pool).value.githubConfigUrl);
  return releases.some((release) => !isBlank(valuesOf(release).value));
}

/** Findings about a whole subchart go to its key. */
function withOwnOrigin(release: Release): Release {
  const top = release.layers.filter((layer): layer is Layer => !layer.at).at(-1);
  const { isFound, entry } = release.origin;
  return top ? { ...release, origin: { ...partOf(top), isFound, entry } } : release;
}

function warnOfCopy({ manifest }: LocalChart, repository: Repository): void {
  new Reporter(repository.findings, manifest).warning([], {
    code: 'not-read',
    message: `is a copy of the chart ${manifest.value.name}, but no file that can be read installs it`,
    consequence: 'it is neither checked nor imported',
    fix: 'name its values.yaml, followed by the values that you install it with',
  });
}
