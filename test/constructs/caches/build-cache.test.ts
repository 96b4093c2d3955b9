import { App, Chart } from 'cdk8s';
import {
  BuildCache,
  BuildCacheCertificates,
  ClusterChart,
  ContainerMode,
  FastApp,
  GitHubScope,
  RegistryCache,
  RunnerScaleSet,
  ScaleSetController,
} from '../../../src';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { connects } from '../../support/network-policy';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET, statedPod } from '../common/pools';
import { BASICS, find, podFrom } from '../scale-set/fixtures';

const containerMode = ContainerMode.dind();
const OWN_SECRETS = BuildCacheCertificates.fromSecrets({ serverSecretName: 'server', clientSecretName: 'client' });

function addCache(props = {}, chart = new Chart(new App(), 'Platform')) {
  const buildCache = new BuildCache(chart, 'Builds', { namespace: 'ci', ...props });
  const template = () => find(chart.toJson(), 'Deployment', 'builds').spec.template;
  return { chart, buildCache, template, pod: () => ({ namespace: 'ci', labels: template().metadata.labels }) };
}

const reference = (attributes = {}, scope = new App()) =>
  BuildCache.fromAttributes(scope, 'Builds', { name: 'builds', namespace: 'ci', ...attributes });

const builderOf = ({ metadata }) => JSON.parse(metadata.annotations['cdk8s-actions-runners/build-cache-builder']);
const commandOf = ({ metadata }) => metadata.annotations['cdk8s-actions-runners/docker-command'];
const variablesOf = ({ containers }) => Object.fromEntries(containers[0].env.map(({ name, value }) => [name, value]));

describe.each(KINDS)('a $pool', (type) => {
  const proxy = { https: { url: 'http://10.0.0.8:3128' } };

  test.each([{}, { proxy }])(
    "with Docker loads what the cache builds, and starts without the cache's Secret",
    (props) => {
      const { runner } = addPool(type, { buildCache: reference(), containerMode, ...props }).read();
      expect(builderOf(runner).Nodes).toMatchObject([
        { Endpoint: 'tcp://builds.ci.svc:1234', DriverOpts: { 'default-load': 'true' } },
      ]);
      expect(commandOf(runner)).toContain('BUILDX_BUILDER=build-cache');
      expect(statedPod(type, runner.spec).volumes).toContainEqual({
        name: 'build-cache-client',
        secret: { secretName: 'builds-client-cert', optional: true },
      });
    },
  );

  test('without Docker has the cache as its only builder, for its own architecture', () => {
    const nodeSelector = { 'kubernetes.io/arch': 'arm64' };
    const { runner } = addPool(type, { buildCache: reference(), nodeSelector }).read();
    expect(builderOf(runner).Nodes[0].DriverOpts).not.toHaveProperty('default-load');
    expect(commandOf(runner)).toBeUndefined();
    expect(variablesOf(statedPod(type, runner.spec))).toMatchObject({
      BUILDX_BUILDER: 'build-cache',
      DOCKER_DEFAULT_PLATFORM: 'linux/arm64',
    });
  });

  test('with a daemon of its own is taken for a pool with Docker', () => {
    const { runner } = addPool(type, { buildCache: reference(), env: { DOCKER_HOST: 'tcp://docker:2375' } }).read();
    expect(commandOf(runner)).toContain('BUILDX_BUILDER=build-cache');
  });

  test('when isolated reaches the cache, whose builds then reach only what the pool and the cache need', () => {
    const chart = new Chart(new App(), 'Platform');
    const registryCache = new RegistryCache(chart, 'Hub', { namespace: 'caches', loginSecretName: 'hub' });
    const { buildCache, pod } = addCache({ registryCache }, chart);
    const networkIsolation = { allow: [{ cidr: '10.0.8.1', ports: [443] }] };
    const { objects, runner } = addPool(type, { buildCache, networkIsolation }, {}, chart).read();
    const hub = { namespace: 'caches', labels: find(objects, 'Deployment', 'hub').spec.template.metadata.labels };
    expect(connects(objects, runner, pod(), 1234)).toBe(true);
    expect(connects(objects, runner, pod(), 8080)).toBe(false);
    expect(connects(objects, { ...runner, namespace: 'other' }, pod(), 1234)).toBe(false);
    expect(connects(objects, pod(), hub, 5000)).toBe(true);
    const reached = ['140.82.112.3', '10.0.8.1', '10.0.8.2', '169.254.169.254'].filter((ip) =>
      connects(objects, pod(), { ip }, 443),
    );
    expect(reached).toEqual(['140.82.112.3', '10.0.8.1']);
  });

  test("is refused another namespace's cache, or anything else, and is unchanged by none()", () => {
    expect(() => addPool(type, { buildCache: reference({ namespace: 'shop' }) })).toThrow(
      'buildCache (Builds) serves only the namespace "shop", and this pool is in "ci"',
    );
    expect(() => addPool(type, { buildCache: 'builds' })).toThrow(/buildCache is a string.*new BuildCache/);
    expect(addPool(type, { buildCache: BuildCache.none() }).read().objects).toEqual(addPool(type).read().objects);
  });
});

