import { App, Chart } from 'cdk8s';
import fc from 'fast-check';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from './pools';
import { ContainerMode, RunnerScaleSet, ScaleSetController } from '../../../src';
import { isLasting } from '../../../src/fleet/kinds';
import { amountOf, quantityOf } from '../../../src/rules/resources';
import { eventually, useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { ATTRIBUTES, BASICS, find, podFrom } from '../scale-set/fixtures';

const asking = (cpu: string, memory: string) => ({ resources: { requests: { cpu, memory } } });
const SPARE = { spareCapacity: 2, ...asking('500m', '1Gi') };
const RUNNER_IMAGE = 'ghcr.io/actions/actions-runner:latest';

function placeholdersIn(objects: any[]) {
  return objects
    .filter(({ metadata, kind }) => kind === 'Deployment' && metadata.name.includes('-spare-'))
    .map(({ metadata, spec }) => ({
      ...spec.template.spec,
      ...spec.template.spec.containers[0].resources,
      namespace: metadata.namespace,
      replicas: spec.replicas,
      selector: spec.selector,
      pulls: spec.template.spec.initContainers.map(({ image }) => image),
    }));
}

function placeholders(props = {}, type = SCALE_SET, attributes = {}) {
  return placeholdersIn(addPool(type, { ...SPARE, ...props }, attributes).read().objects);
}

describe.each(KINDS)('a $pool', (type) => {
  const placement = { nodeSelector: { pool: 'ci' }, tolerations: [{ key: 'ci', operator: 'Exists' }] };

  test("has placeholders of its pod's size, place and images, outside its namespace", () => {
    const containerMode = ContainerMode.dind({ resources: { limits: { cpu: 2, memory: '512Mi' } } });
    const template = { spec: { runtimeClassName: 'kata' } };
    const props = { ...SPARE, ...placement, containerMode, template, imagePullSecrets: ['pull'] };
    const { objects } = addPool(type, props).read();
    const priority = find(objects, 'PriorityClass');
    expect(priority).toMatchObject({ value: -10, preemptionPolicy: 'Never' });
    expect(placeholdersIn(objects)).toMatchObject([
      {
        ...{ ...placement, replicas: 2, runtimeClassName: 'kata', imagePullSecrets: [{ name: 'pull' }] },
        namespace: expect.stringMatching(/^arc/),
        requests: { cpu: '2500m', memory: '1536Mi' },
        priorityClassName: priority.metadata.name,
        terminationGracePeriodSeconds: 0,
      },
    ]);
    expect(placeholdersIn(objects)[0].pulls.sort()).toEqual(['docker:dind', expect.stringContaining('actions-runner')]);
  });

  test('keeps its other objects as they are', () => {
    const objectsWith = (spareCapacity) => addPool(type, { ...SPARE, spareCapacity }).read().objects;
    expect(objectsWith(2).filter(({ metadata }) => !metadata.name.includes('-spare-'))).toEqual(objectsWith(undefined));
    expect(objectsWith(0)).toEqual(objectsWith(undefined));
  });

  test.each([
    [{ resources: undefined }, "spareCapacity (2) keeps no room, since the pool's pods request no resources"],
    [asking('0', '0'), 'keeps no room'],
    [{ spareCapacity: 3 }, 'spareCapacity (3) exceeds'],
    [{ spareCapacity: -1 }, 'spareCapacity (-1)'],
    [{ spareCapacity: 1.5 }, 'spareCapacity (1.5)'],
  ])('is refused %j', (props, message) => {
    expect(() => placeholders(props, type)).toThrow(message);
  });
});

test("a job's pod shares its runner's placeholder if they share a node, and else has its own", () => {
  const jobPod = { ...asking('4', '8Gi'), nodeSelector: { size: 'large' } };
  expect(placeholders({ containerMode: ContainerMode.kubernetes({ jobPod }), gpu: { count: 2 } })).toMatchObject([
    {
      nodeSelector: { size: 'large' },
      requests: { cpu: '4500m', memory: '9Gi', 'nvidia.com/gpu': '2' },
      limits: { 'nvidia.com/gpu': '2' },
      tolerations: [{ key: 'nvidia.com/gpu' }],
    },
  ]);
  const [runner, job] = placeholders({
    containerMode: ContainerMode.kubernetesNoVolume({
      jobPod: { ...jobPod, template: { spec: { containers: [{ name: 'proxy', image: 'envoy' }] } } },
    }),
  });
  expect([runner.requests, runner.nodeSelector]).toEqual([{ cpu: '500m', memory: '1Gi' }, undefined]);
  expect([job.requests, job.nodeSelector]).toEqual([{ cpu: '4', memory: '8Gi' }, { size: 'large' }]);
  expect(job.pulls).toContain('envoy');
  const [, plain] = placeholders({ containerMode: ContainerMode.kubernetesNoVolume({ jobPod }) });
  expect(plain.pulls).toEqual([RUNNER_IMAGE]);
});

test('a large init container counts, and an image that may have no shell is lent a program', () => {
  const template = { spec: { initContainers: [{ name: 'warm', image: 'distroless', ...asking('3', '1Mi') }] } };
  const [{ requests, pulls, initContainers }] = placeholders({ template }, SCALE_SET, { imageRegistry: 'mirror.test' });
  expect(requests).toEqual({ cpu: '3', memory: '1Gi' });
  expect(pulls).toEqual([
    'mirror.test/library/busybox:stable-musl',
    'distroless',
    'mirror.test/actions/actions-runner:latest',
  ]);
  expect(initContainers[1].command).toEqual(['/mnt/placeholder/true']);
});

test('placeholders keep apart and spread as runners do', () => {
  const labelSelector = { matchLabels: { 'actions.github.com/scale-set-name': 'linux' } };
  const required = (term) => ({ requiredDuringSchedulingIgnoredDuringExecution: [term] });
  const ownNode = { labelSelector, topologyKey: 'kubernetes.io/hostname' };
  const nearDatabase = { labelSelector: { matchLabels: { app: 'db' } }, topologyKey: 'zone' };
  const spread = { labelSelector, topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
  const affinity = { podAntiAffinity: required(ownNode), podAffinity: required(nearDatabase) };
  const [one] = placeholders({ template: { spec: { affinity, topologySpreadConstraints: [spread] } } });
  expect(one.affinity.podAffinity).toEqual(required({ ...nearDatabase, namespaces: ['ci'] }));
  expect(one.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution).toEqual([
    { ...ownNode, namespaces: ['ci'] },
    { ...ownNode, labelSelector: one.selector },
  ]);
  expect(one.topologySpreadConstraints).toEqual([{ ...spread, labelSelector: one.selector }]);
});

test('it is refused where a pod could not displace a placeholder', () => {
  const kubernetes = { containerMode: ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } }) };
  const env = { ACTIONS_RUNNER_USE_KUBE_SCHEDULER: 'false' };
  expect(() => placeholders({ ...kubernetes, env })).toThrow('placed without the scheduler');
  expect(() => placeholders(kubernetes, DEPLOYMENT)).toThrow('placed without the scheduler');
  expect(() => placeholders({ template: { spec: { nodeName: 'big' } } })).toThrow('nodeName');
  expect(() => placeholders({ template: { spec: { preemptionPolicy: 'Never' } } })).toThrow('preemptionPolicy');
});

