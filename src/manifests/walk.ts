import { Dirent, readdirSync, realpathSync, Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { explained, InputError } from './document';
import { GitIgnore } from './gitignore';

export interface WalkOptions {
  /** Whether a file is wanted, by its name. */
  readonly wants: (name: string) => boolean;
  /** Whether a subfolder is entered, by its name. */
  readonly enters: (name: string) => boolean;
  readonly honoursGitignore?: boolean;
  /** Whether links to folders are followed. Each folder is still read only once. */
  readonly followsLinks?: boolean;
}

export interface Walk {
  /** Sorted by name within each folder. */
  readonly files: string[];
  /** The files and folders that were left out for a `.gitignore`. */
  readonly ignored: string[];
  readonly unreadableFolders: InputError[];
  /** What would have been read, but is no file or folder: a link that leads nowhere, or a pipe. */
  readonly strays: InputError[];
}

export interface Entry {
  readonly name: string;
  readonly path: string;
  /** Of the entry itself, so a link is neither a file nor a folder. */
  readonly type: Dirent;
}

/** Finds the files under a folder. It throws only if the folder itself cannot be read. */
export function walk(folder: string, options: WalkOptions): Walk {
  const found = walkWith(folder, options, options.honoursGitignore);
  // Whoever names a folder that Git ignores, such as `dist`, means it to be read.
  return found.ignored.length && !found.files.length ? walkWith(folder, options, false) : found;
}

/** `usesOwnRules` is about the root's repository. One that lies inside the root has its own `.gitignore` files. */
function walkWith(root: string, options: WalkOptions, usesOwnRules = false): Walk {
  const { wants, enters, honoursGitignore, followsLinks } = options;
  const found: Walk = { files: [], ignored: [], unreadableFolders: [], strays: [] };
  const realRoot = explained(root, () => realpathSync(root));
  const visited = new Set([realRoot]);

  const visitEntries = (entries: Entry[], rules: GitIgnore): void => {
    for (const { name, path, type } of entries) {
      const [isWanted, isEntered] = [wants(name), enters(name) && (type.isDirectory() || followsLinks)];
      if (type.isDirectory() ? !isEntered : !isWanted && !(isEntered && type.isSymbolicLink())) continue;
      if (rules.ignores(type.isDirectory() ? `${name}/` : name)) {
        found.ignored.push(path);
        continue;
      }
      collectError(found.strays, () => {
        const target = type.isSymbolicLink() ? targetOf(path) : type;
        if (target.isDirectory()) {
          if (isEntered) collectError(found.unreadableFolders, () => visitFolder(path, rules));
        } else if (isWanted) {
          if (!target.isFile()) throw new InputError(path, undefined, 'this is not a regular file');
          found.files.push(path);
        }
      });
    }
  };

  const visitFolder = (folder: string, above: GitIgnore): void => {
    if (followsLinks) {
      const real = explained(folder, () => realpathSync(folder));
      if (visited.has(real)) return;
      if (realRoot.startsWith(join(real, sep))) {
        throw new InputError(folder, undefined, `the link leads to a folder above ${root}`);
      }
      visited.add(real);
    }
    const entries = entriesOf(folder);
    const holds = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    visitEntries(entries, honoursGitignore ? above.inside(folder, holds) : above);
  };

  visitEntries(entriesOf(root), usesOwnRules ? GitIgnore.of(realRoot) : GitIgnore.OUTSIDE);
  return found;
}

/** All that lies directly in a folder, sorted by name. */
export function entriesOf(folder: string): Entry[] {
  const prefix = join(folder, '_').slice(0, -1);
  return explained(folder, () => readdirSync(folder, { withFileTypes: true }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((type) => ({ name: type.name, path: prefix + type.name, type }));
}

export function isHidden(name: string): boolean {
  return name.startsWith('.');
}

/** Whether a subfolder of this name holds a project's own files. */
export function isProjectFolder(name: string): boolean {
  return !isHidden(name) && name !== 'node_modules';
}

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() ?? false;
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() ?? false;
}

/** Paths come from users' files too, so one may be too long, or lead through a file or a loop of links. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function targetOf(link: string): Stats {
  const stats = explained(link, () => statSync(link, { throwIfNoEntry: false }));
  if (!stats) throw new InputError(link, undefined, 'the link leads nowhere');
  return stats;
}

function collectError(errors: InputError[], action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    errors.push(error);
  }
}
