import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { listFiles } from '../../src/manifests';
import { walk } from '../../src/manifests/walk';
import { useTree } from '../support/tree';

const tree = useTree();
const REPOSITORY = { '.git/HEAD': '' };
const listed = (root: string, folder = '.') => listFiles([join(root, folder)]).map((path) => relative(root, path));

test('a folder gives its manifests by name at any depth, but not those of tools', () => {
  const names = ['b.YML', 'a.json', 'README.md', 'sub/c.yaml', '.cache/d.yaml', 'node_modules/e/package.json'];
  const root = tree(Object.fromEntries(names.map((name) => [name, '{}'])));
  symlinkSync('sub', join(root, 'linked'));
  expect(listed(root)).toEqual(['a.json', 'b.YML', 'sub/c.yaml']);
  symlinkSync('nowhere', join(root, 'gone.yaml'));
  expect(() => listed(root)).toThrow('gone.yaml: the link leads nowhere');
});

test('.gitignore counts in a repository, from above the folder too, and not outside one', () => {
  const files = { '.gitignore': '\ufeff*.local.yaml\r\n/crds/old/\r\n', 'crds/old/a.yaml': '', 'crds/b.yaml': '' };
  const more = { ...files, 'crds/c.local.yaml': '', 'crds/c.LOCAL.yaml': '' };
  expect(listed(tree({ ...more, ...REPOSITORY }), 'crds')).toEqual(['crds/b.yaml', 'crds/c.LOCAL.yaml']);
  expect(listed(tree(more), 'crds')).toHaveLength(4);
});

test.each([
  ['.gitignore', 'dist'],
  ['.gitignore', '/dist/\n*.secret.yaml'],
  ['.gitignore', 'dist/*\n!dist/.gitkeep'],
  ['.gitignore', '*.k8s.yaml\n*.secret.yaml'],
  ['dist/.gitignore', '*'],
])('a folder that is named is read, though %s has %j', (name, patterns) => {
  const inDist = ['dist/a.secret.yaml', 'dist/prod/b.k8s.yaml'];
  const files = Object.fromEntries([...inDist, 'dist/.gitkeep', 'own.yaml'].map((path) => [path, '']));
  const root = tree({ ...REPOSITORY, ...files, [name]: patterns });
  expect([listed(root), listed(root, 'dist'), listed(root, 'dist/prod')]).toEqual([['own.yaml'], inDist, [inDist[1]]]);
});

test("a repository inside another has its own rules, and not the outer one's", () => {
  const inner = { 'inner/.git': 'gitdir: ../.git/modules/inner', 'inner/.gitignore': 'b.yaml' };
  const root = tree({ ...REPOSITORY, '.gitignore': 'a.yaml', ...inner, 'inner/a.yaml': '', 'inner/b.yaml': '' });
  expect([listed(root), listed(root, 'inner')]).toEqual([['inner/a.yaml'], ['inner/a.yaml']]);
});

test('the files are those that Git does not ignore', () => {
  const folders = ['', 'a/', 'a/b/', 'a/b/a/', 'b/', 'a/[c]/'];
  const files = folders.flatMap((folder) => ['x.yaml', 'y.yml', '...'].map((name) => folder + name));
  const patterns = ['a', 'b/', '/b', 'a/b', '*.yaml', '/y.yml', '**/a/*.yml', 'b/*', 'b/**', '?c?', '*', '*/', '# a'];
  const lines = fc.array(fc.constantFrom(...patterns, ...patterns.map((one) => `!${one}`)), { maxLength: 4 });
  const root = tree(Object.fromEntries(files.map((name) => [name, ''])));
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  git('init');
  const options = { wants: (name) => name !== '.gitignore', enters: (name) => name !== '.git', honoursGitignore: true };
  fc.assert(
    fc.property(lines, lines, lines, (top, middle, bottom) => {
      const texts = { '.gitignore': top, 'a/.gitignore': middle, 'a/b/.gitignore': bottom };
      tree(Object.fromEntries(Object.entries(texts).map(([name, list]) => [name, list.join('\n')])), root);
      const others = git('ls-files', '-z', '--others', '--exclude-per-directory=.gitignore').split('\0');
      const kept = files.filter((name) => others.includes(name));
      const found = walk(root, options).files.map((path) => relative(root, path));
      expect(found.sort()).toEqual((kept.length ? kept : files).sort());
    }),
    {
      seed: 1,
      numRuns: 150,
      examples: [
        [['b/'], ['!b/'], []],
        [['?c?'], ['!*/'], []],
      ],
    },
  );
});
