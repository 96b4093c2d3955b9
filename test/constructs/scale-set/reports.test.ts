import { App, Chart } from 'cdk8s';
import {
  ALWAYS_EXEMPT,
  BASICS,
  envOf,
  find,
  fleet,
  identities,
  synthController,
  synthPool,
  withRunner,
} from './fixtures';
import {
  CaCertificate,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  ScaleSetController,
} from '../../../src';
import { appliedSize } from '../../../src/crd-gen/measure';

/** One test for each situation that users of the scale-set charts have reported, under its name in ../shared/cases. */

const VERSION = 'app.kubernetes.io/version';
const LONG_NAME = 'payments-platform-integration-tests-linux-xl';
const MODES = [
  ContainerMode.none(),
  ContainerMode.dind(),
  ContainerMode.kubernetes(),
  ContainerMode.kubernetesNoVolume(),
];
const cleanedUp = (pool) => Object.entries(pool.metadata.annotations).filter(([key]) => key.includes('/cleanup-'));

function poolOf(controllerProps, poolProps = {}, chartProps = {}) {
  const { chart, controller } = synthController(controllerProps, chartProps);
  new RunnerScaleSet(chart, 'Linux', { ...BASICS, controller, ...poolProps });
  return find(chart.toJson(), 'AutoscalingRunnerSet');
}

test('crd-too-large: every CRD leaves 32 KiB under the limit', () => {
  const crds = synthController({ includeCrds: true }).objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  expect(crds.map((crd) => appliedSize(crd) <= 262_144 - 32_768)).toEqual([true, true, true, true]);
});

test('crd-stale-after-upgrade: a controller brings the CRDs of its release', () => {
  expect(find(synthController({ includeCrds: undefined }).objects, 'CustomResourceDefinition')).toBeDefined();
  const { objects } = synthController({ includeCrds: undefined, version: '0.15.1' });
  expect(JSON.stringify(find(objects, 'CustomResourceDefinition'))).toContain('listenerConfig');
});

test("version-skew: one setting gives the image and the pools' label, whatever the chart's labels", () => {
  expect(synthController({ version: '0.13.1' }).manager.image).toMatch(/:0\.13\.1$/);
  const { labels } = poolOf({ version: '0.13.1' }, {}, { labels: { [VERSION]: '7.0.0', team: 'ci' } }).metadata;
  expect(labels).toMatchObject({ [VERSION]: '0.13.1', team: 'ci' });
  expect(() => synthController({ image: 'example.com:5000/arc:0.13.1' })).toThrow('set version to 0.13.1');
});

test('controller-lookup: a reference is enough to bind the pool to its controller', () => {
  const { objects } = synthPool({}, { namespace: 'platform', serviceAccountName: 'arc-gha-rs-controller' });
  expect(find(objects, 'RoleBinding', 'linux-manager').subjects).toEqual([
    { kind: 'ServiceAccount', name: 'arc-gha-rs-controller', namespace: 'platform' },
  ]);
});

test("wrong-controller-account: the pool takes the account that the controller's pod runs as", () => {
  const { chart, controller, deployment } = synthController({ serviceAccountName: 'robot' });
  new RunnerScaleSet(chart, 'Linux', { ...BASICS, controller });
  expect(deployment.spec.template.spec.serviceAccountName).toBe('robot');
  expect(find(chart.toJson(), 'RoleBinding', 'linux-manager').subjects[0].name).toBe('robot');
});

test("argo-label-propagation: tracking labels are excluded, beside the user's own", () => {
  const { args } = synthController({ excludeLabelPropagationPrefixes: ['example.com/'] }).manager;
  expect(args.filter((arg) => arg.startsWith('--exclude-label')).map((arg) => arg.split('=')[1])).toEqual([
    'app.kubernetes.io/instance',
    'argocd.argoproj.io/instance',
    'example.com/',
  ]);
});

