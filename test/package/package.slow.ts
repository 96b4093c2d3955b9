import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expectCommandsToStart } from './commands';
import { objectsIn, quickstartObjects } from './objects';
import { attempt, run } from './shell';
import { devDependencies } from '../../package.json';
import { PAGES } from '../docs/pages';
import { ROOT, useScratch } from '../support/paths';

// Packing and installing take minutes on a busy machine.
jest.setTimeout(600_000);

const scratch = useScratch();
const TOOLS = join(ROOT, 'node_modules', '.bin');
const NEWER_PLUS = 'cdk8s-plus-33@2.5.57';

let tarball: string;
/** A user's project outside the checkout, with the tarball installed. */
let project: string;
let installing: { stdout: string; stderr: string };

beforeAll(async () => {
  const packed = scratch();
  await run(ROOT, 'npm', ['pack', '--pack-destination', packed]);
  tarball = join(packed, readdirSync(packed)[0]);

  project = scratch();
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  const peers = [`cdk8s@${devDependencies.cdk8s}`, `constructs@${devDependencies.constructs}`];
  const flags = ['--no-audit', '--no-fund', '--foreground-scripts'];
  installing = await attempt(project, 'npm', ['install', ...flags, tarball, ...peers, NEWER_PLUS]);
});

test('the package installs at most 20 MB, with no script and no warning', () => {
  const installed = join(project, 'node_modules', 'cdk8s-actions-runners');
  const sizes = readdirSync(installed, { recursive: true }).map((path) => statSync(join(installed, `${path}`)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(20_000_000);
  expect(installing).toMatchObject({ stdout: expect.stringMatching(/^\s*added \d+ packages.*\s*$/), stderr: '' });
});

test('it pulls in nothing but its peers and what it bundles', () => {
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
  const installed = Object.keys(packages).filter((path) => path && !packages[path].inBundle);
  expect(installed.map((path) => path.replace('node_modules/', '')).sort()).toEqual([
    'cdk8s',
    'cdk8s-actions-runners',
    'cdk8s-plus-33',
    'constructs',
  ]);
  expect(Object.keys(packages).filter((path) => /pulumi|backport/.test(path))).toEqual([]);
  expect(existsSync(join(project, 'node_modules', '@pulumi'))).toBe(false);
});

test("a user's lockfile passes npm ci", () => run(project, 'npm', ['ci', '--dry-run']).then(() => undefined));

test('the command is installed, also for kubectl', async () => {
  for (const name of ['actions-runners', 'kubectl-actions_runners']) {
    const command = join(project, 'node_modules', '.bin', name);
    expect(await run(project, command, ['--help'])).toMatch(/^Usage: actions-runners/);
  }
});

test('every command starts', () => expectCommandsToStart(project, scratch()));

test('the package holds the manual, and all that its links lead to', () => {
  const installed = join(project, 'node_modules', 'cdk8s-actions-runners');
  const targets = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => join(dirname(name), target)),
  );
  expect(targets).toContain('docs/migrating.md');
  expect(targets.filter((target) => !existsSync(join(installed, target)))).toEqual([]);
  expect(existsSync(join(installed, 'examples', 'quickstart', 'dist'))).toBe(false);
});

