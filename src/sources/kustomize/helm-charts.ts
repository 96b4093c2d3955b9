import { dirname, join } from 'node:path';
import { Resource } from './resource';
import { namespaceOf } from './transformers';
import { valueAt } from '../data';
import { Repository } from '../files/repository';
import { Installation } from '../helm/installer';
import { fileLayer, inlineLayers } from '../helm/layers';
import { Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { itemsOf, partOf, Source, textAt } from '../source';

/** An entry of `helmCharts`. */
export interface RenderedChart extends Installation, Pick<Resource, 'unfollowed'> {}

/** The kinds that our charts render. */
const RENDERED_KINDS = /AutoscalingRunnerSet|Deployment|ServiceAccount|Role|Secret/;

const CHANGES = [
  ...['namePrefix', 'nameSuffix', 'images', 'replicas', 'replacements', 'transformers'],
  ...['commonLabels', 'labels', 'commonAnnotations'],
];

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
      name: textAt(origin, 'releaseName'),
      namespace: textAt(origin, 'namespace'),
      ...versionsOf(partOf(origin, 'version')),
      layers,
      origin,
      isWrapped: true,
    };
  });
}

/** What a kustomization does to a chart's objects, of which only the namespace is followed. */
export function transformedChart(chart: RenderedChart, settings: Source): RenderedChart {
  const mayTouch = ({ value }: Source): boolean => {
    const kind = valueAt(value, 'target.kind') ?? /^kind: *(\w+)/m.exec(value?.patch ?? value)?.[1];
    return !kind || RENDERED_KINDS.test(kind);
  };
  const patches = ['patches', 'patchesStrategicMerge', 'patchesJson6902'].flatMap((key) => itemsOf(settings, key));
  const others = CHANGES.map((key) => partOf(settings, key)).filter(({ value }) => value);
  const unfollowed = [...(chart.unfollowed ?? []), ...patches.filter(mayTouch), ...others];
  return { ...chart, namespace: namespaceOf(settings) ?? chart.namespace, unfollowed };
}
