import { readdirSync } from 'node:fs';
import { importFiles, manifestsOf } from '../../src/import';
import { ValidationError } from '../../src/rules/problem';
import { CHARTS } from '../../src/sources/charts';
import { withValue } from '../../src/sources/data';
import {
  autoscaler,
  checkFiles,
  Content,
  deployment,
  fluxChart,
  helmRelease,
  legacy,
  POOL,
  renderedCases,
  RUNNER,
  useFiles,
  withPod,
} from '../import/support';
import { describeWith } from '../support/needs';
import { shared } from '../support/paths';

// They have no part in any refusal, and take most of the time.
jest
  .spyOn(jest.requireActual('../../src/constructs/common').RunnerCrds, '_includeIn')
  .mockImplementation(() => undefined);

const { write } = useFiles();

/** The rules by which the constructs, or `import` before them, refuse some files, and those that `check` reports. */
function judge(paths: string[], options = {}) {
  const { findings, program } = importFiles(paths, options);
  const refused = findings.filter(({ severity }) => severity === 'error').map(({ code }) => code);
  try {
    // Only this gives the constructs the credentials that the files hold.
    if (program?.variables.size && [...program.variables.keys()].every((one) => one.reveal())) manifestsOf(program, {});
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    refused.push(...error.problems.map(({ code }) => code));
  }
  const reported = checkFiles(paths, options).findings.map(({ code }) => code);
  return { refused, missed: refused.filter((code) => !reported.includes(code)) };
}

const [SCALE_SET, CONTROLLER, LEGACY, GARO] = CHARTS;
const release = (chart, values, name = 'arc', version?) =>
  helmRelease({ ...fluxChart(chart.name, version), values }, name);
const APP = { github_app_id: '1', github_app_installation_id: '2', github_app_private_key: 'key' };
const METRICS = { controllerManagerAddr: ':8080', listenerAddr: ':8080', listenerEndpoint: '/metrics' };
const VAULT = {
  type: 'azure_key_vault',
  azureKeyVault: { url: 'https://a', tenantId: 'a', clientId: 'b', certificatePath: '/a' },
};
const TLS = { certificateFrom: { configMapKeyRef: { name: 'ca', key: 'ca.crt' } } };
const HOOKS = { containerMode: { type: 'kubernetes-novolume' } };
const WINDOWS = { nodeSelector: { 'kubernetes.io/os': 'windows' } };
const SERVER = {
  enabled: true,
  secret: { enabled: true, create: true, github_webhook_secret_token: 'token' },
  ingress: { enabled: true, hosts: [{ host: 'a.example', paths: [{ path: '/', pathType: 'Prefix' }] }] },
};
const withServer = (more) => release(LEGACY, { githubWebhookServer: { ...SERVER, ...more } });
const scaleSet = (spec = {}, metadata = {}, version = '0.14.2') => ({
  apiVersion: 'actions.github.com/v1alpha1',
  kind: 'AutoscalingRunnerSet',
  metadata: { name: 'linux', namespace: 'ci', labels: { 'app.kubernetes.io/version': version }, ...metadata },
  spec: {
    githubConfigUrl: POOL.githubConfigUrl,
    githubConfigSecret: 'a',
    template: { spec: { containers: [RUNNER] } },
    ...spec,
  },
});
const garoPool = (spec = {}) => ({
  apiVersion: 'garo.tietoevry.com/v1alpha1',
  kind: 'GithubActionRunner',
  metadata: { name: 'old', namespace: 'ci' },
  spec: {
    ...{ organization: 'acme', minRunners: 1, maxRunners: 2, tokenRef: { name: 'a', key: 'b' } },
    podTemplateSpec: {
      spec: {
        containers: [
          {
            name: 'runner',
            image: 'a',
            env: [{ name: 'GH_ORG', value: 'acme' }],
            envFrom: [{ secretRef: { name: 'old-regtoken' } }],
          },
        ],
      },
    },
    ...spec,
  },
});

