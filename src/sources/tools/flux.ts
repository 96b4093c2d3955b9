import { createHash } from 'node:crypto';
import { isMapping, setKey } from '../../manifests/values';
import { show } from '../../rules/problem';
import { chartNamed } from '../charts';
import { Chart } from '../charts/chart';
import { Key, overlay, valueAt, withValue } from '../data';
import { Lookup } from '../files/lookup';
import { Repository } from '../files/repository';
import { chartAt, Installation } from '../helm/installer';
import {
  fileLayer,
  inlineLayers,
  layersInText,
  parseSetKey,
  refusal,
  SET_COMMA,
  SET_LIST,
  setLayer,
} from '../helm/layers';
import { isAbsent, isCredential, Layer, Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { generatedFile } from '../kustomize/generators';
import { itemsOf, partOf, Source, textAt } from '../source';

const LONGEST_RELEASE_NAME = 53;
const HASH_LENGTH = 12;

export function isHelmRelease({ value }: Source): boolean {
  return value.kind === 'HelmRelease' && value.apiVersion.startsWith('helm.toolkit.fluxcd.io/');
}

export function isFluxKustomization({ value }: Source): boolean {
  return value.kind === 'Kustomization' && value.apiVersion.startsWith('kustomize.toolkit.fluxcd.io/') && !!value.spec;
}

export function fluxInstallation(origin: Source, repository: Repository, lookup: Lookup, given?: Chart): Installation {
  const spec = partOf(origin, 'spec');
  const reference = spec.value?.chartRef;
  const referred = reference && lookup.find(reference.kind, reference.name, origin);
  const chartSpec = referred ? partOf(referred, 'spec') : partOf(spec, 'chart', 'spec');
  const address = textAt(chartSpec, 'url') ?? textAt(chartSpec, 'chart');
  // A path may lead to a copy of one of our charts under any name.
  const isPath = !!address && !address.includes('://') && /^\.|\//.test(address);
  const hint = textAt(spec, 'chartRef.name');
  const target = textAt(spec, 'targetNamespace');
  const versions = ['version', 'ref.semver', 'ref.tag'].find((key) => textAt(chartSpec, key)) ?? 'version';
  const cluster = textAt(spec, 'kubeConfig.secretRef.name') ?? origin.cluster;

  const layers = (): Layers => [
    ...(isPath ? itemsOf(chartSpec, 'valuesFiles') : []).map((file) =>
      fileLayer(file, repository.fromRoot(origin.file, file.value)),
    ),
    ...inFluxOrder(
      itemsOf(spec, 'valuesFrom').flatMap((entry) => referredLayers(entry, origin, lookup)),
      inlineLayers(partOf(spec, 'values')),
    ),
  ];
  return {
    address: isPath && !chartAt(address) ? undefined : address,
    folder: isPath ? repository.fromRoot(origin.file, address) : undefined,
    fallback: given ?? (hint?.startsWith('gha-') ? chartNamed(hint) : undefined),
    name: shortened(textAt(spec, 'releaseName') ?? [target, textAt(origin, 'metadata.name')].filter(Boolean).join('-')),
    namespace: target ?? textAt(origin, 'metadata.namespace'),
    ...versionsOf(partOf(chartSpec, ...versions.split('.'))),
    patches: ['postRenderers', 'commonMetadata'].map((key) => partOf(spec, key)).filter(({ value }) => value),
    layers,
    origin: { ...origin, cluster },
    isWrapped: true,
    seesCluster: true,
  };
}

function shortened(name: string): string {
  if (name.length <= LONGEST_RELEASE_NAME) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, LONGEST_RELEASE_NAME - HASH_LENGTH - 1)}-${hash}`;
}

function referredLayers(entry: Source, origin: Source, lookup: Lookup): Layers {
  const { kind, name, valuesKey = 'values.yaml', targetPath } = entry.value ?? {};
  const at = targetPath ? parseSetKey(partOf(entry, 'targetPath')) : undefined;
  const holder = lookup.find(kind, name, origin);
  const absent = {
    reference: entry,
    what: `the ${kind === 'Secret' ? kind : 'ConfigMap'} ${show(name)}`,
    at,
    isSecret: kind === 'Secret',
  };
  // What SOPS has encrypted is as good as absent.
  if (!holder || holder.value.sops) return [{ ...absent, mayLieBeside: true }];

  const { caveats } = holder;
  const path = generatedFile(holder, String(valuesKey));
  if (path) return [{ ...absent, reference: { ...entry, caveats }, path: at ? undefined : path }];
  for (const field of ['stringData', 'data']) {
    const stored = partOf(holder, field, String(valuesKey));
    if (typeof stored.value !== 'string') continue;
    const text = kind === 'Secret' && field === 'data' ? Buffer.from(stored.value, 'base64').toString() : stored.value;
    const layers = at ? [targetLayer(stored, at, text, entry.value.literal === true)] : layersInText(stored, text);
    return layers.map((layer) => ({ ...layer, caveats, isSecret: absent.isSecret }));
  }
  return entry.value.optional ? [] : [absent];
}

/** Flux hands the value to the parser of `helm --set`, or in quotes to that of `--set-string`. */
function targetLayer(stored: Source, at: Key[], text: string, isLiteral: boolean): Layer {
  if (isLiteral) return { ...stored, at, value: text };
  const isQuoted = /^(["']).*\1$/s.test(text);
  const value = isQuoted ? text.replace(/^["']+|(?<!["'])["']+$/g, '') : text;
  if (SET_COMMA.test(value) && !SET_LIST.test(value) && !isCredential(at)) {
    throw refusal(
      stored,
      'Flux takes a comma in this value as the start of another key; set literal: true beside targetPath',
    );
  }
  return setLayer(stored, at, value, isQuoted);
}

/**
 * Flux merges the inline values in before each `targetPath`, and again at the end. So they win, except where the value
 * was set in a mapping or list that the merge had not copied, but still shared with them. This does the same to see.
 */
function inFluxOrder(referred: Layers, inline: Layer[]): Layers {
  const own = structuredClone(inline.reduce<unknown>((merged, { value }) => overlay(merged, value), {}));
  let result: unknown = {};
  for (const [index, layer] of referred.entries()) {
    if (layer.at) setInPlace((result = overlay(result, own)), layer.at, Symbol.for(String(index)));
    else if (!isAbsent(layer)) result = overlay(result, structuredClone(layer.value));
  }
  result = overlay(result, own);
  const wins = ({ at }: Layers[0], index: number): boolean => !!at && valueAt(result, at) === Symbol.for(String(index));
  return [...referred.filter((layer, index) => !wins(layer, index)), ...inline, ...referred.filter(wins)];
}

function setInPlace(parent: any, [key, ...rest]: Key[], value: unknown): void {
  const child = valueAt(parent, [key]);
  // A list that has to grow is replaced.
  const fits = typeof rest[0] === 'number' ? Array.isArray(child) && rest[0] < child.length : isMapping(child);
  if (rest.length && fits) setInPlace(child, rest, value);
  else setKey(parent, String(key), withValue(child, rest, value));
}
