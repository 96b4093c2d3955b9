import { ApiObject, App, Chart, JsonPatch, Testing } from 'cdk8s';
import fc from 'fast-check';
import * as lib from '../../src';
import { Fleet } from '../../src/fleet/fleet';
import * as kinds from '../../src/fleet/kinds';
import { reference, titleOf } from '../../src/fleet/objects';
import { checkFleet } from '../../src/rules/fleet';
import { secret } from '../cluster/support/objects';
import { POOL, useFiles } from '../import/support';
import { fluxPool } from '../sources/support';

const github = lib.GitHubScope.organization('acme');
const auth = lib.GitHubAuth.fromSecretName('github');
const ATTRIBUTES = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
const TOKEN = secret('github', 'ci', { github_token: 'ghp_a' });
const BASELINE = {
  ...reference(kinds.NAMESPACE, 'ci'),
  metadata: { name: 'ci', labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
};

function synth(build: (chart: Chart) => unknown): any[] {
  const chart = Testing.chart();
  build(chart);
  return Testing.synth(chart);
}
const addController = (chart, props = {}, id = 'Arc') =>
  new lib.ScaleSetController(chart, id, { includeCrds: false, ...props });
const addPool = (chart, props = {}, attributes = {}, id = 'Linux') =>
  new lib.RunnerScaleSet(chart, id, {
    ...{ namespace: 'ci', github, auth, ...props },
    controller:
      props.controller ?? lib.ScaleSetController.fromAttributes(chart, `${id}Arc`, { ...ATTRIBUTES, ...attributes }),
  });
const CONTROLLER = synth(addController);
const pool = (props = {}, attributes = {}) => synth((chart) => addPool(chart, props, attributes));

const findingsIn = (objects, sees: Fleet['sees'] = () => true) =>
  checkFleet(new Fleet(objects, sees), (...args) => `kubectl ${args.join(' ')}`);
const brief = (objects, sees?) =>
  findingsIn(objects, sees).map(({ severity, code, subject }) => `${severity} ${code} ${subject}`);
const LINUX = 'AutoscalingRunnerSet ci/linux';

test('a sound fleet has no finding, and what is out of sight is not missing', () => {
  expect(brief([...CONTROLLER, ...pool(), TOKEN])).toEqual([]);
  expect(brief(pool(), () => false)).toEqual([]);
  expect(brief(pool())).toEqual(['error no-controller the scale-set CRDs', 'error secret-missing Secret ci/github']);
});

test("what a job pod or a listener needs is named with its pool, the listener's in the controller's namespace", () => {
  const from = (name) => ({ envFrom: [{ secretRef: { name } }] });
  const jobPod = {
    template: { spec: { serviceAccountName: 'deployer', containers: [{ name: '$job', ...from('deploy') }] } },
  };
  const objects = pool({ containerMode: lib.ContainerMode.kubernetesNoVolume({ jobPod }) });
  objects.find(kinds.isPool).spec.listenerTemplate = {
    spec: { containers: [{ name: 'listener', ...from('tracing') }] },
  };
  expect(findingsIn([...CONTROLLER, ...objects, TOKEN]).map((finding) => finding.objects!.map(titleOf))).toEqual([
    ['ServiceAccount ci/deployer', LINUX],
    ['Secret ci/deploy', LINUX],
    ['Secret arc-systems/tracing', LINUX],
  ]);
});

test('a Secret counts as present once its maker is, which needs its own store or issuer', () => {
  const maker = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'github', namespace: 'ci' }, spec });
  const withMaker = (...objects) => brief([...CONTROLLER, ...pool(), ...objects]);
  const certificate = maker('cert-manager.io/v1', 'Certificate', {
    secretName: 'github',
    issuerRef: { name: 'github' },
  });
  const issuer = maker('cert-manager.io/v1', 'Issuer', {});
  expect(withMaker(maker('bitnami.com/v1alpha1', 'SealedSecret', {}))).toEqual([]);
  expect(
    withMaker(maker('external-secrets.io/v1beta1', 'ExternalSecret', { secretStoreRef: { name: 'vault' } })),
  ).toEqual(['error store-missing SecretStore ci/vault']);
  expect(withMaker(certificate)).toEqual(['error missing-reference Issuer ci/github']);
  expect(withMaker(certificate, issuer)).toEqual([]);
  expect(withMaker(certificate, { ...issuer, status: { conditions: [{ type: 'Ready', status: 'False' }] } })).toEqual([
    'error issuer-not-ready Issuer ci/github',
  ]);
});

