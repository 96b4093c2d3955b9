import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore, { Ignore } from 'ignore';

interface IgnoreFile {
  readonly patterns: Ignore;
  /** The path from the file's folder to the folder in question, with a slash after each name. */
  readonly prefix: string;
}

/** The `.gitignore` files that apply in one folder. Outside a Git repository, none does. */
export class GitIgnore {
  public static readonly OUTSIDE = new GitIgnore(undefined);

  /** `folder` is a real path. */
  public static of(folder: string): GitIgnore {
    const above = folder === dirname(folder) ? GitIgnore.OUTSIDE : GitIgnore.of(dirname(folder));
    return above.inside(folder, (name) => existsSync(join(folder, name)));
  }

  /** `files` has the nearest first, since that one decides. */
  private constructor(private readonly files: IgnoreFile[] | undefined) {}

  /** A folder's name ends with a slash. */
  public ignores(name: string): boolean {
    const verdicts = this.files?.map(({ patterns, prefix }) => patterns.test(prefix + name));
    return verdicts?.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  }

  /** The rules of a subfolder. `holds` tells whether it has an entry of some name. */
  public inside(folder: string, holds: (name: string) => boolean): GitIgnore {
    const above = holds('.git') ? [] : this.handedDown(`${basename(folder)}/`);
    if (!above || !holds('.gitignore')) return new GitIgnore(above);
    return new GitIgnore([{ patterns: noPatterns().add(patternsIn(folder)), prefix: '' }, ...above]);
  }

  private handedDown(name: string): IgnoreFile[] | undefined {
    const isKept = !this.ignores(name);
    return this.files?.map(({ patterns, prefix }) => {
      const path = prefix + name;
      if (!isKept || !patterns.ignores(path)) return { patterns, prefix: path };
      // A nearer file has taken the folder back in, so this one must not ignore all that the folder holds.
      const exception = `!/${path.replace(/[\\*?[]/g, '\\$&')}`;
      return { patterns: noPatterns().add([patterns, exception]), prefix: path };
    });
  }
}

/** Without `allowRelativePaths`, a file named `...` is an error. */
function noPatterns(): Ignore {
  return ignore({ ignoreCase: false, allowRelativePaths: true });
}

/** Git too goes on without a file that it cannot read. */
function patternsIn(folder: string): string {
  try {
    return new TextDecoder().decode(readFileSync(join(folder, '.gitignore')));
  } catch {
    return '';
  }
}
