import { App, Chart } from 'cdk8s';
import { addPool, KINDS, SCALE_SET } from './pools';
import { ClusterChart, ContainerMode, FastApp, RunnerScaleSet, ScaleSetController } from '../../../src';
import { BASICS, find, identities, synthController } from '../scale-set/fixtures';

const cpu = (amount) => ({ requests: { cpu: amount } });
const addTeam = (scope, limits, id = 'platform') =>
  new ScaleSetController(new Chart(scope, id), 'Arc', { includeCrds: false, teams: [{ namespace: 'ci', ...limits }] });

function under(limits, props = {}, type = SCALE_SET) {
  const app = new App();
  addTeam(app, limits);
  return addPool(type, props, {}, new Chart(app, type.pool));
}

let warn;
beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation()));
afterEach(() => warn.mockRestore());

test('a team gets its Namespace labels, quota and default sizes, and a Role only if it has members', () => {
  const team = {
    namespace: 'ci',
    quota: { pods: 10 },
    defaultResources: { limits: { memory: '1Gi' }, requests: { cpu: '100m' } },
    podSecurity: 'baseline',
    namespaceLabels: { owner: 'shop' },
  };
  const { objects } = synthController({ teams: [team], poolNamespaces: ['ci'] });
  expect(find(objects, 'Namespace', 'ci').metadata.labels).toEqual({
    owner: 'shop',
    'pod-security.kubernetes.io/enforce': 'baseline',
  });
  expect(find(objects, 'ResourceQuota').spec).toEqual({ hard: { pods: '10' } });
  expect(find(objects, 'LimitRange').spec.limits).toEqual([
    { type: 'Container', default: { memory: '1Gi' }, defaultRequest: { cpu: '100m', memory: '1Gi' } },
  ]);
  expect(identities(objects).filter((one) => one.includes(' ci '))).toEqual([
    'ResourceQuota ci arc-team',
    'LimitRange ci arc-team',
  ]);
});

describe.each(KINDS)('a $pool', (type) => {
  test('with Docker is refused by "baseline", and one without by "restricted" alone', () => {
    expect(() => under({ podSecurity: 'baseline' }, { containerMode: ContainerMode.dind() }, type)).toThrow(
      /namespace \("ci"\) has limits from platform\/Arc, and its level "baseline" refuses the runner pod's .*privileged/,
    );
    expect(under({ podSecurity: 'baseline' }, {}, type).pool.namespace).toBe('ci');
    expect(() => under({ podSecurity: 'restricted' }, {}, type)).toThrow('its level "restricted" refuses');
  });

  test('is refused when one runner exceeds the quota, and warned when its maximum does', () => {
    const limits = { quota: { 'requests.cpu': '900m' } };
    expect(() => under(limits, { resources: cpu(1) }, type)).toThrow(
      "one job takes more than its quota's requests.cpu (900m)",
    );
    under(limits, { resources: cpu('300m'), ...type.most(3) }, type);
    expect(warn).not.toHaveBeenCalled();
    under(limits, { resources: cpu('300m'), ...type.most(4) }, type);
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/ is 4, but .* has room for 3;/)]]);
  });
});

describe('a quota counts', () => {
  const room = (limits, props) => {
    under(limits, { maxRunners: undefined, ...props });
    return Number(/maxRunners is not set, .* room for (\d+)/.exec(warn.mock.calls.join('\n'))![1]);
  };
  const init = (resources) => ({ spec: { initContainers: [{ name: 'init', image: 'a', resources }] } });
  const jobs = ContainerMode.kubernetes({ jobPod: { resources: cpu(3) } });

  test.each([
    ['a job pod', 5, { pods: 11 }, { containerMode: jobs }],
    ["a job's requests", 3, { cpu: 12 }, { containerMode: jobs }],
    ['the Docker daemon', 6, { cpu: 18 }, { containerMode: ContainerMode.dind({ resources: cpu(2) }) }],
    ['an init container only at its peak', 4, { cpu: 20 }, { template: init(cpu(5)) }],
    ['a limit as the request', 2, { cpu: 9 }, { resources: { limits: { cpu: 4 } } }],
    ['GPUs', 4, { 'requests.nvidia.com/gpu': 8 }, { gpu: { count: 2 } }],
    ['the work volume', 2, { 'requests.storage': '25Gi' }, { containerMode: jobs }],
  ])('%s', (_, expected, quota, props) => expect(room({ quota, defaultResources: cpu(1) }, props)).toBe(expected));
});

