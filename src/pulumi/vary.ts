/** Text that says what kind of value a secret is, and nothing about it: a URL's scheme and PEM's first and last lines. */
export const PUBLIC_PART = /\bhttps?:\/\/|-----[A-Z ]+-----/;
export const WORD = /[\p{L}\p{N}]+/u;
const PUBLIC_PART_OR_WORD = new RegExp(`${PUBLIC_PART.source}|(${WORD.source})`, 'gu');

/** Each character is replaced by the next of its own alphabet, so that a number stays one, and a digest too. */
const ALPHABETS = ['01234567891', 'abcdefa', 'ABCDEFA', 'ghijklmnopqrstuvwxyzg', 'GHIJKLMNOPQRSTUVWXYZG'];
const NEXT_CHARACTER = new Map(ALPHABETS.flatMap((all) => [...all.slice(0, -1)].map((one, at) => [one, all[at + 1]])));

/** Other values of the same form. Every word of a text is changed, since a field may be derived from any part. */
export function vary(value: unknown): unknown[] {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number') return [value + 1, value - 1];
  if (typeof value !== 'string') return [];
  const other = replaceWords(value, (word) => [...word].map((one) => NEXT_CHARACTER.get(one) ?? 'x').join(''));
  return [other === value ? `${value}x` : other];
}

export function replaceWords(text: string, replace: (word: string) => string): string {
  return text.replace(PUBLIC_PART_OR_WORD, (match, word?: string) => (word ? replace(word) : match));
}
