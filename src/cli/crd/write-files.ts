import { chmodSync, chownSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { explained } from '../../manifests/document';
import { OWNER_ONLY } from '../../manifests/private-files';

export interface NewFile {
  readonly path: string;
  readonly content: Buffer;
  /** The permissions, unless the file exists and so has its own. */
  readonly mode?: number;
  /** Makes it its owner's alone, even if it exists. */
  readonly hasSecret?: boolean;
}

/** Writes every file under a temporary name before any takes its place, so that none is ever left half written. */
export function writeFiles(folder: string, files: NewFile[]): void {
  const moves: { from: string; to: string }[] = [];
  const newFolders: string[] = [];
  try {
    for (const { path, content, mode, hasSecret } of files) {
      explained(path, () => {
        const existing = lstatSync(path, { throwIfNoEntry: false });
        const isExposed = hasSecret && existing && existing.mode % 0o1000 !== OWNER_ONLY;
        if (existing?.isFile() && !isExposed && readFileSync(path).equals(content)) return;
        refuseLinks(folder, path);
        if (existing && !existing.isFile()) throw new Error(`${path}: exists and is not a file`);
        const created = mkdirSync(dirname(path), { recursive: true });
        if (created) newFolders.push(created);

        const from = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
        const permissions = hasSecret ? OWNER_ONLY : (existing?.mode ?? mode);
        moves.push({ from, to: path });
        writeFileSync(from, content, { flag: 'wx', mode: permissions, flush: true });
        // Only root can give a file away, and the umask cuts the mode of a new file.
        if (existing && process.getuid?.() === 0) chownSync(from, existing.uid, existing.gid);
        if (permissions !== undefined) chmodSync(from, permissions);
      });
    }
    newFolders.length = 0;
    for (const { from, to } of moves) explained(to, () => renameSync(from, to));
  } finally {
    for (const { from } of moves) rmSync(from, { force: true });
    for (const created of newFolders) rmSync(created, { recursive: true, force: true });
  }
}

/** The folder itself may be a link, since the user named it. A link within it leads to what they did not name. */
function refuseLinks(folder: string, path: string): void {
  let at = folder;
  for (const name of relative(folder, path).split(sep)) {
    at = join(at, name);
    if (lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new Error(
        `${at}: is a symbolic link, which --out does not write through; remove it, or give another folder`,
      );
    }
  }
}
