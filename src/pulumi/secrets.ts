import { HiddenInput } from './inputs';
import { PUBLIC_PART, WORD } from './vary';

/** A run of this many characters of a secret is hidden even where a message cuts the value short or takes it apart. */
const SHORTEST_HIDDEN_RUN = 6;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Hides the secrets that a message quotes, whole or in part, escaped or in another letter case. */
export function redact(message: string, hiddenInputs: readonly HiddenInput[]): string {
  const pieces = hiddenInputs
    .filter((input) => input.isSecret && input.isKnown)
    .flatMap((input) => String(input.value).split(PUBLIC_PART))
    .flatMap((piece) => [piece, JSON.stringify(piece).slice(1, -1)])
    .map((piece) => piece.trim().toLowerCase());

  const fragments = new Set<string>();
  for (const piece of pieces) {
    for (let at = 0; at + SHORTEST_HIDDEN_RUN <= piece.length; at++) {
      fragments.add(piece.slice(at, at + SHORTEST_HIDDEN_RUN));
    }
  }
  const shortPieces = new Set(pieces.filter((piece) => piece && piece.length < SHORTEST_HIDDEN_RUN));
  const isInWord = (at: number): boolean => WORD.test(message.charAt(at));

  const isHidden = new Array<boolean>(message.length).fill(false);
  for (let at = 0; at < message.length; at++) {
    if (fragments.has(message.slice(at, at + SHORTEST_HIDDEN_RUN).toLowerCase())) {
      isHidden.fill(true, at, at + SHORTEST_HIDDEN_RUN);
    }
    for (let end = at + 1; end < at + SHORTEST_HIDDEN_RUN && !isInWord(at - 1); end++) {
      if (shortPieces.has(message.slice(at, end).toLowerCase()) && !isInWord(end)) isHidden.fill(true, at, end);
    }
  }
  return isHidden.map((hidden, at) => (!hidden ? message[at] : isHidden[at - 1] ? '' : '[secret]')).join('');
}
