import { relative, sep } from 'node:path';
import { isFile, isFolder } from '../../manifests/walk';
import { Chart } from '../charts/chart';
import { Repository } from '../files/repository';
import { chartAt, Installation } from '../helm/installer';
import { fileLayer, inlineLayers, parseSetKey, setLayer } from '../helm/layers';
import { Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { matchesGlob } from '../patterns';
import { itemsOf, partOf, Source, textAt } from '../source';

/** A path with a wildcard, unless it is a URL or holds a `{{` marker. */
const GLOB = /^(?!.*:\/\/|.*\{\{).*[*?[]/;

export function isArgo({ value }: Source, kind: 'Application' | 'ApplicationSet'): boolean {
  return value.kind === kind && value.apiVersion.startsWith('argoproj.io/');
}

export function sourcesOf(application: Source): Source[] {
  const spec = partOf(application, 'spec');
  return spec.value?.sources ? itemsOf(spec, 'sources') : [partOf(spec, 'source')];
}

/** The cluster that an Application deploys to. Argo CD's own is the one that its file is deployed to. */
export function destinationOf(application: Source): string | undefined {
  const named = textAt(application, 'spec.destination.name') ?? textAt(application, 'spec.destination.server');
  return named && !/^in-cluster$|\/\/kubernetes\.default/.test(named) ? named : application.cluster;
}

/** The folder that a source has in this repository. */
function folderOf(source: Source, repository: Repository): string | undefined {
  if (source.value?.chart || textAt(source, 'repoURL')?.startsWith('oci:')) return undefined;
  return repository.fromRoot(source.file, source.value?.path);
}

export function argoInstallations(application: Source, repository: Repository, given?: Chart): Installation[] {
  const origin = { ...application, cluster: destinationOf(application) };
  return sourcesOf(origin).map((source) => {
    const helm = partOf(source, 'helm');
    const folder = folderOf(source, repository);
    const registry = textAt(source, 'repoURL')?.match(/^oci:.*/)?.[0];
    // A folder of that name in a Git repository may hold anything.
    const address = textAt(source, 'chart') ?? (chartAt(registry) && registry);
    return {
      address,
      folder,
      fallback: helm.value ? given : undefined,
      name: textAt(helm, 'releaseName') ?? textAt(origin, 'metadata.name'),
      namespace: textAt(helm, 'namespace') ?? textAt(origin, 'spec.destination.namespace'),
      ...(address && versionsOf(partOf(source, 'targetRevision'))),
      patches: helm.value?.fileParameters ? [partOf(helm, 'fileParameters')] : [],
      layers: () => layersOf(helm, folder, repository),
      origin,
      isWrapped: true,
      seesCluster: false,
    };
  });
}

function layersOf(helm: Source, folder: string | undefined, repository: Repository): Layers {
  const files = itemsOf(helm, 'valueFiles').flatMap((file) => {
    const [, fromRoot] = /^(?:\$[\w-]+)?\/(.*)/.exec(String(file.value)) ?? [];
    if (GLOB.test(file.value)) {
      return layersOfGlob(file, fromRoot, folder, repository, helm.value.ignoreMissingValueFiles);
    }
    const path = fromRoot ? repository.fromRoot(helm.file, fromRoot) : folder && repository.within(folder, file.value);
    const isIgnored = helm.value.ignoreMissingValueFiles && !fromRoot && path && !isFile(path);
    return isIgnored ? [] : [fileLayer(file, path)];
  });
  const parameters = itemsOf(helm, 'parameters').map((parameter) => {
    const { value, forceString } = parameter.value ?? {};
    return setLayer(parameter, parseSetKey(partOf(parameter, 'name')), String(value ?? ''), forceString === true);
  });
  // Argo CD reads `values` only where there is no `valuesObject`.
  return [...files, ...inlineLayers(partOf(helm, helm.value?.valuesObject ? 'valuesObject' : 'values')), ...parameters];
}

/** Argo CD takes the files that a glob matches in the order of their names. */
function layersOfGlob(
  file: Source,
  fromRoot: string | undefined,
  folder: string | undefined,
  repository: Repository,
  mayBeEmpty: unknown,
): Layers {
  const [, start, glob] = /^((?:[^*?[{/]*\/)*)(.*)/s.exec(fromRoot ?? file.value)!;
  const base = fromRoot ? repository.fromRoot(file.file, start || '.') : folder && repository.within(folder, start);
  const paths = base && isFolder(base) ? repository.filesUnder(base) : [];
  const matched = paths.filter((path) => matchesGlob(glob, relative(base!, path).split(sep).join('/')));
  if (matched.length || (base && mayBeEmpty)) return matched.map((path) => fileLayer(file, path));
  return [fileLayer(file, undefined)];
}
