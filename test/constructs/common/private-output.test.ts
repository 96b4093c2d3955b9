import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { App, Chart, YamlOutputType } from 'cdk8s';
import { addPool, KINDS } from './pools';
import { ClusterChart, FastApp, GitHubAuth, ScaleSetController } from '../../../src';
import { toYamlStream } from '../../../src/manifests';
import { POOL } from '../../import/support';
import { CLI } from '../../support/cli';
import { useScratch } from '../../support/paths';
import { TOKEN } from '../scale-set/fixtures';

const scratch = useScratch();
const modeOf = (file) => statSync(file).mode % 0o1000;
const holdsToken = (file) => readFileSync(file, 'utf8').includes(btoa(TOKEN));

/** What a file gets under this machine's umask. */
function usualMode() {
  const file = join(scratch(), 'plain');
  writeFileSync(file, '');
  return modeOf(file);
}

/** Synthesises a chart with an inline token and one without, and gives the files. */
function synth(app, type = KINDS[0], scope = app) {
  new ScaleSetController(new Chart(scope, 'Platform'), 'Arc', { includeCrds: false });
  addPool(type, { auth: GitHubAuth.token(TOKEN) }, {}, new Chart(scope, 'Pools'));
  app.synth();
  const paths = readdirSync(app.outdir, { recursive: true }).map((name) => join(app.outdir, String(name)));
  return paths.filter((path) => statSync(path).isFile());
}

function expectPrivate(files) {
  expect(files.filter(holdsToken)).toHaveLength(1);
  expect(files.map(modeOf)).toEqual(files.map((file) => (holdsToken(file) ? 0o600 : usualMode())));
}

describe.each([
  ['App', App],
  ['FastApp', FastApp],
])('%s', (_, Kind) => {
  test.each(Object.keys(YamlOutputType).filter((key) => isNaN(Number(key))))('keeps a token private in %s', (type) => {
    expectPrivate(synth(new Kind({ outdir: scratch(), yamlOutputType: YamlOutputType[type] })));
  });

  test.each(KINDS)('keeps the token of a $pool private', (type) => {
    expectPrivate(synth(new Kind({ outdir: scratch() }), type));
  });

  test('shows nothing to someone who has the earlier file open', () => {
    const outdir = scratch();
    const file = synth(new Kind({ outdir })).find(holdsToken)!;
    writeFileSync(file, 'earlier');
    chmodSync(file, 0o644);
    const reader = openSync(file, 'r');
    expectPrivate(synth(new Kind({ outdir })));
    expect(readFileSync(reader, 'utf8')).toBe('earlier');
    closeSync(reader);
  });

  test('writes through a link', () => {
    const [outdir, target] = [scratch(), join(scratch(), 'kept.yaml')];
    const name = synth(new Kind({ outdir: scratch() }))
      .find(holdsToken)!
      .split('/')
      .at(-1)!;
    writeFileSync(target, '', { mode: 0o644 });
    symlinkSync(target, join(outdir, name));
    expectPrivate(synth(new Kind({ outdir })));
    expect([lstatSync(join(outdir, name)).isSymbolicLink(), holdsToken(target)]).toEqual([true, true]);
  });
});

test("a cluster's folder keeps a token private", () => {
  const app = new FastApp({ outdir: scratch() });
  expectPrivate(synth(app, KINDS[0], new ClusterChart(app, 'prod')));
});

describe('the command', () => {
  const SECRET = toYamlStream([
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { a: btoa(TOKEN) } },
  ]);
  const run = (args, input, output: any = 'pipe') =>
    execFileSync(process.execPath, [CLI, ...args], { input, stdio: ['pipe', output, 'pipe'] });

  function redirected(args, input) {
    const file = join(scratch(), 'output.yaml');
    const output = openSync(file, 'w');
    run(args, input, output);
    closeSync(output);
    return file;
  }

  test('import keeps manifests private when the shell sends them to a file', () => {
    const emit = (values) => redirected(['import', '-', '--emit=manifests'], toYamlStream([values]));
    expectPrivate([emit({ ...POOL, githubConfigSecret: { github_token: TOKEN } }), emit(POOL)]);
  });

  test('crd slim keeps a Secret that it passes on private', () => {
    expectPrivate([redirected(['crd', 'slim', '-'], SECRET)]);
    const file = join(scratch(), 'stdin.yaml');
    for (const earlier of [undefined, 'other', SECRET]) {
      if (earlier) (writeFileSync(file, earlier), chmodSync(file, 0o644));
      run(['crd', 'slim', '-', '--out', join(file, '..')], SECRET);
      expectPrivate([file]);
    }
  });
});