test.each<[string, Content]>([
  [
    'one scale set twice',
    [release(SCALE_SET, { ...POOL, runnerScaleSetName: 'b', namespaceOverride: 'x' }), release(SCALE_SET, POOL, 'b')],
  ],
  ['one name twice', [scaleSet(), scaleSet({ runnerScaleSetName: 'other' })]],
  ['hooks without a token', withPod({ automountServiceAccountToken: false }, HOOKS)],
  ['hooks on Windows', withPod({ ...WINDOWS, containers: [{ ...RUNNER, image: 'a' }] }, HOOKS)],
  [
    'a client id before 0.12',
    release(SCALE_SET, { ...POOL, githubConfigSecret: { ...APP, github_app_id: 'Iv1.a' } }, 'a', '0.11.0'),
  ],
  ['a key file for a key', { ...POOL, githubConfigSecret: { ...APP, github_app_private_key: 'app.pem' } }],
  ['a vault entry with a dot', { ...POOL, keyVault: VAULT, githubConfigSecret: 'a.b' }],
  [
    'a vault with no address',
    scaleSet({ vaultConfig: { ...VAULT, azureKeyVault: { ...VAULT.azureKeyVault, url: 'a' } } }),
  ],
  [
    'a certificate in no ConfigMap',
    scaleSet({ githubServerTLS: { certificateFrom: { configMapKeyRef: { name: 'A_', key: 'a' } } } }),
  ],
  ['labels before 0.14', scaleSet({ runnerScaleSetLabels: ['gpu'] }, {}, '0.13.1')],
  ['an unwatched scale set', [release(CONTROLLER, { flags: { watchSingleNamespace: 'shop' } }), scaleSet()]],
  [
    'metrics that nobody serves',
    [
      release(CONTROLLER, {}),
      release(SCALE_SET, { ...POOL, listenerMetrics: { gauges: { gha_busy_runners: { labels: ['name'] } } } }, 'a'),
    ],
  ],
  ['two controllers for one namespace', [release(CONTROLLER, {}), release(CONTROLLER, {}, 'other')]],
  ['a floating image', release(CONTROLLER, { image: { tag: 'latest' } })],
  ['one port twice', release(CONTROLLER, { metrics: METRICS, pprof: { addr: ':8080' } })],
  ['a built-in role', release(CONTROLLER, { fullnameOverride: 'admin' })],
  ['replicas with no leader', release(LEGACY, { replicaCount: 2, enableLeaderElection: false })],
  ['github.com as a server', release(LEGACY, { githubEnterpriseServerURL: 'https://github.com' })],
  ['metrics on the webhook port', release(LEGACY, { metrics: { port: 9443 } })],
  [
    'a client id for the legacy controller',
    release(LEGACY, { authSecret: { create: true, ...APP, github_app_id: 'Iv1.a' } }),
  ],
  [
    'a host with a scheme',
    withServer({ ingress: { ...SERVER.ingress, hosts: [{ ...SERVER.ingress.hosts[0], host: 'https://a' }] } }),
  ],
  ['a node port inside the cluster', withServer({ service: { ports: [{ port: 80, nodePort: 30000 }] } })],
  [
    'an unwatched legacy pool',
    [release(LEGACY, { scope: { singleNamespace: true, watchNamespace: 'shop' } }), deployment()],
  ],
  [
    "a legacy pool outside its controller's namespace",
    [
      release(LEGACY, { scope: { singleNamespace: true } }),
      { ...deployment(), metadata: { name: 'a', namespace: 'shop' } },
    ],
  ],
  ['an organization as an address', deployment({ organization: 'https://github.com/acme' })],
  ['a repository without its owner', deployment({ organization: undefined, repository: 'shop' })],
  ['an empty selector', deployment({}, { selector: { matchLabels: {} } })],
  ['a pull Secret that cannot exist', deployment({ imagePullSecrets: [{ name: 'A_' }] })],
  ['a delay below zero', [deployment(), autoscaler({ scaleDownDelaySecondsAfterScaleOut: -1 })]],
  [
    'a set with a bad claim',
    legacy('RunnerSet', 'a', {
      organization: 'acme',
      serviceName: 'a',
      selector: { matchLabels: { a: 'b' } },
      template: { metadata: { labels: { a: 'b' } } },
      volumeClaimTemplates: [{}],
    }),
  ],
  ['a garo pool with no credentials', [release(GARO, {}), garoPool({ tokenRef: undefined })]],
  ['a garo token in no Secret', garoPool({ tokenRef: { name: 'A_', key: 'a b' } })],
  ['a garo organization with a space', garoPool({ organization: 'a b' })],
  ['an unwatched garo pool', [release(GARO, { clusterScoped: false, watchNamespace: 'shop' }), garoPool()]],
])('%s is refused by the constructs, and reported', (_, content) => {
  const { refused, missed } = judge(write({ 'all.yaml': content }).paths);
  expect(refused).not.toEqual([]);
  expect(missed).toEqual([]);
});

