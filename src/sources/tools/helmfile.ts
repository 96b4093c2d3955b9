import { dirname } from 'node:path';
import { isKubernetesObject, isMapping } from '../../manifests';
import { isFolder } from '../../manifests/walk';
import { show } from '../../rules/problem';
import { mapTexts, valueAt } from '../data';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { chartAt, Installation } from '../helm/installer';
import { fileLayer, inlineLayers, parseSetKey, setLayer } from '../helm/layers';
import { Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { itemsOf, partOf, Source, sourceOf, textAt } from '../source';

const PATCH_FIELDS = ['jsonPatches', 'strategicMergePatches', 'transformers', 'postRenderer'];

/** Helmfile fills these in for each release. They are often written inside a marker of their own, which delays that. */
const RELEASE_FIELD = /(?:\{\{ *`)?\{\{ *\.Release\.(Name|Namespace) *\}\}(?:` *\}\})?/g;

export function isHelmfile(value: unknown): boolean {
  const releases = valueAt(value, 'releases');
  const isRelease = (release: unknown): unknown => valueAt(release, 'chart') ?? valueAt(release, 'inherit');
  return !isKubernetesObject(value) && Array.isArray(releases) && releases.some(isRelease);
}

/** A release of a Helmfile, with what its templates give it. */
export interface HelmfileRelease extends Installation {
  /** The field that says that it is not installed. */
  readonly off?: Source;
  /** The field that leaves that to an environment. */
  readonly condition?: Source;
}

export function helmfileReleases(file: InputFile, repository: Repository): HelmfileRelease[] {
  const documents = file.documents.map((document) => ({ ...sourceOf(document), isFound: !file.isNamed }));
  const context = documents.map((one) => textAt(one, 'helmDefaults.kubeContext')).find(Boolean);
  return documents.flatMap((document) =>
    itemsOf(document, 'releases').map((release): HelmfileRelease => {
      const all = fieldsOf(release, documents);
      const field = (key: string): Source => all(key).at(-1) ?? partOf(release, key);
      const items = (key: string): Source[] => all(key).flatMap((list) => itemsOf(list));
      const text = (key: string): string | undefined => textAt(field(key), '');
      const chart = text('chart');
      const path = repository.within(dirname(file.path), chart);
      const folder = path && isFolder(path) ? path : undefined;
      const [installed, condition] = [field('installed'), field('condition')];
      return {
        address: chart?.startsWith('.') && !chartAt(chart) ? undefined : chart,
        folder,
        name: text('name'),
        namespace: text('namespace'),
        ...versionsOf(field('version')),
        patches: PATCH_FIELDS.map(field).filter(({ value }) => value),
        layers: () => layersOf(items, dirname(file.path), repository),
        origin: { ...release, cluster: text('kubeContext') ?? context },
        isWrapped: true,
        seesCluster: true,
        off: installed.value === false ? installed : undefined,
        condition: [condition, installed, field('installedTemplate')].find(({ value }) => typeof value === 'string'),
      };
    }),
  );
}

/** A field in each template that a release inherits it from, and in the release. Lists add up; else the last counts. */
function fieldsOf(release: Source, documents: Source[]): (key: string) => Source[] {
  const written = (key: string): Source[] => {
    const templates = itemsOf(release, 'inherit')
      .filter(({ value }) => ![value?.except].flat().includes(key))
      .flatMap(({ value }) => documents.map((document) => partOf(document, 'templates', String(value?.template))));
    return [...templates, release].map((holder) => partOf(holder, key)).filter(({ value }) => value !== undefined);
  };
  const own = (marker: string, name: string): string => String(written(name.toLowerCase()).at(-1)?.value ?? marker);
  const filled = (text: string): string => text.replace(RELEASE_FIELD, own);
  return (key) => written(key).map((field) => ({ ...field, value: mapTexts(field.value, filled) }));
}

function layersOf(items: (key: string) => Source[], folder: string, repository: Repository): Layers {
  const values = [...items('valuesTemplate'), ...items('values')].flatMap((item): Layers =>
    isMapping(item.value) ? inlineLayers(item) : [fileLayer(item, repository.within(folder, item.value))],
  );
  const secrets = items('secrets').map((item) => ({
    reference: item,
    what: `the encrypted ${show(item.value)}`,
  }));
  const settings = ['setTemplate', 'set', 'setString'].flatMap((key) =>
    items(key).map((item) => {
      const at = parseSetKey(partOf(item, 'name'));
      const { value, values: list, file } = item.value ?? {};
      if (file) return { reference: item, what: `the file ${show(file)}`, at };
      const escaped = (one: unknown): string => String(one ?? '').replace(/[{},]/g, '\\$&');
      const text = Array.isArray(list) ? `{${list.map(escaped).join(',')}}` : escaped(value);
      return setLayer(item, at, text, key === 'setString');
    }),
  );
  return [...values, ...secrets, ...settings];
}