test('another version is an error only where a running controller may delete the pool', () => {
  const objects = [...CONTROLLER, ...pool({}, { version: '0.13.1' }), TOKEN];
  const withoutRoles = ({ kind }) => !kind.includes('Role');
  const stopped = objects.map((one) =>
    one.kind === 'Deployment' ? { ...one, spec: { ...one.spec, replicas: 0 } } : one,
  );
  expect(brief(objects)).toEqual([`warning version-waiting ${LINUX}`]);
  expect(brief(objects, withoutRoles)).toEqual([`error version-mismatch ${LINUX}`]);
  expect(brief(stopped, withoutRoles)).toEqual([`warning version-mismatch ${LINUX}`]);
});

test("renaming the controller's construct leaves other folders' pools bound to nobody", () =>
  expect(brief([...synth((chart) => addController(chart, {}, 'Renamed')), ...pool(), TOKEN])).toEqual([
    `error controller-account ${LINUX}`,
  ]));

test("one team's unreadable job pod is its own finding, and stops no rule", () => {
  const jobPod = { env: { A: 'b' } };
  const objects = [
    ...CONTROLLER,
    ...pool({ containerMode: lib.ContainerMode.kubernetesNoVolume({ jobPod }) }),
    TOKEN,
    BASELINE,
  ];
  const withTemplate = (text) =>
    objects.map((one) =>
      one.kind === 'ConfigMap'
        ? { ...one, data: Object.fromEntries(Object.keys(one.data).map((key) => [key, text])) }
        : one,
    );
  expect(brief(withTemplate('spec: ['))).toEqual([`error unreadable ${LINUX}`]);
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constant([{ name: '$job', securityContext: { capabilities: { add: 1 } } }]),
  );
  const spec = fc.dictionary(fc.constantFrom('containers', 'initContainers', 'volumes', 'securityContext'), junk);
  fc.assert(
    fc.property(spec, (value) => void findingsIn(withTemplate(JSON.stringify({ spec: value })))),
    { seed: 22, numRuns: 200 },
  );
});

test('pools of different apps may share a build cache only within one scope, or if they trust each other', () => {
  const cache = (props = {}) => synth((chart) => new lib.BuildCache(chart, 'Builds', { namespace: 'ci', ...props }));
  const user = (id, scope) =>
    synth((chart) => {
      const buildCache = lib.BuildCache.fromAttributes(chart, 'Builds', { name: 'builds', namespace: 'ci' });
      addPool(chart, { github: scope, buildCache, containerMode: lib.ContainerMode.dind() }, {}, id);
    });
  const codes = (...apps) => findingsIn(apps.flat(), () => false).map(({ code }) => code);
  const [first, shop] = [user('First', github), user('Shop', lib.GitHubScope.repository('acme', 'shop'))];
  expect(codes(cache(), first, user('Second', lib.GitHubScope.organization('Acme')))).toEqual([]);
  expect(codes(cache(), first, shop)).toEqual(['shared-build-cache']);
  expect(codes(cache({ poolsTrustEachOther: true }), first, shop)).toEqual([]);
});

test('the work grows with the number of pools, not with its square', () => {
  const one = JSON.stringify([...pool(), TOKEN]);
  const readsFor = (pools: number) => {
    let reads = 0;
    const counted = (object) => new Proxy(object, { get: (target, key) => (reads++, target[key]) });
    const teams = Array.from({ length: pools }, (_, index) =>
      JSON.parse(one.replaceAll('"ci"', `"team-${index}"`).replaceAll('linux', `linux-${index}`)),
    );
    expect(findingsIn([...CONTROLLER, ...teams.flat()].map(counted))).toEqual([]);
    return reads;
  };
  expect(readsFor(200) / readsFor(20)).toBeLessThan(11);
});

