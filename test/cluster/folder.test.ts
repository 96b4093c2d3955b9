import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readBundle } from '../../src/cluster/change/manifests';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const map = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;

function tree(files: Record<string, string>) {
  const root = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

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

test('a linked folder is read once, and a loop brings in nothing', () => {
  const root = tree({ 'dist/a.yaml': map('a'), 'common/b.yaml': map('b'), 'staging/c.yaml': map('c') });
  const links = {
    'dist/b': '../common',
    'dist/b2': '../common',
    'common/back': '../dist',
    'dist/up': '..',
    'dist/x': 'x',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  expect(read(join(root, 'dist'))).toEqual({
    names: ['a', 'b'],
    messages: [
      expect.stringContaining('up, a link to a folder above'),
      expect.stringContaining('x, a link that leads nowhere'),
    ],
  });
});
