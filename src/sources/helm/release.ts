import { Mapping } from '../../manifests/values';
import { PlacedFinding } from '../../rules/finding';
import { Path } from '../../rules/problem';
import { Chart } from '../charts/chart';
import { Key, overlay, textsIn, valueAt, withValue } from '../data';
import { Source } from '../source';

/** A values file, or with `at` one value that is set as `helm --set` does. */
export interface Layer extends Source {
  readonly at?: Key[];
  /** Top-level keys that hold an anchor which the file uses. */
  readonly anchorKeys?: string[];
  readonly isSecret?: boolean;
}

/** Values that a release takes from something which is not among the inputs. */
export interface AbsentLayer {
  /** Where the release refers to it. */
  readonly reference: Source;
  /** Such as `the Secret "runner-values"`. */
  readonly what: string;
  /** The one value that it sets. */
  readonly at?: Key[];
  /** The file that it is, as the release names it. */
  readonly file?: string;
  /** Where that file is, if it is in the repository. It is read once the release has turned out to be one of ours. */
  readonly path?: string;
  /** Whether a values file beside the release may stand in for it. */
  readonly mayLieBeside?: boolean;
  readonly isSecret?: boolean;
  /** Whether the file is there, but cannot be read. It has a finding of its own. */
  readonly isUnread?: boolean;
}

/** From the bottom up. */
export type Layers = (Layer | AbsentLayer)[];

/** One installation of a chart. */
export interface Release {
  readonly chart: Chart;
  readonly name?: string;
  /** For a release without a name: one after its file or folder. */
  readonly suggestedName?: string;
  readonly namespace?: string;
  /** The selector of a Deployment that runs, which no later manifest may change. */
  readonly selector?: Record<string, string>;
  /** The chart's version, where one is pinned. */
  readonly version?: Source<string>;
  /** The lowest version that a range of versions admits. */
  readonly lowestVersion?: string;
  readonly layers: Layers;
  /** The HelmRelease or Application, or else the first values file. */
  readonly origin: Source;
  /** Whether a tool or a script installs it, so that the files show all its values. */
  readonly isWrapped?: boolean;
  /** Whether Helm can look into the cluster as it renders the chart. Unset where the files do not show that. */
  readonly seesCluster?: boolean;
  /** Settings of that tool which change the chart's objects after Helm. */
  readonly patches?: Source[];
  /** Whether it comes from a second values file of a chart whose own values.yaml makes releases too. */
  readonly isVariant?: boolean;
}

/** Stands for a value that an `AbsentLayer` sets. It passes for a name, a number in quotes and a credential. */
export const ABSENT_VALUE = '0000000000';

export function isAbsent(layer: Layer | AbsentLayer): layer is AbsentLayer {
  return 'reference' in layer;
}

/** Values from a file, with what is known of the reference to it. */
export function inPlaceOf({ isSecret, reference }: AbsentLayer, layer: Layer): Layer {
  return { ...layer, isSecret, caveats: reference.caveats };
}

/** What the user's layers add up to, without the chart's own values. */
export function valuesOf({ layers, origin }: Pick<Release, 'layers' | 'origin'>): Source<Mapping> {
  const present = layers.flatMap((layer): Layer[] => {
    if (!isAbsent(layer)) return [layer];
    return layer.at && isCredential(layer.at) ? [{ ...layer.reference, at: layer.at, value: ABSENT_VALUE }] : [];
  });
  const lay = (base: unknown, { at, value }: Layer): unknown =>
    at ? withValue(base, at, value) : overlay(base, value);
  const trees = present.map((layer) => lay({}, layer));

  const locate: Source['locate'] = (path) => {
    const depths = trees.map((tree) => depthIn(tree, path));
    const layer = present[depths.lastIndexOf(Math.max(...depths))];
    if (!layer) return { ...origin.locate([]), path };
    return layer.at ? { ...layer.locate([]), path } : layer.locate(path);
  };
  const secrets = new Set(present.flatMap(({ isSecret, value }) => (isSecret ? [...textsIn(value)] : [])));
  return { value: present.reduce(lay, {}) as Mapping, file: origin.file, isFound: origin.isFound, secrets, locate };
}

export function caveatsOf({ origin, layers, version }: Release): PlacedFinding[] {
  const sources = [origin, version, ...layers.map((layer) => (isAbsent(layer) ? layer.reference : layer))];
  return sources.flatMap((source) => source?.caveats ?? []);
}

/** Whether it has values, or changes, that the files do not show. */
export function isPartial(release: Release): boolean {
  const isUnseen = (layer: Layer | AbsentLayer): boolean => isAbsent(layer) && !(layer.at && isCredential(layer.at));
  return release.layers.some(isUnseen) || caveatsOf(release).length > 0;
}

export function isCredential(path: readonly Key[]): boolean {
  return /^(github_(token|app_\w+|\w+_(password|token))|privateKey|integrationId)$/.test(String(path.at(-1)));
}

/** How much of a path exists. A list counts as found, since it replaces the lists below it whole. */
function depthIn(tree: unknown, path: Path): number {
  let [value, depth] = [tree, 0];
  while (depth < path.length && !Array.isArray(value) && (value = valueAt(value, [path[depth]])) !== undefined) depth++;
  return depth;
}
