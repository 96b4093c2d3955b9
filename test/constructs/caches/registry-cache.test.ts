import { App, Chart } from 'cdk8s';
import { ClusterChart, ContainerMode, FastApp, RegistryCache } from '../../../src';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { connects } from '../../support/network-policy';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from '../common/pools';
import { find, identities, podFrom } from '../scale-set/fixtures';

const URL = 'http://hub.caches.svc:5000';
const LOGIN = { loginSecretName: 'docker-hub' };
const containerMode = ContainerMode.dind();

function addCache(props = {}, chart = new Chart(new App(), 'Platform')) {
  const registryCache = new RegistryCache(chart, 'Hub', { namespace: 'caches', ...props });
  const template = () => find(chart.toJson(), 'Deployment').spec.template;
  return { chart, registryCache, template, pod: () => ({ namespace: 'caches', labels: template().metadata.labels }) };
}

function reference(attributes = {}) {
  return RegistryCache.fromAttributes(new App(), 'Hub', { name: 'hub', namespace: 'caches', ...attributes });
}

/** In the order in which dockerd gets them. The legacy controller appends the one of its own setting. */
function mirrorsIn(objects: any[]) {
  const text = JSON.stringify(objects);
  const given = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, url]) => url);
  return [...given(/"--registry-mirror=([^"]+)/g), ...given(/"dockerRegistryMirror":"([^"]+)/g)];
}

describe.each(KINDS)('a $pool', (type) => {
  test.each([false, true])(
    'gives the cache to dockerd and to builders, before its mirrors (rootless: %s)',
    (rootless) => {
      const mode = ContainerMode.dind({ rootless, registryMirrors: ['https://mirror.gcr.io/'] });
      const { objects, runner } = addPool(type, { registryCache: reference(), containerMode: mode }).read();
      expect(mirrorsIn(objects)).toEqual([URL, 'https://mirror.gcr.io/']);
      expect(runner.metadata.annotations['cdk8s-actions-runners/builder-config']).toBe(
        '[registry."docker.io"]\nmirrors = ["hub.caches.svc:5000","mirror.gcr.io"]\n[registry."hub.caches.svc:5000"]\nhttp = true\n',
      );
    },
  );

  test('reaches the cache when isolated, and nothing else in its namespace', () => {
    const { chart, registryCache, pod } = addCache(LOGIN);
    const { objects, runner } = addPool(type, { registryCache, containerMode, networkIsolation: {} }, {}, chart).read();
    expect(connects(objects, runner, pod(), 5000)).toBe(true);
    expect(connects(objects, runner, pod(), 5001)).toBe(false);
    expect(connects(objects, runner, { namespace: 'caches', labels: { app: 'db' } }, 5000)).toBe(false);
  });

  test('is the only client of a cache with a login', () => {
    const { chart, registryCache, pod } = addCache({ ...LOGIN, poolNamespaces: ['shop'] });
    const { objects, runner } = addPool(type, { registryCache, containerMode }, {}, chart).read();
    const admits = (from) => connects(objects, from, pod(), 5000);
    const withoutCache = addPool(type, { containerMode }).read().runner;
    expect([runner, { ...runner, namespace: 'shop' }].map(admits)).toEqual([true, true]);
    expect([withoutCache, { ...runner, namespace: 'other' }, { ip: '10.1.2.3' }].filter(admits)).toEqual([]);
  });

  test('is refused a cache without Docker, and unchanged by none()', () => {
    expect(() => addPool(type, { registryCache: reference() })).toThrow(/registryCache does nothing without Docker/);
    const objectsWith = (props) => addPool(type, { containerMode, ...props }).read().objects;
    expect(objectsWith({ registryCache: RegistryCache.none() })).toEqual(objectsWith({}));
  });
});

test('the cache of poolDefaults goes to the pools that have Docker and do not decline it', () => {
  const poolDefaults = { registryCache: reference() };
  const objectsWith = (props, attributes = {}) => addPool(SCALE_SET, props, attributes).read().objects;
  expect(mirrorsIn(objectsWith({ containerMode }, { poolDefaults }))).toEqual([URL]);
  expect(objectsWith({}, { poolDefaults })).toEqual(objectsWith({}));
  expect(mirrorsIn(objectsWith({ containerMode, registryCache: RegistryCache.none() }, { poolDefaults }))).toEqual([]);
});

