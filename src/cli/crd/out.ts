import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { listFiles } from '../../manifests';
import { Format } from '../../manifests/bundle';
import { explained } from '../../manifests/document';
import { isKustomizationFile, KUSTOMIZATION_FILES } from '../../manifests/kustomization';

export interface OutputFile {
  readonly input: string;
  readonly path: string;
  readonly format: Format;
  readonly keepsFormat: boolean;
}

/** Where `--out` puts each input file: under its own name, or its path within the folder that was given. */
export function outputFiles(inputs: string[], out: string, wanted?: Format): OutputFile[] {
  const isIn = (folder: string, path: string): boolean => `${resolve(path)}${sep}`.startsWith(resolve(folder) + sep);
  const files = new Map<string, OutputFile>();
  for (const given of inputs) {
    for (const input of listFiles([given])) {
      // What an earlier run wrote into a subfolder is no input.
      if (isIn(out, input) && !isIn(out, given)) continue;
      const name = input === '-' ? 'stdin.yaml' : relative(given, input) || basename(input);
      const ownFormat = /\.json$/i.test(name) ? 'json' : 'yaml';
      const format = wanted ?? ownFormat;
      const path = join(out, format === ownFormat ? name : `${name.replace(/\.(?:ya?ml|json)$/i, '')}.${format}`);
      const other = files.get(path)?.input;
      if (other) throw new Error(`${other} and ${input} would both be written to ${path}; give their common folder`);
      files.set(path, { input, path, format, keepsFormat: format === ownFormat });
    }
  }
  return [...files.values()];
}

/** Whether the file is a kustomization for a folder that has one already. */
export function replacesKustomization({ input, path }: OutputFile): boolean {
  const exists = (name: string): boolean => !!lstatSync(join(dirname(path), name), { throwIfNoEntry: false });
  return isKustomizationFile(input) && explained(path, () => KUSTOMIZATION_FILES.some(exists));
}
