import { App, Chart } from 'cdk8s';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from 'cdk8s-actions-runners';

const app = new App();
const controller = new ScaleSetController(new Chart(app, 'platform'), 'Arc', {
  poolNamespaces: ['ci', 'ci-restricted'],
  poolDefaults: {
    maxRunners: 20,
    resources: { requests: { cpu: '1', memory: '2Gi' } },
    listenerTemplate: { spec: { nodeSelector: { pool: 'system' } } },
  },
});

const pools = new Chart(app, 'pools', { namespace: 'ci' });
const acme = { controller, github: GitHubScope.organization('acme'), auth: GitHubAuth.fromSecretName('github-app') };

new RunnerScaleSet(pools, 'Plain', { ...acme, runsOn: 'Linux_X64', os: 'linux', arch: 'amd64' });

new RunnerScaleSet(pools, 'Arm', { ...acme, os: 'linux', arch: 'arm64' });

new RunnerScaleSet(pools, 'Windows', { ...acme, os: 'windows', image: 'registry.example.com/windows-runner:2026' });

new RunnerScaleSet(pools, 'Docker', {
  ...acme,
  resources: { requests: { cpu: '1' }, limits: { memory: '4Gi' } },
  containerMode: ContainerMode.dind({
    mtu: 1400,
    registryMirrors: ['https://mirror.example.com'],
    resources: { requests: { cpu: '2' }, limits: { memory: '8Gi' } },
  }),
});

new RunnerScaleSet(pools, 'DockerOldCluster', {
  ...acme,
  containerMode: ContainerMode.dind(),
  kubernetesVersion: '1.28',
});

new RunnerScaleSet(pools, 'Gpu', {
  ...acme,
  gpu: { count: 1 },
  containerMode: ContainerMode.kubernetes({
    workVolumeClaim: { resources: { requests: { storage: '50Gi' } } },
    jobPod: { nodeSelector: { accelerator: 'l4' }, resources: { requests: { memory: '16Gi' } } },
  }),
});

new RunnerScaleSet(pools, 'NoVolume', { ...acme, containerMode: ContainerMode.kubernetesNoVolume() });

new RunnerScaleSet(pools, 'Restricted', {
  ...acme,
  namespace: 'ci-restricted',
  podSecurity: 'restricted',
  containerMode: ContainerMode.kubernetes(),
  minRunnersSchedule: {
    timeZone: 'Europe/Berlin',
    windows: [{ days: ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'], start: '08:00', end: '18:00', minRunners: 4 }],
  },
});

app.synth();
