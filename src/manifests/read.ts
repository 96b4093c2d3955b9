import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { Document, explained, InputError } from './document';
import { LIMITS, tooLarge } from './limits';
import { parseDocuments } from './parse';
import { isFolder, isProjectFolder, walk } from './walk';

const STDIN = '<stdin>';

/** A pipe can be read only once. */
const piped = new Map<string, Buffer>();

export const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/** The documents of files, folders and `-` (standard input), in order. Each is read when the iteration reaches it. */
export function* readDocuments(inputs: readonly string[], onComments?: (text: string) => void): Generator<Document> {
  for (const path of listFiles(inputs)) yield* documentsIn(path, onComments);
}

/** Like `readDocuments`, for one input that is known to be no folder. */
export function documentsIn(path: string, onComments?: (text: string) => void): Generator<Document> {
  const file = path === '-' ? STDIN : path;
  return parseDocuments(
    explained(file, () => readBytes(path, file)),
    file,
    onComments,
  );
}

/** The text of a file that `readDocuments` has read, by the name that its documents have. */
export function textOf(file: string): string {
  return (piped.get(file) ?? explained(file, () => readBytes(file, file))).toString();
}

/** Replaces each folder with the YAML and JSON files under it, sorted by name. */
export function listFiles(inputs: readonly string[], { honoursGitignore = true } = {}): string[] {
  return inputs.flatMap((input) => {
    if (input === '-' || !isFolder(input)) return [input];
    const wants = (name: string): boolean => MANIFEST_NAME.test(name);
    const { files, unreadableFolders, strays } = walk(input, { wants, enters: isProjectFolder, honoursGitignore });
    const [unread] = [...unreadableFolders, ...strays];
    if (unread || !files.length) throw unread ?? noManifestsIn(input);
    return files;
  });
}

export function noManifestsIn(folder: string): InputError {
  return new InputError(folder, undefined, 'the folder holds no .yaml, .yml or .json file');
}

function readBytes(path: string, file: string): Buffer {
  const descriptor = path === '-' ? 0 : openSync(path, 'r');
  try {
    const stats = fstatSync(descriptor);
    if (stats.size <= LIMITS.fileBytes) {
      const bytes = stats.isFile() ? readFileSync(descriptor) : readPipe(descriptor);
      if (!stats.isFile()) piped.set(file, bytes);
      if (bytes.length <= LIMITS.fileBytes) return bytes;
    }
    throw new InputError(file, undefined, tooLarge('file', LIMITS.fileBytes));
  } finally {
    if (path !== '-') closeSync(descriptor);
  }
}

/** Stops one byte past the limit, since a pipe may never end. The part of the buffer that stays unused takes no memory. */
function readPipe(descriptor: number): Buffer {
  const buffer = Buffer.allocUnsafe(LIMITS.fileBytes + 1);
  let length = 0;
  for (let count = 1; count && length < buffer.length; length += count) {
    count = readWhenReady(descriptor, buffer.subarray(length));
  }
  return buffer.subarray(0, length);
}

/** Standard input may be a non-blocking pipe whose writer is slower than we are. */
function readWhenReady(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}
