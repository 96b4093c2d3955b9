// Files that hold a Secret are for their owner alone.
import { fchmodSync, fstatSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';

export const OWNER_ONLY = 0o600;

export function isSecret(object: any): boolean {
  return object?.kind === 'Secret' && object.apiVersion === 'v1';
}

/** An existing file is replaced, since whoever has it open could read the new text whatever its mode became. */
export function writePrivateFile(file: string, text: string): void {
  const exists = statSync(file, { throwIfNoEntry: false })?.isFile();
  const target = exists ? realpathSync(file) : file;
  if (exists) rmSync(target);
  writeFileSync(target, text, { mode: OWNER_ONLY });
}

/** Call before printing a Secret, for the case that the shell has sent the output to a file. */
export function makeOutputPrivate(): void {
  const stats = fstatSync(process.stdout.fd);
  if (stats.isFile() && stats.uid === process.getuid?.()) fchmodSync(process.stdout.fd, OWNER_ONLY);
}
