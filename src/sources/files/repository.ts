import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { typeOf } from './file-type';
import { InputFile } from './input-file';
import { InputError } from '../../manifests';
import { noManifestsIn } from '../../manifests/read';
import { getOrAdd } from '../../manifests/values';
import { entriesOf, Entry, isFile, isFolder, isProjectFolder, walk } from '../../manifests/walk';
import { PlacedFinding, Severity } from '../../rules/finding';
import { atLine } from '../findings';

const isSearched = (name: string): boolean => !['prose', 'other'].includes(typeOf(name));
const isEntered = (name: string): boolean => name === '.github' || isProjectFolder(name);

/** The files that the user gave, and those in the same Git repository that they refer to. */
export class Repository {
  /** In the order given; those that were only referred to come last. */
  public readonly files: InputFile[] = [];
  /** The absolute paths of what a `.gitignore` has left out. */
  private readonly ignored = new Set<string>();
  private readonly byPath = new Map<string, InputFile>();
  private readonly gitRoots = new Map<string, string | undefined>();
  private readonly charts = new Map<string, boolean>();

  constructor(
    paths: readonly string[],
    public readonly findings: PlacedFinding[],
  ) {
    for (const path of paths) {
      if (path === '-' || !isFolder(path)) {
        this.add(path).isNamed = true;
      } else {
        this.attempt(() => {
          if (!this.walk(path).length) throw noManifestsIn(path);
          return [];
        });
      }
    }
  }

  /** The file at a path, if there is one. */
  public open(path: string | undefined): InputFile | undefined {
    if (path === undefined) return undefined;
    return this.known(path) ?? (isFile(path) ? this.add(path) : undefined);
  }

  /** Like `open`, for the name that a source has. */
  public known(name: string): InputFile | undefined {
    return this.byPath.get(resolve(name === '<stdin>' ? '-' : name));
  }

  /** The files of a folder at any depth. */
  public walk(folder: string): InputFile[] {
    const found = walk(folder, { wants: isSearched, enters: isEntered, honoursGitignore: true });
    for (const path of found.ignored) this.ignored.add(resolve(path));
    for (const error of found.unreadableFolders) this.refuse(error, 'warning');
    return found.files.map((path) => this.add(path));
  }

  /** Like `walk`, but it gives paths, and adds no file. */
  public filesUnder(folder: string): string[] {
    return walk(folder, { wants: isSearched, enters: isEntered, honoursGitignore: true }).files;
  }

  /** The files and subfolders directly in a folder that may bear on runners. */
  public entriesOf(folder: string): Entry[] {
    return entriesOf(folder).filter(
      ({ name, path, type }) => (type.isDirectory() ? isEntered : isSearched)(name) && !this.ignored.has(resolve(path)),
    );
  }

  /** Where a path that is relative to a folder leads, unless that is out of the folder's Git repository. */
  public within(folder: string, path: unknown): string | undefined {
    if (typeof path !== 'string' || isAbsolute(path)) return undefined;
    const [root, joined] = [this.gitRoot(resolve(folder)), join(folder, path)];
    return root && !contains(root, joined) ? undefined : shortest(joined);
  }

  /** Where a path from the root of a repository leads. A copy without `.git` does not show its root, so each folder is tried. */
  public fromRoot(file: string, path: unknown): string | undefined {
    if (typeof path !== 'string') return undefined;
    const folder = resolve(dirname(file));
    const root = this.gitRoot(folder);
    const from = (one: string): string | undefined => {
      const found = this.within(isAbsolute(file) ? one : relative('.', one), path.replace(/^\/+/, ''));
      return found !== undefined && existsSync(found) ? found : undefined;
    };
    const isInside = (one: string): boolean => (root ? contains(root, one) : one !== dirname(one));
    return (root && from(root)) ?? ancestorsOf(folder).filter(isInside).map(from).find(Boolean);
  }

  /** Bad input becomes a finding, and the rest goes on. */
  public attempt<T>(action: () => T[], severity: 'error' | 'warning' = 'error'): T[] {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.refuse(error, severity);
      return [];
    }
  }

  public refuse(error: InputError, severity: 'error' | 'warning' = 'error'): void {
    const known = this.known(error.file);
    if (known) known.isHandled = true;
    this.findings.push(unreadable(error, severity));
  }

  private add(path: string): InputFile {
    const key = resolve(path);
    let file = this.byPath.get(key);
    if (!file) {
      this.byPath.set(key, (file = new InputFile(path)));
      this.files.push(file);
      file.templateOf = key.includes(`${sep}templates${sep}`) ? this.chartAbove(key) : undefined;
    }
    return file;
  }

  /** `helm template --output-dir` writes a `templates` folder too, but no Chart.yaml beside it. */
  private chartAbove(path: string): string | undefined {
    const folders = ancestorsOf(dirname(path)).filter((one) => one.endsWith(`${sep}templates`));
    const isChart = (folder: string): boolean =>
      getOrAdd(this.charts, folder, () => isFile(join(folder, 'Chart.yaml')));
    return folders.map(dirname).find(isChart);
  }

  private gitRoot(folder: string): string | undefined {
    const above = (): string | undefined => (folder === dirname(folder) ? undefined : this.gitRoot(dirname(folder)));
    return getOrAdd(this.gitRoots, folder, () => (existsSync(join(folder, '.git')) ? folder : above()));
  }
}

export function unreadable({ file, line = 0, reason }: InputError, severity: Severity = 'error'): PlacedFinding {
  return atLine(severity, file, line, { code: 'unreadable', message: reason, consequence: '', fix: '' });
}

/** `folder` is absolute. */
function contains(folder: string, path: string): boolean {
  return `${resolve(path)}${sep}`.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folder itself comes first. */
export function ancestorsOf(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}

function shortest(path: string): string {
  return path.startsWith('..') ? relative('.', path) || '.' : path;
}
