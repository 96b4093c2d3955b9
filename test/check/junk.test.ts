import fc from 'fast-check';
import { isCode } from '../../src/rules/codes';
import { withValue } from '../../src/sources/data';
import { checkFiles, deployment, fluxChart, helmRelease, legacy, POOL, RUNNER, useFiles } from '../import/support';

const { write } = useFiles();

const containers = [
  { ...RUNNER, env: [{ name: 'ACTIONS_RUNNER_INPUT_LABELS', value: 'a' }], ports: [{ containerPort: 1 }] },
];
const template = {
  metadata: { annotations: { a: 'b' } },
  spec: {
    containers,
    volumes: [{ name: 'a' }],
    imagePullSecrets: [{ name: 'a' }],
    nodeSelector: { 'kubernetes.io/arch': 'arm' },
  },
};
const object = (apiVersion, kind, more, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'ci', namespace: 'ci', ...metadata },
  ...more,
});
const release = (chart, values) => helmRelease({ ...fluxChart(chart, '0.14.2'), values }, chart);
const ingress = { enabled: true, hosts: [{ host: 'a', paths: [{ path: '/', pathType: 'Prefix' }] }] };

const FLEET = [
  object('v1', 'Namespace', {}, { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } }),
  release('gha-runner-scale-set', {
    ...POOL,
    template,
    listenerTemplate: template,
    scaleSetLabels: ['a'],
    containerMode: { type: 'dind' },
  }),
  release('gha-runner-scale-set-controller', {
    volumes: [{ name: 'a' }],
    flags: { watchSingleNamespace: 'ci' },
    podLabels: { a: 'b' },
  }),
  release('github-actions-runner-operator', { clusterScoped: false, watchNamespace: 'ci', extraEnv: [{ name: 'A' }] }),
  release('actions-runner-controller', {
    ...{ authSecret: { create: true, github_token: 'a' }, metrics: { proxy: { image: { tag: 'a' } } } },
    githubWebhookServer: {
      enabled: true,
      ingress,
      service: { ports: [{ port: 1 }] },
      podDisruptionBudget: { enabled: true },
    },
  }),
  object('argoproj.io/v1alpha1', 'Application', {
    spec: {
      sources: [{ chart: 'actions-runner-controller' }],
      syncPolicy: { syncOptions: ['a'], managedNamespaceMetadata: { labels: {} } },
    },
  }),
  object(
    'actions.github.com/v1alpha1',
    'AutoscalingRunnerSet',
    { spec: { githubConfigUrl: POOL.githubConfigUrl, githubConfigSecret: 'a', runnerGroup: 'a', template } },
    { annotations: { 'actions.github.com/cleanup-manager-role-binding': 'ci' } },
  ),
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', { subjects: [{ name: 'a', namespace: 'a' }] }),
  object('garo.tietoevry.com/v1alpha1', 'GithubActionRunner', {
    spec: { organization: 'acme', podTemplateSpec: template },
  }),
  deployment(
    { containers, env: [{ name: 'A' }], sidecarContainers: [{ name: 'a', image: 'a' }] },
    { selector: { matchLabels: {} } },
  ),
  legacy('RunnerSet', 'set', { organization: 'acme', labels: ['a'], template }),
];
const WORKFLOW = {
  jobs: { a: { 'runs-on': 'a', container: 'a' }, b: { 'runs-on': { group: 'b', labels: ['linux'] } } },
};

const pathsIn = (value: unknown): (string | number)[][] =>
  Object.entries(typeof value === 'object' ? value! : {}).flatMap(([name, part]) => {
    const key = Array.isArray(value) ? Number(name) : name;
    return [[key], ...pathsIn(part).map((path) => [key, ...path])];
  });

test('junk anywhere in a fleet gives findings, each with a rule, and no crash', () => {
  const junk = fc.constantFrom(null, '', 0, true, 'x', '${A}', [], {}, [null], [{}], ['a'], { a: 1 });
  const paths = pathsIn(FLEET).filter((path) => path.length > 1);
  const property = fc.property(fc.constantFrom(...paths), junk, (path, value) => {
    const items = withValue(FLEET, path, value);
    const files = write({ 'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }), 'ci.yml': WORKFLOW });
    return checkFiles(files.paths, {}).findings.every(({ code }) => isCode(code));
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
