import { Checked, CheckedObject } from '../check/checked';
import { groupBy } from '../manifests/values';
import { Code } from '../rules/codes';
import { Place, PlacedFinding } from '../rules/finding';
import { Path } from '../rules/problem';
import { Key, keysOf, valueAt, withValue } from '../sources/data';

const IGNORED: Code[] = ['overridden', 'no-effect'];

/** Takes out of each pool what its controller ignores, which the constructs would refuse. Its warning becomes a note. */
export function withoutIgnored(checked: Checked, findings: PlacedFinding[]): Checked {
  const candidates = [...findings.entries()].filter(
    ([, { code, severity, repair }]) => IGNORED.includes(code) && severity === 'warning' && !repair,
  );
  const paths = new Map(candidates.map(([, { path }]) => [keysOf(path).join(), path]));
  const keyOf = ({ file, line }: Place, path: Path): string => `${file}:${line} ${keysOf(path)}`;
  const byPlace = groupBy(candidates, ([, finding]) => keyOf(finding, finding.path));
  const cleaned = new Map<CheckedObject, CheckedObject>();
  for (const one of checked.objects) {
    // The last finding first, so that the indexes of earlier list items stay right.
    const own = [...paths.values()]
      .filter((path) => valueAt(one.object, path) !== undefined)
      .flatMap((path) => byPlace.get(keyOf(one.source.locate(path), path)) ?? [])
      .sort(([a], [b]) => b - a);
    let { object } = one;
    for (const [index, finding] of own) {
      if (valueAt(object, finding.path) !== undefined) object = without(object, keysOf(finding.path));
      findings[index] = { ...finding, repair: 'the app leaves it out' };
    }
    cleaned.set(one, { ...one, object });
  }
  const now = (one: CheckedObject): CheckedObject => cleaned.get(one) ?? one;
  const autoscalers = new Map([...checked.autoscalers].map(([pool, autoscaler]) => [now(pool), now(autoscaler)]));
  return { ...checked, objects: checked.objects.map(now), autoscalers };
}

function without<T>(root: T, keys: readonly Key[]): T {
  const [above, last] = [keys.slice(0, -1), keys.at(-1)];
  const parent = valueAt(root, above);
  const rest = Array.isArray(parent)
    ? parent.filter((_, index) => index !== last)
    : Object.fromEntries(Object.entries(parent).filter(([key]) => key !== last));
  return withValue(root, above, rest) as T;
}
