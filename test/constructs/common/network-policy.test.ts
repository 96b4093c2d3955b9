import fc from 'fast-check';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from './pools';
import { ContainerMode, GitHubScope } from '../../../src';
import { connects, PLUGINS } from '../../support/network-policy';

const apiServer = [{ cidr: '10.0.0.1', ports: [6443] }];
const GHES = { serverUrl: 'https://github.example.com' };

function isolated(networkIsolation = {}, props = {}, type = SCALE_SET, attributes = {}, plugin = PLUGINS.Kubernetes) {
  const read = addPool(type, { networkIsolation, ...props }, attributes).read();
  const reaches = (to, port = 443, protocol?) =>
    connects(read.objects, read.runner, typeof to === 'string' ? { ip: to } : to, port, protocol, plugin);
  return { ...read, reaches };
}

const SETTINGS = KINDS.flatMap((type) => Object.entries(PLUGINS).map(([name, plugin]) => ({ type, name, plugin })));

describe.each(SETTINGS)('an isolated $type.pool on $name', ({ type, plugin }) => {
  const { objects, runner, reaches } = isolated({}, {}, type, {}, plugin);
  const neighbour = { namespace: 'ci', labels: { app: 'db' }, ip: '10.244.0.9' };

  test('reaches the internet, over IPv4, IPv6 and NAT64', () => {
    const open = ['140.82.121.4', '172.32.0.1', '100.128.0.1', '2606:50c0:8000::154', '64:ff9b::8c52:7904'];
    expect(open.filter((ip) => !reaches(ip))).toEqual([]);
  });

  test('reaches no private or link-local address', () => {
    const closed = [
      ...['10.1.2.3', '172.31.255.255', '192.168.0.1', '100.64.0.1', '100.100.100.200', '169.254.169.254'],
      ...['168.63.129.16', 'fd00:ec2::254', 'fc00::1', 'fe80::a9fe:a9fe', '64:ff9b::a01:203', '64:ff9b::a9fe:a9fe'],
    ];
    expect([...closed, neighbour, runner].filter((to) => reaches(to, 80))).toEqual([]);
  });

  test('reaches DNS in a pod, on the node and in the cloud, and nothing else there', () => {
    const kubeDns = { namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' }, ip: '10.244.0.2' };
    for (const resolver of [kubeDns, '169.254.20.10', '10.96.0.10', '169.254.169.254', 'fd00::a']) {
      expect([reaches(resolver, 53, 'UDP'), reaches(resolver, 53), reaches(resolver, 8080)]).toEqual([
        true,
        true,
        false,
      ]);
    }
    expect(reaches({ namespace: 'openshift-dns', ip: '10.128.0.4' }, 5353, 'UDP')).toBe(true);
  });

  test('lets nothing in, and leaves other pods alone', () => {
    const sources = [neighbour, { ip: '140.82.121.4' }, { namespace: 'other', labels: runner.labels }];
    expect(sources.filter((from) => connects(objects, from, runner, 8080, 'TCP', plugin))).toEqual([]);
    expect(connects(objects, neighbour, { ip: '10.1.2.3' }, 80)).toBe(true);
  });

  test('keeps its pods as they are, so that no runner is replaced', () => {
    expect(runner).toEqual(addPool(type).read().runner);
  });

  test('is asked for its Enterprise Server and its proxy', () => {
    const props = {
      github: GitHubScope.organization('acme', GHES),
      proxy: { https: { url: 'http://proxy.corp:3128' } },
    };
    const attributes = type === SCALE_SET ? {} : GHES;
    expect(() => isolated({}, props, type, attributes)).toThrow(
      /githubServer is missing.*"github.example.com".*\n.*proxy is missing.*"proxy.corp"/,
    );
    const answers = { githubServer: [], proxy: [{ cidr: '10.0.3.0/24', ports: [3128] }] };
    expect(isolated(answers, props, type, attributes).reaches('10.0.3.7', 3128)).toBe(true);
  });
});

describe.each(Object.entries(PLUGINS))('on %s', (name, plugin) => {
  const on = (isolation, props = {}) => isolated(isolation, props, SCALE_SET, {}, plugin);

  test("DNS is reached through its Service, and in the user's own private ranges", () => {
    const { reaches } = on({ privateRanges: ['34.118.224.0/20', '2600:1f14::/56'] });
    const services = ['10.100.0.10', '172.20.0.10', 'fd12:3456::a'].map((ip) => ({
      namespace: 'kube-system',
      ip: '192.168.3.4',
      service: { ip, port: 53 },
    }));
    expect([...services, '34.118.224.10', '2600:1f14::a'].filter((to) => !reaches(to, 53, 'UDP'))).toEqual([]);
    expect(['10.100.0.10', '34.118.224.10', '2600:1f14::a'].filter((to) => reaches(to, 80))).toEqual([]);
  });

  test("the API server is reached when its Service's address is listed too, as synthesis advises", () => {
    const containerMode = ContainerMode.kubernetes();
    const server = { ip: '10.20.0.5', service: { ip: '172.20.0.1', port: 443 } };
    const [endpoints, service] = ['10.20.0.0/28', '172.20.0.1'].map((cidr) => ({ cidr, ports: [443] }));
    expect(() => on({}, { containerMode })).toThrow('both the address and the endpoints');
    expect(on({ apiServer: [endpoints] }, { containerMode }).reaches(server)).toBe(name === 'Kubernetes');
    const { reaches } = on({ apiServer: [endpoints, service] }, { containerMode });
    expect([reaches(server), reaches('10.20.0.5', 22), reaches('172.20.0.2')]).toEqual([true, false, false]);
  });
});

describe.each(Object.entries(PLUGINS).slice(1))('on %s', (_, plugin) => {
  test('any address is open on just the ports that Kubernetes specifies, whatever is listed', () => {
    const RANGES = ['0.0.0.0/0', '10.0.0.0/7', '10.0.0.0/8', '10.1.0.0/16', '10.1.0.5', '34.0.0.0/8', '192.0.0.0/8'];
    const allow = fc.array(
      fc.record({ cidr: fc.constantFrom(...RANGES), ports: fc.constantFrom(undefined, [22], [443]) }),
    );
    const privateRanges = fc.subarray(RANGES);
    const near = fc.constantFrom(
      '10.1.0.5',
      '10.1.9.9',
      '10.9.9.9',
      '11.0.0.1',
      '34.1.1.1',
      '192.168.0.1',
      '192.9.9.9',
    );
    const agrees = (isolation, ips: string[]) => {
      const { objects, runner, reaches } = isolated(isolation, {}, SCALE_SET, {}, plugin);
      return ips.every((ip) =>
        [22, 53, 443].every((port) => reaches(ip, port) === connects(objects, runner, { ip }, port)),
      );
    };
    const ips = fc.array(fc.oneof(near, fc.ipV4()), { minLength: 2, maxLength: 2 });
    fc.assert(fc.property(fc.record({ allow, privateRanges }), ips, agrees), { seed: 1, numRuns: 20 });
  });
});

test('the internet is all but the private ranges, to the last address', () => {
  const { reaches } = isolated();
  const edges = [
    ['9.255.255.255', '10.0.0.0', '10.255.255.255', '11.0.0.0'],
    ['100.63.255.255', '100.64.0.0', '100.127.255.255', '100.128.0.0'],
    ['168.63.129.15', '168.63.129.16', '168.63.129.16', '168.63.129.17'],
    ['172.15.255.255', '172.16.0.0', '172.31.255.255', '172.32.0.0'],
    ['198.17.255.255', '198.18.0.0', '198.19.255.255', '198.20.0.0'],
  ];
  expect(edges.map((ips) => ips.map((ip) => reaches(ip)))).toEqual(edges.map(() => [true, false, false, true]));
});

test('the evaluator knows how EKS treats an except', () => {
  const dns = { ports: [{ port: 53 }] };
  const internet = { to: [{ ipBlock: { cidr: '0.0.0.0/0', except: ['10.0.0.0/8'] } }] };
  const verdicts = (egress, port) => {
    const spec = { podSelector: {}, policyTypes: ['Egress'], egress };
    const policy = { kind: 'NetworkPolicy', metadata: { namespace: 'ci' }, spec };
    return Object.values(PLUGINS).map((plugin) =>
      connects([policy], { namespace: 'ci' }, { ip: '10.0.0.2' }, port, 'TCP', plugin),
    );
  };
  expect(verdicts([dns, internet], 53)).toEqual([true, false, false]);
  expect(verdicts([{ ...dns, to: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }, internet], 80)).toEqual([false, false, true]);
});

test("a listener in the pool's namespace is not isolated", () => {
  const listener = { namespace: 'ci', labels: { 'actions.github.com/scale-set-name': 'linux' } };
  expect(connects(isolated().objects, listener, { ip: '10.0.0.1' }, 6443)).toBe(true);
});

describe.each([ContainerMode.kubernetes(), ContainerMode.kubernetesNoVolume()])('in mode $_kind', (containerMode) => {
  test('the API server must be named', () => {
    expect(() => isolated({}, { containerMode })).toThrow('networkIsolation.apiServer is missing');
  });

  test('job pods are isolated too, and talk to runners alone', () => {
    const { objects, runner, job, reaches } = isolated({ apiServer }, { containerMode });
    const link = (from, to) => connects(objects, from, to, 8080);
    expect([link(runner, job), link(job, runner), link(job, { ip: '140.82.121.4' })]).toEqual([true, true, true]);
    const strangersJob = { namespace: 'ci', labels: { 'cdk8s-actions-runners/job-of': 'other' } };
    expect([link(job, job), link(strangersJob, job), link(job, { ip: '169.254.169.254' })]).toEqual([
      false,
      false,
      false,
    ]);
    expect([reaches('10.0.0.1', 6443), reaches('10.0.0.1', 22)]).toEqual([true, false]);
  });
});

test('the allow list opens what it names and no more', () => {
  const { reaches } = isolated({
    allow: [
      { cidr: 'fd00:1::/64' },
      { cidr: '10.0.0.5', protocol: 'UDP' },
      { namespace: 'cache', podLabels: { app: 'registry' }, ports: [5000] },
      { podLabels: { app: 'db' } },
    ],
  });
  const pod = (namespace, app) => ({ namespace, labels: { app } });
  expect([
    reaches('fd00:1::9'),
    reaches('10.0.0.5', 514, 'UDP'),
    reaches(pod('cache', 'registry'), 5000),
    reaches(pod('ci', 'db')),
  ]).not.toContain(false);
  expect([
    reaches('fd00:2::9'),
    reaches('10.0.0.5'),
    reaches(pod('cache', 'registry')),
    reaches(pod('cache', 'db'), 5000),
    reaches(pod('ci', 'registry'), 5000),
  ]).not.toContain(true);
});

test('a proxy, a server or a mirror with an address in its URL stays reachable, on its port', () => {
  const props = {
    github: GitHubScope.organization('acme', { serverUrl: 'https://10.0.0.7' }),
    proxy: { http: { url: 'http://10.0.0.8:3128' }, https: { url: 'http://[fd00::8]:3129' } },
    containerMode: ContainerMode.dind({ registryMirrors: ['http://192.168.1.1', 'https://mirror.gcr.io'] }),
  };
  const { reaches } = isolated({}, props);
  expect([
    reaches('10.0.0.7'),
    reaches('10.0.0.8', 3128),
    reaches('fd00::8', 3129),
    reaches('192.168.1.1', 80),
  ]).not.toContain(false);
  expect(reaches('10.0.0.8', 22)).toBe(false);
});

test('privateRanges close more, up to the whole internet', () => {
  const { reaches } = isolated({ privateRanges: ['2600:1f14::/56', '34.118.224.0/20', '10.1.0.0/16'] });
  expect(['2600:1f14::5', '34.118.224.1', '2600:1f15::5', '34.118.240.1'].map((ip) => reaches(ip))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  const closed = isolated({ privateRanges: ['0.0.0.0/0', '::/0'] });
  expect(['140.82.121.4', '2606:50c0::1', '10.0.0.1'].filter((ip) => closed.reaches(ip))).toEqual([]);
});

test('an IPv4 address is closed exactly when its NAT64 form is', () => {
  const { reaches } = isolated({ privateRanges: ['32.0.0.0/3'] });
  fc.assert(
    fc.property(fc.ipV4(), (ip) => reaches(ip) === reaches(`64:ff9b::${ip}`)),
    { seed: 1 },
  );
});

describe('under poolDefaults', () => {
  const poolDefaults = { networkIsolation: { apiServer, allow: [{ cidr: '10.1.0.0/16' }] } };
  const under = (networkIsolation) => isolated(networkIsolation, {}, SCALE_SET, { poolDefaults });

  test("a pool's allow list adds to the default one", () => {
    const { reaches } = under({ allow: [{ cidr: '10.2.0.0/16' }] });
    expect([reaches('10.0.0.1', 6443), reaches('10.1.0.1'), reaches('10.2.0.1'), reaches('10.3.0.1')]).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  test('a pool is isolated unless it opts out', () => {
    expect([null, { enabled: false }].map((own) => under(own).reaches('10.3.0.1'))).toEqual([false, true]);
  });
});

test.each(
  [
    ['allow[0].cidr ("db.corp") is not an address', { allow: [{ cidr: 'db.corp' }] }],
    ['("10.0.0.0/33") is not an address', { allow: [{ cidr: '10.0.0.0/33' }] }],
    ['("10.0.0.1/8") is in the middle of its range', { allow: [{ cidr: '10.0.0.1/8' }] }],
    ['privateRanges[0] ("2600::1/64") is in the middle', { privateRanges: ['2600::1/64'] }],
    ['write it as IPv4', { allow: [{ cidr: '::ffff:10.0.0.1' }] }],
    ['allow[0] names nothing', { allow: [{ ports: [80] }] }],
    ['names both addresses and pods', { allow: [{ cidr: '10.0.0.1', namespace: 'a' }] }],
    ['podLabels is empty', { allow: [{ podLabels: {} }] }],
    ['ports.length (0)', { allow: [{ namespace: 'a', ports: [] }] }],
    ['ports[0] (70000) is out of range', { allow: [{ namespace: 'a', ports: [70000] }] }],
    ['allow does nothing while enabled is false', { enabled: false, allow: [] }],
    ['does nothing for a pod with hostNetwork', {}, { template: { spec: { hostNetwork: true } } }],
    ['proxy is missing', {}, { env: { https_proxy: 'squid:3128' } }],
    [
      'registryMirrors is missing',
      {},
      { containerMode: ContainerMode.dind({ registryMirrors: ['http://hub.cache.svc:5000'] }) },
    ],
    ['cloudIdentity is missing', {}, { serviceAccountAnnotations: { 'iam.gke.io/gcp-service-account': 'ci@acme' } }],
    ['cloudIdentity is missing', {}, { template: { metadata: { annotations: { 'iam.amazonaws.com/role': 'ci' } } } }],
    [
      'networkIsolation cannot reach job pods',
      { apiServer },
      { containerMode: ContainerMode.kubernetes(), env: { ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE: '/own.yaml' } },
    ],
  ].map(([message, isolation, props]) => ({ message, isolation, props })),
)('refuses: $message', ({ message, isolation, props }: any) => {
  expect(() => isolated(isolation, props)).toThrow(message);
});

test('a legacy pool needs the API server for its status hook, and cannot isolate job pods', () => {
  expect(() => isolated({}, {}, DEPLOYMENT, { statusUpdateHook: true })).toThrow('apiServer is missing');
  const containerMode = ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'ssd' } });
  expect(() => isolated({ apiServer }, { containerMode }, DEPLOYMENT)).toThrow('use a RunnerScaleSet');
});
