// The values of a workflow's expressions, as far as its file shows them.

/** Stands for what only a run of the workflow can tell. As a key, it marks a mapping that may have more keys. */
export const UNKNOWN = Symbol('unknown');

/** Stands for one of several values, of which a run picks one. It is a function so that nothing takes it for a mapping. */
type Choice = () => unknown[];

/** No real condition has this many branches. */
const MOST_OPTIONS = 32;

export function oneOf(values: unknown[]): unknown {
  const options = [...new Set(values.flatMap(optionsOf))];
  const choice: Choice = () => options;
  return options.length === 1 ? options[0] : options.length > MOST_OPTIONS ? UNKNOWN : choice;
}

export function optionsOf(value: unknown): unknown[] {
  return typeof value === 'function' ? (value as Choice)() : [value];
}

export function isUncertain(value: unknown): boolean {
  return value === UNKNOWN || typeof value === 'function';
}

/** Whether a value, with all that it holds, is known. */
export function isKnown(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return !isUncertain(value);
  return !(UNKNOWN in value) && Object.values(value).every(isKnown);
}

/** Combines parts for each option of one of them. Two choices may depend on one condition, so they give no result. */
export function combined(parts: unknown[], combine: (parts: unknown[]) => unknown): unknown {
  const [at, another] = parts.flatMap((part, index) => (typeof part === 'function' ? index : []));
  if (another !== undefined) return UNKNOWN;
  if (at === undefined) return combine(parts);
  return oneOf(
    optionsOf(parts[at]).map((option) => combine(parts.map((part, index) => (index === at ? option : part)))),
  );
}

/** GitHub ignores the letter case of names, and gives null for one that is absent. */
export function propertyOf(value: unknown, name: string): unknown {
  if (typeof value !== 'object' || value === null) return isUncertain(value) ? UNKNOWN : null;
  const found = Object.entries(value).find(([key]) => key.toLowerCase() === name.toLowerCase());
  return found ? found[1] : UNKNOWN in value ? UNKNOWN : null;
}
