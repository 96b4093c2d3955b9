import { basename, dirname, resolve } from 'node:path';
import { valueAt } from './data';
import { deployedIn } from './deployments';
import { InputFile } from './files/input-file';
import { Lookup } from './files/lookup';
import { Repository } from './files/repository';
import { isRunnerObject, reportUnread } from './files/unread';
import { Reporter } from './findings';
import { withInstallers } from './helm/by-hand';
import { Installer } from './helm/installer';
import { reportLikelyValues, valuesFilesOf, withValuesFiles } from './helm/loose-values';
import { caveatsOf, Release, valuesOf } from './helm/release';
import { switchedOff } from './helm/subcharts';
import { withSuggestedNames } from './helm/suggested-names';
import { releasesOfCharts } from './helm/uninstalled';
import { releasesOfValues, ValuesFile, ValuesOptions } from './helm/values-files';
import { checkRepeatedKeys } from './repeated-keys';
import { Source } from './source';
import { ToolReader } from './tools';
import { isWorkflow, workflowIn } from './workflows/jobs';
import { PlacedFinding } from '../rules/finding';
import { ADMISSION_KINDS } from '../rules/fleet/admission';
import { ENFORCE_LABEL } from '../rules/pod-security';

export type ReadOptions = ValuesOptions;

export interface Inputs {
  readonly files: string[];
  /** Those of the files that the user named which have nothing to do with runners. */
  readonly passedOver: string[];
  readonly releases: Release[];
  /** Values that could be for several charts, as a release of each. */
  readonly undecided: Release[][];
  /** A note for each release that is switched off. */
  readonly leftOut: PlacedFinding[];
  /** Pools, and the objects that may bear on them, but for those that hold a release or its values. */
  readonly objects: Source[];
  readonly workflows: Source[];
}

/** Reads files and folders. What is about runners and cannot be read becomes a finding, and the rest goes on. */
export function readInputs(paths: readonly string[], options: ReadOptions, findings: PlacedFinding[]): Inputs {
  const repository = new Repository(paths, findings);
  const given = [...repository.files];
  const installer = new Installer(repository);
  // The files in a copy of one of our charts are upstream's, and this sets them aside.
  installer.charts.among(given);
  for (const { templateOf } of given.filter(({ isNamed }) => isNamed)) installer.charts.at(templateOf);

  const { installed, objects } = readDeployed(repository, given, installer, options);
  const workflows = given.filter((file) => file.isRelevant && isWorkflow(file.source?.value));
  for (const file of workflows) file.isPartOfAnother = true;
  const valuesFiles = looseFiles(given, options).flatMap((file) =>
    repository.attempt(() => valuesFilesOf(file, options.chart)),
  );
  const claimed = new Set<ValuesFile>();
  const completed = installed.map((release) => withValuesFiles(release, valuesFiles, claimed));
  const plain = releasesOfValues(
    valuesFiles.filter((one) => !claimed.has(one)),
    options,
    findings,
  );
  const decided = withInstallers(plain.filter((choices) => choices.length === 1).flat(), repository);
  const releases = [...completed, ...decided.filter((release) => isSwitchedOn(release, installer.leftOut))];

  for (const { layers, origin } of [...completed, ...plain.flat()]) installer.markHandled([origin, ...layers]);
  for (const file of repository.files.filter(({ isHandled, isParsed }) => isHandled && isParsed)) {
    for (const document of file.documents) checkRepeatedKeys(document, findings);
  }
  reportUnread(repository);
  looseFiles(given, options)
    .filter(({ isHandled, isNamed }) => !isHandled && !isNamed)
    .forEach((file) => reportLikelyValues(file, findings));

  const used = new Set([...objects, ...findings].map(({ file }) => file).concat(workflows.map(({ name }) => name)));
  const isUsed = (file: InputFile): boolean => file.isHandled || file.isKustomization || used.has(file.name);
  const isCounted = (file: InputFile, index: number): boolean =>
    isUsed(file) || (index < given.length ? file.isNamed || file.type === 'yaml' : file.hints.kinds.size > 0);
  return {
    files: repository.files.filter(isCounted).map(({ name }) => name),
    passedOver: given.filter((file) => file.isNamed && !isUsed(file)).map(({ name }) => name),
    releases: withSuggestedNames(releases),
    undecided: plain.filter((choices) => choices.length > 1),
    leftOut: installer.leftOut,
    objects,
    workflows: workflows.flatMap(({ documents }) => repository.attempt(() => [workflowIn(documents[0])])),
  };
}

