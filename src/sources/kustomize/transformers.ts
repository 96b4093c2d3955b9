import { EARLY_PATCHES, LATE_PATCHES, withPatches } from './patches';
import { withReplacements } from './replacements';
import { Build, idsOf, listIn, Resource, Settings, textIn } from './resource';
import { isClusterScoped } from './selectors';
import { withUnfollowedSettings } from './unfollowed';
import { isMapping } from '../../manifests';
import { valueAt, withValue } from '../data';
import { Repository } from '../files/repository';
import { itemsOf, textAt } from '../source';

/** What a kustomization does to its resources, in Kustomize's order. */
export function transformed(build: Build, settings: Settings, repository: Repository): Build {
  const patched = withPatches(build, listIn(settings, ...EARLY_PATCHES), repository);
  const namespace = textIn(settings, 'namespace', 'targetNamespace');
  const own = (key: string): unknown[] => settings.map(({ value }) => value?.[key]);
  const labels = [...listIn(settings, 'labels').map(({ value }) => value?.pairs), ...own('commonLabels')];
  const moved = patched.resources.map((one) => (namespace ? inNamespace(one, namespace) : one));
  const resources = renamed(moved, textIn(settings, 'namePrefix') ?? '', textIn(settings, 'nameSuffix') ?? '').map(
    (one) => withMarks(withMarks(one, 'labels', labels), 'annotations', own('commonAnnotations')),
  );
  const charts = patched.charts.map((chart) => ({ ...chart, namespace: namespace ?? chart.namespace }));
  const late = withPatches({ ...patched, resources, charts }, listIn(settings, ...LATE_PATCHES), repository);
  const marked = withUnfollowedSettings(late, settings, repository);
  return { ...marked, resources: withReplacements(marked.resources, settings, repository) };
}

/** Adds sets of labels or annotations to a resource's own. */
export function withMarks(resource: Resource, key: 'labels' | 'annotations', sets: unknown[]): Resource {
  const added = sets.filter(isMapping);
  if (!added.length) return resource;
  const marks = Object.assign({}, valueAt(resource.value, ['metadata', key]), ...added);
  return { ...resource, value: withValue(resource.value, ['metadata', key], marks) };
}

function inNamespace(resource: Resource, namespace: string): Resource {
  const { kind } = resource.value;
  if (isClusterScoped(kind) && kind !== 'Namespace') return resource;
  const value = withValue(resource.value, ['metadata', kind === 'Namespace' ? 'name' : 'namespace'], namespace);
  return { ...resource, value, formerIds: idsOf(resource) };
}

/**
 * Kustomize renames a HelmRelease's references along with what they name only under `configurations`. Without those the
 * release fails to install, so they are taken to be there.
 */
function renamed(resources: Resource[], prefix: string, suffix: string): Resource[] {
  if (!prefix && !suffix) return resources;
  const present = new Set(resources.map(({ value }) => `${value.kind}/${value.metadata?.name}`));
  return resources.map((resource) => {
    const name = textAt(resource, 'metadata.name');
    if (!name || resource.value.kind === 'Namespace') return resource;
    const references = [
      ['spec', 'chartRef'],
      ...itemsOf(resource, 'spec', 'valuesFrom').map((_, at) => ['spec', 'valuesFrom', at]),
    ];
    const value = references.reduce(
      (object, path) => {
        const { kind, name: referred } = valueAt(object, path) ?? {};
        return present.has(`${kind}/${referred}`)
          ? withValue(object, [...path, 'name'], prefix + referred + suffix)
          : object;
      },
      withValue(resource.value, ['metadata', 'name'], prefix + name + suffix),
    );
    const ids = idsOf(resource);
    const between = prefix && suffix ? [{ ...ids.at(-1), name: prefix + name }] : [];
    return { ...resource, value, formerIds: [...ids, ...between] };
  });
}
