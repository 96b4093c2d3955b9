import { execFileSync } from 'node:child_process';
import fs, { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, YamlOutputType } from 'cdk8s';
import { ClusterChart, FastApp, RunnerScaleSet, ScaleSetController } from '../../src';
import { readBundle } from '../../src/cluster/change/manifests';
import { listFiles } from '../../src/manifests';
import { BASICS } from '../constructs/scale-set/fixtures';
import { useTree } from '../support/tree';

const tree = useTree();
const map = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;

afterEach(() => jest.restoreAllMocks());

function read(folder: string) {
  const messages: string[] = [];
  const names = readBundle(folder, (line) => messages.push(line)).map(({ metadata }) => metadata.name);
  return { names, messages };
}

test.each([
  ['kustomization.yaml', 'resources: [a.yaml]\n'],
  ['kustomization.yml', '\ufeff# ours\r\nresources:\r\n- a.yaml\r\npatches: []\r\n'],
  ['sub/kustomization.yaml', 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: {name: k}\n'],
])('%s is skipped, and named', (name, content) => {
  expect(read(tree({ 'a.yaml': map('a'), [name]: content }))).toEqual({
    names: ['a'],
    messages: [expect.stringContaining(name)],
  });
});

test("a kustomization that changes objects is refused, and Flux's Kustomization is an object", () => {
  expect(() =>
    read(tree({ 'a.yaml': map('a'), 'kustomization.yaml': 'resources: [a.yaml]\nnamespace: ci\n' })),
  ).toThrow('kustomization.yaml:2: "namespace" changes the objects');
  const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: flux}\n';
  expect(read(tree({ 'kustomization.yaml': flux })).names).toEqual(['flux']);
});

test('a linked folder is read once', () => {
  const root = tree({ 'dist/a.yaml': map('a'), 'common/b.yaml': map('b'), 'staging/c.yaml': map('c') });
  const links = { 'dist/b': '../common', 'dist/b2': '../common', 'common/back': '../dist' };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  expect(read(join(root, 'dist'))).toEqual({ names: ['a', 'b'], messages: [] });
});

test('the folder is read whole, whatever .gitignore says', () => {
  const files = { '.git/HEAD': '', '.gitignore': 'b.yaml', 'dist/.gitignore': 'sub/' };
  const root = tree({ ...files, 'dist/a.yaml': map('a'), 'dist/b.yaml': map('b'), 'dist/sub/c.yaml': map('c') });
  expect(read(join(root, 'dist')).names).toEqual(['a', 'b', 'c']);
});

test.each<[string, string, (path: string) => unknown]>([
  ['pools.yaml', 'the link leads nowhere', (path) => symlinkSync('gone.yaml', path)],
  ['pools', 'the link leads nowhere', (path) => symlinkSync('../gone', path)],
  ['pools', 'too many symbolic links', (path) => symlinkSync('pools', path)],
  ['pools', 'not a directory', (path) => symlinkSync('a.yaml/pools', path)],
  ['pools', 'the link leads to a folder above', (path) => symlinkSync('..', path)],
  ['pools.yaml', 'this is not a regular file', (path) => execFileSync('mkfifo', [path])],
  ['pools.yaml', 'this is not a regular file', (path) => symlinkSync('/dev/null', path)],
  ['pools.k8s.yaml', 'the file is empty', (path) => writeFileSync(path, '')],
  ['pools.json', 'the file is empty', (path) => writeFileSync(path, '\ufeff\r\n')],
  ['pools.yaml', '', (path) => writeFileSync(path, Buffer.alloc(4096))],
])('a folder is refused for %s: %s (%#)', (name, reason, make) => {
  const folder = join(tree({ 'dist/a.yaml': map('a') }), 'dist');
  make(join(folder, name));
  expect(() => read(folder)).toThrow(new RegExp(`^${join(folder, name)}(:1)?: ${reason}`));
});

test('a folder is refused for a subfolder that cannot be listed', () => {
  const root = tree({ 'a.yaml': map('a'), 'pools/b.yaml': map('b') });
  // Permissions do not stop root, who may be running the tests.
  const { readdirSync } = fs;
  jest.spyOn(fs, 'readdirSync').mockImplementation((path, options) => {
    if (path === join(root, 'pools')) throw Object.assign(new Error(), { errno: -13 });
    return readdirSync(path, options);
  });
  expect(() => read(root)).toThrow(`pools: permission denied, so ${root} cannot be read whole`);
});

describe.each([
  ['App', App],
  ['FastApp', FastApp],
])('what %s writes', (_, Kind) => {
  test.each(Object.keys(YamlOutputType).filter((key) => isNaN(Number(key))))(
    'is read in %s, with empty charts',
    (type) => {
      const app = new Kind({ outdir: tree({}), yamlOutputType: YamlOutputType[type], recordConstructMetadata: true });
      const attributes = { version: '0.14.2', namespace: 'arc', serviceAccountName: 'arc' };
      const controller = ScaleSetController.fromAttributes(new Chart(app, 'platform'), 'Arc', attributes);
      new RunnerScaleSet(new Chart(new Chart(app, 'teams'), 'shop'), 'Linux', { ...BASICS, controller });
      app.synth();
      expect(read(app.outdir).names).toContain('linux');
      truncateSync(
        listFiles([app.outdir]).find((file) => readFileSync(file, 'utf8').includes('AutoscalingRunnerSet'))!,
      );
      expect(() => read(app.outdir)).toThrow('the file is empty');
    },
  );
});

test('an earlier output that is only compared with may have the empty files of an earlier release', () => {
  const root = tree({ 'a.k8s.yaml': map('a'), 'b.k8s.yaml': '' });
  expect(readBundle(root, undefined, { mayBeEmpty: true })).toHaveLength(1);
});

describe('ClusterCharts', () => {
  function clusters(...names: string[]) {
    const app = new FastApp({ outdir: tree({}) });
    const attributes = { version: '0.14.2', namespace: 'arc', serviceAccountName: 'arc' };
    const controller = ScaleSetController.fromAttributes(new Chart(app, 'shared'), 'Arc', attributes);
    for (const name of names) new RunnerScaleSet(new ClusterChart(app, name), name, { ...BASICS, controller });
    app.synth();
    return app.outdir;
  }

  test('that share no object are refused together, and each is read alone', () => {
    const dist = clusters('prod', 'staging');
    const refusal = `2 clusters (${dist}/prod, ${dist}/staging); name one cluster's folder`;
    expect(() => read(dist)).toThrow(refusal);
    expect(read(join(dist, 'prod')).names).toContain('prod');
    expect(read(clusters('prod')).names).toContain('prod');

    const files = listFiles([dist]);
    const texts = files.map((file) => readFileSync(file, 'utf8'));
    const joined = join(tree({ 'all.yaml': texts.join('---\n') }), 'all.yaml');
    expect(() => read(joined)).toThrow('2 clusters (prod, staging)');
    files.forEach((file, index) => writeFileSync(file, `\ufeff${texts[index].replaceAll('\n', '\r\n')}`));
    expect(() => read(dist)).toThrow(refusal);
  });
});
