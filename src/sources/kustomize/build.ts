import { basename, dirname, join, resolve } from 'node:path';
import { withGenerated } from './generators';
import { helmChartsOf } from './helm-charts';
import { patchFilesOf } from './patches';
import { Build, EMPTY, joined, listIn, Settings, withUnfollowed } from './resource';
import { transformed } from './transformers';
import { unknownSettingsIn } from './unfollowed';
import { InputError } from '../../manifests';
import { TemplateError } from '../../manifests/document';
import { GitIgnore } from '../../manifests/gitignore';
import { KUSTOMIZATION_FILES } from '../../manifests/kustomization';
import { MANIFEST_NAME } from '../../manifests/read';
import { getOrAdd } from '../../manifests/values';
import { isFolder } from '../../manifests/walk';
import { show } from '../../rules/problem';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { refusal } from '../helm/layers';
import { markerIn } from '../markers';
import { Source } from '../source';

/** A base that is included twice at each level doubles the objects each time, so builds have limits. */
const LIMITS = { objects: 20_000, components: 1000, depth: 100 };

const REMOTE = /^(\w+:\/\/|git(::|@)|(github|gitlab)\.com[/:]|bitbucket\.org\/)|\?(ref|version)=/;
const ABOUT_RUNNERS = /runner|\barc\b|\bgha\b/i;

/** Does what `kustomize build` does, for the subset that docs/checking.md states. */
export class Builder {
  /** Each base is built once, since it gives the same result wherever it is included. */
  private readonly bases = new Map<InputFile, Build>();
  private readonly kustomizations = new Map<string, InputFile | undefined>();
  private readonly limitFaults = new Map<string, InputError>();
  private readonly open = new Set<InputFile>();

  constructor(private readonly repository: Repository) {}

  public kustomizationIn(folder: string): InputFile | undefined {
    return getOrAdd(this.kustomizations, folder, () =>
      KUSTOMIZATION_FILES.flatMap((name) => this.repository.open(join(folder, name)) ?? []).at(0),
    );
  }

  /** A folder with its kustomization, or else its files, as Flux and Argo CD take it. `edits` are their own settings. */
  public folder(folder: string, isRecursive: boolean, edits?: Source): Build {
    const kustomization = this.kustomizationIn(folder);
    if (kustomization) return edits ? this.apply(kustomization, EMPTY, [edits]) : this.kustomization(kustomization);
    const builds = this.repository.entriesOf(folder).map(({ path, type }) => {
      if (type.isDirectory()) return isRecursive ? this.folder(path, true) : EMPTY;
      const file = this.repository.open(path);
      return file ? this.file(file) : EMPTY;
    });
    return edits ? this.finish(joined(builds), [edits], folder) : joined(builds);
  }

  public file(file: InputFile): Build {
    const resources = file.isRelevant ? file.objects : [];
    return { ...EMPTY, resources, files: [file], faults: faultsOf(file) };
  }

  public kustomization(file: InputFile): Build {
    return getOrAdd(this.bases, file, () => this.apply(file, EMPTY));
  }

  /** `base` is what a component changes, and `applied` counts the components of one kustomization at any depth. */
  private apply(file: InputFile, base: Build, edits: Settings = [], applied = { count: 0 }): Build {
    const { source } = file;
    if (!source) return joined([base, { files: [file], faults: faultsOf(file) }]);
    if (this.open.size >= LIMITS.depth) return this.pastLimit(base, file, `${LIMITS.depth} levels`);
    if (applied.count++ > LIMITS.components) return this.pastLimit(base, file, `${LIMITS.components} components`);

    const folder = dirname(file.path);
    const patches = patchFilesOf([source], this.repository);
    for (const patch of patches) patch.isPartOfAnother = true;
    this.open.add(file);
    try {
      const entries = listIn([source], 'resources', 'bases');
      const own = {
        files: [file, ...patches],
        charts: helmChartsOf(source, this.repository),
        unseen: listIn([source], 'generators'),
        configurations: listIn([source], 'configurations'),
      };
      const all = joined([base, ...entries.map((entry) => this.included(entry, folder)), own]);
      if (all.resources.length + all.charts.length > LIMITS.objects) {
        return this.pastLimit(all, file, `${LIMITS.objects} objects`);
      }
      const generated = { ...all, resources: withGenerated(all.resources, source, this.repository) };
      const built = touchedBy(this.finish(generated, [source, ...edits], folder, applied), unknownSettingsIn(source));
      return this.withOwnFindings(built, file, patches, entries);
    } finally {
      this.open.delete(file);
    }
  }

