import { basename } from 'node:path';
import { toYamlStream } from '../../src/manifests';
import {
  autoscaler,
  checkFiles,
  Content,
  deployment,
  fluxChart,
  helmRelease,
  legacy,
  POOL,
  RUNNER,
  useFiles,
  WEBHOOK,
} from '../import/support';

const { write } = useFiles();

const values = (name, more = {}) => ({ ...POOL, runnerScaleSetName: name, ...more });
const withRunner = (runner, spec = {}) => ({ template: { spec: { containers: [{ ...RUNNER, ...runner }], ...spec } } });
const HOOKS = { containerMode: { type: 'kubernetes-novolume' } };
const garo = (env: object[], ...containers: object[]) => ({
  apiVersion: 'garo.tietoevry.com/v1alpha1',
  kind: 'GithubActionRunner',
  metadata: { name: 'old' },
  spec: { organization: 'acme', podTemplateSpec: { spec: { containers: [{ name: 'main', env }, ...containers] } } },
});

/** The findings in a repository's workflow. */
function check(pools: Content[], job: object) {
  const files = Object.fromEntries(pools.map((pool, index) => [`pools/${index}.yaml`, pool]));
  const { folder } = write({ ...files, '.github/workflows/ci.yml': { on: 'push', jobs: { build: job } } });
  return checkFiles([folder], {}).findings.filter(({ file }) => file.endsWith('ci.yml'));
}
const brief = (pools: Content[], job: object) => check(pools, job).map(({ severity, code }) => `${severity} ${code}`);

describe('runs-on', () => {
  const POOLS = [
    values('arc-linux-8'),
    values('Arc_GPU', { scaleSetLabels: ['cuda', 'linux'], runnerGroup: 'Big Iron' }),
    helmRelease({ ...fluxChart('gha-runner-scale-set'), values: POOL }, 'flux-amd64'),
    deployment({ labels: ['legacy-small,fast'], nodeSelector: { 'kubernetes.io/arch': 'arm64' } }),
    legacy('RunnerSet', 'set', { organization: 'acme', labels: ['stateful'], group: 'disks', template: {} }),
    garo([{ name: 'ACTIONS_RUNNER_INPUT_LABELS', value: 'garo-a,garo-b' }]),
  ];

  test.each<[unknown]>([
    ['arc-linux-8'],
    [['ARC-LINUX-8']],
    ['flux-amd64'],
    [['cuda', 'Linux']],
    [{ group: 'big iron' }],
    [{ group: 'Default', labels: 'arc-linux-8' }],
    [{ group: 'disks', labels: ['self-hosted', 'stateful'] }],
    ['self-hosted'],
    [['self-hosted', 'Linux', 'ARM64', 'fast']],
    [['self-hosted', 'x64', 'garo-b']],
    ...[
      'ubuntu-latest',
      'ubuntu-24.04-arm',
      'windows-2022',
      'macos-15-xlarge',
      'ubuntu-slim',
      'xcode-27-xlarge',
      'windows-11-vs2026-arm',
    ].map((one): [string] => [one]),
    [{ group: 'larger', labels: 'ubuntu-22.04-16core' }],
    ['${{ vars.POOL }}'],
  ])('%j is served, or not ours to judge', (runsOn) => expect(check(POOLS, { 'runs-on': runsOn })).toEqual([]));

  test.each<[unknown, string, RegExp]>([
    ['arc-linx-8', 'error', /did you mean "arc-linux-8"/],
    ['arc-gpu', 'error', /did you mean "Arc_GPU"/],
    ['flux-amd46', 'error', /did you mean "flux-amd64"/],
    [['self-hosted', 'linxu', 'fast'], 'error', /did you mean "self-hosted", "linux", "fast"/],
    [['self-hosted', 'arc-linux-8'], 'error', /"arc-linux-8", lacks "self-hosted".*a scale set has only/],
    [['self-hosted', 'x64', 'fast'], 'error', /"build", lacks "x64"/],
    [['cuda', 'stateful'], 'error', /lacks "stateful"/],
    [{ group: 'Big Irn' }, 'error', /did you mean group "Big Iron"/],
    [{ group: 'disks', labels: 'cuda' }, 'error', /is in the group "Big Iron"/],
    ['arc-linux-16', 'warning', /nearest name, "arc-linux-8"/],
    ['flux-arm64', 'warning', /nearest name, "flux-amd64"/],
    ['mainframe', 'warning', /^add a pool/],
    [['self-hosted', 'windows'], 'warning', /^add a pool/],
    [{ group: 'elsewhere', labels: 'cuda' }, 'warning', /^add a pool/],
  ])('%j is served by no pool: %s', (runsOn, severity, fix) => {
    const code = severity === 'error' ? 'runs-on-mismatch' : 'runs-on-unknown';
    expect(check(POOLS, { 'runs-on': runsOn })).toMatchObject([
      { severity, code, path: 'jobs.build["runs-on"]', fix: expect.stringMatching(fix) },
    ]);
  });

  test("a slip for a pool that is named like GitHub's own is found", () => {
    expect(brief([values('ubuntu-24.04-dind')], { 'runs-on': 'ubuntu-24.04-dnid' })).toEqual([
      'error runs-on-mismatch',
    ]);
    expect(brief([values('ubuntu-test')], { 'runs-on': 'ubuntu-latest' })).toEqual([]);
  });

  test('each wrong label of a matrix is reported once', () => {
    const matrix = { os: ['arc-linux-8', 'arc-linx-8', 'arc-gpu', 'ubuntu-latest'], node: [20, 22] };
    const findings = check(POOLS, { 'runs-on': '${{ matrix.os }}', strategy: { matrix } });
    expect(findings.map(({ message }) => message.split(' ')[0])).toEqual(['("arc-linx-8")', '("arc-gpu")']);
  });

  test.each([POOL, values('${POOL}')])('a pool whose name is not shown may serve any label, and says so', (pool) => {
    const { folder } = write({ 'pool.yaml': pool, 'ci.yml': { jobs: { build: { 'runs-on': 'linux-big' } } } });
    const findings = checkFiles([folder], {}).findings.filter(({ code }) => code !== 'unresolved-marker');
    expect(findings).toMatchObject([{ code: 'unnamed-pool', file: expect.stringMatching(/pool.yaml$/) }]);
  });

  test('a scale set whose name is not shown still has only one', () =>
    expect(brief([POOL], { 'runs-on': ['self-hosted', 'linux-big'] })).toEqual(['warning runs-on-unknown']));
});

