import { Checked, CheckedObject } from '../check/checked';
import { Code } from '../rules/codes';
import { PlacedFinding } from '../rules/finding';
import { Key, keysOf, valueAt, withValue } from '../sources/data';

const IGNORED: Code[] = ['overridden', 'no-effect'];

/** Takes out of each pool what its controller ignores, which the constructs would refuse. Its warning becomes a note. */
export function withoutIgnored(checked: Checked, findings: PlacedFinding[]): Checked {
  const candidates = [...findings.entries()].filter(
    ([, { code, severity, repair }]) => IGNORED.includes(code) && severity === 'warning' && !repair,
  );
  const cleaned = new Map<CheckedObject, CheckedObject>();
  for (const one of candidates.length ? checked.objects : []) {
    let { object } = one;
    // From the end, so that the indexes of earlier items hold.
    for (const [index, finding] of [...candidates].reverse()) {
      const { file, line } = one.source.locate(finding.path);
      const keys = keysOf(finding.path);
      if (file !== finding.file || line !== finding.line || valueAt(object, keys) === undefined) continue;
      object = without(object, keys);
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
