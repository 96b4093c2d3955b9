import { basename, dirname, resolve } from 'node:path';
import { layerOf } from './layers';
import { isChartKey, possibleCharts, recognizedChart } from './recognize';
import { inPlaceOf, isAbsent, Layer, Layers, Release } from './release';
import { subchartsIn } from './subcharts';
import { ValuesFile } from './values-files';
import { isKubernetesObject, isMapping } from '../../manifests';
import { textOf } from '../../manifests/read';
import { PlacedFinding } from '../../rules/finding';
import { Chart } from '../charts/chart';
import { valueAt } from '../data';
import { InputFile } from '../files/input-file';
import { Reporter } from '../findings';
import { partOf } from '../source';

const ABOUT_RUNNERS = /runner|\barc\b|\bgaro\b|github(?!\.com)/i;

/** Keys that tell our charts apart, but that other charts have too. */
const COMMON_KEYS = ['authSecret', 'certManagerEnabled', 'clusterScoped', 'containerMode', 'github', 'scope'];

/** The values in a file that nothing refers to: its own, or those that it passes to our charts under a key. */
export function valuesFilesOf(input: InputFile, given: Chart | undefined): ValuesFile[] {
  const [file, isFound] = [input.name, !input.isNamed];
  const documents = input.items.filter(({ value }) => !isKubernetesObject(value));
  if (input.failure || (input.items.length && !documents.length)) return [];
  const isMeant = input.isNamed && (!!given || input.hints.deploysRunners);
  const layers = documents
    .filter(({ value }) => isMeant || isMapping(value))
    .map((document): Layer => ({ ...layerOf(document), isFound }));

  const nested = layers.flatMap((layer) =>
    subchartsIn(layer.value).map((subchart) => ({ file, isFound, layers: [partOf(layer, subchart.key)], subchart })),
  );
  if (nested.length) return nested;
  if (!documents.length) {
    return isFound
      ? []
      : [{ file, isFound, layers: [{ value: {}, file, locate: (path) => ({ file, line: 1, path }) }] }];
  }
  return layers.length && (given || looksLikeOurs(input, layers)) ? [{ file, isFound, layers }] : [];
}

/** For a file that was found and not taken in. */
export function reportLikelyValues(file: InputFile, findings: PlacedFinding[]): void {
  const { source } = file;
  if (!file.hints.mentionsRunners || !isMapping(source?.value) || isKubernetesObject(source!.value)) return;
  const keys = Object.keys(source!.value);
  const [chart] = possibleCharts(source!.value).filter((one) => keys.every((key) => isChartKey(key, [one])));
  if (!chart || !keys.length) return;
  new Reporter(findings, source!).warning([], {
    code: 'not-read',
    message: `may hold values of ${chart.name}, but no file that can be read installs it`,
    consequence: 'it is passed over',
    fix: 'name it after the values that it is installed with',
  });
}

/** Other charts share most of our keys, so the less a file says of runners, the better its keys have to fit. */
function looksLikeOurs(file: InputFile, layers: Layer[]): boolean {
  const values = Object.assign({}, ...layers.map(({ value }) => value));
  const helpers = ['global', ...layers.flatMap(({ anchorKeys = [] }) => anchorKeys)];
  const keys = Object.keys(values).filter((key) => !helpers.includes(key));
  const foreign = keys.filter((key) => !isChartKey(key));
  const recognized = recognizedChart(values);
  if (file.isPipe || (file.isNamed && (!keys.length || (recognized && file.hints.deploysRunners)))) return true;
  if (!recognized && !file.isNamed) return false;

  const text = `${basename(file.path)} ${textOf(file.name)}`;
  const isAboutRunners = ABOUT_RUNNERS.test(text) && !/gitlab|gitea|forgejo/i.test(text);
  if (recognized?.name === 'experimental') return file.isNamed || isAboutRunners;
  const isMarked = recognizedChart(
    Object.fromEntries(keys.filter((key) => !COMMON_KEYS.includes(key)).map((key) => [key, values[key]])),
  );
  if (isAboutRunners || isMarked) return foreign.length <= keys.length / 2;
  const fits = (chart: Chart): boolean => keys.every((key) => isChartKey(key, [chart]));
  return possibleCharts(values).some(fits) && !valueAt(values, 'image.repository');
}

/** Puts values files in the place of what a release refers to: by the end of their path, or for Flux by lying beside it. */
export function withValuesFiles(release: Release, files: ValuesFile[], claimed: Set<ValuesFile>): Release {
  const folder = dirname(release.origin.file);
  const layers = release.layers.flatMap((layer): Layers => {
    if (!isAbsent(layer) || layer.at || !(layer.file || layer.mayLieBeside)) return [layer];
    const ending = layer.file?.replace(/^(\$[^/]+\/|(\.\.?\/)+|\/)/, '');
    const isMeant = ({ file, layers: [first], isFound }: ValuesFile): boolean => {
      if (ending) return resolve(file).endsWith(`/${ending}`) || (!isFound && `/${ending}`.endsWith(`/${file}`));
      const chart = recognizedChart(first.value);
      return dirname(file) === folder && (chart ? chart === release.chart : /values/.test(file.slice(folder.length)));
    };
    const meant = files.filter((file) => isMeant(file) && (ending || !claimed.has(file)));
    if (meant.length !== 1) return [layer];
    claimed.add(meant[0]);
    return meant[0].layers.map((one) => inPlaceOf(layer, one));
  });
  return { ...release, layers };
}
