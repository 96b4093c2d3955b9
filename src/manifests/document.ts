import { getSystemErrorMap } from 'node:util';
import { KeyPath } from './values';

/** One YAML or JSON document. */
export interface Document<T = unknown> {
  /** The path as the user gave it, or `<stdin>`. */
  readonly file: string;
  /** Plain data that shares nothing. Integers beyond 2^53 are `bigint`, which `toJson` and `toYaml` can write. */
  readonly value: T;
  /** The text that it was read from, comments included. An item of a List has none. */
  readonly source?: string;
  /** The line of the key or item at `path`, or else of the nearest one above. The first call parses again. */
  lineOf(path?: KeyPath): number;
  /** The keys that stand again in their mapping, and so undo an earlier one. Shares its parse with `lineOf`. */
  repeatedKeys?(): RepeatedKey[];
}

export interface RepeatedKey {
  readonly key: string;
  readonly line: number;
}

/** Bad input. The message starts with `file:line:` and quotes no content, which may hold credentials. */
export class InputError extends Error {
  constructor(
    public readonly file: string,
    public readonly line: number | undefined,
    public readonly reason: string,
  ) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${reason}`);
  }
}

/** The input is a template that has not been rendered. */
export class TemplateError extends InputError {}

export function errorAt(document: Document, path: KeyPath, reason: string): InputError {
  return new InputError(document.file, document.lineOf(path), reason);
}

/** Nothing, if the input is bad. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Reports a failure of the file system as an error of that file. */
export function explained<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new InputError(file, undefined, reason) : error;
  }
}