test('an amount survives being written as a quantity', () => {
  const amounts = fc.oneof(
    fc.integer({ min: 1, max: 1e6 }).map((thousandths) => thousandths / 1000),
    fc.tuple(fc.integer({ min: 1, max: 9999 }), fc.constantFrom(1, 1e6, 2 ** 20, 2 ** 30)).map(([a, b]) => a * b),
  );
  fc.assert(
    fc.property(amounts, (amount) => amountOf(quantityOf(amount)) === amount),
    { seed: 1 },
  );
  expect([0.1 + 0.2, 2e9, 2 ** 31, 1000].map(quantityOf)).toEqual(['300m', '2G', '2Gi', '1k']);
});

function platform(team = {}, props = {}) {
  const chart = new Chart(new App(), 'Platform');
  const teams = [{ namespace: 'ci', users: ['member'], quota: { pods: 3, 'requests.cpu': 8, secrets: 9 }, ...team }];
  return { chart, controller: new ScaleSetController(chart, 'Arc', { teams, ...props }) };
}

test("a pool of the controller's app takes its team's namespace for placeholders, and its default sizes", () => {
  const { chart, controller } = platform({
    spareCapacityNamespace: 'ci-spare',
    defaultResources: { requests: { cpu: 1 } },
  });
  const pools = new Chart(chart.node.root as App, 'Pools');
  new RunnerScaleSet(pools, 'Linux', {
    ...BASICS,
    controller,
    maxRunners: 2,
    spareCapacity: 1,
    containerMode: ContainerMode.dind(),
  });
  expect(placeholdersIn(pools.toJson())).toMatchObject([{ namespace: 'ci-spare', requests: { cpu: '2' } }]);
  expect(find(pools.toJson(), 'PriorityClass')).toBeUndefined();
});

