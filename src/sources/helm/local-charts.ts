import { basename, dirname, join, resolve } from 'node:path';
import { Release } from './release';
import { versionsOf } from './versions';
import { textOf } from '../../manifests/read';
import { getOrAdd } from '../../manifests/values';
import { isFolder } from '../../manifests/walk';
import { chartNamed } from '../charts';
import { Chart } from '../charts/chart';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { itemsOf, partOf, Source, textAt } from '../source';

/** A chart in the repository that is a copy of one of ours, or depends on one. */
export interface LocalChart {
  readonly folder: string;
  /** Its Chart.yaml. */
  readonly manifest: Source;
  readonly copyOf?: Chart;
  /** Those that are ours or lead to ours. */
  readonly dependencies: Dependency[];
}

export interface Dependency extends Pick<Release, 'version' | 'lowestVersion'> {
  /** Its entry in Chart.yaml. */
  readonly entry: Source;
  /** Where its values stand in those of its parent. */
  readonly key: string;
  readonly chart: Chart | LocalChart;
}

export function isLocal(chart: Chart | LocalChart): chart is LocalChart {
  return 'folder' in chart;
}

/** Reads the charts in a repository, each once. */
export class LocalCharts {
  /** Those that a release or another chart installs. */
  public readonly installed = new Set<LocalChart>();
  private readonly byFolder = new Map<string, LocalChart | undefined>();
  /** For each folder of templates, the first two keys of the values that they read. */
  private readonly paths = new Map<string, string[][]>();

  constructor(private readonly repository: Repository) {}

  public at(folder: string | undefined): LocalChart | undefined {
    if (folder === undefined) return undefined;
    const key = resolve(folder);
    if (!this.byFolder.has(key)) {
      // Set first, since a chart may depend on itself.
      this.byFolder.set(key, undefined);
      this.byFolder.set(key, this.read(folder));
    }
    return this.byFolder.get(key);
  }

  /** The charts whose Chart.yaml is among some files. One that names no runner chart or local one is not parsed. */
  public among(files: InputFile[]): LocalChart[] {
    const lists = files.filter(({ path }) => /^(Chart|requirements)\.yaml$/.test(basename(path)));
    const folders = lists
      .filter(({ hints }) => hints.mentionsRunners || hints.mayBeRelated)
      .map(({ path }) => dirname(path));
    const parents = folders
      .filter((folder) => basename(dirname(folder)) === 'charts')
      .map((one) => join(one, '..', '..'));
    return [...new Set([...folders, ...parents].flatMap((folder) => this.at(folder) ?? []))];
  }

  public file({ folder }: Pick<LocalChart, 'folder'>, name: string): InputFile | undefined {
    return this.repository.open(join(folder, name));
  }

  /** The keys that a chart's templates read at the top of its values, or under one key. */
  public keysReadBy({ folder }: LocalChart, under?: string): Set<string> {
    const templates = resolve(folder, 'templates');
    const paths = getOrAdd(this.paths, templates, () => {
      const files = isFolder(templates) ? this.repository.walk(join(folder, 'templates')) : [];
      const uses = files.flatMap(({ name }) => textOf(name).match(/(?<=\.Values)(\.\w+|\)? +"[\w-]+"){1,2}/g) ?? []);
      return uses.map((use) => use.match(/[\w-]+/g)!);
    });
    return new Set(
      under ? paths.filter(([first]) => first === under).map(([, key]) => key) : paths.map(([key]) => key),
    );
  }

  private read(folder: string): LocalChart | undefined {
    const own = this.file({ folder }, 'Chart.yaml');
    const manifest = own?.source;
    if (own?.failure && own.hints.mentionsRunners) own.isHandled = true;
    if (!manifest) return undefined;
    const lists = [manifest, this.file({ folder }, 'requirements.yaml')?.source];
    const declared = lists.flatMap((list) => (list ? itemsOf(list, 'dependencies') : []));
    const dependencies = [
      ...declared.flatMap((entry) => this.declared(folder, entry)),
      ...this.undeclared(folder, new Set(declared.map((entry) => textAt(entry, 'name')))),
    ];
    // A wrapper often has the name of the chart that it wraps.
    const copyOf = dependencies.length ? undefined : chartNamed(textAt(manifest, 'name'));
    if (!copyOf && !dependencies.length) return undefined;

    for (const { chart } of dependencies) if (isLocal(chart)) this.installed.add(chart);
    for (const list of lists) if (list) this.repository.known(list.file)!.isHandled = true;
    // What else a copy holds is upstream's: templates, CRDs and the values of tests.
    for (const file of copyOf ? this.repository.walk(folder) : []) {
      const isValues = file.isNamed || resolve(dirname(file.path)) === resolve(folder);
      if (!isValues || file.templateOf) file.isPartOfAnother = file.isHandled = true;
    }
    return { folder, manifest, copyOf, dependencies };
  }

  private declared(folder: string, entry: Source): Dependency[] {
    const name = textAt(entry, 'name') ?? '';
    const path = textAt(entry, 'repository')?.match(/^file:\/\/(.*)/)?.[1] ?? join('charts', name);
    const chart = this.at(this.repository.within(folder, path)) ?? chartNamed(name);
    if (!chart) return [];
    const wanted = versionsOf(partOf(entry, 'version'));
    const lock = wanted.version ? undefined : this.file({ folder }, 'Chart.lock')?.source;
    const locked = lock && itemsOf(lock, 'dependencies').find(({ value }) => value?.name === name);
    const versions = locked ? versionsOf(partOf(locked, 'version')) : wanted;
    return [{ entry, key: textAt(entry, 'alias') ?? name, chart, ...versions }];
  }

  /** Helm installs what lies in `charts` even if Chart.yaml does not list it. */
  private undeclared(folder: string, declared: Set<unknown>): Dependency[] {
    const charts = join(folder, 'charts');
    return (isFolder(charts) ? this.repository.entriesOf(charts) : []).flatMap(({ path }) => {
      const chart = this.at(path);
      const key = chart && textAt(chart.manifest, 'name');
      return chart && key && !declared.has(key) ? [{ entry: chart.manifest, key, chart }] : [];
    });
  }
}
