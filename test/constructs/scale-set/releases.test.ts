import { App, Chart, JsonPatch } from 'cdk8s';
import { BASICS, find, fleet, synthController, synthPool } from './fixtures';
import { GitHubAuth, RunnerCrds, RunnerScaleSet, ScaleSetController } from '../../../src';

const flagsOf = (props: object) => synthController(props).manager.args.map((arg: string) => arg.split('=')[0]);
const newChart = () => new Chart(new App(), 'Platform');

describe('flags', () => {
  test.each(['0.11.0', '0.14.2', '0.15.0'])(
    'one replica of %s elects a leader, since a rollout runs two',
    (version) => {
      const { manager, objects } = synthController({ version });
      expect(manager.args).toEqual(expect.arrayContaining(['--enable-leader-election', '--leader-election-id=arc']));
      expect(find(objects, 'Role', 'arc-leader-election').rules[0].resources).toEqual(['leases']);
      expect(flagsOf({ version, leaderElection: false })).not.toContain('--enable-leader-election');
    },
  );

  test('0.15 gets none that it dropped, and none that only its later builds have', () => {
    expect(flagsOf({ version: '0.15.0' }).filter((flag: string) => /strategy|reconciles/.test(flag))).toEqual([]);
    expect(flagsOf({ version: '0.14.0' })).toEqual(
      expect.arrayContaining(['--update-strategy', '--runner-max-concurrent-reconciles']),
    );
  });

  test("0.15's own settings become flags, and it has time to stop", () => {
    const { manager, deployment } = synthController({
      version: '0.15.0',
      autoscalingRunnerSetMaxConcurrentReconciles: 3,
      autoscalingListenerMaxConcurrentReconciles: 5,
      ephemeralRunnerSetMaxConcurrentReconciles: 6,
      ephemeralRunnerMaxConcurrentReconciles: 7,
    });
    expect(manager.args.filter((arg: string) => arg.includes('reconciles'))).toEqual([
      '--autoscaling-runner-set-max-concurrent-reconciles=3',
      '--autoscaling-listener-max-concurrent-reconciles=5',
      '--ephemeral-runner-set-max-concurrent-reconciles=6',
      '--ephemeral-runner-max-concurrent-reconciles=7',
    ]);
    expect(deployment.spec.template.spec.terminationGracePeriodSeconds).toBe(35);
  });

  test.each<[object, string]>([
    [{ version: '0.15.0', updateStrategy: 'immediate' }, 'updateStrategy was dropped in controller 0.15.0'],
    [{ version: '0.15.1', runnerMaxConcurrentReconciles: 2 }, 'use ephemeralRunnerMaxConcurrentReconciles'],
    [{ version: '1.0.0', updateStrategy: 'eventual' }, 'updateStrategy was dropped'],
    [{ version: '0.14.0', ephemeralRunnerMaxConcurrentReconciles: 2 }, 'needs controller 0.15.0, not 0.14.0'],
    [{ version: '0.10.0', image: 'example.com/arc:0.10.1' }, 'set version to 0.10.1'],
  ])('%j is refused', (props, message) => {
    expect(() => synthController(props)).toThrow(message);
  });
});

describe('a release newer than any we know', () => {
  let warn: jest.SpyInstance;
  beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation()));
  afterEach(() => warn.mockRestore());

  test('gets only what it cannot run without, no probe, and one warning', () => {
    synthController({ version: '0.98.0' });
    const { manager } = synthController({ version: '0.98.0' });
    expect(manager.args).toEqual(['--auto-scaling-runner-set-only']);
    expect(manager.livenessProbe).toBeUndefined();
    expect(warn.mock.calls).toEqual([[expect.stringContaining('Platform/Arc: version (0.98.0) is newer than')]]);
  });

  test('gets what the user asked for', () => {
    expect(flagsOf({ version: '0.99.0', replicas: 2, logLevel: 'debug', watchNamespace: 'ci' })).toEqual([
      ...['--auto-scaling-runner-set-only', '--enable-leader-election', '--leader-election-id'],
      ...['--log-level', '--watch-single-namespace'],
    ]);
  });

  test('a later patch of a known release is not one', () => {
    expect(flagsOf({ version: '0.15.9' })).toEqual(flagsOf({ version: '0.15.0' }));
    expect(warn).not.toHaveBeenCalled();
  });
});

