import { Chart } from 'cdk8s';
import {
  BuildCache,
  ClusterChart,
  ContainerMode,
  FastApp,
  GitHubAuth,
  GitHubScope,
  RegistryCache,
  RunnerScaleSet,
  ScaleSetController,
} from 'cdk8s-actions-runners';

const DOCKER_IMAGE = 'docker:28.5.1-dind-rootless'; // renovate

// The API server is listed by its Service's address and by its endpoints.
const CLUSTERS = [
  { name: 'staging', apiServer: ['172.20.0.1', '10.10.0.0/28'], maxRunners: 2, gpus: 1 },
  { name: 'prod', apiServer: ['172.20.0.1', '10.20.0.0/28'], maxRunners: 20, gpus: 8 },
];
const SIZES = { small: { cpu: 2, memory: '4Gi' }, large: { cpu: 8, memory: '16Gi' } };
const defaultResources = { requests: { cpu: '100m' }, limits: { memory: '1Gi' } };
const labels = { release: 'prometheus' };

const app = new FastApp();

for (const { name, apiServer, maxRunners, gpus } of CLUSTERS) {
  const cluster = new ClusterChart(app, name);

  const platform = new Chart(cluster, 'platform');
  const registryCache = new RegistryCache(platform, 'DockerHub', { namespace: 'caches' });

  const controller = new ScaleSetController(platform, 'Arc', {
    replicas: 2,
    podDisruptionBudget: { maxUnavailable: 1 },
    metrics: { monitorOptions: { labels }, alerts: { labels }, dashboard: {} },
    teams: [
      {
        namespace: 'shop-ci',
        groups: ['shop-developers'],
        podSecurity: 'privileged',
        quota: { 'requests.cpu': 24 * maxRunners + 8, 'limits.memory': `${80 * maxRunners + 32}Gi` },
        defaultResources,
        spareCapacityNamespace: 'shop-spare',
      },
      {
        namespace: 'ml-ci',
        groups: ['ml-engineers'],
        podSecurity: 'restricted',
        quota: { 'requests.nvidia.com/gpu': gpus, 'limits.memory': `${40 * gpus}Gi` },
        defaultResources,
        namespaceLabels: { 'cost-center': 'research' },
      },
    ],
    poolDefaults: {
      github: GitHubScope.organization('acme'),
      auth: GitHubAuth.fromExternalSecret({
        credentials: 'app',
        store: 'vault',
        storeKind: 'ClusterSecretStore',
        remoteKey: `ci/${name}/github-app`,
      }),
      runnerGroup: name,
      maxRunners,
      containerMode: ContainerMode.dind({
        rootless: true,
        image: DOCKER_IMAGE,
        registryMirrors: ['https://mirror.gcr.io'],
        workVolumeClaim: { resources: { requests: { storage: '20Gi' } } },
        storageVolumeClaim: { resources: { requests: { storage: '50Gi' } } },
      }),
      registryCache,
      jobStartedHook: 'echo "$GITHUB_REPOSITORY runs on $RUNNER_NAME"',
      jobCompletedHook: 'df -h "$RUNNER_WORKSPACE"',
      networkIsolation: { allow: [{ namespace: 'artifacts', ports: [8080] }] },
      surviveScaleDown: true,
      blockDrains: true,
    },
  });

  const shop = new Chart(cluster, 'shop', { namespace: 'shop-ci' });
  for (const arch of ['amd64', 'arm64'] as const) {
    // An image is built for the architecture of the cache's node, so each gets a cache.
    const buildCache = new BuildCache(platform, `builds-${arch}`, {
      namespace: 'shop-ci',
      nodeSelector: { 'kubernetes.io/arch': arch },
      tolerations: [{ key: 'kubernetes.io/arch', value: arch }],
      resources: { requests: { cpu: '4' }, limits: { memory: '16Gi' } },
      storageSize: '200Gi',
      registryCache,
    });
    for (const [size, requests] of Object.entries(SIZES)) {
      // Steps run in the runner's container, and job containers in Docker's, so each gets the size.
      const resources = { requests, limits: { memory: requests.memory } };
      new RunnerScaleSet(shop, `linux-${arch}-${size}`, {
        controller,
        arch,
        resources,
        containerModeOptions: { resources },
        buildCache,
        spareCapacity: size === 'small' ? 1 : 0,
      });
    }
  }

  const gpu = new RunnerScaleSet(new Chart(cluster, 'ml', { namespace: 'ml-ci' }), 'Gpu', {
    controller,
    gpu: { count: 1 },
    nodeSelector: { 'nvidia.com/gpu.present': 'true' },
    maxRunners: gpus,
    podSecurity: 'restricted',
    containerMode: ContainerMode.kubernetes({ jobPod: { resources: { limits: { memory: '32Gi' } } } }),
    networkIsolation: { apiServer: apiServer.map((cidr) => ({ cidr, ports: [443] })) },
  });
  gpu.grantJobs({ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] });
}

app.synth();
