import { ApiObject, App, Chart } from 'cdk8s';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from './pools';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerDeployment, RunnerScaling } from '../../../src';
import { fleet, synthController } from '../legacy/fixtures';
import { withRunner } from '../scale-set/fixtures';

const [, , RUNNER_SET, GARO] = KINDS;
const dind = { containerMode: ContainerMode.dind() };
const podWide = (securityContext) => ({ template: { spec: { securityContext } } });
const mounted = (mountPath, volume: object = { emptyDir: {} }, name = 'runner') => ({
  template: {
    spec: { containers: [{ name, volumeMounts: [{ name: 'own', mountPath }] }], volumes: [{ name: 'own', ...volume }] },
  },
});

let warnings: string[];
let charts = 0;
beforeEach(() => {
  warnings = [];
  jest.spyOn(console, 'warn').mockImplementation((text) => warnings.push(text));
});
afterEach(() => jest.restoreAllMocks());

/** A warning is printed once for each path, so each pool gets another. */
const synth = (type, props) => addPool(type, props, {}, new Chart(new App(), `Pools${charts++}`)).read();

function codesOf(type, props) {
  try {
    const isLegacy = [DEPLOYMENT, RUNNER_SET].includes(type);
    synth(type, { image: isLegacy ? 'summerwind/actions-runner' : undefined, ...props });
    return [];
  } catch (error: any) {
    return error.problems.map(({ code }) => code);
  }
}

const RUNNER_FAULTS = [
  ['runner-user', KINDS, podWide({ runAsUser: 0 })],
  ['runner-user', [DEPLOYMENT, RUNNER_SET], podWide({ runAsNonRoot: true })],
  ['read-only-runner', [SCALE_SET, GARO], withRunner({ securityContext: { readOnlyRootFilesystem: true } })],
  ['blocking-mount', [SCALE_SET], mounted('/home/runner/')],
  ['blocking-mount', [SCALE_SET], mounted('/home/runner/_work/_tool')],
  ['blocking-mount', [SCALE_SET], mounted('/home/runner/_work', { configMap: { name: 'files' } })],
] as const;

describe.each(RUNNER_FAULTS)('%s (%#)', (code, types, props) => {
  test.each(types)('is refused in a $pool with the default image, and a warning with another', (type) => {
    expect(codesOf(type, props)).toEqual([code]);
    expect(codesOf(type, { ...props, image: 'acme/runner' })).toEqual([]);
    expect(warnings).toHaveLength(1);
  });
});

test.each([
  ...KINDS.map((type) => ['docker-user', type, { ...dind, ...podWide({ runAsUser: 1001 }) }]),
  ...[SCALE_SET, DEPLOYMENT].map((type) => [
    'docker-socket',
    type,
    { containerMode: ContainerMode.dind({ image: 'docker:27-dind-rootless' }) },
  ]),
  ['docker-user', SCALE_SET, { containerMode: ContainerMode.dind({ image: 'docker:dind', rootless: true }) }],
  ['docker-socket', SCALE_SET, { ...dind, ...mounted('/var/run') }],
  ['blocking-mount', DEPLOYMENT, mounted('/runnertmp')],
  ['no-daemon', DEPLOYMENT, { ...dind, dockerdWithinRunnerContainer: true }],
  ['gpu-placement', SCALE_SET, { containerMode: ContainerMode.kubernetes(), gpu: {}, arch: 'arm64' }],
])('%s is refused (%#)', (code, type, props) => {
  expect(codesOf(type, props)).toEqual([code]);
});

test.each([
  { ...podWide({ runAsUser: 0 }), env: { RUNNER_ALLOW_RUNASROOT: '1' } },
  { ...dind, ...mounted('/home/runner/_work/_tool') },
  { containerMode: ContainerMode.dind({ rootless: true }), ...podWide({ runAsUser: 1001, runAsNonRoot: true }) },
  { containerMode: ContainerMode.kubernetes(), gpu: {}, nodeSelector: { gpu: 'a10' } },
  mounted('/home/runner', { persistentVolumeClaim: { claimName: 'filled' } }),
  { ...dind, maxRunners: 1, ...mounted('/var/lib/docker', { hostPath: { path: '/layers' } }, 'dind') },
])('what can start passes in silence (%#)', (props) => {
  expect([codesOf(SCALE_SET, props), warnings]).toEqual([[], []]);
});

test.each([SCALE_SET, GARO])("runAsNonRoot in a $pool gets the default image's user", (type) => {
  const [runner] = synth(type, podWide({ runAsNonRoot: true })).runner.spec.containers;
  expect(runner.securityContext).toEqual({ runAsUser: 1001 });
});

test("Docker in the runner may use the image that the pool's controller names", () => {
  const { chart, controller } = synthController({ runnerDefaults: { image: 'summerwind/actions-runner-dind' } });
  const props = { controller, github: GitHubScope.organization('acme'), ...dind, dockerdWithinRunnerContainer: true };
  expect(new RunnerDeployment(chart, 'Build', props).name).toBe('build');
});

