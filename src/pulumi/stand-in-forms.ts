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

/** Sets of values to try for the unknown input of that index, one set for each form that a prop may ask for. */
export function formsOf(index: number): unknown[][] {
  const [a, b] = [`aunknown${index}xa`, `bunknown${index}xb`];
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

export function withoutStandIns(message: string): string {
  return message.replace(/[ab]unknown\d+x[ab]/g, '[unknown]');
}
