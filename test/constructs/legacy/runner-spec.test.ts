import { kubernetes, synthPool } from './fixtures';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerSet } from '../../../src';
import { DEFINITIONS } from '../../../src/crds';
import { ALWAYS_EXEMPT, envOf, TOKEN, withRunner } from '../scale-set/fixtures';

describe("a RunnerDeployment's containers", () => {
  const resources = { limits: { cpu: '2' } };
  const sidecar = { name: 'cache', image: 'redis' };

  // A wait for the job has no shorthand.
  const drainTimeoutMinutes = 0;
  const always = { organization: 'acme', serviceAccountName: 'build-deployment-job' };
  const trap = { name: 'RUNNER_MANUALLY_TRAP_SIG', value: '1' };

  test('have no privileged daemon unless asked', () => {
    expect(synthPool().runner).toMatchObject({ dockerEnabled: false, containers: [{ name: 'runner' }] });
  });

  test('are written as shorthands where those can say it all', () => {
    const containerMode = ContainerMode.dind({ resources, mtu: 1400, registryMirrors: ['https://mirror.example.com'] });
    expect(
      synthPool({
        image: 'mine',
        resources,
        containerMode,
        drainTimeoutMinutes,
        template: { spec: { containers: [sidecar] } },
      }).runner,
    ).toEqual({
      ...{
        ...always,
        image: 'mine',
        resources,
        dockerdContainerResources: resources,
        sidecarContainers: [sidecar],
      },
      ...{ dockerMTU: 1400, dockerRegistryMirror: 'https://mirror.example.com' },
      env: [{ name: 'ARC_DOCKER_MTU_PROPAGATION', value: 'true' }, trap],
      volumeMounts: ['docker-command', 'builder-config'].map((name) => expect.objectContaining({ name })),
      volumes: expect.any(Array),
    });
  });

  test('keep their shorthands beside the hooks that wait for a job', () => {
    const { containers, ...rest } = synthPool({ resources, containerMode: ContainerMode.dind({ resources }) }).runner;
    expect(rest).toMatchObject({ resources, dockerdContainerResources: resources });
    expect(containers.map(Object.keys)).toEqual([
      ['lifecycle', 'name'],
      ['name', 'readinessProbe'],
    ]);
  });

  test('are otherwise all listed, since the controller would drop a mix', () => {
    const containerMode = ContainerMode.dind({ image: 'dind:1', extraArgs: ['--debug'] });
    expect(synthPool({ resources, containerMode, drainTimeoutMinutes }).runner).toEqual({
      ...always,
      containers: [
        { name: 'runner', resources, env: [trap] },
        { name: 'docker', image: 'dind:1', args: ['--debug'] },
      ],
    });
  });

  test("are listed when the runner mounts the Docker socket's volume itself", () => {
    const runner = { volumeMounts: [{ name: 'var-run', mountPath: '/run' }] };
    const { containers } = synthPool({
      containerMode: ContainerMode.dind(),
      drainTimeoutMinutes,
      ...withRunner(runner),
    }).runner;
    expect(containers).toEqual([{ name: 'runner', ...runner, env: [trap] }, { name: 'docker' }]);
  });

  test('dind-proxy: all get the proxy, which runners bypass for the API server', () => {
    const proxy = { https: { url: 'http://proxy:3128' }, noProxy: ['.local'] };
    const { env, dockerEnv } = synthPool({ proxy, containerMode: ContainerMode.dind() }).runner;
    const [url, exempt] = [proxy.https.url, `${ALWAYS_EXEMPT},.local`];
    const variables = { HTTPS_PROXY: url, https_proxy: url, NO_PROXY: exempt, no_proxy: exempt };
    const containers = [{ env }, { env: dockerEnv }, synthPool({ proxy, ...kubernetes() }).runner];
    expect(containers.map(envOf)).toMatchObject([variables, variables, variables]);
  });

  test('cannot have what only a RunnerSet has', () => {
    const props = { template: { spec: { hostNetwork: true } } };
    expect(() => synthPool(props)).toThrow(
      'template.spec.hostNetwork is not a field of a RunnerDeployment; remove it, or use a RunnerSet',
    );
    expect(synthPool(props, RunnerSet).runner.hostNetwork).toBe(true);
  });
});

test('props reach every field of the two CRDs that a user may set', () => {
  const env = [{ name: 'A', value: '1' }];
  const shared = { env, resources: { limits: { cpu: 1 } }, volumeMounts: [{ name: 'data', mountPath: '/data' }] };
  const spec = {
    containers: [
      { name: 'runner', ...shared, envFrom: [{ secretRef: { name: 'a' } }] },
      { name: 'docker', ...shared },
      { name: 'cache', image: 'redis' },
    ],
    ...{
      initContainers: [{ name: 'init', image: 'busybox' }],
      volumes: [{ name: 'data' }],
      affinity: {},
      securityContext: {},
    },
    ...{
      priorityClassName: 'a',
      runtimeClassName: 'a',
      automountServiceAccountToken: false,
      enableServiceLinks: false,
    },
    ...{
      hostAliases: [],
      dnsPolicy: 'Default',
      dnsConfig: {},
      terminationGracePeriodSeconds: 1,
      topologySpreadConstraints: [],
    },
  };
  const variants = [
    {
      ...{ template: { spec }, image: 'mine', imagePullPolicy: 'Never', imagePullSecrets: ['a'], arch: 'arm64' },
      ...{
        containerMode: ContainerMode.dind({ mtu: 1400, registryMirrors: ['https://a.example.com'] }),
        dockerVarRunVolumeSizeLimit: '2M',
      },
      ...{
        runnerLabels: ['a'],
        runnerGroup: 'a',
        ephemeral: false,
        workDir: '/w',
        volumeSizeLimit: '1Gi',
        volumeStorageMedium: 'Memory',
      },
    },
    { github: GitHubScope.repository('acme', 'shop'), ...kubernetes(), auth: GitHubAuth.token(TOKEN) },
    { github: GitHubScope.enterprise('acme'), containerMode: ContainerMode.dind(), dockerdWithinRunnerContainer: true },
    withRunner({ workingDir: '/' }),
  ];
  const ofSet = {
    ...{ volumeClaimTemplates: [], persistentVolumeClaimRetentionPolicy: {}, podManagementPolicy: 'Parallel' },
    ...{ updateStrategy: {}, minReadySeconds: 1, revisionHistoryLimit: 1, ordinals: {} },
  };
  const unreached = (type, specs) =>
    Object.keys(DEFINITIONS[type].properties!).filter((field) => !specs.some((one) => field in one));

  // Kubernetes refuses a new pod with ephemeral containers, and the time is the autoscaler's to set.
  // A RunnerSet's image is written in its runner container, which means the same.
  expect(
    unreached(
      'legacy.RunnerSpec',
      variants.map((props) => synthPool(props).runner),
    ),
  ).toEqual(['ephemeralContainers']);
  expect(unreached('legacy.RunnerDeploymentSpec', [synthPool().spec])).toEqual(['effectiveTime']);
  expect(
    unreached(
      'legacy.RunnerSetSpec',
      variants.map((props) => synthPool({ ...props, ...ofSet }, RunnerSet).spec),
    ),
  ).toEqual(['effectiveTime', 'image']);
});
