import { App, Chart } from 'cdk8s';
import { widget } from './charts';
import { failure, run, unknown, UNKNOWN } from './mocks';
import * as constructs from '../../src';
import { Cdk8sChart, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src/pulumi';
import { HiddenInput } from '../../src/pulumi/inputs';
import { findStandIns } from '../../src/pulumi/stand-ins';
import { ValidationError } from '../../src/rules/problem';

const ATTRIBUTES = { version: '0.14.2', namespace: 'arc', serviceAccountName: 'arc' };
const POOL = 'AutoscalingRunnerSet linux/linux';

const pool = (args: object, attributes: object = {}) =>
  void new RunnerScaleSet('linux', {
    controller: ScaleSetController.fromAttributes({ ...ATTRIBUTES, ...attributes }),
    namespace: 'ci',
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.fromSecretName('github'),
    ...args,
  });

test("the input at a problem's path is changed first, whatever the message names", () => {
  const [image, size] = [['image'], ['disks', 0, 'size']].map((path) => new HiddenInput(path, undefined, false, false));
  const images = new Set();
  const { substitutes } = findStandIns([image, size], (values) => {
    images.add(values.get(image));
    if (typeof values.get(size) === 'number') return;
    const path = ['disks', { name: 'work', index: 0 }, 'size'];
    const message = `is too small for image ${values.get(image)}`;
    throw new ValidationError('Pool', [{ path, code: 'invalid', message, fix: 'set another image' }]);
  });
  expect([substitutes.get(size), images.size]).toEqual([1, 1]);
});

test.each<[string, () => object, RegExp]>([
  [
    'whose message names it',
    () => ({ runnerGroup: unknown(), runnerGrup: 'a' }),
    /^RunnerScaleSet\/linux: runnerGrup is unknown; did you mean runnerGroup\?$/,
  ],
  [
    'that has its name',
    () => ({ env: { minRunners: unknown() }, minRunners: 5, maxRunners: 3 }),
    /^RunnerScaleSet\/linux: minRunners \(5\)/,
  ],
  [
    'in the same factory',
    () => ({ github: GitHubScope.repository(unknown(), 'a/b'), maxRunners: unknown() }),
    /^RunnerScaleSet\/linux: github.repository \("a\/b"\) has a "\/"[^\n]*$/,
  ],
])('an unknown input is not blamed for a mistake %s', async (_, args, message) => {
  expect(await failure(() => pool(args()))).toMatch(message);
});

test("a stand-in is found when the problem lies at another prop, or in the controller's defaults", async () => {
  const poolDefaults = { maxRunners: unknown(), arch: unknown() };
  for (const [args, attributes] of [[{ maxRunners: unknown() }], [{}, { poolDefaults, version: unknown() }]]) {
    const { get, warnings } = await run(() => pool({ ...args, minRunners: 50 }, attributes));
    expect([get(POOL).inputs.spec, warnings]).toMatchObject([{ minRunners: 50, maxRunners: UNKNOWN }, []]);
  }
});

test('the other values that are tried give no warnings', async () => {
  const warn = jest.spyOn(console, 'warn').mockImplementation();
  await run(() => void new ScaleSetController('arc', { includeCrds: false, version: unknown() }));
  expect(warn.mock.calls).toEqual([]);
  warn.mockRestore();
});

test("a chart's inputs need not be named after the props that they become", async () => {
  const define = (app: App, { a, b, c, d, e }: any) => {
    const chart = new Chart(app, 'Chart');
    new constructs.RunnerScaleSet(chart, 'Linux', {
      controller: constructs.ScaleSetController.fromAttributes(chart, 'Arc', { ...ATTRIBUTES, version: e }),
      namespace: 'ci',
      github: constructs.GitHubScope.organization('acme', { serverUrl: d }),
      auth: constructs.GitHubAuth.fromSecretName('github'),
      minRunners: a,
      maxRunners: b,
      arch: c,
    });
  };
  const inputs = { a: unknown(), b: unknown(), c: unknown(), d: unknown(), e: unknown() };
  const { get } = await run(() => void new Cdk8sChart('c', { inputs, define }));
  const { spec } = get('AutoscalingRunnerSet c/ci/linux').inputs;
  expect(spec).toMatchObject({ minRunners: UNKNOWN, maxRunners: UNKNOWN, githubConfigUrl: UNKNOWN });
});

test("a user's own errors need not name the input", async () => {
  const types = { host: 'string', port: 'number', isPublic: 'boolean', replicas: 'number' };
  const check = (values) => {
    for (const [key, type] of Object.entries(types)) {
      if (typeof values[key] !== type) throw new Error(`${JSON.stringify(values[key])} is no ${type} (${key.length})`);
    }
    return values;
  };
  const inputs = () => Object.fromEntries(Object.keys(types).map((key) => [key, unknown()]));
  const { get } = await run(() => void widget(inputs(), check));
  expect(Object.values(get('Widget c/w').inputs.spec)).toEqual(Array(4).fill(UNKNOWN));

  const refuse = ({ host }) => {
    throw new Error(`${host} is not ours`);
  };
  expect(await failure(() => widget({ host: unknown() }, refuse))).toBe(
    '[unknown] is not ours\nThis may come from the placeholder for host, which the preview does not know.',
  );
});
