import { inspect } from 'node:util';
import { ApiObject, JsonPatch } from 'cdk8s';
import { fleet, PEM, synthController, synthPool, TOKEN, withRunner } from './fixtures';
import { BAD_PODS, GOOD_PODS } from './pods';
import {
  CaCertificate,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  ScaleSetController,
  ValidationError,
} from '../../../src';

const VERSION = 'app.kubernetes.io/version';
const any = (value): any => value;
const url = (text) => ({ github: GitHubScope.fromUrl(text) });
const jobPod = (fields) => ({ containerMode: ContainerMode.kubernetes({ jobPod: fields }) });
const app = (fields) => ({ auth: GitHubAuth.app({ appId: 1, installationId: 2, privateKey: 'key', ...fields }) });
const schedule = (window, timeZone = 'UTC') => ({
  minRunnersSchedule: { timeZone, windows: [{ minRunners: 1, ...window }] },
});

describe('a pool refuses', () => {
  test.each<[object, string]>([
    [{ maxRunner: 5 }, 'maxRunner is unknown; did you mean maxRunners?'],
    [{ affinity: {} }, 'affinity is unknown; move it to template.spec.affinity'],
    [
      withRunner({ resources: { limit: {} } }),
      'template.spec.containers[runner].resources.limit is unknown; did you mean limits?',
    ],
    [{ containerMode: ContainerMode.dind(any({ MTU: 1400 })) }, 'containerMode.MTU is unknown; did you mean mtu?'],
    [{ containerMode: 'dind' }, 'containerMode is a string; use ContainerMode.dind(…)'],
    [{ controller: undefined }, 'controller is missing; set it with new ScaleSetController(…)'],
    [{ maxRunners: '5' }, 'maxRunners ("5") is a string, not a whole number; remove the quotes'],
    [{ minRunners: 6, maxRunners: 5 }, 'minRunners (6) exceeds maxRunners (5); lower the first or raise the second'],
    [{ minRunners: -1 }, 'minRunners (-1) is out of range'],
    [{ maxRunners: NaN }, 'maxRunners (NaN) is a number, not a whole number'],
    [url('github.com/acme'), 'github ("github.com/acme") is not a plain URL'],
    [url('https://github.com'), 'github ("https://github.com") names no organization'],
    [url('https://github.com/acme/shop.git'), 'github ("https://github.com/acme/shop.git") is a clone URL'],
    [{ github: GitHubScope.organization('acme/shop') }, 'github.organization ("acme/shop") has a "/"'],
    [{ github: GitHubScope.repository('acme', any(undefined)) }, 'github.repository is undefined'],
    [
      { github: GitHubScope.organization('a', { serverUrl: 'https://h/api/v3' }) },
      'github.serverUrl ("https://h/api/v3")',
    ],
    [{ auth: GitHubAuth.token(any(undefined)) }, 'auth.token is undefined; give it as text'],
    [app({ installationId: 'abc' }), 'auth.installationId is not a positive whole number'],
    [app({ privateKey: './app.pem' }), "auth.privateKey is a file's name"],
    [{ name: 'Linux_X64' }, 'name ("Linux_X64") is not a valid object name'],
    [{ name: 'a'.repeat(46) }, `name ("${'a'.repeat(46)}") has 46 characters`],
    [{ namespace: 'My.Team' }, 'namespace ("My.Team") is not a valid name'],
    [{ serviceAccountAnnotations: { 'a b': 'c' } }, 'serviceAccountAnnotations ("a b") is not a valid key'],
    [{ runsOn: '' }, 'runsOn is empty'],
    [{ runnerLabels: ['a', 'b'.repeat(256)] }, 'runnerLabels[1] has 256 characters'],
    [{ runnerGroup: 'R&D' }, 'runnerGroup ("R&D") has "&"'],
    [{ labels: { team: 'Build & Release' } }, 'labels.team ("Build & Release") is not a valid label value'],
    [{ labels: { [VERSION]: '1.2.3' } }, `labels["${VERSION}"] ("1.2.3") must be the controller's version`],
    [
      { objectMetadata: { autoscalingRunnerSet: { labels: { [VERSION]: 'x' } } } },
      'objectMetadata.autoscalingRunnerSet.labels',
    ],
    [{ annotations: { 'runner-scale-set-id': '1' } }, 'annotations["runner-scale-set-id"] belongs to the controller'],
    [{ resources: { limits: { memory: '4GB' } } }, 'resources.limits.memory ("4GB") is not a quantity'],
    [{ resources: { limits: { cpu: 0.5 } } }, 'resources.limits.cpu (0.5) is not a whole number, which a CRD refuses'],
    [{ image: 'a', ...withRunner({ image: 'b' }) }, 'image is set differently in template.spec.containers[runner]'],
    [{ env: { A: 'a' }, ...withRunner({ env: [{ name: 'A', value: 'b' }] }) }, 'env.A is set differently'],
    [{ env: { BITS: '0b+1' } }, 'env.BITS ("0b+1") is written by cdk8s without quotes'],
    [{ env: { MODE: '0o755' } }, 'env.MODE ("0o755") is written by cdk8s without quotes'],
    [{ env: { A: 'a\u2028b' } }, 'env.A has the character U+2028'],
    [
      { containerMode: ContainerMode.dind({ extraArgs: ['a\x7f'] }) },
      'containerMode.extraArgs[0] has the character U+007F',
    ],
    [withRunner({ name: 'main', image: 'a', command: ['/home/runner/run.sh'] }), 'template.spec.containers[main].name'],
    [withRunner({}, { restartPolicy: 'Always' }), 'template.spec.restartPolicy ("Always")'],
    [{ os: 'windows' }, 'image is missing, and upstream has none for Windows'],
    [{ os: 'Windows' }, 'os ("Windows") is not an option; did you mean windows?'],
    [
      { nodeSelector: { 'kubernetes.io/os': 'windows' }, image: 'w', containerMode: ContainerMode.dind() },
      'containerMode (dind) needs Linux',
    ],
    [{ arch: 'arm64', nodeSelector: { 'kubernetes.io/arch': 'amd64' } }, 'arch ("arm64") contradicts nodeSelector'],
    [{ podSecurity: 'restricted', containerMode: ContainerMode.dind() }, 'podSecurity ("restricted") cannot be met'],
    [
      { podSecurity: 'restricted', ...withRunner({}, { hostNetwork: true }) },
      'template.spec.hostNetwork breaks the "restricted"',
    ],
    [{ proxy: { https: { url: 'proxy:3128' } } }, 'proxy.https.url ("proxy:3128") is not a valid URL'],
    [{ caCertificate: CaCertificate.fromPem('ca.crt') }, 'caCertificate.pem holds no certificate'],
    [
      { caCertificate: CaCertificate.fromPem(`${PEM}-----BEGIN PRIVATE KEY-----`) },
      'caCertificate.pem holds a private key',
    ],
    [
      { listenerTemplate: { spec: { serviceAccountName: 'a' } } },
      'listenerTemplate.spec.serviceAccountName is not copied',
    ],
    [
      { listenerTemplate: { spec: { containers: [{ name: 'listner' }] } } },
      'listenerTemplate.spec.containers[listner].image',
    ],
    [
      { listenerMetrics: { gauges: { gha_busy_runner: { labels: [] } } } },
      'listenerMetrics.gauges.gha_busy_runner is not one',
    ],
    [
      jobPod({ template: { spec: { containers: [{ name: '$job', image: 'a' }] } } }),
      'containerMode.jobPod.template.spec.containers[$job].image',
    ],
    [
      { ...jobPod({}), env: { ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE: '/a' } },
      'containerMode.jobPod cannot reach the job',
    ],
    [
      { namespace: undefined, containerMode: ContainerMode.kubernetes() },
      'namespace ("arc-systems") is the controller',
    ],
    [
      {
        kubernetesVersion: '1.28',
        ...withRunner({}, { initContainers: [{ name: 'a', image: 'a', restartPolicy: 'Always' }] }),
      },
      'template.spec.initContainers[a].restartPolicy',
    ],
    [schedule({}, 'europe/berlin'), 'minRunnersSchedule.timeZone ("europe/berlin") is not a valid time zone'],
    [schedule({ start: '8am' }), 'minRunnersSchedule.windows[0].start ("8am") is not a time of day'],
    [
      { ...schedule({ minRunners: 9 }), maxRunners: 3 },
      'minRunnersSchedule.windows[0].minRunners (9) exceeds maxRunners (3)',
    ],
  ])('%#: %j', (props, message) => {
    expect(() => synthPool(props)).toThrow(`Pools/Linux: ${message}`);
  });

  test.each(BAD_PODS.map(([words, runner, spec]) => ({ words, runner, spec })))(
    'the pod $#: $words',
    ({ words, runner, spec }) => {
      expect(() => synthPool(withRunner(runner, spec))).toThrow(words);
    },
  );

  test.each(GOOD_PODS.map(([what, runner, spec]) => ({ what, runner, spec })))('but not $what', ({ runner, spec }) => {
    const { env, ...made } = synthPool(withRunner(runner, spec)).runner;
    expect({ ...made, env: env.slice(0, -1) }).toMatchObject(runner);
  });

  test("with a ValidationError whose stack starts at the caller's line", () => {
    const stack = expect.stringMatching(
      /^ValidationError: Pools\/Linux: maxRunner is unknown; did you mean maxRunners\?\n +at add \(.*fixtures\.ts:\d+/,
    );
    const problems = [expect.objectContaining({ code: 'unknown-field', path: ['maxRunner'] })];
    expect(() => synthPool({ maxRunner: 5 })).toThrow(ValidationError);
    expect(() => synthPool({ maxRunner: 5 })).toThrow(expect.objectContaining({ stack, problems }));
  });

  test('a namespace that its controller does not watch', () => {
    expect(() => synthPool({}, { watchNamespace: 'builds' })).toThrow('namespace ("ci") is not watched by Pools/Arc');
  });

  test('what its controller is too old for', () => {
    expect(() => synthPool({ runnerLabels: ['a'] }, { version: '0.13.1' })).toThrow(
      'runnerLabels needs controller 0.14.0',
    );
  });

  test('the name or the scale set of another pool', () => {
    const { add } = fleet();
    add('LinuxBig');
    expect(() => add('linux-big', { runsOn: 'other' })).toThrow(
      '("linux-big") is taken in namespace ci by Pools/LinuxBig',
    );
    expect(() => add('Twin', { namespace: 'other', runsOn: 'LINUX-BIG' })).toThrow('names the same scale set');
  });

  test('a later change that would break it', () => {
    const changed = (change) => () => {
      const { chart, add } = fleet();
      change(ApiObject.of(add('Linux')));
      return chart.toJson();
    };
    expect(changed((pool) => pool.metadata.addLabel(VERSION, '2.0.0'))).toThrow('("2.0.0") must be the controller');
    expect(changed((pool) => pool.addJsonPatch(JsonPatch.remove('/metadata/labels')))).toThrow('deletes the pool');
    expect(changed((pool) => pool.addJsonPatch(JsonPatch.add('/spec/maxRunner', 1)))).toThrow(
      'did you mean maxRunners?',
    );
    expect(changed((pool) => pool.addJsonPatch(JsonPatch.add('/spec/runnerGroup', '0o7')))).toThrow('without quotes');
    expect(changed((pool) => pool.addJsonPatch(JsonPatch.add('/spec/maxRunners', 1)))()).toContainEqual(
      expect.objectContaining({ spec: expect.objectContaining({ maxRunners: 1 }) }),
    );
  });

  test('to grow past what kubectl apply takes', () => {
    expect(() => synthPool({ env: { A: '<'.repeat(50_000) } })).toThrow('kubectl apply allows 262144');
    expect(synthPool({ env: { A: 'a'.repeat(250_000) } }).runner.env[0].value).toHaveLength(250_000);
  });

  test('bad labels of its chart', () => {
    const { chart, add } = fleet({}, { labels: { team: 'a b' } });
    add('Linux');
    expect(() => chart.toJson()).toThrow('metadata.labels.team ("a b") is not a valid label value');
  });
});

describe('a controller refuses', () => {
  test.each<[object, string]>([
    [{ replica: 2 }, 'replica is unknown; did you mean replicas?'],
    [
      { version: 'v0.13.1' },
      'version ("v0.13.1") matches no release, so the controller would not run its pools; write it as 0.13.1',
    ],
    [{ image: 'example.com/arc:latest' }, 'image ("example.com/arc:latest") would delete every pool'],
    [{ version: '0.13.1', pprofAddress: ':6060' }, 'pprofAddress needs controller 0.14.2'],
    [
      { metrics: { controllerAddress: ':8081' } },
      'healthProbeAddress uses port 8081, as metrics.controllerAddress does',
    ],
    [{ metrics: { listenerAddress: '8080' } }, 'metrics.listenerAddress ("8080") is not an address'],
    [{ replicas: 2, leaderElection: false }, 'leaderElection (false) lets 2 replicas fight'],
    [{ name: 'admin' }, 'name ("admin") would overwrite a ClusterRole'],
    [{ serviceAccountName: 'default' }, 'serviceAccountName ("default")'],
    [{ imageRegistry: 'https://example.com/' }, 'imageRegistry ("https://example.com/") is not a valid registry'],
    [{ crdOptions: {} }, 'crdOptions does nothing, since includeCrds is false'],
    [{ teams: [{ namespace: 'a' }] }, 'teams[0] names nobody'],
    [{ watchNamespace: 'a', teams: [{ namespace: 'b', users: ['u'] }] }, 'teams[0].namespace ("b") is not watched'],
    [{ poolDefaults: { image: 'A B' } }, 'poolDefaults.image ("A B") is not a valid image'],
    [
      { template: { metadata: { labels: { 'app.kubernetes.io/name': 'a' } } } },
      'template.metadata.labels["app.kubernetes.io/name"] ("a") differs',
    ],
    [
      { template: { spec: { containers: [{ name: 'controller' }] } } },
      'template.spec.containers[controller].image is missing',
    ],
  ])('%#: %j', (props, message) => {
    expect(() => synthController(props)).toThrow(`Platform/Arc: ${message}`);
  });

  test('to watch what another watches', () => {
    const { chart } = synthController({ watchNamespace: 'a' });
    new ScaleSetController(chart, 'Beside', { watchNamespace: 'b' });
    expect(() => new ScaleSetController(chart, 'All')).toThrow('overlaps with what Platform/Arc watches');
  });

  test('a reference without a version', () => {
    expect(() => fleet({ version: undefined })).toThrow('Pools/Arc: version is missing');
  });
});

describe('credentials', () => {
  test.each([
    { auth: TOKEN },
    { auth: GitHubAuth.token(`${TOKEN} x`) },
    { auth: GitHubAuth.fromSecretName(TOKEN) },
    { githubToken: TOKEN },
    app({ appId: TOKEN }),
    url(`https://user:${TOKEN}@github.com/acme`),
    { proxy: { https: { url: `http://user:${TOKEN.slice(4)}@proxy:3128` } } },
  ])('stay out of error %#', (props) => {
    expect(() => synthPool(props)).toThrow(
      expect.objectContaining({ stack: expect.not.stringContaining(TOKEN.slice(4)) }),
    );
  });

  test('stay out of logged props', () => {
    const auth = GitHubAuth.token(TOKEN);
    expect(inspect(auth) + JSON.stringify(auth)).not.toContain(TOKEN);
  });
});
