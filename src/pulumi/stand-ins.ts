import { HiddenInput } from './inputs';
import { Refusal } from './refusal';
import { formsOf, withoutStandIns } from './stand-in-forms';

/** Each trial is a synthesis, and a program with a mistake of its own refuses them all. */
const MOST_TRIALS = 1000;

export class MustBeKnownError extends Error {
  constructor(input: HiddenInput, reason: string) {
    super(
      `${input.label} must be known during preview, because ${reason}; ` +
        'give it a plain value, or one from config or from a resource that already exists',
    );
  }
}

export interface StandIns<T> {
  /** The value that was accepted for each unknown input, followed by others of the same form. */
  readonly forms: ReadonlyMap<HiddenInput, readonly unknown[]>;
  readonly substitutes: ReadonlyMap<HiddenInput, unknown>;
  readonly result: T;
}

type Forms = StandIns<unknown>['forms'];

interface Refused {
  readonly forms: Forms;
  readonly refusal: Refusal;
}

/**
 * Finds values for the unknown inputs that `build` accepts, by changing one input at a time. It starts with the inputs
 * that lie at a problem's path. A problem may come from another input too, and a user's own error has no path.
 */
export function findStandIns<T>(
  unknowns: readonly HiddenInput[],
  build: (substitutes: ReadonlyMap<HiddenInput, unknown>) => T,
): StandIns<T> {
  const allForms = new Map(unknowns.map((input, index) => [input, formsOf(index)]));
  let trials = 0;
  const attempt = (forms: Forms): StandIns<T> | Refused => {
    trials++;
    const substitutes = new Map([...forms].map(([input, [first]]) => [input, first]));
    try {
      return { forms, substitutes, result: build(substitutes) };
    } catch (error) {
      return { forms, refusal: new Refusal(error, substitutes.values()) };
    }
  };

  const first = attempt(new Map([...allForms].map(([input, [form]]) => [input, form])));
  if ('result' in first) return first;
  let furthest = first;
  let pending = [first];
  const seen = new Set([first.refusal.key]);
  while (pending.length) {
    const { forms, refusal } = pending.shift()!;
    const changes = refusal
      .bySuspicion(unknowns)
      .flatMap((input) => [...refusal.keywordForms(), ...allForms.get(input)!].map((form) => ({ input, form })));
    for (const { input, form } of changes) {
      if (trials > MOST_TRIALS) break;
      const next = attempt(new Map([...forms, [input, form]]));
      if ('result' in next) return next;
      const [wasBlamed, isBlamed] = [refusal.blames(input), next.refusal.blames(input)];
      if (seen.has(next.refusal.key) || (isBlamed && !wasBlamed)) continue;
      seen.add(next.refusal.key);
      if ((wasBlamed && !isBlamed) || next.refusal.isPartOf(refusal)) {
        pending = [(furthest = next)];
        break;
      }
      // Nothing shows whether this is a step forward or back, so the other changes come first.
      pending.push(next);
    }
  }
  throw failureOf(furthest.refusal, unknowns);
}

function failureOf(refusal: Refusal, unknowns: readonly HiddenInput[]): unknown {
  if (!unknowns.length) return refusal.error;
  const message = withoutStandIns(refusal.message);
  const blamed = unknowns.find((input) => refusal.isAt(input));
  if (blamed) return new MustBeKnownError(blamed, `nothing can stand in for it (${message})`);
  if (refusal.problems.length) return new Error(message);
  const labels = unknowns.map(({ label }) => label).join(' and ');
  return new Error(`${message}\nThis may come from the placeholder for ${labels}, which the preview does not know.`);
}
