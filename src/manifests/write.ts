import { plainValue } from './scalars';
import { isMapping, Mapping } from './values';

/** What YAML cannot hold unescaped, or kubectl takes for a line break. Tab and line feed are dealt with apart. */
const NEEDS_ESCAPE = /[^\t\n -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
const NOT_ESCAPED_BY_JSON = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Stricter than kubectl needs, so that other parsers do not see a date or a number either. */
const NOT_PLAIN = /^[^A-Za-z/^($]|[\t\n]|: | #|[: ]$|^[eE][-+]?\d+$/;
const NOT_LITERAL = /^\s|[ \t]$|\n\n$|[ \t]\n$/;
/** YAML limits a key that has no `?` before it to 1,024 characters. */
const LONGEST_KEY = 1000;

/** One YAML document that kubectl reads back as the same value. Keys keep their order; `undefined` ones are left out. */
export function toYaml(value: unknown): string {
  const names = new Map<string, string>();
  let yaml = '';

  /** Writes a value from the cursor on. Its further lines start with `indent`. */
  const write = (node: unknown, indent: string): void => {
    const deeper = `${indent}  `;
    let prefix = '';
    if (isEmptyOrScalar(node)) {
      yaml += `${scalar(node, indent || deeper)}\n`;
    } else if (Array.isArray(node)) {
      for (const item of node) {
        yaml += `${prefix}- `;
        write(item, deeper);
        prefix = indent;
      }
    } else {
      for (const key of Object.keys(node as Mapping)) {
        const child = (node as Mapping)[key];
        if (child === undefined) continue;
        let name = names.get(key);
        if (!name) names.set(key, (name = inline(key)));
        const inner = Array.isArray(child) ? indent : deeper;
        yaml += prefix + (name.length > LONGEST_KEY ? `? ${name}\n${indent}` : name);
        yaml += isEmptyOrScalar(child) ? ': ' : `:\n${inner}`;
        write(child, inner);
        prefix = indent;
      }
    }
  };

  write(value, '');
  return yaml;
}

/** Several documents, separated by `---`. */
export function toYamlStream(values: readonly unknown[]): string {
  return values.map(toYaml).join('---\n');
}

/** Like `JSON.stringify` with an indent of two, but writes `bigint` values too. */
export function toJson(value: unknown, indent = ''): string {
  if (typeof value === 'bigint') return String(value);
  if (isEmptyOrScalar(value)) return JSON.stringify(value ?? null);
  const inner = `${indent}  `;
  if (Array.isArray(value)) return `[\n${value.map((item) => inner + toJson(item, inner)).join(',\n')}\n${indent}]`;
  const entries = Object.entries(value as Mapping)
    .filter(([, child]) => child !== undefined)
    .map(([key, child]) => `${inner}${JSON.stringify(key)}: ${toJson(child, inner)}`);
  return `{\n${entries.join(',\n')}\n${indent}}`;
}

function isEmptyOrScalar(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isMapping(value)) for (const key in value) if (value[key] !== undefined) return false;
  return true;
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === 'number') return String(value).replace(/^(-?\d)e/, '$1.0e');
  if (typeof value !== 'string') return toJson(value);
  if (!value.includes('\n') || NOT_LITERAL.test(value) || NEEDS_ESCAPE.test(value)) return inline(value);
  const [header, body] = value.endsWith('\n') ? ['|', value.slice(0, -1)] : ['|-', value];
  return header + `\n${body}`.replace(/\n(?!\n)/g, `\n${indent}`);
}

function inline(text: string): string {
  if (!NOT_PLAIN.test(text) && !NEEDS_ESCAPE.test(text) && plainValue(text) === undefined) return text;
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  // Half a surrogate pair is not text: kubectl replaces it in JSON, and refuses it in YAML.
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, '\ufffd')).replace(NOT_ESCAPED_BY_JSON, escape);
}