  /** Reports a limit once. The build keeps its files but no object, so that its parts are not read by themselves instead. */
  private pastLimit({ files, faults }: Build, file: InputFile, limit: string): Build {
    const reason = `this kustomization comes to more than ${limit}, which is the limit`;
    const fault = getOrAdd(this.limitFaults, limit, () => {
      const error = new InputError(file.name, undefined, reason);
      this.repository.refuse(error);
      return error;
    });
    for (const one of files) one.isHandled = true;
    return joined([{ files: [...files, file], faults: [...faults, fault] }]);
  }

  /** Applies the components and transformers. */
  private finish(build: Build, settings: Settings, folder: string, applied = { count: 0 }): Build {
    const whole = listIn(settings, 'components').reduce((base, entry) => {
      const path = this.repository.within(folder, entry.value);
      const component = path && this.kustomizationIn(path);
      if (component && !this.open.has(component)) return this.apply(component, base, [], applied);
      const absent = this.absent(entry, path);
      return joined([absent.unseen ? touchedBy(base, [entry]) : base, absent]);
    }, build);
    return transformed(whole, settings, this.repository);
  }

  private included(entry: Source, folder: string): Partial<Build> {
    const path = this.repository.within(folder, entry.value);
    const file = this.repository.open(path);
    if (file) return this.file(file);
    const kustomization = path && isFolder(path) && this.kustomizationIn(path);
    return kustomization && !this.open.has(kustomization)
      ? this.kustomization(kustomization)
      : this.absent(entry, path);
  }

  /** A remote entry, or one that Git ignores because a script writes it, cannot be seen. Any other makes Kustomize fail. */
  private absent(entry: Source, path: string | undefined): Partial<Build> {
    const fault = (reason: string): Partial<Build> => ({
      faults: [refusal(entry, `${show(entry.value)} ${reason}, so kustomize fails`)],
    });
    if (entry.value === null) return {};
    if (path === undefined || REMOTE.test(entry.value) || markerIn(entry.value)) return { unseen: [entry] };
    if (isFolder(path)) {
      return fault(this.kustomizationIn(path) ? 'includes this kustomization' : 'holds no kustomization');
    }
    const ignored = GitIgnore.of(resolve(dirname(path)));
    return ['', '/'].some((end) => ignored.ignores(basename(path) + end))
      ? { unseen: [entry] }
      : fault('does not exist');
  }

  /** Reports a kustomization's missing entries even if its build has no runner, since the runners may be in those entries. */
  private withOwnFindings(build: Build, file: InputFile, patches: InputFile[], entries: Source[]): Build {
    const unseen = entries.filter((entry) => build.unseen.includes(entry));
    const faults = build.faults.filter((fault) => [file, ...patches].some(({ name }) => name === fault.file));
    if (!unseen.length && !faults.length) return build;
    const beside = this.repository
      .entriesOf(dirname(file.path))
      .flatMap(({ path }) => this.repository.open(path) ?? []);
    const isAboutRunners =
      [file, ...patches].some(({ hints }) => hints.mentionsRunners) ||
      beside.some(({ type, hints }) => type === 'yaml' && hints.deploysRunners);
    if (isAboutRunners) faults.forEach((fault) => this.repository.refuse(fault));
    const unread = unseen.filter(
      ({ value }) => ABOUT_RUNNERS.test(value) || (isAboutRunners && !MANIFEST_NAME.test(value)),
    );
    if (unread.length) file.isHandled = true;
    return joined([build, { unread }]);
  }
}

function touchedBy(build: Build, settings: Source[]): Build {
  const resources = build.resources.map((one) => withUnfollowed(one, ...settings));
  return { ...build, resources, charts: build.charts.map((one) => withUnfollowed(one, ...settings)) };
}

/** A file with template markers is not broken: another tool fills it in before Kustomize reads it. */
function faultsOf({ failure }: InputFile): InputError[] {
  return failure && !(failure instanceof TemplateError) ? [failure] : [];
}