test.each<[string, object, object?]>(
  [
    [
      "the runner pod's container runner, which has no limits.memory; set the team's defaultResources",
      { quota: { 'limits.memory': '8Gi' } },
    ],
    [
      "the job pod's container",
      { quota: { cpu: 8 } },
      { resources: cpu(1), containerMode: ContainerMode.kubernetes() },
    ],
    [
      'requests more cpu (4) than its default limit (2)',
      { defaultResources: { limits: { cpu: 2 } } },
      { resources: cpu(4) },
    ],
    ['requests.nvidia.com/gpu (0)', { quota: { 'requests.nvidia.com/gpu': 0 } }, { gpu: {} }],
    ['pods (1)', { quota: { pods: 1 } }, { containerMode: ContainerMode.kubernetes() }],
    [`set the pool's podSecurity to "restricted"`, { podSecurity: 'restricted' }],
    [
      "the schedule pod's container kubectl, which has no limits.cpu",
      { quota: { 'limits.cpu': 8 } },
      {
        resources: { limits: { cpu: 1 } },
        minRunnersSchedule: { timeZone: 'UTC', windows: [{ start: '08:00', minRunners: 1 }] },
      },
    ],
    ['createNamespace would emit the Namespace again', { podSecurity: 'baseline' }, { createNamespace: true }],
    ['did you mean requests.cpu?', { quota: { 'request.cpu': 1 } }],
    ['write requests.nvidia.com/gpu', { quota: { 'nvidia.com/gpu': 1 } }],
    ['write requests.nvidia.com/gpu', { quota: { 'limits.nvidia.com/gpu': 1 } }],
    ['("1.5") is not a count', { quota: { pods: '1.5' } }],
    ['("4GB") is not a quantity', { quota: { memory: '4GB' } }],
    ['use podSecurity', { namespaceLabels: { 'pod-security.kubernetes.io/enforce': 'baseline' } }],
    ['is no setting of Pod Security', { namespaceLabels: { 'pod-security.kubernetes.io/warn': 'strict' } }],
    ['the Namespace default is not emitted', { namespace: 'default', podSecurity: 'baseline' }],
    ["the controller pod's container manager", { namespace: 'arc-systems', quota: { cpu: 8 } }],
  ].map(([message, limits, props = {}]) => [message, limits, props] as any),
)('refuses: %s', (message, limits, props) => {
  expect(() => under(limits, props)).toThrow(message);
});

test('a pool is held to limits that are declared after it, unless it was removed', () => {
  const { chart } = addPool(SCALE_SET);
  expect(() => addTeam(chart.node.root, { podSecurity: 'restricted' })).toThrow(
    'Pools/Linux: namespace ("ci") has limits',
  );
  chart.node.tryRemoveChild('Linux');
  expect(addTeam(chart.node.root, { podSecurity: 'restricted' }, 'again').name).toBe('arc');
});

test('limits hold in their own cluster alone', () => {
  const app = new FastApp();
  addTeam(new ClusterChart(app, 'prod'), { podSecurity: 'restricted' });
  expect(addPool(SCALE_SET, {}, {}, new ClusterChart(app, 'staging')).pool.name).toBe('linux');

  const plain = new App();
  addTeam(plain, { podSecurity: 'restricted' }, 'prod');
  const controller = addTeam(plain, { podSecurity: 'baseline' }, 'staging');
  expect(new RunnerScaleSet(Chart.of(controller), 'Linux', { controller, ...BASICS }).name).toBe('linux');
});

test("a quota that demands resources refuses the hook's init container, which has none of its own", () => {
  const jobPod = { resources: cpu('1') };
  const props = (mode) => ({ resources: cpu('1'), maxRunners: 1, containerMode: ContainerMode[mode]({ jobPod }) });
  const quota = { 'requests.cpu': '8' };
  expect(() => under({ quota }, props('kubernetesNoVolume'))).toThrow(
    "the job pod's container fs-init, which has no requests.cpu; set the team's defaultResources",
  );
  expect(under({ quota, defaultResources: cpu('100m') }, props('kubernetesNoVolume')).pool.name).toBe('linux');
  expect(under({ quota }, props('kubernetes')).pool.name).toBe('linux');
});
