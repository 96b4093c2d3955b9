import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { list } from 'tar';
import { bundledDependencies, version } from '../../package.json';
import { actionsRunners } from '../support/cli';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const TARBALL = `vendor/cdk8s-actions-runners-${version}.tgz`;

test('--version prints the version', () => {
  expect(actionsRunners(['--version'])).toMatchObject({ status: 0, stdout: `${version}\n` });
});

test('a Pulumi project gets this package from a tarball of its own, and keeps what was in the folder', () => {
  const folder = join(scratch(), 'My CI (2)');
  mkdirSync(folder);
  writeFileSync(join(folder, '.gitignore'), 'mine\n');
  const { status, stderr } = actionsRunners(['init', '--pulumi'], { cwd: folder });
  expect([status, stderr]).toEqual([0, expect.stringContaining('.gitignore is unchanged')]);

  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  expect([read('.gitignore'), read('Pulumi.yaml')]).toEqual(['mine\n', 'name: "my-ci-2"\nruntime: nodejs\n']);
  expect(JSON.parse(read('package.json')).dependencies).toMatchObject({
    'cdk8s-actions-runners': `file:${TARBALL}`,
    '@pulumi/pulumi': expect.stringMatching(/^3\./),
  });

  const entries = new Map<string, string>();
  list({ file: join(folder, TARBALL), sync: true, onReadEntry: ({ path, type }) => entries.set(path, type) });
  expect(new Set(entries.values())).toEqual(new Set(['File']));
  const wanted = [
    'lib/pulumi/index.js',
    'bundled/LICENSES.txt',
    ...bundledDependencies.map((name) => `node_modules/${name}/package.json`),
  ];
  expect(wanted.filter((path) => !entries.has(`package/${path}`))).toEqual([]);
  const unwanted = /^package\/(src|test|node_modules\/(jest|cdk8s)|examples\/[^/]+\/dist)\//;
  expect([...entries.keys()].filter((path) => unwanted.test(path))).toEqual([]);
});

test('nothing is written where a file, a dangling link or a folder that synthesis empties is in the way', () => {
  const folder = scratch();
  writeFileSync(join(folder, 'main.ts'), 'mine');
  symlinkSync('elsewhere', join(folder, 'package.json'));
  mkdirSync(join(folder, 'dist'));
  const { status, stderr } = actionsRunners(['init', folder]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('already has package.json, main.ts, dist')]);
  expect(readdirSync(folder).sort()).toEqual(['dist', 'main.ts', 'package.json']);
  expect(readFileSync(join(folder, 'main.ts'), 'utf8')).toBe('mine');
});

test('a folder that cannot be made is a plain error', () => {
  const folder = scratch();
  writeFileSync(join(folder, 'vendor'), 'a file');
  const { status, stderr } = actionsRunners(['init', folder]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*not a directory\n$/)]);
  expect(existsSync(join(folder, 'package.json'))).toBe(false);
});