/** The releases that tools and charts install, and the objects that are left. */
function readDeployed(
  repository: Repository,
  given: InputFile[],
  installer: Installer,
  options: ReadOptions,
): { installed: Release[]; objects: Source[] } {
  const lookup = new Lookup(repository);
  const tools = new ToolReader(repository, installer, lookup, options.chart);
  const { resources, charts, unread } = deployedIn(repository);
  lookup.add(resources);
  const holders = new Map(resources.map((one) => [one, tools.releasesIn(one)]));
  const ofTools = [
    ...[...holders.values()].flat(),
    ...charts.flatMap(({ unfollowed, ...chart }) => tools.releasesOf(chart)),
    ...given.filter((file) => file.isRelevant).flatMap((file) => tools.releasesInHelmfile(file)),
  ];
  const installed = [
    ...ofTools,
    ...tools.releasesInScripts(given, ofTools),
    ...releasesOfCharts(repository, installer, given, options.alwaysLayer),
  ];

  const left = resources.filter((one) => !holders.get(one)!.length && !lookup.used.has(one) && !one.generatedFrom);
  const pools = left.filter(({ value }) => isRunnerObject(value));
  const caveats = [...installed.flatMap(caveatsOf), ...[...pools, ...unread].flatMap((one) => one.caveats ?? [])];
  for (const caveat of new Set(caveats)) repository.findings.push(caveat);
  for (const { file } of [...pools, ...lookup.used, ...installer.leftOut]) repository.known(file)!.isHandled = true;
  return { installed, objects: left.filter((object) => bearsOnPools(object, repository.known(object.file)!)) };
}

function bearsOnPools({ value }: Source, { isNamed, hints }: InputFile): boolean {
  if (isNamed || isRunnerObject(value)) return true;
  if (ADMISSION_KINDS.includes(value.kind)) return true;
  if (value.kind === 'Namespace') return !!valueAt(value, ['metadata', 'labels', ENFORCE_LABEL]);
  return hints.mentionsRunners && !['Kustomization', 'Application', 'ApplicationSet'].includes(value.kind);
}

/** The files that may be values of their own. Those of a chart whose own templates make pools have its keys, not ours. */
function looseFiles(files: InputFile[], { chart }: ReadOptions): InputFile[] {
  const makingPools = new Set(
    files
      .filter((file) => file.templateOf && !file.isHandled && file.hints.deploysRunners)
      .map(({ templateOf }) => templateOf),
  );
  return files.filter((file) => {
    if (file.isPartOfAnother || file.isKustomization || basename(file.path) === 'Chart.yaml') return false;
    if (makingPools.has(resolve(dirname(file.path)))) {
      file.isHandled = true;
      return false;
    }
    return file.isRelevant || (!!chart && file.type === 'yaml' && !file.templateOf && !file.hints.kinds.size);
  });
}

/** Without the parent's Chart.yaml, its condition is taken to be the usual one. */
function isSwitchedOn(release: Release, leftOut: PlacedFinding[]): boolean {
  const [key] = release.origin.locate([]).path;
  const values = valuesOf(release);
  if (key === undefined || values.value.enabled !== false) return true;
  new Reporter(leftOut, values).add('note', 'enabled', switchedOff(String(key)));
  return false;
}
