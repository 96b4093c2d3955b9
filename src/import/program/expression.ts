import { Key, valueAt } from '../../sources/data';

/** A call of one of the library's static methods, such as `GitHubScope.repository('acme', 'shop')`. */
export class Call {
  public readonly args: readonly unknown[];

  /** Unset arguments at the end are left out. */
  constructor(
    public readonly method: `${string}.${string}`,
    ...args: unknown[]
  ) {
    while (args.length && args.at(-1) === undefined) args.pop();
    this.args = args;
  }
}

/** A credential, which the program reads from the environment. */
export class Credential {
  /** The value in the input, if it had one. Private, so that it is never printed by accident. */
  readonly #value: string | undefined;

  /** `name` is the end of the variable's name, which starts with that of the construct. */
  constructor(
    public readonly name: string,
    value: string | undefined,
    /** With this, the program is tried out. The default passes for a token, an id, a key and a CA bundle. */
    public readonly standIn = '1234',
    public readonly isNumber = false,
  ) {
    this.#value = value;
  }

  public reveal(): string | undefined {
    return this.#value;
  }
}

/** A construct. As a value in the props of a later one, it stands for the variable that holds it. */
export class Declaration {
  constructor(
    /** A class, or a static method that takes a scope, an id and props. */
    public readonly maker: string,
    public readonly id: string,
    /** Plain data, `Call`s, `Credential`s and earlier `Declaration`s. Unset fields are left out. */
    public readonly props: Record<string, unknown>,
    /** Our own words only: nothing escapes it. */
    public readonly comment?: string,
  ) {}

  /** The same construct with other props. */
  public with(props: Record<string, unknown>): Declaration {
    return new Declaration(this.maker, this.id, props, this.comment);
  }
}

/** Calls `visit` for each part of an expression that is not plain data. Does not enter declarations. */
export function forEachNode(value: unknown, visit: (node: Call | Credential | Declaration) => void): void {
  if (value instanceof Call || value instanceof Credential || value instanceof Declaration) visit(value);
  if (typeof value !== 'object' || value === null || value instanceof Declaration) return;
  Object.values(value).forEach((part) => forEachNode(part, visit));
}

/** Gives each thing its wanted name, with a number after it where that is taken. */
export function uniqueNames<T>(wanted: Iterable<[T, string]>, separator = '', reserved: string[] = []): Map<T, string> {
  const taken = new Set(reserved);
  const counts = new Map<string, number>();
  const names = new Map<T, string>();
  for (const [thing, base] of wanted) {
    let name = base;
    while (!names.has(thing) && taken.has(name)) {
      counts.set(base, (counts.get(base) ?? 1) + 1);
      name = `${base}${separator}${counts.get(base)}`;
    }
    if (!names.has(thing)) names.set(thing, name);
    taken.add(name);
  }
  return names;
}

/** What props hold at a path. A factory's arguments have no names there, so any of them may be meant. */
export function valuesAt(value: unknown, keys: readonly Key[]): unknown[] {
  if (value instanceof Call) return value.args.flatMap((arg) => (typeof arg === 'string' ? arg : valuesAt(arg, keys)));
  return keys.length ? valuesAt(valueAt(value, [keys[0]]), keys.slice(1)) : [value];
}
