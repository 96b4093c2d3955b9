import { autoscaler, deployment, RUNNER, useFiles, WEBHOOK, withPod } from './support';

const { run } = useFiles();
const podOf = (result: ReturnType<typeof run>) => result.one('AutoscalingRunnerSet').spec.template.spec;
const mount = (name: string, mountPath: string) => ({ name, mountPath });
const host = (value: string) => [{ name: 'DOCKER_HOST', value }];

describe("a dind container beside the chart's own", () => {
  const importWith = (daemon: object, runner = {}) =>
    run([
      withPod(
        {
          containers: [
            { ...RUNNER, ...runner },
            { name: 'dind', ...daemon },
          ],
        },
        { containerMode: { type: 'dind' } },
      ),
    ]);
  const moved = { volumeMounts: [mount('dind-sock', '/run/docker')] };

  test.each([
    [
      '--host=unix:///run/docker/docker.sock',
      { args: ['dockerd', '--host=unix:///run/docker/docker.sock', '--mtu=1400'], ...moved },
      {},
    ],
    [
      '-H=tcp://0.0.0.0:2375',
      { command: ['dockerd'], args: ['-H', 'tcp://0.0.0.0:2375', '--mtu', '1400'] },
      { env: host('tcp://localhost:2375') },
    ],
    [
      'the mount at /run/docker',
      { args: ['--mtu=1400'], ...moved },
      { env: host('unix:///run/docker/docker.sock'), ...moved },
    ],
    ['the mount at /var/run', { args: ['--mtu=1400'], volumeMounts: [mount('sockets', '/var/run')] }, {}],
    ['DOCKER_HOST', { args: ['--mtu=1400'], env: host('tcp://localhost:2375') }, {}],
    ['--group=999', { args: ['--group=999', '--mtu=1400'] }, {}],
  ])('gives its settings, and a note that %s is left out', async (lost, daemon, runner) => {
    const result = importWith(daemon, runner);
    expect(await result.source).toContain('containerMode: ContainerMode.dind({ mtu: 1400 }),');
    expect(podOf(result)).toEqual(podOf(importWith({ args: ['--mtu=1400'] })));
    expect(result.findings).toContainEqual(expect.objectContaining({ consequence: expect.stringContaining(lost) }));
  });

  test('with the rootless image is rootless, since that image listens nowhere else', async () => {
    const { source } = importWith({ image: 'docker:dind-rootless', securityContext: { runAsUser: 1000 } });
    expect(await source).toContain('containerMode: ContainerMode.dind({ rootless: true }),');
  });

  test("leaves a runner's daemon on another host alone", () => {
    const env = host('tcp://docker.example.com:2376');
    expect(podOf(importWith({ args: ['--debug'] }, { env })).containers[0].env).toEqual(expect.arrayContaining(env));
  });
});

test("a legacy pool's own socket does not pass to its scale set", () => {
  const convert = (settings: object) => podOf(run([deployment(settings)], { toScaleSet: true }));
  const pod = (args: string[], env?: object) => ({
    containers: [
      { name: 'runner', env },
      { name: 'docker', args },
    ],
  });
  const own = pod(['--host=unix:///run/d.sock', '--debug'], host('unix:///run/d.sock'));
  expect(convert(own)).toEqual(convert(pod(['--debug'])));
});

test.each([
  [{ labels: ['big-arm64'], nodeSelector: { cpu: 'arm64' } }, ['big-arm64', 'linux'], false],
  [{ labels: ['big'], nodeSelector: { 'beta.kubernetes.io/arch': 'arm64' } }, ['big', 'linux'], false],
  [{ labels: ['big'], nodeSelector: { 'kubernetes.io/arch': 'amd64' } }, ['big', 'linux', 'x64'], false],
  [{ labels: ['big', 'X64'] }, ['big', 'X64', 'linux'], false],
  [{ labels: ['big'], nodeSelector: { type: 'm7g.large' } }, ['big', 'linux', 'x64'], true],
])('an autoscaled pool with %j is labelled %j, and never by a silent guess', (runner, labels, isGuess) => {
  const result = run([[deployment(runner), autoscaler(WEBHOOK)]]);
  expect(result.one('RunnerDeployment').spec.template.spec.labels).toEqual(labels);
  expect(result.findings.some(({ consequence }) => consequence.includes('x64 is assumed'))).toBe(isGuess);
});

test('a binding that the pool would leave behind gets a warning', () => {
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'deployers' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'edit' },
    subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: 'ci' }],
  };
  const lost = (runner) =>
    run([[deployment(runner), binding]]).findings.filter(({ path }) => path.includes('subjects'));
  expect(lost({})).toMatchObject([{ severity: 'warning', code: 'not-imported' }]);
  expect(lost({ serviceAccountName: 'default' })).toEqual([]);
});

test('ignored variables are left out of their own pool alone, wherever they stand in its list', () => {
  const [ignored, other, kept] = ['RUNNER_LABELS', 'RUNNER_GROUP', 'KEPT'].map((name) => ({ name, value: 'x' }));
  const pools = Object.entries({ a: [kept, ignored], b: [ignored, kept, other], c: [kept] }).map(([name, env]) => ({
    ...deployment({ env }),
    metadata: { name, namespace: 'ci' },
  }));
  const { objects } = run([pools]);
  const texts = objects.filter(({ kind }) => kind === 'RunnerDeployment').map((pool) => JSON.stringify(pool));
  expect(texts.map((text) => text.match(/KEPT|"RUNNER_(LABELS|GROUP)"/g))).toEqual([['KEPT'], ['KEPT'], ['KEPT']]);
});
