import { App } from 'cdk8s';
import { ResolvedInputs, HiddenInput } from './inputs';
import { markAllSecret } from './marks';
import { cannotBeSecret, describePlainText, plainTextOf } from './plain-text';
import { messageOf, redact } from './secrets';
import { Declare, firstChanged, secretsOf, Traced, traceUnknowns } from './trace';
import { replaceWords, WORD } from './vary';

// No number of trials shows that a field of a user's chart is independent of a secret. So all that can be hidden is.
// What cannot, names and errors, is let through only if it can also be had without the secret.

/** What construct libraries call the object inside a construct. */
const CONVENTIONAL_IDS = ['Resource', 'Default'];

const SCHEME = /^[a-z][a-z\d+]*:\/\//;

/** Two ways to blank out a secret. The first keeps its form, for code that checks it; the second not even its length. */
const BLANKS = [
  {
    text: (value: string): string => {
      const scheme = SCHEME.exec(value)?.[0] ?? '';
      const blank = (word: string): string =>
        word
          .replace(/[^\dA-Z]/gu, 'a')
          .replace(/[A-Z]/g, 'A')
          .replace(/\d/g, '1');
      return scheme + replaceWords(value.slice(scheme.length), blank);
    },
    number: 1,
    boolean: true,
  },
  {
    text: (value: string): string => replaceWords(value, (word) => (/\D/.test(word) ? 'b' : '2')),
    number: 2,
    boolean: false,
  },
];

function blankOut(
  secrets: readonly HiddenInput[],
  { text, number, boolean }: (typeof BLANKS)[number],
): Map<HiddenInput, unknown> {
  const blank = (value: unknown): unknown => {
    if (Buffer.isBuffer(value)) return Buffer.from(text(value.toString()));
    if (typeof value === 'string') return text(value);
    return typeof value === 'number' ? number : typeof value === 'boolean' ? boolean : undefined;
  };
  return new Map(secrets.map((input) => [input, blank(input.value)]));
}

/** `source` is the text of the user's function, which is no secret. */
export function traceUserCode(inputs: ResolvedInputs, declare: Declare, source: string): Traced {
  const secrets = secretsOf(inputs);
  if (!secrets.length) return traceUnknowns(inputs, declare);
  const blanks = BLANKS.map((blank) => blankOut(secrets, blank));

  let traced: Traced;
  try {
    traced = traceUnknowns(inputs, declare);
  } catch (error) {
    throw new Error(safeMessage(error, inputs, declare, blanks));
  }

  const { synthesis, attempt, marks } = traced;
  const blanked = blanks.flatMap(attempt);
  const renamed = blanked.map((variant) => firstChanged(synthesis, variant, plainTextOf)).find(Boolean);
  if (renamed) throw cannotBeSecret(secrets, `it decides ${describePlainText(renamed)}`);

  const publicWords = new Set(wordsOf([source, ...CONVENTIONAL_IDS, ...inputs.plainValues].join(' ')));
  for (const [key, { manifest, hasGeneratedName }] of synthesis.objects) {
    if (blanked.some(({ objects }) => objects.has(key))) continue;
    const metadata = { ...manifest.metadata, ...(hasGeneratedName && { name: key }) };
    if (wordsOf(plainTextOf({ ...manifest, metadata })).every((word) => publicWords.has(word))) continue;
    const fix = 'write those out in define or pass them as plain inputs, or, ';
    throw cannotBeSecret(secrets, `it may decide ${describePlainText(manifest)}`, fix);
  }
  return { ...traced, marks: [...marks, ...markAllSecret(synthesis)] };
}

function wordsOf(text: string): string[] {
  return text.match(new RegExp(WORD, 'gu')) ?? [];
}

/** The error's message, if the same one comes with the secrets blanked out. */
function safeMessage(
  error: unknown,
  inputs: ResolvedInputs,
  declare: Declare,
  blanks: Map<HiddenInput, unknown>[],
): string {
  const secrets = secretsOf(inputs);
  const message = redact(messageOf(error), secrets);
  for (const blank of blanks) {
    const props = (app: App, values: ReadonlyMap<HiddenInput, unknown> = new Map()): unknown =>
      inputs.props(app, new Map([...values, ...blank]));
    try {
      traceUnknowns({ ...inputs, props }, declare);
    } catch (other) {
      const blanked = [...blank].map(([{ path }, value]) => new HiddenInput(path, value, true, true));
      if (redact(messageOf(other), blanked) === message) return message;
    }
  }
  const labels = secrets.map(({ label }) => label).join(' and ');
  return `define failed with a message that may give away a secret; to see it, pass ${labels} through pulumi.unsecret`;
}
