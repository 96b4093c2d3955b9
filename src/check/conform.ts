import { NewerRelease } from './chart-version';
import { fixForUnknown } from './places';
import { checkScalar } from './scalars';
import { Definitions } from '../crd-gen/generate/inline';
import { isMapping } from '../manifests/values';
import { formatPath, kindOf, Path } from '../rules/problem';
import { Position, walk } from '../rules/schema';
import { KeySchema } from '../sources/charts/keys';
import { isBlank, valueAt } from '../sources/data';
import { Reporter } from '../sources/findings';
import { noEffect, missing } from '../sources/wordings';
import { Span } from '../upstream/scale-set';

export interface Shape {
  readonly root: string;
  readonly definitions: Definitions;
  /** Whether the values end up in a custom resource, whose schema takes no fraction as a quantity. */
  readonly isCustomResource: boolean;
  /** Fixes for keys that are unknown, do nothing or have the wrong shape, by their path. */
  readonly hints?: Record<string, string>;
  /** Paths of required fields that a rule reports better. */
  readonly lenient?: RegExp;
  readonly newer?: NewerRelease;
  /** The keys that only other releases read, by their dotted paths. */
  readonly elsewhere?: ReadonlyMap<string, Span>;
}

export interface Conformed {
  /** Without nulls, unknown keys and values of a wrong type; with each scalar as it was meant. */
  readonly value: any;
  /** Whether all that is required is there, so that rules can rely on the types. */
  readonly isSound: boolean;
}

/** The search for a key's place is slow, and a file with more unknown keys than this is not made of slips. */
const MOST_SUGGESTIONS = 100;
const DROPPED = 'Kubernetes drops it, or under strict validation refuses it';

/** Reports what does not fit a schema, with what Helm and Kubernetes make of it, and gives what is left. */
export function conform(root: unknown, shape: Shape, reporter: Reporter): Conformed {
  let isSound = true;
  let unknownKeys = 0;
  const hintAt = (path: Path): string | undefined => valueAt(shape.hints, [formatPath(path)]);

  const kept = walk(root, shape.root, shape.definitions, {
    visit(value, { path, schema }: { path: Path; schema: KeySchema }, enter) {
      const isField = typeof path.at(-1) === 'string';
      if (isField && value === null) return undefined;
      if (schema.inert) {
        if (!isBlank(value) && value !== schema.preset) reporter.warning(path, noEffect(schema.inert, hintAt(path)));
      } else if (schema.type === 'array' && Array.isArray(value)) {
        const items: unknown[] = enter();
        isSound &&= !items.includes(undefined);
        return items.filter((item) => item !== undefined);
      } else if (schema.type === 'object' && isMapping(value)) {
        return enter();
      } else if (schema.type !== 'array' && schema.type !== 'object') {
        return checkScalar(value, schema, shape.isCustomResource, path, reporter);
      } else if (!isField || !isBlank(value)) {
        const isList = schema.type === 'array';
        reporter.error(path, {
          code: 'wrong-type',
          message: `is ${isMapping(value) ? 'a mapping' : kindOf(value)}, not ${isList ? 'a list' : 'a mapping'}`,
          consequence: schema.handling === 'dropped' ? 'the chart drops it' : 'Helm or Kubernetes refuses it',
          fix: hintAt(path) ?? (isList ? 'start each item with "- "' : `write it as ${exampleOf(schema)}`),
        });
      }
      return undefined;
    },
    unknownKey(key, value, at) {
      const path = [...at.path, key];
      const consequence = isCopied(at) ? DROPPED : 'the chart ignores it';
      const isSet = (where: string): boolean => reporter.has(where);
      const likely =
        hintAt(path) ??
        (++unknownKeys > MOST_SUGGESTIONS ? undefined : fixForUnknown(key, value, at, shape.definitions, isSet));
      const [, lacked] =
        [...(shape.elsewhere ?? [])].find(([other]) =>
          likely
            ?.split(/[\s,;?]/)
            .some((word) => other === word || other.endsWith(`.${word}`) || other.startsWith(`${word}.`)),
        ) ?? [];
      const fix = !lacked
        ? likely
        : lacked.until
          ? undefined
          : `remove it, or go to release ${lacked.since} or later and ${likely!.replace(/^did you mean (.*)\?$/, 'use $1')}`;
      if (shape.newer && !(fix && shape.newer.isOutlined)) {
        return reporter.warning(path, {
          code: 'unknown-field',
          message: `is unknown to this library, but may be new in release ${shape.newer.version}`,
          consequence: 'it is neither checked nor imported',
          fix: fix ?? "look it up in that release's documentation",
        });
      }
      reporter[isBlank(value) ? 'warning' : 'error'](path, {
        code: 'unknown-field',
        message: 'is unknown',
        consequence,
        fix: fix ?? 'remove it',
        // A likely typo stops the import only of a file that the user named. A folder is imported as it runs today.
        repair:
          reporter.isFound || !likely || lacked
            ? `it is ignored, and the app leaves it out${fix && !lacked ? ` (${fix})` : ''}`
            : undefined,
      });
    },
    missingKey(key, { path }) {
      if (shape.lenient?.test(formatPath([...path, key]))) return;
      isSound = false;
      reporter.error([...path, key], missing('Kubernetes refuses it'));
    },
  });
  return { value: kept, isSound: isSound && kept !== undefined };
}

/** Whether a value reaches Kubernetes as it is, where the chart's own keys are read one by one. */
function isCopied({ type, parent }: Position): boolean {
  return (!!type && !type.startsWith('values')) || (!!parent && isCopied(parent));
}

function exampleOf({ properties = {} }: KeySchema): string {
  const keys = Object.keys(properties);
  return `{${keys.length && keys.length < 5 ? keys[0] : 'key'}: …}`;
}
