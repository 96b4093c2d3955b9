import { dirname, join } from 'node:path';
import { RenderedChart } from './resource';
import { Repository } from '../files/repository';
import { fileLayer, inlineLayers } from '../helm/layers';
import { Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { itemsOf, partOf, Source, textAt } from '../source';

/** What `helm template` calls a release that it is given no name for. */
const UNNAMED_RELEASE = 'release-name';

export function helmChartsOf(kustomization: Source, repository: Repository): RenderedChart[] {
  const folder = dirname(kustomization.file);
  const home = textAt(kustomization, 'helmGlobals.chartHome') ?? 'charts';
  return itemsOf(kustomization, 'helmCharts').map((origin) => {
    const name = textAt(origin, 'name') ?? '';
    const file = (reference: Source): Layers =>
      reference.value ? [fileLayer(reference, repository.within(folder, reference.value))] : [];
    const layers = (): Layers => {
      const [stored, inline] = [file(partOf(origin, 'valuesFile')), inlineLayers(partOf(origin, 'valuesInline'))];
      const mode = inline.length ? origin.value.valuesMerge : undefined;
      const own = mode === 'replace' ? inline : mode === 'merge' ? [...inline, ...stored] : [...stored, ...inline];
      return [...own, ...itemsOf(origin, 'additionalValuesFiles').flatMap(file)];
    };
    return {
      address: name,
      folder: origin.value?.repo ? undefined : repository.within(folder, join(home, name)),
      name: textAt(origin, 'releaseName') ?? UNNAMED_RELEASE,
      unfollowed: origin.value?.nameTemplate && [partOf(origin, 'nameTemplate')],
      namespace: textAt(origin, 'namespace'),
      ...versionsOf(partOf(origin, 'version')),
      layers,
      origin,
      isWrapped: true,
      seesCluster: false,
    };
  });
}