test.each([
  ['0.14.0', ['create', 'delete', 'get']],
  ['0.15.0', ['create', 'delete', 'get', 'patch', 'update']],
])("%s may do this to a listener's pod: %s", (version, verbs) => {
  const { rules } = find(synthController({ version }).objects, 'Role', 'arc-listener');
  expect(rules.find(({ resources }: any) => resources.includes('pods')).verbs).toEqual(verbs);
});

describe('a pool', () => {
  const listenerConfig = { scaler: { qps: 80, burst: 160 } };

  test('of 0.15 takes new credentials into its listener, and not into its runners', () => {
    const [before, after] = ['ghp_one', 'ghp_two'].map(
      (token) => synthPool({ auth: GitHubAuth.token(token) }, { version: '0.15.0' }).pool.spec,
    );
    expect(after.listenerTemplate).not.toEqual(before.listenerTemplate);
    expect({ ...after, listenerTemplate: before.listenerTemplate }).toEqual(before);
  });

  test('takes listenerConfig from 0.15, also as a default', () => {
    const { spec } = synthPool({}, { version: '0.15.0', poolDefaults: { listenerConfig } }).pool;
    expect(spec.listenerConfig).toEqual(listenerConfig);
    expect(() => synthPool({ listenerConfig }, { version: '0.14.0' })).toThrow(
      'listenerConfig needs controller 0.15.0',
    );
    expect(() => synthPool({ listenerConfig: { scaler: { qps: 0 } } }, { version: '0.15.0' })).toThrow('scaler.qps');
  });

  test("may be patched only with fields that its release's CRD keeps", () => {
    const patched = (version: string, field: string) => () => {
      const { chart, add } = fleet({ version });
      add('Linux').apiObject.addJsonPatch(JsonPatch.add(`/spec/${field}`, listenerConfig));
      return find(chart.toJson(), 'AutoscalingRunnerSet').spec[field];
    };
    expect(patched('0.14.0', 'listenerConfig')).toThrow('spec.listenerConfig is unknown');
    expect(patched('0.15.0', 'somethingNew')()).toEqual(listenerConfig);
  });

  test('takes a client id from 0.12', () => {
    const auth = GitHubAuth.app({ appId: 'Iv23abc', installationId: 1, privateKey: 'key' });
    expect(() => synthPool({ auth }, { version: '0.11.0' })).toThrow('auth.appId needs controller 0.12.0');
    expect(synthPool({ auth }, { version: '0.12.0' }).pool).toBeDefined();
  });

  test.each([
    ['0.10.1', {}, false],
    ['0.11.0', {}, true],
    ['0.11.0', undefined, false],
    ['0.12.0', {}, false],
  ])('of %s, with the metrics %j, lists them for its listener: %s', (version, metrics, lists) => {
    const { chart, controller } = synthController({ version, metrics });
    const pool = new RunnerScaleSet(chart, 'Linux', { controller, ...BASICS }).apiObject.toJson();
    expect(!!pool.spec.listenerMetrics?.gauges.gha_busy_runners).toBe(lists);
  });
});

describe('CRDs', () => {
  test("a controller brings its own release's", () => {
    const [alone, included] = [newChart(), synthController({ version: '0.15.0', includeCrds: true }).objects];
    new RunnerCrds(alone, 'Crds', { version: '0.15.0' });
    const crds = included.filter(({ kind }) => kind === 'CustomResourceDefinition');
    expect(crds).toEqual(alone.toJson());
    expect(JSON.stringify(crds)).toContain('actionableRevision');
  });

  test("a controller refuses the chart's when they lack what it needs", () => {
    const chart = newChart();
    const add = (id: string, version: string) => new ScaleSetController(chart, id, { version, watchNamespace: id });
    add('a', '0.14.0');
    add('b', '0.13.1');
    expect(() => add('c', '0.12.1')).toThrow('version (0.12.1) needs fields that the CRDs of 0.14.0 lack');
  });

  test.each<[any, string]>([
    [{ version: '0.9.3' }, 'use 0.10.0 or later'],
    [{ version: 'latest' }, 'version ("latest") is no release'],
    [{ group: 'garo', version: '0.15.0' }, 'use 0.11.1, or remove it'],
  ])('%j is refused', (props, message) => {
    expect(() => new RunnerCrds(newChart(), 'Crds', props)).toThrow(message);
  });
});