describe('containers', () => {
  const LACKS = ['error no-container-mode'];
  const NEEDS = ['error job-container-required'];
  const labels = ['p'];
  const env = (name, value) => withRunner({ env: [{ name, value }] });
  const GARO_LABEL = [{ name: 'ACTIONS_RUNNER_INPUT_LABELS', value: 'p' }];

  test.each<[string, Content, string[], string[]]>([
    ['a scale set with no mode', values('p'), LACKS, []],
    ['dind', values('p', { containerMode: { type: 'dind' } }), [], []],
    ['a Kubernetes mode', values('p', HOOKS), [], NEEDS],
    [
      'a Kubernetes mode that does not insist',
      values('p', { ...HOOKS, ...env('ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER', 'false') }),
      [],
      [],
    ],
    ['a daemon elsewhere', values('p', env('DOCKER_HOST', 'tcp://docker:2375')), [], []],
    [
      "the node's socket",
      values('p', withRunner({ volumeMounts: [{ name: 's', mountPath: '/var/run/docker.sock' }] })),
      [],
      [],
    ],
    ['a privileged runner', values('p', withRunner({ securityContext: { privileged: true } })), [], []],
    ['a legacy pool', deployment({ labels }), [], []],
    ['a legacy pool without Docker', deployment({ labels, dockerEnabled: false }), LACKS, []],
    ['a legacy pool with Docker inside', deployment({ labels, dockerdWithinRunnerContainer: true }), [], []],
    ['a legacy Kubernetes mode', deployment({ labels, containerMode: 'kubernetes' }), [], NEEDS],
    ['a garo pool', garo(GARO_LABEL), LACKS, []],
    ['a garo pool with a daemon', garo(GARO_LABEL, { name: 'engine', image: 'docker:dind' }), [], []],
  ])('on %s', (_, pool, withContainer, without) => {
    expect(brief([pool], { 'runs-on': 'p', container: 'node' })).toEqual(withContainer);
    expect(brief([pool], { 'runs-on': 'p' })).toEqual(without);
  });

  test('only the combinations that land on the pool count', () => {
    const include = [{ os: 'plain' }, { os: 'hooks', image: 'node' }];
    const job = { 'runs-on': '${{ matrix.os }}', container: '${{ matrix.image }}', strategy: { matrix: { include } } };
    expect(brief([values('plain'), values('hooks', HOOKS)], job)).toEqual([]);
  });

  test('what may not happen is a warning', () => {
    const WARNS = ['warning no-container-mode'];
    const job = { 'runs-on': 'p', container: 'node' };
    expect(brief([values('p'), deployment({ labels })], job)).toEqual(WARNS);
    const valuesFrom = [{ kind: 'ConfigMap', name: 'more' }];
    expect(brief([helmRelease({ ...fluxChart('gha-runner-scale-set'), values: POOL, valuesFrom }, 'p')], job)).toEqual(
      WARNS,
    );
    expect(brief([values('p')], { 'runs-on': 'p', steps: [{ if: 'env.X', uses: 'docker://a' }] })).toEqual(WARNS);
  });
});

