import { plainValue } from '../manifests/scalars';
import { kindOf, Path, show } from '../rules/problem';
import { isCredentialName } from '../rules/redact';
import { choicesFor } from '../rules/schema';
import { suggestOrList } from '../rules/suggest';
import { KeySchema } from '../sources/charts/keys';
import { Key, keysOf } from '../sources/data';
import { Reporter } from '../sources/findings';
import { isCredential } from '../sources/helm/release';

/** Helm holds numbers as floats, which Go prints with an exponent from here on. */
const EXPONENT_FROM = 1e6;
const REFUSED = 'Kubernetes refuses it';

/** What is wrong with a scalar. `meant` is the value that was meant, where that is certain. */
type Fault = [message: string, consequence: string, fix: string, meant?: unknown];

/** Gives the value as it was meant, or nothing after reporting why that cannot be known. */
export function checkScalar(
  value: unknown,
  schema: KeySchema,
  isCustomResource: boolean,
  path: Path,
  reporter: Reporter,
): unknown {
  if (schema.unset?.includes(value as string)) return undefined;
  const wrongChoice = choiceFault(value, schema);
  const fault = wrongChoice ?? faultOf(value, schema, isCustomResource);
  if (!fault) return asHandled(value, schema);

  const [message, consequence, fix, meant] = fault;
  const isShown = !mayBeSecret(keysOf(path)) && typeof value !== 'object';
  const repair = meant === undefined ? undefined : `imported as ${isShown ? show(meant) : kindOf(meant)}`;
  const code = wrongChoice ? 'not-an-option' : 'wrong-type';
  reporter.error(path, { code, message: isShown ? `(${show(value)}) ${message}` : message, consequence, fix, repair });
  return meant;
}

/** A variable's value and an argument get their meaning from a neighbour, so neither is ever quoted. */
function mayBeSecret(keys: readonly Key[]): boolean {
  const name = String(keys.filter((key) => typeof key === 'string').at(-1));
  return isCredential(keys) || isCredentialName(name) || /value|secret|^(args|command)$/i.test(name);
}

function asHandled(value: unknown, { type, handling, anyOf }: KeySchema): unknown {
  if (anyOf && !Number.isInteger(value)) return String(value);
  if (handling && value === '') return type === 'boolean' ? false : type === 'string' ? '' : undefined;
  if (handling === 'tested') return Boolean(value);
  if (handling === 'printed') return Number(value);
  return handling && type === 'string' ? String(value) : value;
}

function choiceFault(value: unknown, schema: KeySchema): Fault | undefined {
  if (schema.type !== 'string' || typeof value === 'object' || (schema.handling && value === '')) return undefined;
  const choices = choicesFor(value, schema) as string[] | undefined;
  if (!choices || choices.includes(String(value))) return undefined;
  return ['is not an option', 'it is ignored or refused', suggestOrList(String(value), choices)];
}

function faultOf(value: unknown, schema: KeySchema, isCustomResource: boolean): Fault | undefined {
  const { type, handling } = schema;
  if (!type && !schema.anyOf) return undefined;
  if (handling && value === '') return undefined;
  if (typeof value === 'object') return [`is ${kindOf(value)}, not a single value`, REFUSED, 'give one value'];
  if (type === 'string') return textFault(value, schema);
  if (type === 'boolean') return truthFault(value, schema);
  if (type) return numberFault(value, schema);

  if (typeof value === 'string' || Number.isSafeInteger(value)) return undefined;
  if (typeof value !== 'number' || !schema.pattern) {
    return [`is ${kindOf(value)}`, REFUSED, 'give a whole number or text'];
  }
  return isCustomResource ? ['is a fraction without quotes', REFUSED, 'put it in quotes', String(value)] : undefined;
}

function textFault(value: unknown, schema: KeySchema): Fault | undefined {
  const { handling } = schema;
  const text = String(value);
  if (handling === 'quoted') {
    if (typeof value === 'bigint' || (typeof value === 'number' && Math.abs(value) >= EXPONENT_FROM)) {
      return ['is a number', 'Helm prints it with an exponent, like 1.234567e+06', 'put it in quotes', text];
    }
    return undefined;
  }
  if (handling === 'bare' && plainValue(text) !== undefined) {
    const consequence = 'the chart prints it without quotes, and Kubernetes refuses it for not being text';
    const fix = 'choose another, such as one that starts with a letter';
    return ['reads as a number or a boolean', consequence, fix, text];
  }
  if (handling === 'bare' && /: | #|^[*&!%@`[{]/.test(text)) {
    const consequence = 'the chart prints it without quotes, which cuts it short or breaks the YAML';
    return ['has characters that mean something in YAML', consequence, 'choose one without them', text];
  }
  return typeof value === 'string' ? undefined : [`is ${kindOf(value)}, not text`, REFUSED, 'put it in quotes', text];
}

function truthFault(value: unknown, { handling }: KeySchema): Fault | undefined {
  const meant = typeof value === 'string' ? plainValue(value) : value;
  if (typeof value === 'boolean' || (handling === 'tested' && (meant === true || typeof value === 'number'))) {
    return undefined;
  }
  const consequence = handling === 'tested' ? 'the chart takes any text for true' : 'Helm or Kubernetes refuses it';
  const fix = 'write true or false, without quotes';
  return [`is ${kindOf(value)}, not a boolean`, consequence, fix, typeof meant === 'boolean' ? meant : undefined];
}

function numberFault(value: unknown, { type, handling }: KeySchema): Fault | undefined {
  const fits = type === 'integer' ? Number.isSafeInteger : Number.isFinite;
  const meant = typeof value === 'string' && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? Number(value) : value;
  if (fits(value) || (handling === 'printed' && fits(meant))) return undefined;
  const ofTheChart = typeof value === 'number' ? 'the chart rounds it down' : 'the chart drops it, as if it were unset';
  const message = `is ${kindOf(value)}, not a ${type === 'integer' ? 'whole ' : ''}number`;
  const consequence = handling === 'dropped' ? ofTheChart : REFUSED;
  return fits(meant)
    ? [message, consequence, 'remove the quotes', meant]
    : [message, consequence, 'write a whole number'];
}
