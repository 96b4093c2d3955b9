import { dirname, join } from 'node:path';
import { withGenerated } from './generators';
import { helmChartsOf, RenderedChart, transformedChart } from './helm-charts';
import { patchFilesOf } from './patches';
import { Resource } from './resource';
import { transformed } from './transformers';
import { InputError } from '../../manifests';
import { KUSTOMIZATION_FILES } from '../../manifests/kustomization';
import { isFolder } from '../../manifests/walk';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { itemsOf, Source } from '../source';

/** What a folder comes to. Of its objects, it has only those from files that may bear on runners. */
export interface Build {
  readonly resources: Resource[];
  readonly charts: RenderedChart[];
}

export const EMPTY: Build = { resources: [], charts: [] };

/** Folders that include each other several times over multiply. */
const MOST_VISITS = 100_000;
const DEEPEST = 100;

/** Does what `kustomize build` does, for one deployment. */
export class Builder {
  /** The files that have gone into it. */
  public readonly reached = new Set<InputFile>();
  private readonly open = new Set<InputFile>();
  private visitsLeft = MOST_VISITS;

  constructor(private readonly repository: Repository) {}

  public kustomizationIn(folder: string): InputFile | undefined {
    for (const name of KUSTOMIZATION_FILES) {
      const file = this.repository.open(join(folder, name));
      if (file) return file;
    }
    return undefined;
  }

  /** A folder with its kustomization, or else its files, as Flux and Argo CD take it. */
  public folder(folder: string, isRecursive: boolean): Build {
    const kustomization = this.kustomizationIn(folder);
    if (kustomization) return this.kustomization(kustomization);
    return joined(
      this.repository.entriesOf(folder).map(({ path, type }) => {
        if (type.isDirectory()) return isRecursive ? this.folder(path, true) : EMPTY;
        const file = this.repository.open(path);
        return file ? this.file(file) : EMPTY;
      }),
    );
  }

  public file(file: InputFile): Build {
    this.visit(file);
    return file.isRelevant ? { resources: file.objects, charts: [] } : EMPTY;
  }

  /** `base` is what a component changes. */
  public kustomization(file: InputFile, base = EMPTY): Build {
    const { source } = file;
    if (this.open.has(file) || !source) return base;
    this.visit(file);
    this.open.add(file);
    const folder = dirname(file.path);
    for (const patch of patchFilesOf(source, this.repository)) {
      patch.isPartOfAnother = true;
      this.reached.add(patch);
    }
    const included = [...itemsOf(source, 'resources'), ...itemsOf(source, 'bases')].map(({ value }) => {
      const path = this.repository.within(folder, value);
      const inner = this.repository.open(path);
      return inner ? this.file(inner) : path && isFolder(path) ? this.folder(path, false) : EMPTY;
    });
    const { resources, charts } = joined([base, ...included]);
    const own = {
      resources: withGenerated(resources, source, this.repository),
      charts: [...charts, ...helmChartsOf(source, this.repository)],
    };
    const result = this.finish(own, source, folder);
    this.open.delete(file);
    return result;
  }

  /** Applies the components and transformers of a kustomization, or of the spec of Flux's. */
  public finish(build: Build, settings: Source, folder: string): Build {
    const { resources, charts } = itemsOf(settings, 'components').reduce((base, { value }) => {
      const path = this.repository.within(folder, value);
      const component = path && this.kustomizationIn(path);
      return component ? this.kustomization(component, base) : base;
    }, build);
    return {
      resources: transformed(resources, settings, this.repository),
      charts: charts.map((chart) => transformedChart(chart, settings)),
    };
  }

  private visit(file: InputFile): void {
    this.reached.add(file);
    if (--this.visitsLeft >= 0 && this.open.size < DEEPEST) return;
    const limits = `more than ${MOST_VISITS} files, or ${DEEPEST} levels deep`;
    throw new InputError(file.name, undefined, `kustomizations include ${limits}, which is the limit`);
  }
}

export function joined(builds: Build[]): Build {
  return { resources: builds.flatMap(({ resources }) => resources), charts: builds.flatMap(({ charts }) => charts) };
}