test("a legacy runner gets buildx from Docker's image, which its template can change", () => {
  const initContainers = [{ name: 'init-buildx', image: 'docker:29-cli' }];
  const images = [{}, { template: { spec: { initContainers } } }].map(
    (props) => addPool(DEPLOYMENT, { buildCache: reference(), ...props }).read().runner.spec.initContainers,
  );
  expect(images).toMatchObject([[{ image: 'docker:cli' }], [{ image: 'docker:29-cli', command: expect.any(Array) }]]);
});

test("a job's pod gets the cache, except where no setting can reach it", () => {
  const buildCache = reference();
  const { job } = addPool(SCALE_SET, { buildCache, containerMode: ContainerMode.kubernetes() }).read();
  expect(variablesOf(job.spec)).toMatchObject({ BUILDX_BUILDER: 'build-cache' });
  const legacyMode = ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } });
  expect(() => addPool(DEPLOYMENT, { buildCache, containerMode: legacyMode })).toThrow(
    'buildCache cannot reach job pods',
  );
  expect(() => addPool(SCALE_SET, { buildCache, os: 'windows', image: 'windows' })).toThrow('buildCache needs Linux');
});

test("a job's pod with a daemon of its own loads images into that", () => {
  const mode = ContainerMode.kubernetes({ jobPod: { env: { DOCKER_HOST: 'tcp://docker:2375' } } });
  const { job } = addPool(SCALE_SET, { buildCache: reference(), containerMode: mode }).read();
  expect(job.spec.containers.map(({ name }) => name)).toEqual(['$job']);
  expect(builderOf(job).Nodes[0].DriverOpts).toHaveProperty('default-load');
});

test('a pool behind a proxy is warned of a cache that has none', () => {
  const warn = jest.spyOn(console, 'warn').mockImplementation();
  const proxy = { https: { url: 'http://proxy:3128' } };
  for (const props of [{ proxy }, { env: { HTTPS_PROXY: proxy.https.url } }, {}]) {
    expect(warn).not.toHaveBeenCalled();
    addPool(SCALE_SET, { buildCache: addCache(props).buildCache, proxy });
  }
  expect(warn.mock.calls).toEqual([[expect.stringContaining('proxy does not reach Platform/Builds')]]);
  warn.mockRestore();
});

describe('pools that share a cache', () => {
  const acme = { github: GitHubScope.organization('acme') };

  function share(first, second, cacheProps = {}) {
    const { chart, buildCache } = addCache(cacheProps);
    addPool(SCALE_SET, { buildCache, ...first }, {}, new Chart(chart, 'One'));
    const other = new Chart(chart, 'Other');
    addPool(DEPLOYMENT, { buildCache: reference(cacheProps, other), ...second }, {}, other);
  }

  test.each([
    ['organizations', acme, { github: GitHubScope.organization('rival') }],
    ['scopes', acme, { github: GitHubScope.repository('acme', 'shop') }],
    ['runner groups', acme, { ...acme, runnerGroup: 'releases' }],
  ])('are refused if their %s differ, unless they trust each other', (_, first, second) => {
    expect(() => share(first, second)).toThrow(/is shared with Platform\/One\/Linux.*poolsTrustEachOther/s);
    expect(() => share(first, second, { poolsTrustEachOther: true })).not.toThrow();
  });

  test('may spell one scope and group differently', () => {
    expect(() => share(acme, { github: GitHubScope.organization('ACME'), runnerGroup: 'default' })).not.toThrow();
  });

  test('take it from poolDefaults, unless they decline', () => {
    const { chart, buildCache } = addCache();
    const controller = new ScaleSetController(chart, 'Arc', { includeCrds: false, poolDefaults: { buildCache } });
    const add = (id, props) => new RunnerScaleSet(chart, id, { controller, ...BASICS, ...acme, ...props });
    expect(builderOf(add('Linux', {}).apiObject.toJson().spec.template).Name).toBe('build-cache');
    expect(() => add('Releases', { runnerGroup: 'releases' })).toThrow('is shared with');
    const apart = add('Apart', { runnerGroup: 'releases', buildCache: BuildCache.none() });
    expect(JSON.stringify(apart.apiObject.toJson())).not.toContain('build-cache');
  });

  test('are in its cluster', () => {
    const app = new FastApp();
    const { buildCache } = addCache({}, new ClusterChart(app, 'staging'));
    expect(() => addPool(SCALE_SET, { buildCache }, {}, new ClusterChart(app, 'prod'))).toThrow(
      'is in the cluster staging',
    );
  });
});

