import { dirname } from 'node:path';
import { Document, errorAt, InputError } from '../../manifests';
import { headerIn } from '../../manifests/header';
import { isKustomization } from '../../manifests/kustomization';
import { documentsIn, MANIFEST_NAME, noManifestsIn, textOf } from '../../manifests/read';
import { isFolder, isHidden, walk } from '../../manifests/walk';
import { Log } from '../client/cluster';

const NOT_A_MANIFEST = 'construct-metadata.json';
/** The fields of a kustomization that change no object. */
const PLAIN_FIELDS = ['apiVersion', 'kind', 'metadata', 'resources', 'bases', 'sortOptions'];

export interface FolderOptions {
  /** For a folder that is only compared with. */
  readonly mayBeEmpty?: boolean;
  /** Receives the kubeconfig context of each file that names one. */
  readonly onContext?: (context: string) => void;
}

/**
 * The documents under a folder, less those that are meant for cdk8s or Kustomize. Pruning deletes whatever is not among
 * them, so a folder that cannot be read whole is refused.
 */
export function* documentsUnder(directory: string, report?: Log, options: FolderOptions = {}): Generator<Document> {
  const { mayBeEmpty, onContext } = options;
  const isOneFile = directory === '-' || !isFolder(directory);
  const files = isOneFile ? [directory] : filesUnder(directory);
  if (!files.length && !mayBeEmpty) throw noManifestsIn(directory);

  const clusterFolders = new Map<string, string>();
  for (const file of files) {
    const noteCluster = (text = ''): void => {
      const { cluster, context } = headerIn(text) ?? {};
      if (context) onContext?.(context);
      if (cluster) clusterFolders.set(cluster, isOneFile ? cluster : dirname(file));
    };
    let isEmptyFile = true;
    for (const document of documentsIn(file, noteCluster)) {
      isEmptyFile = false;
      noteCluster(document.source);
      if (isKustomization(document)) skipKustomization(document, report);
      else yield document;
    }
    if (isEmptyFile && !isOneFile && !mayBeEmpty) refuseBlank(file);
  }
  if (clusterFolders.size > 1) {
    const folders = [...clusterFolders.values()].join(', ');
    const reason = `this holds the manifests of ${clusterFolders.size} clusters (${folders}); name one cluster's folder`;
    throw new InputError(directory, undefined, reason);
  }
}

function filesUnder(folder: string): string[] {
  const { files, unreadableFolders, strays } = walk(folder, {
    wants: (name) => MANIFEST_NAME.test(name) && name !== NOT_A_MANIFEST,
    enters: (name) => !isHidden(name),
    followsLinks: true,
  });
  const [unread] = [...unreadableFolders, ...strays];
  if (!unread) return files;
  throw new InputError(
    unread.file,
    undefined,
    `${unread.reason}, so ${folder} cannot be read whole; mend or remove it`,
  );
}

/** A full disk or a failed command leaves such a file. The library has cdk8s write a comment for an empty chart. */
function refuseBlank(file: string): void {
  if (textOf(file).trim()) return;
  const fix = 'synthesise again; if it is meant to hold nothing, delete it or put a comment in it';
  throw new InputError(file, undefined, `the file is empty, so its objects may have been lost; ${fix}`);
}

function skipKustomization(document: Document, report?: Log): void {
  const [field] =
    Object.entries(document.value ?? {}).find(([key, value]) => !PLAIN_FIELDS.includes(key) && !isEmpty(value)) ?? [];
  if (field) {
    const reason = `"${field}" changes the objects, and this command does not run Kustomize; give it the output of "kubectl kustomize"`;
    throw errorAt(document, [field], reason);
  }
  report?.(`Skipping ${document.file}: every manifest under the folder is read, whatever it lists`);
}

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && !Object.keys(value).length);
}
