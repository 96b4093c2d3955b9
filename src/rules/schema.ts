import { checkRange, keysSet } from './formats';
import { elementAt, kindOf, passes, Path, PathSegment, Report, show } from './problem';
import { checkQuantity } from './resources';
import { suggest, suggestOrList } from './suggest';
import { Definitions } from '../crd-gen/generate/inline';
import { PRESERVE_UNKNOWN, Schema } from '../crd-gen/schema';
import { setKey } from '../manifests/values';

/** A check of meaning for one type. It runs only on a value of the right shape, in which nothing is wrong so far. */
export type Rule = (value: any, report: Report) => void;

export interface Types {
  readonly definitions: Definitions;
  /** Rules by the name of their definition, such as `k8s.Container`. */
  readonly rules: Readonly<Record<string, Rule>>;
  /** The second argument of each instance's `_check`, for what differs by where the instance is used. */
  readonly context?: unknown;
  /** Built-in kinds take a quantity such as `0.5` as a number, and custom resources do not. */
  readonly isBuiltIn?: boolean;
}

const CLASS = Symbol.for('cdk8s-actions-runners.class');
const SECRET_KEY = /token|secret$|password|privateKey|^(auth|env|value|data|stringData)$/i;
const INT32_MAX = 2 ** 31 - 1;

/**
 * Marks an object as an instance for `checkValue`, which then calls its `_check(report)`, if it has one.
 * Unlike `instanceof`, the mark holds across copies of this library.
 */
export function markAs(instance: object, className: string): void {
  Object.defineProperty(instance, CLASS, { value: className });
}

export function isMarked(instance: object): boolean {
  return CLASS in instance;
}

/** Where a walk is. `type` names the schema, if that is a definition. */
export class Position {
  constructor(
    public readonly schema: Schema,
    public readonly type: string | undefined,
    public readonly parent?: Position,
    private readonly segment?: PathSegment,
  ) {}

  /** Made on demand, since only a fault needs it. */
  public get path(): Path {
    return this.parent ? [...this.parent.path, this.segment!] : [];
  }
}

export interface Visitor {
  /** Gives what is kept of a value. For a list or mapping, `enter` visits its parts and gives what is kept of them. */
  visit(value: any, at: Position, enter: () => any): unknown;
  unknownKey(key: string, value: unknown, at: Position): void;
  missingKey(key: string, at: Position): void;
}

/** Walks a value beside its definition, and gives what the visitor keeps of it. */
export function walk(root: unknown, typeName: string, definitions: Definitions, visitor: Visitor): unknown {
  function visit(value: any, declared: Schema, parent?: Position, segment?: PathSegment): unknown {
    const type = declared.$ref as string | undefined;
    const schema = type ? definitions[type] : declared;
    if (schema.or && !hasType(value, schema)) return visit(value, schema.or as Schema, parent, segment);
    const asObject = schema['x-or-object'] as Schema | undefined;
    if (asObject && hasType(value, { type: 'object' })) return visit(value, asObject, parent, segment);
    const at = new Position(schema, type, parent, segment);
    return visitor.visit(value, at, () => (schema.items ? visitItems : visitFields)(value, at));
  }

  function visitItems(list: unknown[], at: Position): unknown[] {
    return [...list].map((item, index) => visit(item, at.schema.items!, at, elementAt(item, index)));
  }

  function visitFields(object: Record<string, unknown>, at: Position): object {
    const { properties = {}, additionalProperties, required = [] } = at.schema;
    const ofAnyKey = typeof additionalProperties === 'object' && additionalProperties;
    const kept: Record<string, unknown> = {};
    for (const key of ofAnyKey ? Object.keys(object) : keysSet(object)) {
      const field = ofAnyKey || (Object.hasOwn(properties, key) && properties[key]);
      const value = field ? visit(object[key], field, at, key) : visitor.unknownKey(key, object[key], at);
      if (value !== undefined) setKey(kept, key, value);
    }
    for (const key of required) if (!Object.hasOwn(kept, key)) visitor.missingKey(key, at);
    return kept;
  }

  return visit(root, { $ref: typeName });
}

/** Checks a value against a definition: its shape, with no unknown key at any depth, and then its rules. */
export function checkValue(root: unknown, typeName: string, types: Types, outer: Report): void {
  const { definitions, rules, context, isBuiltIn } = types;
  let reported = 0;
  const counted: Report = (...problem) => {
    reported++;
    outer(...problem);
  };

  walk(root, typeName, definitions, {
    visit(value, at, enter) {
      const { schema, type } = at;
      const before = reported;
      const report: Report = (rest, ...problem) => counted([...at.path, ...rest], ...problem);
      if (schema['x-class']) {
        if (value?.[CLASS] === schema['x-class']) value._check?.(report, context);
        else report([], 'wrong-type', `is ${kindOf(value)}`, `use ${schema['x-made-by']}`);
      } else if (!hasType(value, schema)) {
        const secret = at.path.some((segment) => typeof segment === 'string' && SECRET_KEY.test(segment));
        const shown = secret || typeof value === 'object' ? '' : `(${show(value)}) `;
        report([], 'wrong-type', `${shown}is ${kindOf(value)}, not ${expected(schema)}`, conversion(value, schema));
      } else if (schema.items || schema.type === 'object') {
        const { minItems = 0, maxItems = Infinity } = schema as Record<string, number>;
        if (schema.items) checkRange(value.length, minItems, maxItems, ['length'], report);
        enter();
      } else if (schema.anyOf && schema.pattern) {
        checkQuantity(isBuiltIn ? String(value) : value, report);
      } else {
        checkScalar(value, schema, report);
      }
      if (reported === before) rules[type ?? mappingTypeOf(at)]?.(value, report);
      return value;
    },
    unknownKey(key, _value, { path, schema }) {
      if (schema[PRESERVE_UNKNOWN]) return;
      // An unknown key is a typo, or belongs further down.
      const known = Object.keys(schema.properties ?? {});
      const place = suggest(key, known) ? undefined : placeOf(key, schema, definitions);
      const fix = place ? `move it to ${place}` : known.length ? suggestOrList(key, known) : 'remove it';
      counted([...path, key], 'unknown-field', 'is unknown', fix);
    },
    missingKey(key, { path, schema }) {
      const madeBy = schema.properties![key]['x-made-by'];
      counted([...path, key], 'required', 'is missing', madeBy ? `set it with ${madeBy}` : 'set it');
    },
  });
}

