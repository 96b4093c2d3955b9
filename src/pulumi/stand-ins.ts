import { HiddenInput } from './inputs';
import { messageOf } from './secrets';
import { ValidationError } from '../rules/problem';
import { DEFAULT_VERSION } from '../upstream/scale-set';

/** Stands for leaving the prop out, the last resort: nothing then shows which fields it would have set. */
const OMITTED = [undefined];

/** Texts of the forms that particular props take. */
// prettier-ignore
const EXAMPLES = [
  [DEFAULT_VERSION], ['1.30'], [':8090', ':8091'], ['192.0.2.1', '192.0.2.2'], ['192.0.2.0/24', '192.0.2.0/25'],
  ['08:00', '08:01'], ['17:30', '17:31'], ['UTC', 'Europe/Berlin'], ['2026-01-05T08:00:00Z', '2026-01-06T08:00:00Z'],
  ['amd.com/gpu', 'nvidia.com/gpu'], ['In', 'NotIn'], ['metadata.name', 'metadata.uid'], ['limits.cpu', 'limits.memory'],
];

const pem = (label: string, body: string): string =>
  `-----BEGIN ${label}-----\n${btoa(body)}\n-----END ${label}-----\n`;

/** Sets of values to try for an unknown input, one set for each form that a prop may ask for. */
function formsOf(word: string): unknown[][] {
  const [a, b] = [`a${word}a`, `b${word}b`];
  const both = (make: (text: string) => unknown): unknown[] => [make(a), make(b)];
  return [
    [a, b],
    [1, 2, 0],
    [1400, 1401],
    [100_000, 100_001],
    [true, false],
    both((text) => `https://${text}.invalid`),
    both((text) => `/${text}`),
    ['1', '2'],
    ['1m', '2m'],
    ...EXAMPLES,
    both((text) => pem('RSA PRIVATE KEY', text)),
    both((text) => pem('CERTIFICATE', text)),
    ['cpu', 'memory'].map((resource) => ({ requests: { [resource]: '1' }, limits: { [resource]: '1' } })),
    both((text) => ({ [text]: text })),
    [[a], [b, a]],
    [[{ name: a }], [{ name: b }, { name: a }]],
    [[{ key: a }], [{ key: b }, { key: a }]],
    OMITTED,
  ];
}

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

/** Finds values for the unknown inputs that `build` accepts. Each refusal moves the input that it names to its next form. */
export function findStandIns<T>(
  unknowns: readonly HiddenInput[],
  build: (substitutes: ReadonlyMap<HiddenInput, unknown>) => T,
): StandIns<T> {
  const searches = unknowns.map((input, at) => {
    const word = `unknown${at}x`;
    return { input, word, remaining: formsOf(word), firstRefusal: '' };
  });
  const withoutStandIns = (message: string): string => message.replace(/[ab]unknown\d+x[ab]/g, '[unknown]');

  for (;;) {
    const substitutes = new Map(searches.map(({ input, remaining }) => [input, remaining[0][0]]));
    try {
      const forms = new Map(searches.map(({ input, remaining }) => [input, remaining[0]]));
      return { forms, substitutes, result: build(substitutes) };
    } catch (error) {
      const message = messageOf(error);
      const scores = searches.map(({ input, word }) => mentions(message, input, word));
      const best = Math.max(0, ...scores);
      if (!best) throw error;

      const blamed = searches[scores.indexOf(best)];
      blamed.remaining.shift();
      if (!blamed.firstRefusal) blamed.remaining.unshift(...optionsOf(error));
      blamed.firstRefusal ||= withoutStandIns(message);
      if (!blamed.remaining.length) {
        throw new MustBeKnownError(blamed.input, `nothing can stand in for it (${blamed.firstRefusal})`);
      }
    }
  }
}

/** The keywords that a construct offers, each as the head of a form. */
function optionsOf(error: unknown): unknown[][] {
  const problems = error instanceof ValidationError ? error.problems : [];
  return problems.flatMap(({ options = [] }) =>
    options.map((one) => [one, ...options.filter((other) => other !== one)]),
  );
}

/** How surely a message is about an input: it quotes its stand-in, or names the end of its path, the more the surer. */
function mentions(message: string, input: HiddenInput, word: string): number {
  if (message.includes(word)) return Number.MAX_SAFE_INTEGER;
  const words = new Set(message.match(/[\w-]+/g));
  const keys = input.path.flatMap((key) => String(key).match(/[\w-]+/g) ?? []);
  const lastName = keys.filter((key) => !/^\d+$/.test(key)).pop();
  return lastName && words.has(lastName) ? keys.filter((key) => words.has(key)).length : 0;
}
