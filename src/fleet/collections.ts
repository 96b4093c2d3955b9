export { getOrAdd, groupBy } from '../manifests/values';

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

let isVerbose = false;

/** For `--verbose`: from now on, no list in a message is cut short. */
export function listInFull(): void {
  isVerbose = true;
}

/** The first items and then `and 7 more`, so that a message stays short however large the fleet. */
export function firstOf(items: readonly string[], shown: number, format = (item: string): string => item): string[] {
  const more = items.length - shown;
  return more > 1 && !isVerbose ? [...items.slice(0, shown).map(format), `and ${more} more`] : items.map(format);
}

/** `a, b, c and 7 more`. */
export function someOf(names: readonly string[], shown = 3): string {
  const kept = firstOf(names, shown);
  return kept.length < names.length ? `${kept.slice(0, -1).join(', ')} ${kept.at(-1)}` : kept.join(', ');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Finds the one suspect that is to blame by halving them, for a refusal that does not name its object. */
export async function culprit<T>(suspects: readonly T[], isAmong: (half: T[]) => Promise<boolean>): Promise<T> {
  if (suspects.length < 2) return suspects[0];
  const half = suspects.slice(0, suspects.length / 2);
  return culprit((await isAmong(half)) ? half : suspects.slice(half.length), isAmong);
}