/** Values of the right type, which a rule may well refuse. */
function oddValuesFor({ type, anyOf, items, additionalProperties, enum: choices, preset }: any): unknown[] {
  if (choices) return choices;
  if (anyOf) return ['x', -1];
  if (items) return items.type === 'string' ? [['Odd one_'], ['']] : [[{ name: 'Odd_' }], [{ port: 0 }]];
  if (additionalProperties) return [{ 'app.kubernetes.io/name': 'a', 'actions.github.com/a': 'b' }];
  return { string: ['Odd one_', 'default'], integer: [-1, 70000], boolean: [!preset] }[type] ?? [];
}

test.each([
  [SCALE_SET, { ...POOL, ...HOOKS, githubConfigSecret: APP, githubServerTLS: TLS }],
  [SCALE_SET, { ...POOL, keyVault: VAULT }],
  [CONTROLLER, { metrics: METRICS }],
  [
    LEGACY,
    {
      ...{ authSecret: { create: true, ...APP }, scope: { singleNamespace: true }, githubWebhookServer: SERVER },
      ...{ podDisruptionBudget: { enabled: true, minAvailable: 1 }, metrics: { serviceMonitor: { enable: true } } },
    },
  ],
  [
    GARO,
    { clusterScoped: false, watchNamespace: 'ci', githubapp: { enabled: true, integrationId: '1', privateKey: 'key' } },
  ],
])('whatever odd value of a key of $name the constructs refuse is reported', (chart, usual) => {
  // The keys that are left out repeat others.
  const keys = Object.keys(chart.keys).filter((key) => !/^actionsMetricsServer|^resourceMeta\.(?!manager)/.test(key));
  const outcomes = keys.flatMap((key) =>
    oddValuesFor(chart.keys[key]).map((value) => {
      const { paths } = write({ 'values.json': JSON.stringify(withValue(usual, key.split('.'), value)) });
      return { key, value, ...judge(paths, { chart, release: 'arc', namespace: 'ci' }) };
    }),
  );
  expect(outcomes.filter(({ refused }) => refused.length).length).toBeGreaterThan(5);
  expect(outcomes.filter(({ missed }) => missed.length).map((one) => JSON.stringify(one))).toEqual([]);
});

describeWith(['shared'], 'check reports whatever is refused in', () => {
  // One holds no runners. The other is refused only because `import` makes one cluster's app.
  const isCase = (name) => /\.yaml$|^[^.]+$/.test(name) && !['slim-licence-header.yaml', 'two-clusters'].includes(name);
  const cases = ['valid', 'mistakes', 'faults', 'reports'].flatMap((folder) =>
    readdirSync(shared('cases', folder))
      .filter(isCase)
      .map((name) => `${folder}/${name}`),
  );
  test.each(cases)('%s', (name) => expect(judge([shared('cases', name)]).missed).toEqual([]));
  test.each(renderedCases())('$title', ({ values, options }) => expect(judge([values], options).missed).toEqual([]));
});
