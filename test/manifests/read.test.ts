import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { flattenLists, kubernetesObjects, parseDocuments, readDocuments } from '../../src/manifests';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const parse = (text) => [...parseDocuments(text, 'in.yaml')];
const read = (text) => parse(text).map(({ value }) => value);

describe('reads as kubectl does', () => {
  test.each<[string, unknown]>([
    ['[on, Y, NO, off, oN, "on"]', [true, true, false, false, 'oN', 'on']],
    ['[0755, 0o755, 089, 0x1F, 0b11, 1_000, 1e3, +1, .5, -0.0]', [493, 493, 89, 31, 3, 1000, 1000, 1, 0.5, 0]],
    ['[=, 1:30, 2001-01-01, 1e400, <<, ~, null]', ['=', '1:30', '2001-01-01', '1e400', '<<', null, null]],
    ['[9007199254740993, -9223372036854775808, 18446744073709551615]', [9007199254740993n, -(2n ** 63n), 2 ** 64]],
    ['{y: 1, 0x10: 2, 1.10: 3, 1e7: 4, "n": 5}', { true: 1, 16: 2, '1.1': 3, '1e+07': 4, n: 5 }],
    ['{a: 1, a: 2}', { a: 2 }],
    ['{a: 1, <<: {a: 2, b: 2, 80: 2}, b: 3, 80: 3}', { a: 2, b: 3, 80: 3 }],
    ['{<<: [{a: 1}, {a: 2, b: 2}], "<<": 3}', { a: 1, b: 2, '<<': 3 }],
    ['[!!str 1, !!int "1", !!binary aGk=, !custom 1]', ['1', 1, 'hi', '1']],
    ['|\n  a\u2028  b\n', 'a\u2028b\n'],
  ])('%j', (text, value) => expect(read(`value: ${text}`)).toEqual([{ value }]));

  test('a BOM, CRLF, comments and empty documents', () => {
    expect(read('\ufeff# top\r\n---\r\na: |\r\n  b\r\n--- # next\r\n\r\n---\r\n- c')).toEqual([{ a: 'b\n' }, ['c']]);
  });

  test('a stream of JSON objects', () => {
    expect(read('{"a": "}\\"\u2028 "}\n{\n\t"b": 9007199254740993}{}')).toEqual([
      { a: '}"\u2028 ' },
      { b: 9007199254740993n },
      {},
    ]);
  });

  test('an alias is a copy, and __proto__ is a key', () => {
    const [{ a, b }]: any[] = read('a: &x {__proto__: {c: 1}}\nb: *x');
    expect(Object.entries(b)).toEqual([['__proto__', { c: 1 }]]);
    expect(b).not.toBe(a);
  });
});

describe('lines', () => {
  const [, document] = parse(`first: 1
---
# comment
base: &base
  merged: 1
list:
  - a
  -
  - name: b
    flow: {x: 1,
      z: [2,
        3]}
copy:
  <<: *base
`);

  test.each([
    [[], 4],
    [['list'], 6],
    [['list', 2, 'flow'], 10],
    [['list', 2, 'flow', 'z', 1], 12],
    [['list', 2, 'absent', 'too'], 9],
    [['copy', 'merged'], 5],
  ])('%j is on line %d', (path, line) => expect(document.lineOf(path)).toBe(line));

  test('of the items of a List, which a typed one gives their kind', () => {
    const json = '{"apiVersion": "v1", "kind": "PodList", "items": [\n{},\n{"spec": {\n"a": 1}}]}';
    const [, second] = flattenLists(parse(json));
    expect(second.value).toEqual({ apiVersion: 'v1', kind: 'Pod', spec: { a: 1 } });
    expect([second.lineOf(), second.lineOf(['spec', 'a'])]).toEqual([3, 4]);
  });
});

describe('bad input gets file, line and cause, and is not quoted', () => {
  const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
  const merges = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`).join('\n');

  test.each([
    ['indentation', 'a: 1\n---\nb: hunter2\n  c: 1', /^in.yaml:4: not valid YAML or JSON: bad indentation/],
    ['a tab', 'a:\n\tb: hunter2', /^in.yaml:2: .*tab characters/],
    ['an open quote', 'a: 1\nb: "hunter2\n', /^in.yaml:2: .*double quoted scalar/],
    ['cut-off JSON', '{\n"a": ["hunter2",\n', /^in.yaml:2: .*unexpected end/],
    ['a star', 'a: *hunter2', /^in.yaml:1: an alias has no anchor/],
    ['a tag', 'a: !hunter2!x y', /^in.yaml:1: a tag is malformed/],
    ['a separator', 'a: 1\n--- hunter2', /^in.yaml:2: only a comment may follow/],
    ['a template', 'a:\n  b: {{ hunter2 }}', /^in.yaml:2: .*template that was not rendered/],
    ['a null key', 'a:\n  null: hunter2', /^in.yaml:2: a key cannot be null/],
    ['infinity', 'a:\n  b: .inf', /^in.yaml:2: Kubernetes has no infinite/],
    ['a merge of text', 'a:\n  <<: hunter2', /^in.yaml:\d: "<<" merges only a mapping/],
    ['a cycle', 'a: &a\n  b: *a', /^in.yaml:2: .*an anchor contains itself/],
    ['deep YAML', `a: ${'['.repeat(100_000)}`, /^in.yaml:1: nested more than 200 levels/],
    ['deep block style', `${'- '.repeat(100_000)}a`, /^in.yaml:1: nested more than 200 levels/],
    ['deep JSON', `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`, /^in.yaml:1: nested more than 200 levels/],
    ['multiplying aliases', `a0: &a0 1\n${laughs}`, /^in.yaml:\d+: aliases expand to more than/],
    ['multiplying merges', `a0: &a0 {}\n${merges}`, /^in.yaml:\d+: aliases expand to more than/],
    ['repeated text', `a: &a ${'x'.repeat(1e5)}\nb: [${'*a,'.repeat(400)}]`, /^in.yaml:2: aliases expand to more than/],
    ['a huge document', `a: ${'x'.repeat(32e6)}`, /^in.yaml:1: the document is larger than 32 MB/],
    ['Helm values as a manifest', '\nreplicas: 1', /^in.yaml:2: not a Kubernetes object/],
  ])('%s', (_name, text, message) => {
    const attempt = () => [...kubernetesObjects(parse(text))];
    expect(attempt).toThrow(
      expect.objectContaining({ message: expect.stringMatching(new RegExp(`(?!.*hunter2)${message.source}`)) }),
    );
  });
});

describe('files', () => {
  test.each([
    ['no such file or directory', () => undefined],
    ['the folder holds no .yaml, .yml or .json file', (path) => mkdirSync(path)],
    ['the file is not UTF-8 text; save it as UTF-8', (path) => writeFileSync(path, '\ufeffa: 1', 'utf16le')],
    [
      'the file is larger than 100 MB, which is the limit',
      (path) => (writeFileSync(path, ''), truncateSync(path, 2e8)),
    ],
  ])('%s', (reason, make) => {
    const path = join(scratch(), 'input');
    make(path);
    expect(() => [...readDocuments([path])]).toThrow(new RegExp(`^${path}(:1)?: ${reason}$`));
  });
});
