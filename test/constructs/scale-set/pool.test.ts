import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { BASICS, envOf, find, fleet, identities, PEM, synthController, synthPool, withRunner } from './fixtures';
import {
  CaCertificate,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  ScaleSetController,
} from '../../../src';
import { DEFAULT_VERSION } from '../../../src/upstream/scale-set';

const names = (list) => list.map(({ name }) => name);

describe('names, which clusters store', () => {
  test("a pool's", () => {
    const containerMode = ContainerMode.kubernetes({ jobPod: {} });
    const props = { auth: GitHubAuth.token('t'), caCertificate: CaCertificate.fromPem(PEM), containerMode };
    const minRunnersSchedule = { timeZone: 'UTC', windows: [{ minRunners: 1 }] };
    expect(identities(synthPool({ ...props, minRunnersSchedule, createNamespace: true }).objects)).toEqual([
      'Namespace ci',
      'Secret ci linux-github',
      'ConfigMap ci linux-ca',
      'ConfigMap ci linux-job-pod',
      'ServiceAccount ci linux-job',
      'Role ci linux-manager',
      'RoleBinding ci linux-manager',
      'ServiceAccount ci linux-runner',
      'Role ci linux-runner',
      'RoleBinding ci linux-runner',
      'AutoscalingRunnerSet ci linux',
      'ServiceAccount ci linux-schedule',
      'Role ci linux-schedule',
      'RoleBinding ci linux-schedule',
      'CronJob ci linux-min0',
    ]);
  });

  test("a Helm release's", () => {
    const props = { helmNames: true, name: 'big-x', runsOn: 'big_x', auth: GitHubAuth.token('t') };
    expect(identities(synthPool({ ...props, containerMode: ContainerMode.kubernetes() }).objects)).toEqual([
      'Secret ci big-x-gha-rs-github-secret',
      'ConfigMap ci big-x-job-pod',
      'ServiceAccount ci big-x-job',
      'Role ci big_x-gha-rs-manager',
      'RoleBinding ci big_x-gha-rs-manager',
      'ServiceAccount ci big-x-gha-rs-kube-mode',
      'ServiceAccount ci big-x-gha-rs-no-permission',
      'Role ci big_x-gha-rs-kube-mode',
      'RoleBinding ci big_x-gha-rs-kube-mode',
      'AutoscalingRunnerSet ci big-x',
    ]);
    const { pod, pool } = synthPool(props);
    expect(pod.serviceAccountName).toBe('big-x-gha-rs-no-permission');
    expect(pool.metadata.annotations).toMatchObject({
      'actions.github.com/cleanup-no-permission-service-account-name': 'big-x-gha-rs-no-permission',
      'actions.github.com/cleanup-kubernetes-mode-service-account-name': 'big-x-gha-rs-kube-mode',
    });
  });

  test("a controller's, with its selector", () => {
    const { objects, deployment } = synthController({ replicas: 2, guards: false }, { namespace: 'tools' });
    expect(identities(objects)).toEqual([
      'Namespace tools',
      'ServiceAccount tools arc',
      'ClusterRole arc',
      'ClusterRoleBinding arc',
      'Role tools arc-listener',
      'RoleBinding tools arc-listener',
      'Role tools arc-leader-election',
      'RoleBinding tools arc-leader-election',
      'Deployment tools arc',
    ]);
    expect(deployment.spec.selector.matchLabels).toEqual({
      'app.kubernetes.io/instance': 'arc',
      'app.kubernetes.io/name': 'gha-rs-controller',
      'app.kubernetes.io/namespace': 'tools',
    });
  });

  test('do not depend on the place in the tree', () => {
    const synth = (nest) => {
      const chart = new Chart(new App(), nest ? 'One' : 'Other');
      const scope = nest ? new Construct(chart, 'Deep') : chart;
      new RunnerScaleSet(scope, 'Linux', {
        ...BASICS,
        controller: new ScaleSetController(scope, 'Arc', { includeCrds: false }),
      });
      return chart.toJson();
    };
    expect(synth(true)).toEqual(synth(false));
  });
});

