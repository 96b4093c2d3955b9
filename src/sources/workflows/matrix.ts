import { isUncertain, propertyOf, UNKNOWN } from './values';
import { isMapping, Mapping } from '../../manifests/values';

/** GitHub runs at most 256 jobs of one matrix. This leaves room for those that `exclude` takes out. */
const MOST_COMBINATIONS = 4096;
const MOST_ENTRIES = 256;

/** The `matrix` context of each job that an evaluated matrix makes. */
export function combinationsOf(matrix: unknown): unknown[] {
  if (!isMapping(matrix)) return [UNKNOWN];
  const { include, exclude, ...rest } = matrix;
  const axes = Object.entries(rest).map(([key, values]) => ({
    key,
    values: Array.isArray(values) ? values : [UNKNOWN],
  }));
  const [included, excluded] = [include, exclude].map(entriesOf);
  const size = axes.reduce((product, { values }) => product * (values.length || 1), 1);
  if (!excluded || size > MOST_COMBINATIONS) return [UNKNOWN];

  const crossed = axes.reduce<Mapping[]>(
    (partial, { key, values }) => partial.flatMap((one) => values.map((value) => ({ ...one, [key]: value }))),
    axes.length ? [{}] : [],
  );
  const kept = crossed.filter((one) => !excluded.some((entry) => matches(one, entry, true)));
  const all = withIncluded(kept, included ?? [], new Set(Object.keys(rest)));
  // An entry that cannot be seen, or be matched, may add any key.
  const isOpen = !included || (included.length && axes.some(({ values }) => values.some(isUncertain)));
  return all.length ? all.map((one) => (isOpen ? { ...one, [UNKNOWN]: true } : one)) : [UNKNOWN];
}

function entriesOf(list: unknown): Mapping[] | undefined {
  const entries = list ?? [];
  return Array.isArray(entries) && entries.length <= MOST_ENTRIES && entries.every(isMapping) ? entries : undefined;
}

/** An entry is added to each combination whose axes it leaves as they are. If there is none, it is a job of its own. */
function withIncluded(combinations: Mapping[], entries: Mapping[], axes: Set<string>): Mapping[] {
  const own = entries.filter((entry) => {
    const onAxes = Object.entries(entry).filter(([key]) => axes.has(key));
    const added = Object.fromEntries(Object.entries(entry).filter(([key]) => !axes.has(key)));
    const fitting = combinations.filter((one) => onAxes.every(([key, value]) => matches(one[key], value, false)));
    fitting.forEach((one) => Object.assign(one, added));
    return !fitting.length;
  });
  return [...combinations, ...own];
}

/** A mapping matches on the keys that the pattern has. */
function matches(value: unknown, pattern: unknown, ifUnknown: boolean): boolean {
  if (isUncertain(value) || isUncertain(pattern)) return ifUnknown;
  if (typeof pattern !== 'object' || pattern === null) {
    return typeof value !== 'object'
      ? String(value).toLowerCase() === String(pattern).toLowerCase()
      : value === pattern;
  }
  return Object.entries(pattern).every(([key, part]) => matches(propertyOf(value, key), part, ifUnknown));
}