describe('synthesis', () => {
  test("refuses a pod that the app's own Namespace refuses, until that is mended", () => {
    const chart = Testing.chart();
    const namespace = new ApiObject(chart, 'Namespace', BASELINE);
    addPool(chart, { containerMode: lib.ContainerMode.dind() });
    expect(() => Testing.synth(chart)).toThrow(
      /Linux\] AutoscalingRunnerSet ci\/linux: Its runner pods break .*\[pod-security\]/,
    );
    namespace.addJsonPatch(JsonPatch.remove('/metadata/labels'));
    expect(() => Testing.synth(chart)).not.toThrow();
  });

  test('takes charts for one cluster only where a pool ties them together', () => {
    const app = new App();
    const [first, second] = ['first', 'second'].map((id) => new Chart(app, id));
    const [controller, other] = [addController(first), addController(second, { namespace: 'other' })];
    addPool(first, { controller });
    addPool(second, { controller: other, runsOn: 'second' });
    expect(() => app.synthYaml()).not.toThrow();
    addPool(second, { controller }, {}, 'Tie');
    expect(() => app.synthYaml()).toThrow('[rival-controllers]');
  });
});

describe('check', () => {
  const { check } = useFiles();

  test('reports a rule at its object, and only once where a rule on files has it too', () => {
    const garo = (namespace) =>
      synth((chart) => new lib.GaroOperator(chart, 'Garo', { namespace, includeCrds: false }));
    const pools = synth((chart) => {
      const controller = lib.GaroOperator.fromAttributes(chart, 'Garo', { namespace: 'a' });
      new lib.GaroRunnerPool(chart, 'Linux', { controller, namespace: 'ci', github, auth, maxRunners: 2 });
    });
    expect(check([...garo('a'), ...garo('b'), ...pools])).toMatchObject([
      { severity: 'error', code: 'rival-controllers' },
    ]);
    expect(check([...garo('a'), ...pools], garo('b'))).toEqual([]);
    expect(check([...CONTROLLER, ...pool({}, { serviceAccountName: 'typo' })])).toMatchObject([
      { code: 'controller-account' },
    ]);
  });

  test('judges a pool that chart values make', () => {
    const env = [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key: 'a' } } }];
    const runner = {
      name: 'runner',
      image: 'ghcr.io/actions/actions-runner:latest',
      command: ['/home/runner/run.sh'],
      env,
    };
    const release = fluxPool({ template: { spec: { containers: [runner] } } }, { targetNamespace: 'ci' });
    const settings = (data) => ({ ...reference(kinds.CONFIG_MAP, 'settings', 'ci'), data });
    expect(check([release, settings({ b: '' })])).toMatchObject([{ code: 'reference-malformed' }]);
    expect(check([release, settings({ a: '' })])).toEqual([]);
  });
});

describe('www.github.com is github.com', () => {
  const { check, run } = useFiles();
  const url = 'https://www.github.com/Acme/';
  const www = lib.GitHubScope.fromUrl(url);

  test('to synthesis, though a scale set keeps its spelling', () => {
    const chart = Testing.chart();
    addPool(chart, { github: www, runsOn: 'linux' });
    expect(Testing.synth(chart).find(kinds.isPool).spec.githubConfigUrl).toBe('https://www.github.com/Acme');
    expect(() => addPool(chart, { runsOn: 'linux' }, {}, 'Twin')).toThrow('names the same scale set');
  });

  test('to a garo pool and its operator', () => {
    const objects = synth((chart) => {
      const controller = new lib.GaroOperator(chart, 'Garo', { includeCrds: false });
      new lib.GaroRunnerPool(chart, 'Linux', { controller, namespace: 'ci', github: www, auth, maxRunners: 2 });
    });
    expect(JSON.stringify(objects)).not.toContain('www.');
  });

  test('to check, while import keeps the spelling', () => {
    const values = (githubConfigUrl) => ({ ...POOL, runnerScaleSetName: 'linux', githubConfigUrl });
    const releases = [url, 'https://github.com/acme'].map((text, index) =>
      fluxPool(values(text), { targetNamespace: `ci-${index}` }, `pool-${index}`),
    );
    expect(check(releases).map(({ code }) => code)).toEqual(['duplicate-scale-set']);
    expect(run([values(url)]).objects.find(kinds.isPool).spec.githubConfigUrl).toBe('https://www.github.com/Acme');
  });
});