describe('what the controller takes as a reason to replace', () => {
  const versions = (props) => {
    const { pool } = synthPool(props);
    return { runners: pool.spec.template, listener: pool.metadata.annotations['actions.github.com/values-hash'] };
  };

  test.each([
    ['token', (text) => ({ auth: GitHubAuth.token(text) })],
    ['App key', (text) => ({ auth: GitHubAuth.app({ appId: 1, installationId: 1, privateKey: text }) })],
    ['CA', (text) => ({ caCertificate: CaCertificate.fromPem(PEM + text) })],
  ])('runners and listener: a new %s', (_, props) => {
    expect(versions(props('a'))).toEqual(versions(props('a')));
    expect(versions(props('a')).runners).not.toEqual(versions(props('b')).runners);
    expect(versions(props('a')).listener).not.toEqual(versions(props('b')).listener);
  });

  test('runners: a new job pod, but not a new limit or another order of keys', () => {
    const withJobEnv = (env) => ({ containerMode: ContainerMode.kubernetes({ jobPod: { env } }) });
    expect(versions(withJobEnv({ A: 'a' })).runners).not.toEqual(versions(withJobEnv({ A: 'b' })).runners);
    expect(versions({ ...withJobEnv({ A: 'a', B: 'b' }), maxRunners: 2 })).toEqual(
      versions(withJobEnv({ B: 'b', A: 'a' })),
    );
  });

  test('the listener: a new image of the controller', () => {
    const hashes = ['a.example.com', 'b.example.com'].map((imageRegistry) => {
      const { chart, controller } = synthController({ imageRegistry });
      return new RunnerScaleSet(chart, 'Linux', { ...BASICS, controller }).apiObject.toJson().metadata.annotations;
    });
    expect(hashes[0]['actions.github.com/values-hash']).not.toBe(hashes[1]['actions.github.com/values-hash']);
  });
});