describe('a build cache', () => {
  const certificatesOf = (props) =>
    addCache(props)
      .chart.toJson()
      .filter(({ kind, spec }) => kind === 'Certificate' && !spec.isCA)
      .map(({ spec }) => [spec.secretName, spec.issuerRef.name, spec.usages.at(-1)]);

  test('has a CA of its own, or your issuer, or your Secrets', () => {
    const issuedBy = (issuer) => [
      ['builds-server-cert', issuer, 'server auth'],
      ['builds-client-cert', issuer, 'client auth'],
    ];
    expect(certificatesOf({})).toEqual(issuedBy('builds-ca-issuer'));
    expect(certificatesOf({ certificates: BuildCacheCertificates.fromIssuer({ name: 'ours' }) })).toEqual(
      issuedBy('ours'),
    );
    const { chart, buildCache, template } = addCache({ certificates: OWN_SECRETS });
    expect(JSON.stringify(chart.toJson())).not.toContain('cert-manager');
    expect(buildCache.clientSecretName).toBe('client');
    expect(template().spec.volumes).toContainEqual({ name: 'certificates', secret: { secretName: 'server' } });
  });

  test('keeps its garbage within its volume, and takes mirrors, a proxy and an image registry', () => {
    const { metadata, spec } = addCache({
      ...{ storageSize: '100G', maxParallelism: 4, imageRegistry: 'mirror.example.com', drainTimeoutMinutes: 5 },
      ...{ registryMirrors: ['https://mirror.gcr.io'], proxy: { https: { url: 'http://proxy:3128' } } },
    }).template();
    const lines = ['maxUsedSpace = 70000000000', 'max-parallelism = 4', 'mirrors = ["mirror.gcr.io"]'];
    expect(metadata.annotations['cdk8s-actions-runners/buildkitd-toml'].split('\n')).toEqual(
      expect.arrayContaining(lines),
    );
    expect(spec).toMatchObject({ terminationGracePeriodSeconds: 300, automountServiceAccountToken: false });
    expect(spec.containers[0].image).toMatch(/^mirror\.example\.com\/moby\/buildkit:.*-rootless$/);
    expect(variablesOf(spec)).toMatchObject({
      HTTPS_PROXY: 'http://proxy:3128',
      NO_PROXY: expect.stringContaining('.svc'),
    });
  });

  test('names its AppArmor profile in an annotation before Kubernetes 1.30', () => {
    const { metadata, spec } = addCache({ kubernetesVersion: '1.29' }).template();
    expect(metadata.annotations['container.apparmor.security.beta.kubernetes.io/buildkitd']).toBe('unconfined');
    expect(spec.containers[0].securityContext).not.toHaveProperty('appArmorProfile');
  });

  test("is refused in a team's namespace whose level would refuse its pod", () => {
    const chart = new Chart(new App(), 'Platform');
    const teams = [{ namespace: 'ci', groups: ['shop'], podSecurity: 'baseline' as const }];
    new ScaleSetController(chart, 'Arc', { includeCrds: false, teams });
    expect(() => addCache({}, chart)).toThrow(`its level "baseline" refuses the cache pod's`);
  });

  test.each([
    [{ namespace: undefined }, 'namespace is missing'],
    [{ poolsTrustEachOther: 'yes' }, 'poolsTrustEachOther ("yes") is a string'],
    [{ maxParallelism: 0 }, 'maxParallelism (0)'],
    [{ registryMirrors: ['mirror.gcr.io'] }, 'registryMirrors[0]'],
    [{ proxy: { https: { url: 'proxy' } } }, 'proxy.https.url'],
    [{ storagesize: '1Ti' }, 'storageSize'],
    [{ certificates: { name: 'ours' } }, 'use BuildCacheCertificates.selfSigned()'],
    [{ certificates: BuildCacheCertificates.fromIssuer({ name: 'ours', kind: 'issuer' }) }, 'certificates.kind'],
    [
      { certificates: BuildCacheCertificates.fromSecrets({ serverSecretName: 'tls', clientSecretName: 'tls' }) },
      "certificates.clientSecretName is the server's too",
    ],
  ])('refuses %j', (props, message) => expect(() => addCache(props)).toThrow(message));
});

describeWith(['cluster'], 'on an API server', () => {
  const cluster = useControlPlane();

  test('a cache applies, and again without a change; a restricted pool that uses it stays so', () => {
    const { chart, buildCache } = addCache({ certificates: OWN_SECRETS, createNamespace: true });
    cluster.apply(chart.toJson());
    expect(cluster.apply(chart.toJson())).not.toContain('configured');

    const { objects, runner } = addPool(SCALE_SET, { buildCache, podSecurity: 'restricted' }).read();
    cluster.kubectl(['label', 'namespace', 'ci', 'pod-security.kubernetes.io/enforce=restricted']);
    cluster.apply([find(objects, 'ServiceAccount')]);
    expect(
      cluster.apply([podFrom({ metadata: runner.metadata, spec: runner.spec }, 'trial', 'ci')], '--dry-run=server'),
    ).toContain('created');
  });
});
