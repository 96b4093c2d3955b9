// The settings outside the subset that is read, each with a test of what it may change.
import { dirname } from 'node:path';
import { Build, listIn, Resource, Settings, withUnfollowed } from './resource';
import { isMapping } from '../../manifests';
import { pathOfText, valueAt } from '../data';
import { Repository } from '../files/repository';
import { matchesWhole } from '../patterns';
import { partOf, Source } from '../source';

/** The keys of a kustomization that are read, or tested below, or that change no object. */
const KNOWN_KEYS = [
  ...['apiVersion', 'kind', 'metadata', 'resources', 'bases', 'components', 'helmCharts', 'helmGlobals', 'generators'],
  ...['configMapGenerator', 'secretGenerator', 'generatorOptions', 'namespace', 'namePrefix', 'nameSuffix'],
  ...['labels', 'commonLabels', 'commonAnnotations', 'patches', 'patchesStrategicMerge', 'patchesJson6902'],
  ...['replacements', 'images', 'replicas', 'vars', 'configurations', 'validators', 'sortOptions', 'buildMetadata'],
];

/** Of what a chart renders, only the namespace is followed. */
const CHANGES_OF_CHARTS = [
  ...['namePrefix', 'nameSuffix', 'images', 'replicas', 'replacements', 'vars'],
  ...['commonLabels', 'labels', 'commonAnnotations', 'commonMetadata'],
];

/** References that stay paired with what they name. */
const PAIRED = /^spec\/(valuesFrom|chartRef|chart\/spec\/sourceRef|postBuild\/substituteFrom|sourceRef)\b/;

interface Unfollowed {
  readonly setting: Source;
  readonly touches: (resource: Resource) => boolean;
}

export function unknownSettingsIn(kustomization: Source): Source[] {
  const keys = isMapping(kustomization.value) ? Object.keys(kustomization.value) : [];
  return keys
    .filter((key) => !KNOWN_KEYS.includes(key))
    .map((key) => partOf(kustomization, key))
    .filter(isSet);
}

export function withUnfollowedSettings(build: Build, settings: Settings, repository: Repository): Build {
  const whole = (key: string): Source[] => settings.map((one) => partOf(one, key)).filter(isSet);
  const unfollowed: Unfollowed[] = [
    ...listIn(settings, 'images').map((setting) => ({ setting, touches: hasImage(setting.value) })),
    ...listIn(settings, 'replicas').map((setting) => ({
      setting,
      touches: ({ value }: Resource) => String(value.metadata?.name).includes(setting.value?.name),
    })),
    ...whole('vars').map((setting) => ({
      setting,
      touches: ({ value }: Resource) => !!pathOfText(value, (text) => text.includes('$(')),
    })),
    ...listIn(settings, 'labels').map((setting) => ({ setting, touches: hasField(setting.value?.fields) })),
    ...build.configurations.map((setting) => {
      const file = repository.open(repository.within(dirname(setting.file), setting.value));
      return { setting, touches: file?.source ? hasField(file.source.value) : () => true };
    }),
  ];
  const touching = (one: Resource): Source[] =>
    unfollowed
      .filter(({ setting, touches }) => !one.unfollowed?.includes(setting) && touches(one))
      .map(({ setting }) => setting);
  const ofCharts = build.charts.length ? CHANGES_OF_CHARTS.flatMap(whole) : [];
  return {
    ...build,
    resources: build.resources.map((one) => withUnfollowed(one, ...touching(one))),
    charts: build.charts.map((chart) => withUnfollowed(chart, ...ofCharts)),
  };
}

function isSet({ value }: Source): boolean {
  return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : !!value;
}

/** Argo CD writes an entry as `name=image` or `name:tag`. */
function hasImage(entry: any): Unfollowed['touches'] {
  const name = typeof entry === 'string' ? entry.replace(/=.*|(:[\w.-]+)?(@.*)?$/, '') : entry?.name;
  const isImage = (text: string): boolean => matchesWhole(`${name}(:[\\w.{}-]*)?(@.*)?`, text) !== false;
  const holds = (value: unknown): boolean =>
    typeof value === 'object' &&
    Object.entries(value ?? {}).some(([key, field]) =>
      key === 'image' && typeof field === 'string' ? isImage(field) : holds(field),
    );
  return ({ value }) => holds(value.spec);
}

/** `specs` holds Kustomize's field specifications, `{ kind, path, create }`, at any depth. */
function hasField(specs: unknown): Unfollowed['touches'] {
  const found = (value: any): any[] =>
    typeof value?.path === 'string'
      ? [value]
      : typeof value === 'object'
        ? Object.values(value ?? {}).flatMap(found)
        : [];
  const fields = found(specs).filter(({ path }) => !PAIRED.test(path));
  const exists = (value: unknown, [key, ...rest]: string[]): boolean =>
    key === undefined ? value !== undefined : [value].flat().some((one) => exists(valueAt(one, [key]), rest));
  return ({ value }) =>
    fields.some(
      ({ kind = value.kind, path, create }) =>
        kind === value.kind && (create || exists(value, path.replaceAll('[]', '').split('/'))),
    );
}
