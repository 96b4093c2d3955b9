import { AbsentLayer, isCredential, Layer } from './release';
import { InputError, isMapping, parseDocuments } from '../../manifests';
import { Document } from '../../manifests/document';
import { Path, show } from '../../rules/problem';
import { Key } from '../data';
import { Source, sourceOf } from '../source';

/** The first line of `helm get values`, which parses as a key. */
const HELM_HEADINGS = ['USER-SUPPLIED VALUES', 'COMPUTED VALUES'];

/** Helm refuses a larger index in `--set`. */
const LARGEST_INDEX = 65536;

export const SET_LIST = /^\{.*\}$/s;
export const SET_COMMA = /(?<!\\),/;

export function layerOf(document: Document, outer?: Path, linesAbove?: number): Layer {
  const source = sourceOf(document, outer, linesAbove);
  if (!isMapping(source.value)) throw refusal(source, 'Helm values must be a mapping of keys to values');
  const entries = Object.entries(source.value).filter(([key]) => !HELM_HEADINGS.includes(key));
  return { ...source, value: Object.fromEntries(entries), anchorKeys: anchorKeysOf(document) };
}

/** Values that are written as text inside another object. Lines are exact for a block that starts with `|`. */
export function layersInText(holder: Source, text: string = holder.value): Layer[] {
  const { file, line, path } = holder.locate([]);
  try {
    return [...parseDocuments(text, file)].map((document) => layerOf(document, path, line));
  } catch (error) {
    if (!(error instanceof InputError) || error.line === undefined) throw error;
    throw new InputError(file, line + error.line, error.reason);
  }
}

function anchorKeysOf({ source = '' }: Document): string[] {
  const aliases = new Set(source.match(/(?<=[\s[,]\*)[\w.-]+/g));
  if (!aliases.size) return [];
  const holdsAnchor = (block: string): unknown => block.match(/(?<=\s&)[\w.-]+/g)?.some((name) => aliases.has(name));
  const blocks = source.split(/^(?=[^\s#-])/m).filter(holdsAnchor);
  return blocks.map((block) => block.split(':')[0].replace(/["']/g, ''));
}

/** Values that stand in another object, as a mapping or as text. */
export function inlineLayers(values: Source): Layer[] {
  if (values.value === undefined || values.value === null) return [];
  if (typeof values.value === 'string') return layersInText(values);
  if (!isMapping(values.value)) throw refusal(values, 'Helm values must be a mapping of keys to values');
  return [values];
}

/** A values file that a release names. `path` is where it would be. */
export function fileLayer(reference: Source, path: string | undefined): AbsentLayer {
  return { reference, what: `the file ${show(reference.value)}`, file: String(reference.value), path };
}

/** One value as `helm --set` or `--set-string` gives it. Helm keeps whole numbers exact, so an id may as well be text. */
export function setLayer(holder: Source, at: Key[], text: string, isText = false): Layer {
  if (isCredential(at)) return { ...holder, at, value: text };
  const scalar = (item: string): unknown => {
    const plain = item.replace(/\\(.)/gs, '$1');
    return isText ? plain : parseSetValue(plain);
  };
  return { ...holder, at, value: SET_LIST.test(text) ? text.slice(1, -1).split(SET_COMMA).map(scalar) : scalar(text) };
}

/** A key as `helm --set` takes it: `a.b[0].c`, with `\.` for a dot inside a name. */
export function parseSetKey(key: Source): Key[] {
  const parts = [...String(key.value).matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/g)];
  const path = parts.map(([, index, name]) => (index ? Number(index) : name.replace(/\\(.)/g, '$1')));
  const isTooLarge = path.length > 30 || path.some((part) => typeof part === 'number' && part > LARGEST_INDEX);
  if (typeof path[0] !== 'string' || isTooLarge) {
    throw refusal(key, 'not a key that Helm can set; write it like a.b[0].c');
  }
  return path;
}

function parseSetValue(text: string): unknown {
  if (/^(true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  return /^(0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text;
}

export function refusal(source: Source, reason: string): InputError {
  const { file, line } = source.locate([]);
  return new InputError(file, line, reason);
}
