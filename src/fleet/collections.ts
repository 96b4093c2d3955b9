export { getOrAdd, groupBy } from '../manifests/values';

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** `a, b, c and 7 more`: a message stays short however large the fleet. */
export function someOf(names: readonly string[], shown = 3): string {
  const more = names.length - shown;
  return more > 1 ? `${names.slice(0, shown).join(', ')} and ${more} more` : names.join(', ');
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
