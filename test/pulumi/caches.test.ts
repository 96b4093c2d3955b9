import * as pulumi from '@pulumi/pulumi';
import { failure, run, unknown, UNKNOWN } from './mocks';
import {
  BuildCache,
  BuildCacheCertificates,
  ContainerMode,
  GaroOperator,
  GaroRunnerPool,
  GitHubAuth,
  GitHubScope,
  RegistryCache,
  RunnerScaleSet,
  ScaleSetController,
} from '../../src/pulumi';

function fleet(poolDefaults = {}, pool = {}) {
  const basics = { github: GitHubScope.organization('acme'), auth: GitHubAuth.fromSecretName('github') };
  const controller = new ScaleSetController('arc', {
    includeCrds: false,
    poolDefaults: { ...basics, containerMode: ContainerMode.dind(), ...poolDefaults },
  });
  for (const name of ['linux', 'other']) new RunnerScaleSet(name, { controller, namespace: 'ci', ...pool });
}

const mirrorOf = ({ get }) =>
  get('AutoscalingRunnerSet linux/linux').inputs.spec.template.spec.initContainers[0].args[3];

test("a registry cache is created once, serves poolDefaults, and gives another stack's attributes", async () => {
  const stack = await run(() => {
    const args = { namespace: pulumi.output('caches'), loginSecretName: 'hub', poolNamespaces: ['ci'] };
    const registryCache = new RegistryCache('hub', args);
    fleet({ registryCache });
    return { attributes: registryCache.attributes };
  });
  expect(mirrorOf(stack)).toBe('--registry-mirror=http://hub.caches.svc:5000');
  expect(stack.objects.filter(({ name }) => name.startsWith('hub')).map(({ inputs }) => inputs.kind)).toEqual([
    ...['Namespace', 'NetworkPolicy', 'PersistentVolumeClaim', 'Service', 'Deployment'],
  ]);
  expect(stack.warnings).toEqual([]);

  const { attributes } = stack.exports.inputs;
  expect(attributes).toEqual({ name: 'hub', namespace: 'caches', poolNamespaces: ['ci'] });
  const app = await run(() => fleet({}, { registryCache: RegistryCache.fromAttributes(pulumi.output(attributes)) }));
  expect(mirrorOf(app)).toBe(mirrorOf(stack));
});

test("a cache's namespace may be unknown in a preview, and a pool may decline the cache", async () => {
  const preview = await run(() => fleet({}, { registryCache: new RegistryCache('hub', { namespace: unknown() }) }));
  expect(mirrorOf(preview)).toBe(UNKNOWN);
  const registryCache = RegistryCache.fromAttributes({ name: 'hub', namespace: 'caches' });
  expect(mirrorOf(await run(() => fleet({ registryCache }, { registryCache: RegistryCache.none() })))).toBeUndefined();
});

test('a pool is refused a cache with a login that does not list its namespace', async () => {
  const program = () =>
    fleet({ registryCache: new RegistryCache('hub', { namespace: 'caches', loginSecretName: 'hub' }) });
  expect(await failure(program)).toContain('(RegistryCache/hub) has a login, and does not admit the namespace "ci"');
});

const builderOf = ({ get }) =>
  get('AutoscalingRunnerSet linux/linux').inputs.spec.template.metadata.annotations[
    'cdk8s-actions-runners/build-cache-builder'
  ];

test("a build cache takes a registry cache and Outputs, serves poolDefaults, and gives another stack's attributes", async () => {
  const stack = await run(() => {
    const secrets = { serverSecretName: 'server', clientSecretName: pulumi.output('client') };
    const buildCache = new BuildCache('builds', {
      namespace: pulumi.output('ci'),
      certificates: BuildCacheCertificates.fromSecrets(secrets),
      registryCache: new RegistryCache('hub', { namespace: 'caches' }),
    });
    fleet({ buildCache });
    return { attributes: buildCache.attributes };
  });
  expect(builderOf(stack)).toContain('tcp://builds.ci.svc:1234');
  expect(stack.warnings).toEqual([]);

  const { attributes } = stack.exports.inputs;
  expect(attributes).toMatchObject({ clientSecretName: 'client', registryCache: { name: 'hub', namespace: 'caches' } });
  const app = await run(() => fleet({}, { buildCache: BuildCache.fromAttributes(pulumi.output(attributes)) }));
  expect(builderOf(app)).toBe(builderOf(stack));
});

test('a build cache is refused to pools of different scopes, whatever their controllers, unless they trust each other', async () => {
  const program = (poolsTrustEachOther: boolean) => () => {
    const buildCache = new BuildCache('builds', { namespace: 'ci', poolsTrustEachOther });
    fleet({ buildCache });
    const controller = GaroOperator.fromAttributes({ namespace: 'garo', hasApp: true });
    const github = GitHubScope.organization('rival');
    new GaroRunnerPool('garo', { controller, namespace: 'ci', github, maxRunners: 1, buildCache });
  };
  expect(await failure(program(false))).toMatch(/buildCache \(BuildCache\/builds\) is shared with/);
  await run(program(true));
});

test("a build cache's namespace may be unknown in a preview, along with its pools'", async () => {
  const preview = await run(() => {
    const namespace = unknown();
    fleet({}, { namespace, buildCache: new BuildCache('builds', { namespace }) });
  });
  expect(builderOf(preview)).toBe(UNKNOWN);
});

test('placeholders come after their priority, and nothing waits for them', async () => {
  const { objects, before } = await run(() =>
    fleet({ containerMode: undefined, spareCapacity: 1, resources: { requests: { cpu: 2 } } }),
  );
  const [priority, placeholders] = objects.filter(({ name }) => /^linux.*-spare-/.test(name));
  expect(placeholders.inputs.metadata.annotations['pulumi.com/skipAwait']).toBe('true');
  expect(before(placeholders.id)).toContain(priority.id);
});
