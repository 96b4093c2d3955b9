import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { Document, errorAt, InputError, readDocuments } from '../../manifests';
import { isKustomization } from '../../manifests/kustomization';
import { explained, MANIFEST_NAME } from '../../manifests/read';
import { Log } from '../client/cluster';

const NOT_A_MANIFEST = 'construct-metadata.json';
/** The fields of a kustomization that change no object. */
const PLAIN_FIELDS = ['apiVersion', 'kind', 'metadata', 'resources', 'bases', 'sortOptions'];

/** The documents under a folder, less those that are meant for cdk8s or Kustomize. */
export function* documentsUnder(directory: string, report?: Log, mayBeEmpty = false): Generator<Document> {
  const isFolder = directory !== '-' && explained(directory, () => statSync(directory).isDirectory());
  const files = isFolder ? filesUnder(directory, new Set(), report) : [directory];
  if (!files.length && !mayBeEmpty) {
    throw new InputError(directory, undefined, 'the folder holds no .yaml, .yml or .json file');
  }
  for (const document of readDocuments(files)) {
    if (!isKustomization(document)) {
      yield document;
      continue;
    }
    const [field] =
      Object.entries(document.value ?? {}).find(([key, value]) => !PLAIN_FIELDS.includes(key) && !isEmpty(value)) ?? [];
    if (field) {
      const reason = `"${field}" changes the objects, and this command does not run Kustomize; give it the output of "kubectl kustomize"`;
      throw errorAt(document, [field], reason);
    }
    report?.(`Skipping ${document.file}: every manifest under the folder is read, whatever it lists`);
  }
}

/** Follows links. One that leads back up is a loop, and would also bring in the folder's neighbours. */
function filesUnder(folder: string, visited: Set<string>, report?: Log): string[] {
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  const [root = real] = visited;
  if (root.startsWith(join(real, sep))) {
    report?.(`warning: skipping ${folder}, a link to a folder above the manifests`);
    return [];
  }
  visited.add(real);
  return explained(folder, () => readdirSync(folder))
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      const exists = existsSync(path);
      if (exists && statSync(path).isDirectory()) return name.startsWith('.') ? [] : filesUnder(path, visited, report);
      if (MANIFEST_NAME.test(name)) return name === NOT_A_MANIFEST ? [] : [path];
      if (!exists) report?.(`warning: skipping ${path}, a link that leads nowhere`);
      return [];
    });
}

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && !Object.keys(value).length);
}