test('a pool is refused a cache that it cannot use', () => {
  const use =
    (registryCache, props = {}, type = SCALE_SET, chart?) =>
    () =>
      addPool(type, { registryCache, containerMode, ...props }, {}, chart);
  expect(use(reference({ poolNamespaces: ['ci'] }))).not.toThrow();
  expect(use(reference({ poolNamespaces: ['shop'] }))).toThrow(/does not admit the namespace "ci".*poolNamespaces/);
  expect(use(addCache(LOGIN).registryCache)).toThrow('does not admit the namespace "ci"');
  expect(use(URL)).toThrow(/registryCache is .*new RegistryCache/);

  const app = new FastApp();
  const { registryCache } = addCache({}, new ClusterChart(app, 'east'));
  expect(use(registryCache, {}, SCALE_SET, new ClusterChart(app, 'west'))).toThrow('is in another cluster, east');

  const inRunner = { dockerdWithinRunnerContainer: true, image: 'summerwind/actions-runner-dind' };
  const mirrored = { ...inRunner, containerMode: ContainerMode.dind({ registryMirrors: ['https://mirror.gcr.io'] }) };
  expect(mirrorsIn(use(reference(), inRunner, DEPLOYMENT)().read().objects)).toEqual([URL]);
  expect(use(reference(), mirrored, DEPLOYMENT)).toThrow('registryCache is a second mirror');
});

test.each([
  [{ namespace: undefined }, 'namespace is missing'],
  [{ name: '1st' }, 'cannot name a Service'],
  [{ storageSize: '50' }, 'storageSize ("50") is less than 1Gi'],
  [{ storageSize: '50GB' }, 'storageSize ("50GB") is not a quantity'],
  [{ storageClassName: 'Fast SSD' }, 'storageClassName ("Fast SSD")'],
  [{ expiryHours: 0 }, 'expiryHours (0)'],
  [{ expiry: 24 }, 'expiryHours'],
  [{ upstreamUrl: 'docker.io' }, 'upstreamUrl ("docker.io")'],
  [{ upstreamUrl: 'https://harbor.example.com/hub' }, 'has a path'],
  [{ imageRegistry: 'https://mirror.example.com' }, 'imageRegistry'],
  [{ loginSecretName: 'Docker Hub' }, 'loginSecretName'],
  [{ poolNamespaces: ['ci'] }, 'poolNamespaces does nothing'],
])('%j is refused', (props, message) => {
  expect(() => addCache(props)).toThrow(/^Platform\/Hub/);
  expect(() => addCache(props)).toThrow(message);
});

test('an error does not repeat a password from upstreamUrl', () => {
  const add = () => addCache({ upstreamUrl: 'https://acme:hunter2@hub.example.com/' });
  expect(add).toThrow('no user name or password');
  expect(add).not.toThrow('hunter2');
});

test('a cache needs only a namespace, and takes its image from imageRegistry', () => {
  const { chart, template } = addCache({ imageRegistry: 'mirror.example.com/hub' });
  expect(identities(chart.toJson())).toEqual([
    'Namespace caches',
    expect.stringMatching(/^PersistentVolumeClaim caches hub-\w{6}$/),
    'Service caches hub',
    'Deployment caches hub',
  ]);
  expect(template().spec.containers[0].image).toBe('mirror.example.com/hub/library/registry:3');
});

describeWith(['cluster'], 'on an API server', () => {
  const cluster = useControlPlane();

  test('a cache applies, again without a change, and with another volume; its pod is "restricted"', () => {
    const { chart, template } = addCache(LOGIN);
    cluster.apply(chart.toJson());
    expect(cluster.apply(chart.toJson())).not.toContain('configured');
    cluster.kubectl(['label', 'namespace', 'caches', 'pod-security.kubernetes.io/enforce=restricted']);
    cluster.tryKubectl(['create', 'serviceaccount', 'default', '-n', 'caches']);
    cluster.apply([podFrom(template(), 'trial', 'caches')], '--dry-run=server');
    cluster.apply(addCache({ storageSize: '20Gi', storageClassName: 'fast' }).chart.toJson());
    expect(cluster.get('pvc', '-n', 'caches').items).toHaveLength(2);
  });
});
