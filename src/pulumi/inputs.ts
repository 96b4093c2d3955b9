import * as pulumi from '@pulumi/pulumi';
import { App } from 'cdk8s';
import { Construct } from 'constructs';
import type { KeyPath } from '../manifests';

/** A value such as `GitHubAuth.token(…)`, which is built once Pulumi has resolved its arguments. */
export interface Deferred<T> {
  // Plain fields, since `pulumi.output` and `pulumi.secret` copy objects without their prototype or symbols.
  readonly __build: (app: App, ...args: any[]) => T;
  /** A function, so that logging or exporting the value does not show a credential. */
  readonly __args: () => readonly unknown[];
}

export function deferred<T>(build: Deferred<T>['__build'], ...args: unknown[]): Deferred<T> {
  return { __build: build, __args: () => args };
}

/** One input value that is secret, or not known until the update runs. */
export class HiddenInput {
  constructor(
    public readonly path: KeyPath,
    public readonly value: unknown,
    public readonly isKnown: boolean,
    public readonly isSecret: boolean,
  ) {}

  /** The path as a user would write it: `tolerations[0].key`. */
  public get label(): string {
    return this.path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at ? `.${key}` : key)).join('');
  }
}

/** A component's arguments once every Output and Promise in them has settled. */
export interface ResolvedInputs {
  readonly hiddenInputs: readonly HiddenInput[];
  /** The texts and numbers that are neither secret nor unknown. */
  readonly plainValues: readonly (string | number)[];
  /** The Outputs that were met, for their dependencies. */
  readonly outputs: readonly pulumi.Output<unknown>[];
  /** The arguments as plain props, with `substitutes` in place of those inputs' own values. */
  props(app: App, substitutes?: ReadonlyMap<HiddenInput, unknown>): any;
}

/** `apply` never runs on an unknown Output; these members, which the SDK leaves out of its types, see into one. */
interface OutputInternals {
  readonly isKnown: Promise<boolean>;
  promise(withUnknowns: true): Promise<unknown>;
}

const MAX_DEPTH = 100;

export async function resolveInputs(args: unknown): Promise<ResolvedInputs> {
  const hiddenInputs: HiddenInput[] = [];
  const plainValues: (string | number)[] = [];
  const outputs: pulumi.Output<unknown>[] = [];

  async function resolve(value: unknown, path: KeyPath, isSecret: boolean): Promise<unknown> {
    if (path.length > MAX_DEPTH) {
      throw new Error(`${path[0]} contains itself, or is nested more than ${MAX_DEPTH} levels deep`);
    }
    if (value instanceof Promise) return resolve(await value, path, isSecret);
    if (pulumi.Output.isInstance(value)) {
      outputs.push(value);
      const internals = value as unknown as OutputInternals;
      const [inner, isKnown, isInnerSecret] = await Promise.all([
        internals.promise(true),
        internals.isKnown,
        pulumi.isSecret(value),
      ]);
      // An Output of an object may be unknown in some fields only.
      return resolve(
        isKnown || pulumi.containsUnknowns(inner) ? inner : pulumi.unknown,
        path,
        isSecret || isInnerSecret,
      );
    }
    if (pulumi.isUnknown(value)) return addHidden(new HiddenInput(path, undefined, false, isSecret));
    if (isDeferred(value)) {
      const resolved = [];
      for (const arg of value.__args()) resolved.push(await resolve(arg, path, isSecret));
      return deferred(value.__build, ...resolved);
    }
    if (!isContainer(value)) {
      if (!isSecret && (typeof value === 'string' || typeof value === 'number')) plainValues.push(value);
      return isSecret && value !== undefined && value !== null
        ? addHidden(new HiddenInput(path, value, true, true))
        : value;
    }
    const children = [];
    for (const [key, child] of entriesOf(value)) {
      // Which factory made some credentials is no more secret than the keys of a map.
      const isKind = path[path.length - 1] === '_credentials' && key === 'kind';
      children.push(await resolve(child, [...path, key], isSecret && !isKind));
    }
    return withChildren(value, children);
  }

  function addHidden(input: HiddenInput): HiddenInput {
    hiddenInputs.push(input);
    return input;
  }

  const tree = await resolve(args, [], false);
  return { hiddenInputs, plainValues, outputs, props: (app, substitutes = new Map()) => fill(tree, app, substitutes) };
}

function fill(value: unknown, app: App, substitutes: ReadonlyMap<HiddenInput, unknown>): unknown {
  const fillEach = (children: readonly unknown[]): unknown[] => children.map((child) => fill(child, app, substitutes));
  if (value instanceof HiddenInput) return substitutes.has(value) ? substitutes.get(value) : value.value;
  if (isDeferred(value)) return value.__build(app, ...fillEach(value.__args()));
  return isContainer(value) ? withChildren(value, fillEach(entriesOf(value).map(([, child]) => child))) : value;
}

function isDeferred(value: unknown): value is Deferred<unknown> {
  return typeof value === 'object' && value !== null && '__build' in value;
}

/** Lists, plain objects and instances of data classes; not Buffers, Maps, resources or constructs. */
function isContainer(value: unknown): value is object {
  if (Array.isArray(value)) return true;
  const isObject = Object.prototype.toString.call(value) === '[object Object]';
  return isObject && !pulumi.Resource.isInstance(value) && !Construct.isConstruct(value);
}

/** Fields that are not enumerable count too: the library's own `GitHubAuth` keeps its credentials in one. */
function entriesOf(container: object): [string | number, unknown][] {
  if (Array.isArray(container)) return [...container.entries()];
  return Object.getOwnPropertyNames(container).map((key) => [key, Reflect.get(container, key)]);
}

/** A copy of the same class with other values. An instance whose values are unchanged is kept, private fields and all. */
function withChildren(container: object, children: unknown[]): unknown {
  if (Array.isArray(container)) return children;
  const entries = entriesOf(container);
  if (entries.every(([, child], at) => child === children[at])) return container;
  const fields: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(container);
  entries.forEach(
    ([key], at) =>
      (fields[key] = { value: children[at], writable: true, configurable: true, enumerable: fields[key].enumerable }),
  );
  return Object.create(Object.getPrototypeOf(container), fields);
}