test('init reaches cdk8s synth in an empty folder, after the package that ran it has gone', async () => {
  const [tools, folder] = [scratch(), scratch()];
  cpSync(join(project, 'node_modules'), join(tools, 'node_modules'), { recursive: true, verbatimSymlinks: true });
  await run(folder, join(tools, 'node_modules', '.bin', 'actions-runners'), ['init']);
  rmSync(tools, { recursive: true });

  await run(folder, 'npm', ['install', '--no-audit', '--no-fund']);
  await run(folder, 'npm', ['run', 'synth']);
  expect(objectsIn(join(folder, 'dist'))).toEqual(quickstartObjects(scratch()));

  const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
  expect(packages['node_modules/cdk8s-actions-runners'].resolved).toMatch(/^file:vendor\//);
  const filesOf = (root: string) =>
    readdirSync(join(root, 'node_modules', 'cdk8s-actions-runners'), { recursive: true }).sort();
  expect(filesOf(folder)).toEqual(filesOf(project));
}, 600_000);

test('from a git URL, every command starts, and init --python reaches cdk8s synth', async () => {
  const [repository, user, folder] = [scratch(), scratch(), scratch()];
  // A repository of the files as they are now, committed or not.
  const git = [
    '--git-dir',
    repository,
    '--work-tree',
    ROOT,
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
  ];
  await run(ROOT, 'git', ['init', '--bare', repository]);
  await run(ROOT, 'git', [...git, 'add', '--all']);
  await run(ROOT, 'git', [...git, 'commit', '--message', 'Test']);
  writeFileSync(join(user, 'package.json'), '{ "private": true }');
  await run(user, 'npm', ['install', '--no-audit', '--no-fund', `git+file://${repository}`]);
  await expectCommandsToStart(user, scratch());

  await run(folder, join(user, 'node_modules', '.bin', 'actions-runners'), ['init', '--python']);
  await run(folder, 'npm', ['install', '--no-audit', '--no-fund']);
  await run(folder, 'npm', ['run', 'synth']);
  expect(objectsIn(join(folder, 'dist'))).toEqual(quickstartObjects(scratch()));
});

test('cdk8s synth gives the quickstart beside a chart of a newer cdk8s-plus', async () => {
  const app = join(project, 'quickstart');
  cpSync(join(ROOT, 'examples', 'quickstart'), app, { recursive: true, filter: (path) => !path.endsWith('dist') });
  const source = readFileSync(join(app, 'main.ts'), 'utf8');
  const extra = `new plus.ConfigMap(new Chart(app, 'extra'), 'Extra', { metadata: { name: 'extra' } });`;
  const edited = source.replace('app.synth()', `${extra}\napp.synth()`);
  writeFileSync(join(app, 'main.ts'), `import * as plus from 'cdk8s-plus-33';\n${edited}`);

  await run(project, 'npm', ['install', '--no-audit', '--no-fund', '--no-save', `tsx@${devDependencies.tsx}`]);
  await run(app, join(TOOLS, 'cdk8s'), ['synth', '--no-check-upgrade']);
  const objects = objectsIn(join(app, 'dist'));
  expect(objects.filter(({ metadata }) => metadata.name === 'extra')).toHaveLength(1);
  expect(objects.filter(({ metadata }) => metadata.name !== 'extra')).toEqual(quickstartObjects(scratch()));
});

// Each expected error proves that a type resolved to something other than `any`.
const WITH_CDK8S = `
  import { Chart } from 'cdk8s';
  import { GitHubAuth, GitHubScope, k8s, RunnerScaleSet, ScaleSetController } from 'cdk8s-actions-runners';
  import { slimCrd } from 'cdk8s-actions-runners/crd-gen';

  export function addPool(chart: Chart, tolerations: k8s.Toleration[]) {
    const controller = new ScaleSetController(chart, 'Arc');
    const props = { controller, github: GitHubScope.organization('acme'), auth: GitHubAuth.fromSecretName('github') };
    // @ts-expect-error
    new RunnerScaleSet(chart, 'Wrong', { ...props, maxRunners: '5' });
    return new RunnerScaleSet(chart, 'Linux', { ...props, tolerations });
  }
  // @ts-expect-error
  export const wrong: string = slimCrd;
`;
const WITH_PULUMI = `
  import * as pulumi from '@pulumi/pulumi';
  import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from 'cdk8s-actions-runners/pulumi';

  const controller = new ScaleSetController('arc');
  const text = pulumi.secret('text');
  const args = { controller, github: GitHubScope.organization(text), auth: GitHubAuth.token(text) };
  export const runsOn: pulumi.Output<string> = new RunnerScaleSet('linux', {
    ...args,
    maxRunners: Promise.resolve(5),
    containerMode: ContainerMode.dind({ mtu: pulumi.output(1400) }),
    template: { spec: { containers: [{ name: 'runner', env: [{ name: 'A', value: text }] }] } },
  }).runsOn;
  // @ts-expect-error
  new RunnerScaleSet('wrong', { ...args, maxRunners: text });
  // @ts-expect-error
  new RunnerScaleSet('wrong', { ...args, template: { spec: { hostIpc: true } } });
  // @ts-expect-error
  ContainerMode.dind({ mtu: text });
`;

/** Type-checks a source as a CommonJS and as an ES module in one run of the compiler, and gives its complaints. */
async function typeCheck(source: string, directory: string, flags: string[]) {
  const files = ['main.cts', 'main.mts'];
  files.forEach((file) => writeFileSync(join(directory, file), source));
  const { stdout, stderr } = await attempt(directory, join(TOOLS, 'tsc'), [
    ...['--noEmit', '--strict', '--target', 'es2022', '--lib', 'es2022'],
    ...flags,
    ...files,
  ]);
  return stdout + stderr;
}

const RESOLUTIONS = [
  ['node16', 'node16'],
  ['commonjs', 'node10'],
  ['esnext', 'bundler'],
];

describe.each(RESOLUTIONS)('with module %s and resolution %s', (module, resolution) => {
  const flags = ['--module', module, '--moduleResolution', resolution];

  test('the types resolve without Pulumi, and every declaration file compiles', async () => {
    expect(await typeCheck(WITH_CDK8S, project, flags)).toBe('');
  });
});

describe('beside Pulumi', () => {
  let directory: string;
  beforeAll(() => {
    directory = scratch();
    mkdirSync(join(directory, 'node_modules'));
    for (const name of ['cdk8s-actions-runners', 'cdk8s', 'constructs']) {
      cpSync(join(project, 'node_modules', name), join(directory, 'node_modules', name), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules', '@pulumi'), join(directory, 'node_modules', '@pulumi'));
  });

  test.each(RESOLUTIONS.slice(0, 2))(
    'the types resolve with module %s and resolution %s',
    async (module, resolution) => {
      const flags = ['--module', module, '--moduleResolution', resolution, '--skipLibCheck'];
      expect(await typeCheck(WITH_PULUMI, directory, flags)).toBe('');
    },
  );

  test('the main entry and /pulumi share one copy of each class', async () => {
    // A Pulumi factory has the static methods of the class that it was made from.
    const source = `
      const main = require('cdk8s-actions-runners');
      const names = ['GitHubAuth', 'CaCertificate', 'RunnerScaling'];
      for (const name of names) main[name].added = () => undefined;
      names.filter((name) => !require('cdk8s-actions-runners/pulumi')[name].added).join();
    `;
    expect(await run(directory, process.execPath, ['--print', source])).toBe('\n');
  });

  test('an ES module can import each entry point by name', async () => {
    const source = `
      import { RunnerScaleSet } from 'cdk8s-actions-runners';
      import { slimCrd } from 'cdk8s-actions-runners/crd-gen';
      import { GitHubAuth, ScaleSetController } from 'cdk8s-actions-runners/pulumi';
      console.log([RunnerScaleSet, slimCrd, GitHubAuth.token, ScaleSetController].map((one) => typeof one).join());
    `;
    const printed = await run(directory, process.execPath, ['--input-type=module', '--eval', source]);
    expect(printed).toBe('function,function,function,function\n');
  });
});