test('findings have the file and line of the cause, which for a call is the caller', () => {
  const { paths } = write({
    'pool.yaml': values('arc-linux'),
    'ci.yml': [
      ...['on: push', 'jobs:', '  test:', '    runs-on: arc-linux', '    services:', '      db: {image: postgres}'],
      ...['    steps:', '      - run: make', '      - name: Lint', '        uses: docker://alpine'],
      ...['  call:', '    uses: ./.github/workflows/build.yml', '    with: {pool: arc-linx}'],
    ].join('\r\n'),
    'build.yml': 'on: workflow_call\njobs:\n  build:\n    runs-on: ${{ inputs.pool }}\n',
  });
  const { findings } = checkFiles(paths, {});
  expect(findings.map(({ file, line }) => `${basename(file)}:${line}`)).toEqual(['ci.yml:5', 'ci.yml:10', 'ci.yml:12']);
  expect(findings[2].message).toMatch(/build\.yml:4 \("arc-linx"\)/);
});

test("the library's own output has the pools that were declared", () => {
  const { App, Chart } = jest.requireActual('cdk8s');
  const { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } =
    jest.requireActual('../../src');
  const chart = new Chart(new App(), 'Pools');
  const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
  const controller = ScaleSetController.fromAttributes(chart, 'Arc', attributes);
  const common = {
    controller,
    namespace: 'ci',
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.fromSecretName('a'),
  };
  for (const mode of ['none', 'dind', 'kubernetes']) {
    new RunnerScaleSet(chart, mode, { ...common, runsOn: `Mode ${mode}`, containerMode: ContainerMode[mode]() });
  }
  const matrix = { mode: ['none', 'dind', 'kubernetes'], image: ['', 'node'] };
  const job = { 'runs-on': 'mode ${{ matrix.mode }}', container: '${{ matrix.image }}', strategy: { matrix } };
  expect(
    check([toYamlStream(chart.toJson())], job)
      .map(({ message }) => message)
      .sort(),
  ).toEqual([
    'leads to the pool "Mode kubernetes", which requires a job container',
    'needs Docker or a container mode, which the pool "Mode none" lacks',
  ]);
});

test.each([
  [[{ run: 'docker build .' }], ['warning no-container-mode']],
  [[{ uses: 'docker/build-push-action@v6' }], ['error no-container-mode']],
  [[{ uses: 'docker/setup-buildx-action@v3', with: { driver: 'remote' } }, { run: 'docker buildx build .' }], []],
  [[{ run: 'echo docker build' }], []],
])('the steps %j, on a pool without Docker', (steps, expected) => {
  expect(brief([values('plain')], { 'runs-on': 'plain', steps })).toEqual(expected);
});

test.each([
  [['self-hosted', 'linux', 'big'], true],
  [['self-hosted', 'big'], false],
])('whether an autoscaled pool must list its system for runs-on %j', (labels, expected) => {
  const { folder } = write({
    'pool.yaml': [deployment({ labels: ['big'] }), autoscaler(WEBHOOK)],
    '.github/workflows/ci.yml': { on: 'push', jobs: { build: { 'runs-on': labels } } },
  });
  expect(checkFiles([folder], {}).findings.some(({ code }) => code === 'os-label')).toBe(expected);
});
