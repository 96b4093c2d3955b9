import { isMapping } from '../../manifests';
import { holdsCredential, isNamedCredential } from '../../rules/redact';
import { Call, Credential, Declaration } from '../program/expression';

/** Mappings whose keys users choose. Elsewhere, a key such as `secret` names a Kubernetes Secret. */
const FREE_KEYS = /(env|annotations|labels|volumeAttributes|options)$/i;

/** How many earlier arguments can make a credential of a later one, as in `login -u me -p`. */
const ARGUMENTS_SEEN = 8;

/** These props stay literal. Their types allow only a few fixed words, which reveal no secret. */
const CHOICES = /^(imagePullPolicy|arch|os|logLevel|logFormat|updateStrategy)$/;

/** A shorter text would occur inside a Secret's value by chance. */
const SHORTEST_PART = 3;

/** Whether a prop is one of a Secret's values, or was cut from one or joined from them. */
export function isFrom(secrets: ReadonlySet<string>, text: string): boolean {
  const holds = (whole: string, part: string): boolean => part.length >= SHORTEST_PART && whole.includes(part);
  return secrets.has(text) || [...secrets].some((secret) => holds(secret, text) || holds(text, secret));
}

/**
 * Props that read from the environment each value that came from a Secret, and each credential that sits in a variable,
 * an argument or other free text.
 */
export function withoutCredentials(
  props: Record<string, unknown>,
  secrets: ReadonlySet<string>,
): Record<string, unknown> {
  function visit(value: unknown, name: string, isFreeName: boolean): unknown {
    if (typeof value === 'number' && secrets.has(String(value))) {
      return new Credential(name, String(value), String(value), true);
    }
    if (typeof value === 'string') {
      const isKey = !isFreeName && (CHOICES.test(name) || (name === 'name' && !secrets.has(value)));
      const isSecret =
        (!isKey && isFrom(secrets, value)) || (isFreeName && isNamedCredential(name, value)) || holdsCredential(value);
      return isSecret ? new Credential(name, value, value) : value;
    }
    if (value instanceof Call) return new Call(value.method, ...value.args.map((part) => visit(part, name, false)));
    if (value instanceof Credential || value instanceof Declaration) return value;
    if (Array.isArray(value)) return visitList(value, name);
    if (!isMapping(value)) return value;
    const fields = Object.entries(value).map(([key, field]) => {
      if (key === 'args' && Array.isArray(field)) return [key, visitList(field, key, value.command)];
      const isPair = key === 'value' && typeof value.name === 'string';
      return [key, visit(field, isPair ? (value.name as string) : key, isPair || FREE_KEYS.test(name))];
    });
    return Object.fromEntries(fields);
  }

  /** The value of a flag is judged with the words before it. */
  function visitList(items: unknown[], name: string, command?: unknown): unknown[] {
    const before: unknown[] = Array.isArray(command) ? command.filter((word) => !holdsCredential(word)) : [];
    return items.map((item) => {
      const isFlagValue = typeof item === 'string' && /^-[\w-]+$/.test(String(before.at(-1)));
      const words = isFlagValue ? before.slice(-ARGUMENTS_SEEN).join(' ') : '';
      const isSecret = isFlagValue && holdsCredential(`${words} ${item}`);
      const result = isSecret ? new Credential(`${before.at(-1)}`, item, item) : visit(item, name, false);
      before.push(typeof result === 'string' ? result : '$HIDDEN');
      return result;
    });
  }

  return visit(props, '', false) as Record<string, unknown>;
}

/** The names of the variables whose values stand in the props as text. */
export function literalVariablesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value instanceof Credential || value instanceof Declaration) return [];
  return Object.entries(value ?? {}).flatMap(([key, field]) => {
    if (key !== 'env' || typeof field !== 'object') return literalVariablesIn(field);
    const pairs = Array.isArray(field) ? field.map((one) => [one.name, one.value]) : Object.entries(field ?? {});
    return pairs.flatMap(([name, text]) => (text && typeof text === 'string' && typeof name === 'string' ? name : []));
  });
}