test('uninstall-finalizers: pools come last, and each object with a finalizer is named for cleanup', () => {
  const app = new App();
  const [pools, platform] = ['Pools', 'Platform'].map((id) => new Chart(app, id));
  const controller = new ScaleSetController(platform, 'Arc', { includeCrds: false });
  new RunnerScaleSet(pools, 'Linux', { ...BASICS, controller, auth: GitHubAuth.token('t') });
  const objects = pools.toJson();
  const pool = objects.pop();

  expect(app.charts.map(({ node }) => node.id)).toEqual(['Platform', 'Pools']);
  expect(pool.metadata.annotations['argocd.argoproj.io/sync-wave']).toBe('1');
  expect(objects.map(({ metadata }) => metadata.finalizers)).toEqual(
    Array(6).fill(['actions.github.com/cleanup-protection']),
  );
  expect(new Set(cleanedUp(pool).map(([, name]) => name))).toEqual(
    new Set(objects.map(({ metadata }) => metadata.name)),
  );
});

test('mode-change-strands-rbac: every mode has the same finalized objects and cleanup annotations', () => {
  const [first, ...others] = MODES.map((containerMode) => synthPool({ containerMode })).map(({ objects, pool }) => [
    identities(objects.filter(({ metadata }) => metadata.finalizers)),
    cleanedUp(pool),
  ]);
  expect(others).toEqual([first, first, first]);
});

test('missing-secret: an existing Secret is only named, and gets no finalizer that could hold it', () => {
  const { objects, pool } = synthPool({ auth: GitHubAuth.fromSecretName('shared') });
  expect([pool.spec.githubConfigSecret, find(objects, 'Secret')]).toEqual(['shared', undefined]);
  expect(cleanedUp(pool).map(([, name]) => name)).not.toContain('shared');
  expect(() => synthPool({ auth: GitHubAuth.fromSecretName('other/shared') })).toThrow('auth.secretName');
});

test('long-service-account: no name passes 63 characters, nor a CronJob 52', () => {
  const minRunnersSchedule = { timeZone: 'UTC', windows: [{ start: '08:30', minRunners: 1 }] };
  const { objects } = synthPool({ name: `${LONG_NAME}x`, auth: GitHubAuth.token('t'), minRunnersSchedule });
  expect(objects.filter(({ kind, metadata }) => metadata.name.length > (kind === 'CronJob' ? 52 : 63))).toEqual([]);
});

test('long-name-job-pod: the object name stays short enough for job pods to differ', () => {
  const containerMode = ContainerMode.kubernetes();
  const pool = fleet().add(LONG_NAME, { runsOn: LONG_NAME, containerMode });
  expect([pool.runsOn, pool.name]).toEqual([LONG_NAME, expect.stringMatching(/^payments-platform-.{1,17}$/)]);
  expect(() => synthPool({ name: LONG_NAME, containerMode })).toThrow('too many for job pods to get distinct names');
});

test('name-not-dns: runsOn takes what Kubernetes would not', () => {
  const { pool } = synthPool({ runsOn: 'Ubuntu 24.04_X64' });
  expect([pool.metadata.name, pool.spec.runnerScaleSetName]).toEqual(['linux', 'Ubuntu 24.04_X64']);
});

test('same-name-two-orgs: only the same URL, group and name collide', () => {
  const { add } = fleet();
  add('A', { runsOn: 'linux' });
  add('B', { runsOn: 'linux', github: GitHubScope.organization('other') });
  add('C', { runsOn: 'linux', runnerGroup: 'large' });
  expect(() => add('D', { runsOn: 'linux', github: GitHubScope.fromUrl('https://github.com/ACME/') })).toThrow(
    'Pools/A',
  );
});

test('numeric-app-id: numbers are written as digits', () => {
  const auth = GitHubAuth.app({ appId: 1234567, installationId: 87654321, privateKey: 'example-key' });
  const { data } = find(synthPool({ auth }).objects, 'Secret');
  expect([data.github_app_id, data.github_app_installation_id].map(atob)).toEqual(['1234567', '87654321']);
});