test('container hooks need rights, which the program may give later', () => {
  const { chart, pool, read } = addPool(SCALE_SET, {
    env: { ACTIONS_RUNNER_CONTAINER_HOOKS: '/home/runner/k8s/index.js' },
  });
  expect(read).toThrow('may not make pods');
  const subjects = [{ kind: 'ServiceAccount', name: pool.serviceAccountName }];
  new ApiObject(chart, 'Own', {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    subjects,
    roleRef: { name: 'own' },
  });
  expect(read).not.toThrow();
});

test.each([
  [
    "Docker's storage for all",
    SCALE_SET,
    { ...dind, ...mounted('/var/lib/docker', { persistentVolumeClaim: { claimName: 'a' } }, 'dind') },
  ],
  ['has not been updated', GARO, { image: 'quay.io/evryfs/github-actions-runner:master' }],
  ['needs a daemon', DEPLOYMENT, { ...dind, dockerdWithinRunnerContainer: true }],
  ...[SCALE_SET, DEPLOYMENT].map((type) => [
    'auth is an App, for the enterprise',
    type,
    {
      github: GitHubScope.enterprise('acme'),
      auth: GitHubAuth.fromExternalSecret({ credentials: 'app', store: 'vault', remoteKey: 'ci' }),
    },
  ]),
])('warns: %s (%#)', (text, type, props) => {
  synth(type, props);
  expect(warnings).toEqual([expect.stringContaining(text as string)]);
});

test('warns of a webhook pool that has all the labels of another', () => {
  const { add } = fleet();
  const scaling = RunnerScaling.auto({ maxRunners: 3, webhook: {} });
  const labels = { Small: ['ci', 'small'], Large: ['ci', 'large'], Any: ['CI'] };
  for (const [id, runnerLabels] of Object.entries(labels)) add(id, { scaling, runnerLabels });
  expect(warnings).toEqual([expect.stringContaining('Any: runnerLabels and those of the pool "small" match')]);
});

describe.each(KINDS)('a $pool with Docker', (type) => {
  const size = { limits: { memory: '8Gi' } };
  const warningsFor = (resources, ofDaemon, more = {}) => {
    synth(type, { resources, containerMode: ContainerMode.dind({ resources: ofDaemon }), ...more });
    return warnings.splice(0).filter((text) => text.includes('has none'));
  };

  test('is warned when only one of the two containers has a size', () => {
    expect(warningsFor(size, undefined)).toEqual([expect.stringContaining('its Docker daemon has none')]);
    expect(warningsFor(undefined, size)).toEqual([expect.stringContaining('the runner has none')]);
  });

  test('is not warned when both have, or neither', () => {
    const disk = { requests: { 'ephemeral-storage': '1Gi' } };
    expect([warningsFor(size, size), warningsFor(undefined, undefined), warningsFor(disk, undefined)].flat()).toEqual(
      [],
    );
  });
});

describe('what the files of real fleets get wrong', () => {
  const config = { secret: { secretName: 'docker' } };

  test.each([
    ['blocking-mount', mounted('/var/run', config)],
    ['blocking-mount', mounted('/run', config)],
  ])('%s is refused (%#)', (code, props) => expect(codesOf(SCALE_SET, props)).toEqual([code]));

  test.each([
    [/Docker from writing to \/home\/runner\/\.docker/, { ...dind, ...mounted('/home/runner/.docker', config) }],
    [/daemon on the node's network/, { ...dind, template: { spec: { hostNetwork: true } } }],
    [/without ACTIONS_RUNNER_CONTAINER_HOOKS/, { env: { ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE: '/pod.yaml' } }],
    [
      /go to a GitHub Enterprise Server/,
      { github: GitHubScope.organization('acme', { serverUrl: 'https://github.example.com' }), runnerLabels: ['big'] },
    ],
  ])('%s is a warning', (warning, props) => {
    synth(SCALE_SET, props);
    expect(warnings).toEqual([expect.stringMatching(warning)]);
  });

  test("a pod that the app's own LimitRange refuses is refused", () => {
    const under = (cpu) => {
      const chart = new Chart(new App(), 'Pools');
      new ApiObject(chart, 'Range', {
        apiVersion: 'v1',
        kind: 'LimitRange',
        metadata: { name: 'range', namespace: 'ci' },
        spec: { limits: [{ type: 'Container', max: { cpu } }] },
      });
      return addPool(SCALE_SET, { namespace: 'ci', resources: { limits: { cpu: 4 } } }, {}, chart).read();
    };
    expect(() => under('2')).toThrow(/limit of 4, above 2.*\[quota]/s);
    expect(() => under('4')).not.toThrow();
  });

  test("a pod's field is refused under a release that drops it", () => {
    const under = (version) =>
      addPool(SCALE_SET, { template: { spec: { hostnameOverride: 'a' } } }, { version }).read();
    expect(() => under('0.12.1')).toThrow(/hostnameOverride is dropped/);
    expect(() => under('0.14.2')).not.toThrow();
  });
});
