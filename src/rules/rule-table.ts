import { Code } from './codes';
import { checkExactlyOne, checkRange, checkText, checkUnique, TextFormat } from './formats';
import { elementAt, Path, Report, show, within } from './problem';
import { Rule } from './schema';
import { suggestOrList } from './suggest';

// The words in which the tables of rules are written. A rule that is stricter than the API server gives a
// consequence, which says what goes wrong instead; tests hold every other rule against a real server.

/** What one field must be, where it is set. A list of checks applies them all. */
export type Check = Rule | TextFormat | Check[];
export type Clause<T> = (value: T, report: Report) => void;

export function apply(check: Check, value: unknown, report: Report): void {
  if (typeof check === 'function') check(value, report);
  else if (Array.isArray(check)) check.forEach((one) => apply(one, value, report));
  else checkText(value as string, check, [], report);
}

/** A rule from checks of single fields, which cost nothing while unset, and clauses on the whole. */
export function ruleFor<T>(fields: { [Key in keyof T]?: Check }, ...clauses: Clause<T>[]): Clause<T> {
  const checks = new Map<string, Check | undefined>(Object.entries(fields));
  return (value, report) => {
    for (const key in value) {
      const check = checks.get(key);
      if (check && isSet(value[key])) apply(check, value[key], within(report, key));
    }
    for (const clause of clauses) clause(value, report);
  };
}

export function isSet(value: unknown): boolean {
  return value !== undefined && value !== null;
}

export function range(min: number, max = Infinity): Check {
  return (value, report) => checkRange(value, min, max, [], report);
}

export function oneOf(...choices: string[]): Check {
  return (value, report) => {
    if (choices.includes(value)) return;
    report([], 'not-an-option', `(${show(value)}) is not an option`, suggestOrList(value, choices), undefined, choices);
  };
}

export const FILLED: Check = (value, report) => {
  if (!value.length) report([], 'required', 'is empty', 'give it a value');
};

/** For a field in which Kubernetes reads "" or 0 as unset. */
export function unlessBlank(check: Check): Check {
  return (value, report) => value && apply(check, value, report);
}

export function each(check: Check): Check {
  return (list: unknown[], report) =>
    list.forEach((item, index) => apply(check, item, within(report, elementAt(item, index))));
}

export function atMost(count: number): Check {
  return (list: unknown[], report) => checkRange(list.length, 0, count, ['length'], report);
}

export function uniqueBy(key: string): Check {
  return (list: any[], report) => checkUnique(list, (item) => item[key] || undefined, [], report);
}

/** Gives the problems of a check that is stricter than the API server their consequence. */
export function orElse(consequence: string, check: Check): Rule {
  return (value, report) =>
    apply(check, value, (path, code, message, fix) => report(path, code, message, fix, consequence));
}

/** Fields that must be there and not empty, although the schema does not say so. */
export function needs<T>(...keys: (keyof T & string)[]): Clause<T> {
  return (value, report) => {
    for (const key of keys) {
      if (!(value[key] as string | undefined)?.length) report([key], 'required', 'is missing', 'set it');
    }
  };
}

export function exactlyOne<T extends object>(...keys: (keyof T & string)[]): Clause<T> {
  return (value, report) => checkExactlyOne(value, keys, report);
}

/** Reports at a dotted path when `isWrong` gives a truthy value. */
export function when<T>(
  isWrong: (value: T) => unknown,
  at: string,
  code: Code,
  message: string,
  fix: string,
): Clause<T> {
  const path: Path = at ? at.split('.') : [];
  return (value, report) => {
    if (isWrong(value)) report(path, code, message, fix);
  };
}
