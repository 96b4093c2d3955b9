import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { appliedSize } from '../../src/crd-gen';
import { parseDocuments, toJson, toYaml, toYamlStream } from '../../src/manifests';
import { crdWithSpec, filler, object, specOf, string } from '../crd-gen/fixtures';
import { actionsRunners } from '../support/cli';
import { ROOT, useScratch } from '../support/paths';

const scratch = useScratch();
const small = crdWithSpec({ ...string, description: 'Some text.' }, 'Small');
const wordy = crdWithSpec(object(filler(300, { ...string, description: 'x'.repeat(1000) })), 'Wordy');
const dense = crdWithSpec(object(filler(30, object(filler(30, { ...string, pattern: 'x'.repeat(300) })))), 'Dense');

const crd = (args, input?, cwd?) => actionsRunners(['crd', ...args], { input, cwd });
const read = (text) => [...parseDocuments(text, 'output')].map(({ value }): any => value);

function folderWith(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text as string);
  }
  return folder;
}

describe('slim', () => {
  test('filters a bundle, keeping the text of all that it does not change', () => {
    const before = `# Source: a.yaml\napiVersion: v1\nkind: ConfigMap\ndata: {"9000": a, "80": b} # ports\n---\n${toYaml(small)}---\n# Source: b.yaml\n`;
    const { status, stdout, stderr } = crd(['slim', '-'], before + toYaml(wordy));
    expect([status, stdout.slice(0, before.length)]).toEqual([0, before]);
    expect(appliedSize(read(stdout)[2])).toBeLessThanOrEqual(253_952);
    expect(stderr).toMatch(/^wordys.example.com: 3\d\d,\d+ -> 253,\d+ bytes, \d+ of 300 descriptions removed\n$/);
  });

  test('writes one object as JSON, and several as a List', () => {
    const slim = (items) =>
      JSON.parse(
        crd(['slim', '-', '--all', '--format', 'json'], toJson({ apiVersion: 'v1', kind: 'List', items })).stdout,
      );
    expect(specOf(slim([small]))).toEqual(string);
    expect(slim([small, small])).toMatchObject({ kind: 'List', items: [{ kind: small.kind }, { kind: small.kind }] });
  });

  test('writes its best, exits 1 and names the ways out when descriptions are not enough', () => {
    const { status, stdout, stderr } = crd(['slim', '-'], toYaml(dense));
    expect([status, read(stdout)]).toEqual([1, [dense]]);
    expect(stderr).toMatch(/over the limit of 262,144[^]*--server-side[^]*--collapse/);
  });

  test('--collapse lists what it gave up', () => {
    const { status, stdout, stderr } = crd(['slim', '-', '--collapse'], toYaml(dense));
    const open = Object.entries<any>(specOf(read(stdout)[0]).properties).filter(([, field]) => !field.properties);
    expect([status, open.length]).toEqual([0, 6]);
    expect(stderr.match(/(?<= {2}v1 spec\.)\w+/g)).toEqual(open.map(([name]) => name));
  });

  test('missing the default headroom is a warning, and missing one that was asked for an error', () => {
    const tight = toYaml(crdWithSpec({ ...string, pattern: 'x'.repeat(260_000) }));
    expect(crd(['slim', '-'], tight)).toMatchObject({ status: 0, stderr: expect.stringContaining('leaves only 1,') });
    expect(crd(['slim', '-', '--headroom', '4000'], tight)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('less with --headroom'),
    });
  });

  test('notes a v1beta1 CRD', () => {
    const { status, stderr } = crd(['slim', '-'], toYaml({ ...small, apiVersion: 'apiextensions.k8s.io/v1beta1' }));
    expect([status, stderr]).toEqual([0, expect.stringContaining('since Kubernetes 1.22 do not serve')]);
  });

  test.each([
    [`${toYaml(small)}---\na: [`, /^error: <stdin>:23: not valid YAML/],
    [
      toYaml(crdWithSpec(object([]))),
      /^error: <stdin>:21: not a valid CRD: .*spec.properties must be a mapping of schemas/,
    ],
    [toYaml({ ...small, spec: {} }), /^error: <stdin>:5: not a valid CRD: spec.group is missing/],
    ['', /^error: no CustomResourceDefinition in standard input; helm template needs --include-crds/],
  ])('writes nothing for bad input (%#)', (input, message) => {
    expect(crd(['slim', '-'], input)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describe('slim --out', () => {
  test('mirrors a folder, in the format of each file, and skips its own earlier output', () => {
    const folder = folderWith({ 'a.json': toJson(small), 'sub/b.yml': toYaml(small), 'out/a.json': 'old' });
    expect(crd(['slim', '.', '--all', '--out', 'out'], '', folder)).toMatchObject({ status: 0, stdout: '' });
    expect(readdirSync(join(folder, 'out'), { recursive: true }).sort()).toEqual([
      'a.json',
      'sub',
      join('sub', 'b.yml'),
    ]);
    expect(specOf(JSON.parse(readFileSync(join(folder, 'out/a.json'), 'utf8')))).toEqual(string);
  });

  test('works in place, and keeps permissions', () => {
    const file = join(scratch(), 'a.yaml');
    writeFileSync(file, toYaml(small), { mode: 0o600 });
    crd(['slim', file, '--all', '--out', dirname(file)]);
    expect([specOf(read(readFileSync(file, 'utf8'))[0]), statSync(file).mode % 0o1000]).toEqual([string, 0o600]);
  });

  test.each([
    ['a later input is broken', { 'in/b.yaml': 'a: [' }, ['in'], 'b.yaml:1: not valid YAML'],
    ['a later output cannot be written', { 'in/b.yaml': toYaml(small), 'out/b.yaml/x': '' }, ['in'], 'is not a file'],
    ['two inputs have one name', { 'a.yaml': toYaml(small) }, ['in', 'a.yaml'], 'would both be written to'],
  ])('changes nothing when %s', (_name, files, inputs, message) => {
    const folder = folderWith({ 'in/a.yaml': toYaml(small), 'out/a.yaml': 'old', ...files });
    const listing = readdirSync(join(folder, 'out'));
    expect(crd(['slim', ...inputs, '--out', 'out'], '', folder)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect([readdirSync(join(folder, 'out')), readFileSync(join(folder, 'out/a.yaml'), 'utf8')]).toEqual([
      listing,
      'old',
    ]);
  });
});

test('check gives sizes, and exits 1 if a CRD is over', () => {
  const size = appliedSize(small);
  expect(crd(['check', '-'], toYaml(small))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`fits: ${size} bytes`),
  });
  const { status, stdout } = crd(['check', '-', '--json'], toYamlStream([small, wordy]));
  expect(status).toBe(1);
  expect(JSON.parse(stdout).crds).toMatchObject([
    { name: 'smalls.example.com', size, headroom: 262_144 - size, fits: true, file: '<stdin>', line: 1 },
    { name: 'wordys.example.com', fits: false, line: 23 },
  ]);
});

test('diff exits 1 only if something breaks', () => {
  const [old, now] = [{ a: string }, { a: string, b: string }].map((fields) => toYaml(crdWithSpec(object(fields))));
  const folder = folderWith({ 'old.yaml': old, 'twice.yaml': `${old}---\n${old}` });
  expect(crd(['diff', 'old.yaml', '-'], now, folder)).toMatchObject({
    status: 0,
    stdout: 'safe    widgets.example.com v1 spec.b: field added\n0 breaking, 1 safe\n',
  });
  const { status, stdout } = crd(['diff', '-', 'old.yaml', '--json'], now, folder);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { breaking: true, changes: [{ path: 'spec.b', kind: 'field-removed' }] },
  ]);
  expect(crd(['diff', 'old.yaml', 'twice.yaml'], '', folder).stderr).toContain('is also defined at twice.yaml:1');
});

test('docs writes Markdown', () => {
  expect(crd(['docs', '-', '--title', 'Smalls'], toYaml(small)).stdout).toMatch(/^# Smalls\n[^]*\| Some text. \|\n$/);
});

describe('generate', () => {
  const api = {
    'api.ts': `/** @crd example.com/v1 */ export interface A {\n/** ${'x'.repeat(300_000)} */ spec: string }`,
  };

  test('writes a CRD that fits', () => {
    const { status, stdout } = crd(['generate', 'api.ts'], '', folderWith(api));
    expect([status, specOf(read(stdout)[0])]).toEqual([0, string]);
  });

  test('says how to install a missing compiler', () => {
    const folder = folderWith(api);
    for (const part of ['bin', 'lib', 'bundled', 'package.json']) {
      cpSync(join(ROOT, part), join(folder, part), { recursive: true });
    }
    const args = ['--no-global-search-paths', 'bin/actions-runners.js', 'crd', 'generate', 'api.ts'];
    expect(spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' })).toMatchObject({
      status: 1,
      stderr: 'error: generating a CRD needs the TypeScript compiler; run `npm install --save-dev typescript@5`\n',
    });
  });
});

test.each([['slim'], ['slim', '-', '--headroom', '8k'], ['slim', '-', '--format', 'xml'], ['diff', '-', '-']])(
  'wrong usage exits 2 (%#)',
  (...args) => expect(crd(args, '').status).toBe(2),
);
