import { Chart, Testing } from 'cdk8s';
import { ContainerMode, GitHubAuth, RunnerScaleSet, RunnerSet } from '../../../src';
import { deployment, fluxChart, helmRelease, POOL, RUNNER, useFiles, withPod } from '../../import/support';
import * as legacy from '../legacy/fixtures';
import { BASICS, envOf, fleet, synthController, synthPool } from '../scale-set/fixtures';

const VARIABLE = 'ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER';
const AZURE = { url: 'https://acme.vault.azure.net', tenantId: 't', clientId: 'c', certificatePath: '/vault/cert.pem' };
const MODES = [ContainerMode.kubernetes, ContainerMode.kubernetesNoVolume];
const BESIDE = /namespace \("[\w-]+"\) is the controller's/;

describe.each(MODES)('%p', (mode) => {
  test.each([
    ['nothing', undefined, {}, {}],
    ['the pool', 'arc-systems', {}, {}],
    ['the chart', undefined, {}, { namespace: 'arc-systems' }],
    ['watchNamespace', undefined, { watchNamespace: 'arc-systems' }, {}],
  ])("is refused in the controller's namespace, when %s chose it", (_, namespace, attributes, chartProps) => {
    const { add } = fleet(attributes, chartProps);
    expect(() => add('Pods', { namespace, containerMode: mode() })).toThrow(BESIDE);
    expect(add('Docker', { namespace, containerMode: ContainerMode.dind() }).namespace).toBe('arc-systems');
  });

  test('is refused there when it comes from poolDefaults', () => {
    const { chart, controller } = synthController({
      watchNamespace: 'ci',
      namespace: 'ci',
      poolDefaults: { containerMode: mode() },
    });
    expect(() => new RunnerScaleSet(chart, 'Pods', { controller, ...BASICS })).toThrow('move the controller');
  });

  test.each([
    GitHubAuth.token('ghp_a'),
    GitHubAuth.fromSecretName('app'),
    GitHubAuth.fromExternalSecret({ credentials: 'app', store: 'vault', remoteKey: 'app' }),
  ])('needs leave to run steps beside credentials that are in a Secret (%#)', (auth) => {
    const synth = (options) => synthPool({ auth, containerMode: mode({ requireJobContainer: false, ...options }) });
    expect(() => synth({})).toThrow(/containerMode.requireJobContainer lets any step read .*exposeSecretsToJobs: true/);
    expect(() => synth({ exposeSecretsToJobs: false })).toThrow('lets any step read');
    expect(envOf(synth({ exposeSecretsToJobs: true }).runner)[VARIABLE]).toBe('false');
  });

  test.each(['false', 'False', '0', ''])('needs it too when the variable is set to %j by hand', (value) => {
    expect(() => synthPool({ containerMode: mode(), env: { [VARIABLE]: value } })).toThrow('lets any step read');
  });

  test('needs none with a vault, until a neighbour has a Secret', () => {
    const { chart, add } = fleet();
    const auth = GitHubAuth.fromAzureKeyVault({ ...AZURE, secretName: 'app' });
    add('Open', { auth, containerMode: mode({ requireJobContainer: false }) });
    add('Vault', { auth });
    add('Apart', { namespace: 'other' });
    expect(() => Testing.synth(chart)).not.toThrow();
    add('Neighbour');
    expect(() => Testing.synth(chart)).toThrow('any step can read the GitHub credentials of Pools/Neighbour');
  });
});

test('containerModeOptions are judged with the default mode', () => {
  const { chart, controller } = synthController({ poolDefaults: { containerMode: ContainerMode.kubernetes() } });
  const add = (id, containerModeOptions) =>
    new RunnerScaleSet(new Chart(chart, id), id, { controller, ...BASICS, containerModeOptions });
  expect(() => add('Open', { requireJobContainer: false })).toThrow('lets any step read');
  expect(() => add('Accepted', { requireJobContainer: false, exposeSecretsToJobs: true })).not.toThrow();
});

test.each([undefined, RunnerSet])(
  "a legacy pool in Kubernetes mode is refused in the controller's namespace (%#)",
  (Kind) => {
    expect(() => legacy.synthPool({ ...legacy.kubernetes(), namespace: 'arc' }, Kind)).toThrow(BESIDE);
  },
);

describe('in files', () => {
  const { run, check } = useFiles();
  const containerMode = { type: 'kubernetes-novolume' };
  const open = withPod({ containers: [{ ...RUNNER, env: [{ name: VARIABLE, value: 'false' }] }] }, { containerMode });
  const exposures = (findings) => findings.filter(({ code }) => code === 'exposed-credentials');
  const release = (chart, values) => helmRelease({ ...fluxChart(chart), values }, chart);

  test('import keeps jobs without a container running, and says what that costs', async () => {
    const result = run([open]);
    expect(await result.source).toContain('exposeSecretsToJobs: true');
    expect(result.findings.map(({ message }) => message)).toContainEqual(expect.stringContaining('read every Secret'));
    expect(envOf(result.one('AutoscalingRunnerSet').spec.template.spec.containers[0])[VARIABLE]).toBe('false');
  });

  test("import says how to leave the controller's namespace, and that works", () => {
    const values = { ...POOL, containerMode };
    expect(run([values], { release: 'pods', namespace: 'arc-systems' }).errors).toMatchObject([
      { code: 'exposed-credentials', fix: expect.stringMatching(/--namespace.*delete the running pool/) },
    ]);
    expect(run([values], { release: 'pods', namespace: 'pods' }).errors).toEqual([]);
  });

  test('check warns of jobs without a container, unless there is a vault', () => {
    expect(exposures(check(open))).toMatchObject([{ severity: 'warning', path: 'template.spec.containers' }]);
    expect(exposures(check({ ...open, keyVault: { type: 'azure_key_vault', azureKeyVault: AZURE } }))).toEqual([]);
    expect(exposures(check({ ...POOL, containerMode }))).toEqual([]);
  });

  test.each([
    ['gha-runner-scale-set-controller', release('gha-runner-scale-set', { ...POOL, containerMode })],
    ['actions-runner-controller', deployment({ containerMode: 'kubernetes' })],
  ])('check warns of a pool beside %s', (chart, pool) => {
    const controller = release(chart, {});
    expect(exposures(check([controller, pool]))).toMatchObject([
      { message: expect.stringContaining('namespace, "ci"') },
    ]);
    expect(exposures(check([{ ...controller, metadata: { name: 'arc', namespace: 'arc' } }, pool]))).toEqual([]);
  });
});
