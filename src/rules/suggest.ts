/** The known name that a mistyped one most likely means. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  const typed = simplified(name);
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.min(3, Math.floor(typed.length / 3))) + 1;
  for (const candidate of known) {
    const target = simplified(candidate);
    const distance = Math.abs(target.length - typed.length) < bestDistance ? editDistance(typed, target) : Infinity;
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** A fix that names the likely meaning, or else the choices. */
export function suggestOrList(name: string, known: readonly string[]): string {
  const likely = suggest(name, known);
  return likely ? `did you mean ${likely}?` : `use one of ${known.join(', ')}`;
}

function simplified(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** Insertions, deletions, replacements and swaps of neighbours. */
export function editDistance(a: string, b: string): number {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- good props do not need it
  return require('damerau-levenshtein')(a, b).steps;
}