/** Annotations are a plain mapping with no definition of their own, so only a prop's name tells them apart. */
function mappingTypeOf(at: Position): string {
  const isProp = at.schema.additionalProperties && at.parent?.type?.startsWith('props.');
  return isProp && /[aA]nnotations$/.test(String(at.path.at(-1))) ? 'annotations' : '';
}

/** Checks a value, and then runs checks that rely on its shape unless that is wrong. */
export function checkThen(value: unknown, typeName: string, types: Types, report: Report, next: () => void): void {
  if (passes(report, (note) => checkValue(value, typeName, types, note))) next();
}

const DEEPEST_PLACE = 3;

/** Where below `root` a key of that name belongs. */
export function placeOf(key: string, root: Schema, definitions: Definitions): string | undefined {
  let level: [string, Schema][] = [['', root]];
  for (let depth = 0; depth < DEEPEST_PLACE; depth++) {
    level = level.flatMap(([prefix, { properties = {} }]) =>
      Object.entries(properties).flatMap(([name, field]): [string, Schema][] => {
        const type = definitions[(field.items ?? field).$ref as string];
        return type ? [[`${prefix}${name}${field.items ? '[]' : ''}.`, type]] : [];
      }),
    );
    const places = level.filter(([, type]) => Object.hasOwn(type.properties ?? {}, key)).map(([at]) => at + key);
    if (places.length) return places.find((place) => place.startsWith('template.')) ?? places[0];
  }
  return undefined;
}

function hasType(value: unknown, schema: Schema): boolean {
  if (schema.anyOf) {
    return typeof value === 'string' || (schema.pattern ? Number.isFinite : Number.isSafeInteger)(value);
  }
  switch (schema.type) {
    case undefined:
      return true;
    case 'array':
      return Array.isArray(value);
    case 'object':
      // A Map, a Promise or a Date would otherwise pass as an empty object.
      return Object.prototype.toString.call(value) === '[object Object]';
    case 'integer':
      return Number.isSafeInteger(value);
    case 'number':
      return Number.isFinite(value);
    default:
      return typeof value === schema.type;
  }
}

function expected(schema: Schema): string {
  const names: Record<string, string> = { array: 'a list', object: 'a plain object', integer: 'a whole number' };
  return schema.anyOf ? 'a whole number or a string' : (names[schema.type!] ?? `a ${schema.type}`);
}

function conversion(value: unknown, schema: Schema): string {
  if (value === undefined || value === null) return 'give it a value or leave it out';
  if (schema.type === 'string' && typeof value !== 'object') return 'put it in quotes';
  if (typeof value === 'string' && /^(-?\d+|true|false)$/.test(value) && !schema.items) return 'remove the quotes';
  return `give ${expected(schema)}`;
}

/** Kubernetes reads an empty string as an enumerated field left unset. */
export function choicesFor(value: unknown, schema: Schema): unknown[] | undefined {
  return (schema.enum ?? (value === '' ? undefined : schema['x-allowed'])) as unknown[] | undefined;
}

function checkScalar(value: any, schema: Schema, report: Report): void {
  const choices = choicesFor(value, schema);
  if (choices && !choices.includes(value)) {
    const fix = suggestOrList(String(value), choices.map(String));
    report([], 'not-an-option', `(${show(value)}) is not an option`, fix, undefined, choices);
  } else if (typeof value === 'number') {
    const largest = schema.format === 'int32' ? INT32_MAX : Infinity;
    checkRange(value, (schema.minimum as number) ?? -largest, (schema.maximum as number) ?? largest, [], report);
  } else if (typeof value === 'string') {
    const { minLength = 0, maxLength = Infinity, pattern } = schema as Record<string, any>;
    if (value.length < minLength) {
      report([], 'invalid', value ? `(${show(value)}) is too short` : 'is empty', 'give it a value');
    }
    if (value.length > maxLength) {
      report([], 'too-long', `(${show(value)}) is too long`, `use at most ${maxLength} characters`);
    }
    if (pattern && !new RegExp(pattern).test(value)) {
      report([], 'invalid', `(${show(value)}) is malformed`, `match ${pattern}`);
    }
  }
}