test("placeholders are kept from a team's quota and from other pods' namespaces", () => {
  const { chart, controller } = platform({}, { namespace: 'ci', ...asking('1', '1Gi') });
  expect(() => new RunnerScaleSet(chart, 'Linux', { ...BASICS, ...SPARE, controller })).toThrow('could use up a quota');
  expect(() => platform({}, { poolDefaults: SPARE })).toThrow('teams[0].spareCapacityNamespace is missing');
  for (const spareCapacityNamespace of ['ci', 'arc-systems', 'default']) {
    expect(() => platform({ spareCapacityNamespace })).toThrow('holds other things');
  }
});

describeWith(['cluster'], 'on an API server', () => {
  const cluster = useControlPlane({ controllerManager: true });
  const podsIn = (namespace: string, count: number) =>
    eventually('the placeholders', () => {
      const { items } = cluster.get('pods', '-n', namespace, '-l', 'app.kubernetes.io/component=spare-capacity');
      return items.length === count && items;
    });

  beforeAll(async () => {
    const objects = platform({ spareCapacityNamespace: 'ci-spare' }).chart.toJson();
    cluster.apply(objects.filter(isLasting));
    await cluster.waitForCrds();
    cluster.apply(objects);
  });

  test("a team's member applies a pool whose placeholders use none of its quota, and can run little else there", async () => {
    const attributes = { ...ATTRIBUTES, poolDefaults: { ...SPARE, spareCapacityNamespace: 'ci-spare' } };
    const { objects } = addPool(
      SCALE_SET,
      { containerMode: ContainerMode.dind(asking('1500m', '1G')) },
      attributes,
    ).read();
    cluster.apply(objects, '--as=member');
    expect(cluster.apply(objects, '--as=member')).not.toMatch(/deployment.* configured/);
    const [{ spec }] = await podsIn('ci-spare', 2);
    expect(spec.priority).toBe(-10);
    const used = await eventually('the quota', () => cluster.get('quota', 'arc-team', '-n', 'ci').status.used);
    expect(used).toMatchObject({ pods: '0', 'requests.cpu': '0' });

    const { template } = find(objects, 'Deployment').spec;
    const create = (changes) =>
      cluster.tryKubectl(
        ['create', '-f', '-'],
        [podFrom({ spec: { ...template.spec, ...changes } }, 'work', 'ci-spare')],
      ).stderr;
    expect(create({ priorityClassName: undefined })).toContain('exceeded quota: arc-spare-priority');
    expect(create({ hostNetwork: true })).toContain('violates PodSecurity');
  });

  test.each([
    ['linux', { template: { spec: { containers: [{ name: 'proxy', image: 'envoy' }] } } }],
    ['windows', { os: 'windows', image: 'registry.test/windows-runner' }],
  ])('the placeholders of a %s pool pass "restricted" beside the controller', async (name, props) => {
    cluster.kubectl([
      'label',
      '--overwrite',
      'namespace',
      'arc-systems',
      'pod-security.kubernetes.io/enforce=restricted',
    ]);
    const { objects } = addPool(SCALE_SET, { ...SPARE, ...props, name, runsOn: `own-${name}` }).read();
    cluster.apply(objects);
    cluster.apply([podFrom(find(objects, 'Deployment').spec.template, name, 'arc-systems')], '--dry-run=server');
  });
});
