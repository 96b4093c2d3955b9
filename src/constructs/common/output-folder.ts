import { closeSync, mkdirSync, openSync, readFileSync, readSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { explained, ifReadable } from '../../manifests/document';
import { Header, headerIn, isUnedited, withHeader } from '../../manifests/header';
import { isSecret, writePrivateFile } from '../../manifests/private-files';
import { entriesOf, isFolder } from '../../manifests/walk';
import { toYamlStream } from '../../manifests/write';

/** More than a header takes. */
const START_BYTES = 2048;

export interface OutputFile extends Header {
  readonly objects: unknown[];
}

/** Writes the files, and then deletes those that an earlier run wrote and this one does not. */
export function writeOutput(folder: string, files: readonly OutputFile[]): void {
  const texts = files.map((file) => withHeader(file, toYamlStream(file.objects)));
  mkdirSync(folder, { recursive: true });
  files.forEach(({ name, objects }, index) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    (objects.some(isSecret) ? writePrivateFile : writeFileSync)(path, texts[index]);
  });
  const written = new Set(files.map(({ name }) => name));
  const removed = namesIn(folder).filter((name) => !written.has(name) && isStale(folder, name));
  for (const name of removed) rmSync(join(folder, name));
  const parents = new Set(removed.map(dirname));
  for (const { name, path, type } of entriesOf(folder)) {
    if (parents.has(name) && type.isDirectory() && !entriesOf(path).length) rmdirSync(path);
  }
}

/** The files in the folder and in its direct subfolders, which is as deep as any output type goes. */
function namesIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name, path, type }) => {
    if (!isFolder(path)) return type.isFile() ? [name] : [];
    const entries = ifReadable(() => entriesOf(path)) ?? [];
    return entries.filter((inner) => inner.type.isFile()).map((inner) => `${name}/${inner.name}`);
  });
}

/** A copy has another name in its header, and an edited file another checksum. Both are the user's. */
function isStale(folder: string, name: string): boolean {
  const path = join(folder, name);
  if (headerIn(ifReadable(() => explained(path, () => startOf(path))) ?? '')?.name !== name) return false;
  if (isUnedited(readFileSync(path, 'utf8'))) return true;
  console.warn(
    `warning: ${path} is from an earlier run, and stays because it was edited. Delete it, or its objects are ` +
      'applied with the rest. To keep it as your own, remove its "Written by FastApp" line.',
  );
  return false;
}

function startOf(path: string): string {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(START_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}
