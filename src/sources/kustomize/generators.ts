import { basename, dirname } from 'node:path';
import { idsOf, Resource } from './resource';
import { textOf } from '../../manifests/read';
import { valueAt } from '../data';
import { Repository } from '../files/repository';
import { itemsOf, Source, textAt } from '../source';

const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };

/** Adds the ConfigMaps and Secrets that a kustomization generates, or merges them into those of its bases. */
export function withGenerated(resources: Resource[], kustomization: Source, repository: Repository): Resource[] {
  const entries = Object.entries(GENERATORS).flatMap(([key, kind]) =>
    itemsOf(kustomization, key).map((entry) => ({ entry, kind })),
  );
  return entries.reduce((all, { entry, kind }) => {
    const { name, namespace, behavior } = entry.value ?? {};
    const base = ['merge', 'replace'].includes(behavior)
      ? all.find((one) => one.value.kind === kind && idsOf(one).some((id) => id.name === name))
      : undefined;
    const kept = behavior === 'merge' ? base : undefined;
    const pathOf = (path: unknown): string | undefined => repository.within(dirname(entry.file), path);
    const texts = (key: string): string[] => itemsOf(entry, key).map(({ value }) => String(value));

    const envFiles = [...texts('envs'), textAt(entry, 'env')].flatMap((path) => repository.open(pathOf(path)) ?? []);
    const lines = envFiles.flatMap((file) => textOf(file.name).match(/(?<=^[\ufeff \t]{0,80})[\w.-]+=.*/gm) ?? []);
    const literals = texts('literals').map((literal) => literal.replace(/=(["'])(.*)\1$/s, '=$2'));
    const data = Object.fromEntries([...lines, ...literals].map((pair) => pair.split(/=(.*)/s)));
    const files = texts('files').map((file) => (file.includes('=') ? file.split('=') : [basename(file), file]));
    const generatedFrom = {
      ...Object.fromEntries(Object.entries(kept?.generatedFrom ?? {}).filter(([key]) => !Object.hasOwn(data, key))),
      ...Object.fromEntries(files.map(([key, path]) => [key, pathOf(path)])),
    };
    // A file that an overlay replaces is no release of its own either.
    for (const path of Object.values(base?.generatedFrom ?? {})) {
      const file = repository.open(path);
      if (file) file.isPartOfAnother = file.isHandled = true;
    }

    const field = kind === 'Secret' ? 'stringData' : 'data';
    const marks = (key: string): object => ({
      ...base?.value.metadata[key],
      ...valueAt(kustomization.value, ['generatorOptions', key]),
      ...valueAt(entry.value, ['options', key]),
    });
    const metadata = {
      name,
      namespace,
      ...base?.value.metadata,
      labels: marks('labels'),
      annotations: marks('annotations'),
    };
    const old = Object.entries(kept?.value[field] ?? {}).filter(([key]) => !Object.hasOwn(generatedFrom, key));
    const value = {
      ...kept?.value,
      apiVersion: 'v1',
      kind,
      metadata,
      [field]: { ...Object.fromEntries(old), ...data },
    };
    const { formerIds, unfollowed } = base ?? {};
    return [...all.filter((one) => one !== base), { ...entry, value, generatedFrom, formerIds, unfollowed }];
  }, resources);
}

export function generatedFile(holder: Resource, key: string): string | undefined {
  // A patch may have set the key since.
  return valueAt(holder.value, ['data', key]) === undefined ? valueAt(holder.generatedFrom, [key]) : undefined;
}
