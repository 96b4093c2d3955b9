import { keysOf, valueAt } from './data';
import { Document } from '../manifests/document';
import { Place, PlacedFinding } from '../rules/finding';
import { Path } from '../rules/problem';

/** Data that knows where each of its parts was written. */
export interface Source<T = any> {
  readonly value: T;
  readonly file: string;
  /** Whether it was found in a folder or through another file, not named. It may then be a template or a fragment. */
  readonly isFound?: boolean;
  /** The file from which its deployment starts, such as an overlay. One source can be deployed from several. */
  readonly entry?: string;
  /** The cluster that it goes to, where the files say. */
  readonly cluster?: string;
  /** Why it may not be deployed as it stands here. These are reported if it turns out to be about runners. */
  readonly caveats?: readonly PlacedFinding[];
  /** Those of its values that come from a Secret, as text. No finding and no app's source may quote them. */
  readonly secrets?: ReadonlySet<string>;
  locate(path: Path): Place;
}

/** `outer` is the path of a document that is written as text inside another. */
export function sourceOf(document: Document, outer: Path = [], linesAbove = 0): Source {
  const { file, value } = document;
  return {
    value,
    file,
    locate: (path) => ({ file, line: linesAbove + document.lineOf(keysOf(path)), path: [...outer, ...path] }),
  };
}

export function partOf(source: Source, ...at: Path): Source {
  const { file, isFound, entry, cluster, caveats, secrets } = source;
  const locate: Source['locate'] = (path) => source.locate([...at, ...path]);
  return { file, isFound, entry, cluster, caveats, secrets, value: valueAt(source.value, at), locate };
}

/** Tells apart what one file gives for several overlays or clusters. */
export function deploymentOf({ file, entry, cluster }: Source): string {
  return [file, entry, cluster].join('\n');
}

/** The text at a path, unless it is empty or something else. */
export function textAt(source: Source, where: string): string | undefined {
  const value = valueAt(source.value, where);
  return typeof value === 'string' && value ? value : undefined;
}

/** The items of the list at a path. Anything else has none. */
export function itemsOf(source: Source, ...at: Path): Source[] {
  const list = valueAt(source.value, at);
  return Array.isArray(list) ? list.map((_, index) => partOf(source, ...at, index)) : [];
}