test('dind-override-dropped: the image, mirrors, resources and template all reach the daemon', () => {
  const resources = { limits: { memory: '8Gi' } };
  const { container } = synthPool({
    containerMode: ContainerMode.dind({
      image: 'docker:28-dind',
      registryMirrors: ['https://mirror.example.com'],
      resources,
    }),
    ...withRunner({ name: 'dind', env: [{ name: 'DOCKER_GROUP_GID', value: '999' }] }),
  });
  expect(container('dind')).toMatchObject({ image: 'docker:28-dind', resources, restartPolicy: 'Always' });
  expect(container('dind').args).toContain('--registry-mirror=https://mirror.example.com');
  expect(envOf(container('dind'))).toEqual({ DOCKER_GROUP_GID: '999' });
});

test('dind-mtu: one option covers the default bridge and new networks', () => {
  expect(
    synthPool({ containerMode: ContainerMode.dind({ mtu: 1400 }) })
      .container('dind')
      .args.slice(-2),
  ).toEqual(['--mtu=1400', '--default-network-opt=bridge=com.docker.network.driver.mtu=1400']);
});

test('dind-proxy: the daemon and jobs use the proxy, and calls to the API server do not', () => {
  const url = 'http://proxy.example.com:3128';
  const proxy = { http: { url }, https: { url }, noProxy: ['localhost'] };
  const everything = { HTTP_PROXY: url, http_proxy: url, HTTPS_PROXY: url, https_proxy: url, no_proxy: ALWAYS_EXEMPT };
  const exempt = { NO_PROXY: ALWAYS_EXEMPT };

  const dind = synthPool({ proxy, containerMode: ContainerMode.dind() });
  expect(dind.pool.spec.proxy).toEqual(proxy);
  expect(envOf(dind.container('dind'))).toMatchObject(everything);
  expect(envOf(dind.runner)).toMatchObject({ HTTPS_PROXY: url, ...exempt });
  expect(envOf(dind.pool.spec.listenerTemplate.spec.containers[0])).toEqual({
    NO_PROXY: '$(KUBERNETES_SERVICE_HOST),localhost',
  });

  const pods = synthPool({ proxy, containerMode: ContainerMode.kubernetes() });
  expect(envOf(pods.jobPod.containers[0])).toMatchObject({ ...everything, ...exempt, no_proxy: exempt.NO_PROXY });
  expect(envOf(pods.runner)).toMatchObject(exempt);
});

test('private-ca: runner, daemon and jobs get the CA, with no sudo where there is none', () => {
  const caCertificate = CaCertificate.fromConfigMap('corp-ca');
  const noSudo = withRunner({ securityContext: { allowPrivilegeEscalation: false } });
  const { pool, runner, container } = synthPool({ caCertificate, containerMode: ContainerMode.dind(), ...noSudo });
  expect(pool.spec.githubServerTLS.certificateFrom.configMapKeyRef).toEqual({ name: 'corp-ca', key: 'ca.crt' });
  expect(envOf(runner)).toMatchObject({
    NODE_EXTRA_CA_CERTS: '/usr/local/share/ca-certificates/ca.crt',
    SSL_CERT_FILE: '/etc/ca-bundle/ca-certificates.crt',
    GIT_SSL_CAINFO: '/etc/ca-bundle/ca-certificates.crt',
  });
  expect(envOf(runner).RUNNER_UPDATE_CA_CERTS).toBeUndefined();
  expect(envOf(synthPool({ caCertificate }).runner).RUNNER_UPDATE_CA_CERTS).toBe('1');
  expect(container('dind').volumeMounts.map(({ mountPath }) => mountPath)).toContain('/etc/ssl/certs/private-ca.pem');

  const { jobPod } = synthPool({ caCertificate, containerMode: ContainerMode.kubernetes() });
  expect(jobPod.volumes[0].configMap.name).toBe('corp-ca');
  expect(envOf(jobPod.containers[0])).toMatchObject({ GIT_SSL_CAINFO: expect.any(String) });
});

