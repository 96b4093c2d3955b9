import { isIP } from 'node:net';
import { Path, Report, show, within } from './problem';
import { holdsToken } from './tokens';
import { ResourceMeta } from '../apis/resource';
import { kubernetesMinorOf } from '../upstream';

/** A rule of Kubernetes for a kind of text. */
export interface TextFormat {
  readonly what: string;
  readonly test: (text: string) => boolean;
  readonly fix: string;
}

export function format(what: string, pattern: RegExp, maxLength: number, allowed: string): TextFormat {
  const test = (text: string): boolean => text.length <= maxLength && pattern.test(text);
  return { what, test, fix: `use at most ${maxLength} ${allowed}` };
}

export function textFormat(what: string, pattern: RegExp, fix: string): TextFormat {
  return { what, test: (text) => pattern.test(text), fix };
}

const ENDS = 'starting and ending with a letter or digit';

export const DNS_LABEL = format(
  'name',
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  63,
  `lower-case letters, digits and "-", ${ENDS}`,
);
export const KUBERNETES_VERSION: TextFormat = {
  what: 'version',
  test: (text) => kubernetesMinorOf(text) !== undefined,
  fix: 'write it like "1.30"',
};
export const OBJECT_NAME = format(
  'object name',
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  253,
  `lower-case letters, digits, "-" and ".", ${ENDS}`,
);
export const LABEL_VALUE = format(
  'label value',
  /^([a-z0-9]([-\w.]*[a-z0-9])?)?$/i,
  63,
  `letters, digits, "-", "_" and ".", ${ENDS}`,
);
export const DATA_KEY = format('key', /^(?!\.$|\.\.)[-\w.]+$/, 253, 'letters, digits, "-", "_" and "."');
export const ENV_NAME = format('variable name', /^[ -<>-~]+$/, 1024, 'printable ASCII characters other than "="');
export const PORT_NAME = format(
  'port name',
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  15,
  'lower-case letters, digits and single inner "-", with at least one letter',
);

export const QUALIFIED_NAME: TextFormat = {
  what: 'key',
  test: (text) => {
    const parts = text.split('/');
    const name = parts.pop()!;
    return name !== '' && LABEL_VALUE.test(name) && parts.length <= 1 && parts.every(OBJECT_NAME.test);
  },
  fix: `${LABEL_VALUE.fix}, after an optional prefix such as "example.com/"`,
};

const HOST = '([a-zA-Z0-9][a-zA-Z0-9.-]*|\\[[0-9a-fA-F:]+\\])(:\\d+)?';
const REPOSITORY_PART = '[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*';

export const IMAGE: TextFormat = {
  ...format(
    'image',
    new RegExp(`^(${HOST}/)?${REPOSITORY_PART}(/${REPOSITORY_PART})*(:\\w[\\w.-]{0,127})?(@[a-z0-9]+:[0-9a-f]{32,})?$`),
    512,
    '',
  ),
  fix: 'write it as registry/repository:tag, with the repository in lower case',
};

export const REGISTRY: TextFormat = {
  ...format('registry', new RegExp(`^${HOST}(/${REPOSITORY_PART})*$`), 255, ''),
  fix: 'give a host and an optional path with no scheme or final "/", such as registry.example.com/mirror',
};

export const DIRECT_PATH: TextFormat = {
  what: 'path',
  test: (text) => text !== '' && !text.split('/').includes('..'),
  fix: 'give a path with no ".."',
};

export const RELATIVE_PATH: TextFormat = {
  what: 'relative path',
  test: (text) => !text.startsWith('/') && !text.split('/').includes('..'),
  fix: 'remove the leading "/" and any ".."',
};

/** 4, 6, or 0 for no address. Kubernetes takes leading zeros and no zone, where Node.js does the opposite. */
export function ipVersionOf(text: string): number {
  return text.includes('%') ? 0 : isIP(text.replace(/(?<![\da-f])0+(?=[\da-f])/gi, ''));
}

export const IP_ADDRESS: TextFormat = {
  what: 'IP address',
  test: (text) => ipVersionOf(text) > 0,
  fix: 'write it like 10.0.0.1',
};

export const HTTP_URL: TextFormat = {
  what: 'URL',
  test: (text) => /^https?:\/\/[^\s/@?#]+(\/\S*)?$/i.test(text) && URL.canParse(text),
  fix: 'write it as https://host or http://host:port, with no user name or password in it',
};

/** Checks a value that may be unset. */
export function checkText(text: string | undefined | null, expected: TextFormat, path: Path, report: Report): void {
  if (typeof text === 'string' && !expected.test(text) && !holdsToken(text)) {
    report(path, 'invalid', `(${show(text)}) is not a valid ${expected.what}`, expected.fix);
  }
}

export function checkTexts(texts: string[] | undefined, expected: TextFormat, path: Path, report: Report): void {
  texts?.forEach((text, index) => checkText(text, expected, [...path, index], report));
}

export function checkLabels(labels: Record<string, string> | undefined, path: Path, report: Report): void {
  for (const [key, value] of Object.entries(labels ?? {})) {
    checkText(key, QUALIFIED_NAME, path, report);
    checkText(value, LABEL_VALUE, [...path, key], report);
  }
}

const ANNOTATION_BYTES = 256 * 1024;

export function checkMetadata({ labels, annotations }: ResourceMeta, report: Report): void {
  checkLabels(labels, ['labels'], report);
  if (annotations) checkAnnotations(annotations, within(report, 'annotations'));
}

export function checkAnnotations(annotations: Record<string, string>, report: Report): void {
  let bytes = 0;
  for (const [key, value] of Object.entries(annotations)) {
    if (!QUALIFIED_NAME.test(key.toLowerCase())) checkText(key, QUALIFIED_NAME, [], report);
    bytes += Buffer.byteLength(key + value);
  }
  if (bytes > ANNOTATION_BYTES) {
    report([], 'too-large', `take ${bytes} bytes`, `shorten them to ${ANNOTATION_BYTES} bytes in all`);
  }
}

export function checkRange(value: number | undefined, min: number, max: number, path: Path, report: Report): void {
  if (typeof value === 'number' && (value < min || value > max)) {
    const fix = max === Infinity ? `use ${min} or more` : `use ${min} to ${max}`;
    report(path, 'out-of-range', `(${value}) is out of range`, fix);
  }
}

/** The keys of an object that have a value. jsii passes unset fields as `undefined`, and YAML as `null`. */
export function keysSet(object: object): string[] {
  return Object.keys(object).filter((key) => (Reflect.get(object, key) ?? null) !== null);
}

export function checkExactlyOne(object: object, choices: readonly string[], report: Report): void {
  const chosen = keysSet(object).filter((key) => choices.includes(key));
  if (chosen.length > 1) report([], 'conflict', `sets both ${chosen[0]} and ${chosen[1]}`, 'keep one of them');
  if (chosen.length === 0) report([], 'required', 'is incomplete', `set one of ${choices.join(', ')}`);
}

/** Reports each element whose key an earlier one has. */
export function checkUnique<T>(
  elements: readonly T[] | undefined,
  keyOf: (element: T) => unknown,
  path: Path,
  report: Report,
): void {
  const seen = new Set<unknown>();
  for (const key of (elements ?? []).map(keyOf)) {
    if (key !== undefined && seen.has(key)) {
      report(path, 'duplicate', `has ${show(key)} twice`, 'remove or rename one of them');
    }
    seen.add(key);
  }
}