describe('a pool', () => {
  test.each([
    [GitHubScope.repository('acme', 'shop.js'), 'https://github.com/acme/shop.js'],
    [
      GitHubScope.enterprise('acme', { serverUrl: 'https://ghe.example.com:8443/' }),
      'https://ghe.example.com:8443/enterprises/acme',
    ],
    [GitHubScope.fromUrl('https://github.com/acme/'), 'https://github.com/acme'],
  ])('writes scope %# as its URL', (github, url) => {
    expect(synthPool({ github }).pool.spec.githubConfigUrl).toBe(url);
  });

  test('drops the line break of a token read from a file', () => {
    expect(find(synthPool({ auth: GitHubAuth.token('abc\r\n') }).objects, 'Secret').data).toEqual({
      github_token: btoa('abc'),
    });
  });

  test('names a vault entry in place of a Secret', () => {
    const azureKeyVault = { url: 'https://v.example.com', tenantId: 't', clientId: 'c', certificatePath: '/c.pfx' };
    const { spec } = synthPool({ auth: GitHubAuth.fromAzureKeyVault({ ...azureKeyVault, secretName: 'app' }) }).pool;
    expect([spec.githubConfigSecret, spec.vaultConfig]).toEqual(['app', { type: 'azure_key_vault', azureKeyVault }]);
  });

  test.each([
    [undefined, ['dind'], ['runner']],
    ['v1.29.3-eks-1', ['dind'], ['runner']],
    ['1.28', [], ['runner', 'dind']],
  ])('places the Docker daemon for Kubernetes %s', (kubernetesVersion, init, main) => {
    const { pod } = synthPool({ containerMode: ContainerMode.dind(), kubernetesVersion });
    expect([names(pod.initContainers ?? []), names(pod.containers)]).toEqual([init, main]);
  });

  test("takes a proxy's credentials from their Secret", () => {
    const proxy = { https: { url: 'http://proxy:3128', credentialSecretRef: 'login' } };
    const { container, runner } = synthPool({ proxy, containerMode: ContainerMode.dind() });
    expect(envOf(container('dind'))).toMatchObject({
      HTTPS_PROXY_PASSWORD: { secretKeyRef: { name: 'login', key: 'password' } },
      https_proxy: 'http://$(HTTPS_PROXY_USERNAME):$(HTTPS_PROXY_PASSWORD)@proxy:3128',
    });
    expect(envOf(runner).HTTPS_PROXY).toBeUndefined();
  });

  test('without a volume has no claim and no right to Jobs', () => {
    const { pod, runner, objects } = synthPool({ containerMode: ContainerMode.kubernetesNoVolume(), image: 'own' });
    expect([pod.volumes.find(({ ephemeral }) => ephemeral), envOf(runner).ACTIONS_RUNNER_IMAGE]).toEqual([
      undefined,
      'own',
    ]);
    expect(find(objects, 'Role', 'linux-runner').rules.flatMap(({ resources }) => resources)).not.toContain('jobs');
  });

  test("leaves the user's own hook template and ServiceAccount in force", () => {
    const { objects, runner } = synthPool({
      containerMode: ContainerMode.kubernetes(),
      arch: 'arm64',
      env: { ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE: '/own' },
      ...withRunner({}, { serviceAccountName: 'deployer' }),
    });
    expect([find(objects, 'ConfigMap'), envOf(runner).ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE]).toEqual([
      undefined,
      '/own',
    ]);
    expect(find(objects, 'RoleBinding', 'linux-runner').subjects[0].name).toBe('deployer');
  });

  test('on Windows leaves the command to its image', () => {
    const { pod, runner } = synthPool({ os: 'windows', image: 'win' });
    expect([pod.os, pod.nodeSelector, runner]).toEqual([
      { name: 'windows' },
      { 'kubernetes.io/os': 'windows' },
      { name: 'runner', image: 'win' },
    ]);
  });

  test('never gives the controller labels without annotations, on which it panics', () => {
    const labels = { a: 'b' };
    const objectMetadata = {
      autoscalingListener: { labels },
      ephemeralRunnerSet: { labels },
      ephemeralRunner: { labels },
    };
    const { spec } = synthPool({ objectMetadata }).pool;
    for (const meta of [spec.autoscalingListener, spec.ephemeralRunnerSetMetadata, spec.ephemeralRunnerMetadata]) {
      expect([meta.labels, Object.keys(meta.annotations).length]).toEqual([labels, 1]);
    }
  });

  test("lays its settings over the fleet's, and takes default images from the mirror", () => {
    const poolDefaults = {
      maxRunners: 9,
      minRunners: 1,
      env: { A: 'fleet', B: 'fleet' },
      labels: { a: 'a' },
      containerMode: ContainerMode.dind(),
    };
    const attributes = { poolDefaults, imageRegistry: 'mirror.example.com/hub' };
    const { pool, runner, container } = synthPool(
      { maxRunners: 3, env: { B: 'pool' }, labels: { b: 'b' } },
      attributes,
    );
    expect(pool).toMatchObject({ metadata: { labels: { a: 'a', b: 'b' } }, spec: { minRunners: 1, maxRunners: 3 } });
    expect(envOf(runner)).toMatchObject({ A: 'fleet', B: 'pool' });
    expect([runner.image, container('dind').image]).toEqual([
      'mirror.example.com/hub/actions/actions-runner:latest',
      'mirror.example.com/hub/library/docker:dind',
    ]);
  });

  test('takes null for a setting left out', () => {
    const listenerMetrics = { histograms: { gha_job_startup_duration_seconds: { labels: [], buckets: null } } };
    expect(JSON.stringify(synthPool({ listenerMetrics, maxRunners: null }).pool)).not.toContain('null');
  });

  test('is not changed by later changes to its props', () => {
    const { chart, add } = fleet();
    const tolerations = [{ key: 'a' }];
    const runnerLabels = ['a'];
    add('Linux', { tolerations, runnerLabels });
    const before = chart.toJson();
    tolerations[0].key = 'b';
    runnerLabels.push('b');
    expect(chart.toJson()).toEqual(before);
  });

  test("in a chart nested in its controller's makes no cycle", () => {
    const { chart, controller } = synthController();
    const nested = new Chart(chart, 'Pools');
    new RunnerScaleSet(nested, 'Linux', { ...BASICS, controller });
    expect(find(nested.toJson(), 'AutoscalingRunnerSet')).toBeDefined();
  });

  test('may have a namesake under a controller for another cluster', () => {
    const app = new App();
    const pools = ['East', 'West'].map((cluster) => {
      const chart = new Chart(app, cluster);
      const controller = new ScaleSetController(chart, 'Arc', { includeCrds: false });
      return new RunnerScaleSet(chart, 'Linux', { ...BASICS, controller, runnerGroup: cluster });
    });
    expect(names(pools)).toEqual(['linux', 'linux']);
  });
});

describe('a controller', () => {
  test('passes its image and pull secrets on to listeners', () => {
    const { manager } = synthController({ image: 'example.com:5000/arc', imagePullSecrets: ['a', 'b'] });
    expect([manager.image, envOf(manager).CONTROLLER_MANAGER_CONTAINER_IMAGE]).toEqual(
      Array(2).fill(`example.com:5000/arc:${DEFAULT_VERSION}`),
    );
    expect(manager.args.filter((arg) => arg.includes('pull-secrets'))).toHaveLength(2);
  });

  test('has probes unless its release lacks them or they are turned off', () => {
    const probed = [{}, { version: '0.14.1' }, { healthProbeAddress: '0' }].map(
      (props) => synthController(props).manager,
    );
    expect(probed.map(({ readinessProbe }) => readinessProbe?.httpGet.port)).toEqual([8081, undefined, undefined]);
    expect(probed.map(({ args }) => args.some((arg) => arg.includes('health-probe')))).toEqual([true, false, false]);
  });

  test('that watches one namespace has no cluster-wide rights', () => {
    const { objects } = synthController({ watchNamespace: 'ci', createNamespace: false });
    expect(objects.filter(({ metadata }) => !metadata.namespace)).toEqual([]);
  });
});