test("work-volume-owner: the work volume has a claim and belongs to the runner's group", () => {
  const { pod } = synthPool({
    containerMode: ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'ssd' } }),
  });
  expect(pod.securityContext).toEqual({ fsGroup: 1001 });
  expect(pod.volumes[0].ephemeral.volumeClaimTemplate.spec).toEqual({
    accessModes: ['ReadWriteOnce'],
    storageClassName: 'ssd',
    resources: { requests: { storage: '10Gi' } },
  });
});

test('job-pod-gpu: the GPU goes to the job, and both pods may run on its node', () => {
  const containerMode = ContainerMode.kubernetes({ jobPod: { nodeSelector: { gpu: 'l4' } } });
  const { pod, runner, jobPod } = synthPool({ gpu: { count: 2 }, containerMode });
  expect(jobPod.containers).toMatchObject([{ name: '$job', resources: { limits: { 'nvidia.com/gpu': 2 } } }]);
  expect(runner.resources).toBeUndefined();
  const tolerations = [{ key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' }];
  for (const spec of [pod, jobPod]) expect(spec).toMatchObject({ nodeSelector: { gpu: 'l4' }, tolerations });

  const { mountPath } = runner.volumeMounts.find(({ name }) => name === 'job-pod');
  expect(envOf(runner).ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE).toBe(`${mountPath}/job-pod.json`);
  expect(pod.volumes).toContainEqual({ name: 'job-pod', configMap: { name: 'linux-job-pod' } });
});

test("listener-placement: the controller's defaults and the pool's own reach the listener, with its stub", () => {
  const poolDefaults = { listenerTemplate: { spec: { nodeSelector: { pool: 'system' } } } };
  const { spec } = poolOf({ poolDefaults }, { listenerTemplate: { spec: { priorityClassName: 'high' } } }).spec
    .listenerTemplate;
  expect(spec).toMatchObject({ containers: [{ name: 'listener' }], priorityClassName: 'high' });
  expect(spec.nodeSelector).toEqual({ pool: 'system', 'kubernetes.io/os': 'linux' });
});

test('listener-metrics: one switch turns on the controller, the listeners and their PodMonitors', () => {
  const { objects, deployment, manager } = synthController({ metrics: {} });
  expect(manager.args).toEqual(expect.arrayContaining(['--metrics-addr=:8080', '--listener-metrics-addr=:8080']));
  const [own, listeners] = objects.filter(({ kind }) => kind === 'PodMonitor').map(({ spec }) => spec);
  expect(deployment.spec.template.metadata.labels).toMatchObject(own.selector.matchLabels);
  expect(own.podMetricsEndpoints[0].port).toBe(manager.ports[0].name);
  expect(listeners.selector.matchLabels).toEqual({ 'app.kubernetes.io/component': 'runner-scale-set-listener' });
  expect(() => poolOf({}, { listenerMetrics: {} })).toThrow("set the controller's metrics");
});

test('scheduled-min-runners: CronJobs own the minimum, so no applier fights them', () => {
  const minRunnersSchedule = { timeZone: 'UTC', windows: [{ days: ['Sat', 'Sun'], minRunners: 0 }] };
  const { objects, pool } = synthPool({ minRunners: 4, minRunnersSchedule });
  const jobs = objects.filter(({ kind }) => kind === 'CronJob').map(({ spec }) => spec);
  expect(pool.spec).not.toHaveProperty('minRunners');
  expect(
    jobs.map(({ schedule, jobTemplate }) => [schedule, jobTemplate.spec.template.spec.containers[0].args[4]]),
  ).toEqual([
    ['0 0-23 * * 0,6', '--patch={"spec":{"minRunners":0}}'],
    ['0 0-23 * * 1-5', '--patch={"spec":{"minRunners":4}}'],
  ]);
});
