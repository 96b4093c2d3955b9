import fc from 'fast-check';
import { CLAIM, garoPool, rich, runnerSet, scaled } from './pools';
import {
  autoscaler,
  deployment,
  execute,
  fluxChart,
  helmRelease,
  POOL,
  RUNNER,
  useFiles,
  WEBHOOK,
  withPod,
} from './support';
import { Key, withValue } from '../../src/sources/data';
import { TRAP_SIGNALS } from '../../src/upstream';

const { run } = useFiles();
const RELEASE = { release: 'linux', namespace: 'ci' };
const podOf = (values: object) => run([values], RELEASE).one('AutoscalingRunnerSet').spec.template.spec;
const pathsOf = ({ findings }: ReturnType<typeof run>) => findings.map(({ path }) => path);

describe('a scale set', () => {
  test('becomes a short program', async () => {
    const values = withPod(
      { containers: [{ ...RUNNER, env: [{ name: 'REGION', value: 'eu' }] }] },
      { githubConfigSecret: { github_token: 'abc' }, maxRunners: 20, containerMode: { type: 'dind' } },
    );
    expect(await run([values], RELEASE).source).toBe(`import { App, Chart } from 'cdk8s';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from 'cdk8s-actions-runners';

const app = new App();
const chart = new Chart(app, 'runners');

// These must match the running controller, which deletes any pool of another minor version.
const controller = ScaleSetController.fromAttributes(chart, 'controller', {
  version: '0.14.2',
  namespace: 'arc-systems',
  serviceAccountName: 'arc-gha-rs-controller',
});

new RunnerScaleSet(chart, 'linux', {
  controller,
  namespace: 'ci',
  helmNames: true,
  github: GitHubScope.organization('acme'),
  auth: GitHubAuth.token(process.env.LINUX_GITHUB_TOKEN ?? unset('LINUX_GITHUB_TOKEN')),
  maxRunners: 20,
  containerMode: ContainerMode.dind(),
  image: 'ghcr.io/actions/actions-runner:2.338.0',
  env: { REGION: 'eu' },
});

app.synth();

function unset(name: string): never {
  throw new Error(\`Set the environment variable \${name}.\`);
}
`);
  });

  test('gets what was meant where that is certain', () => {
    const result = run(
      [
        withPod(
          { containers: [{ name: 'runner', resources: { limits: { cpu: 0.5 } } }] },
          { maxRunners: '5', runnerScaleSetName: 'Linux_X64', containerMode: { type: 'kubernetes' } },
        ),
      ],
      RELEASE,
    );
    const { metadata, spec } = result.one('AutoscalingRunnerSet');
    expect([metadata.name, spec.runnerScaleSetName, spec.maxRunners]).toEqual(['linux-x64', 'Linux_X64', 5]);
    expect(spec.template.spec.containers[0]).toMatchObject({
      image: 'ghcr.io/actions/actions-runner:latest',
      command: expect.arrayContaining(RUNNER.command),
      resources: { limits: { cpu: '0.5' } },
    });
    expect(spec.template.spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes).toEqual(['ReadWriteOnce']);
    expect(result.findings).toContainEqual(
      expect.objectContaining({ severity: 'note', path: 'maxRunners', consequence: 'imported as 5' }),
    );
  });

  test("keeps an image's own entry point, and the order of variables that refer to each other", () => {
    const env = [
      { name: 'Z', value: '1' },
      { name: 'A', value: '$(Z)' },
    ];
    expect(podOf(withPod({ containers: [{ name: 'runner', image: 'acme/runner', env }] })).containers[0]).toEqual({
      name: 'runner',
      image: 'acme/runner',
      command: [],
      env: [...env, TRAP_SIGNALS],
      lifecycle: { preStop: expect.anything() },
    });
  });

  test('keeps a CA as one file in a folder that holds others', () => {
    const githubServerTLS = {
      certificateFrom: { configMapKeyRef: { name: 'ca', key: 'ca.pem' } },
      runnerMountPath: '/etc/ssl/certs',
    };
    expect(podOf({ ...POOL, githubServerTLS }).containers[0].volumeMounts).toContainEqual({
      name: 'github-server-tls-cert',
      mountPath: '/etc/ssl/certs/ca.pem',
      subPath: 'ca.pem',
      readOnly: true,
    });
  });

  test('takes the settings of a daemon that the chart drops', async () => {
    const dind = {
      name: 'dind',
      image: 'docker:28-dind',
      args: ['dockerd', '--mtu', '1400', '--registry-mirror=https://m.example.com', '--debug'],
    };
    const source = await run([withPod({ containers: [RUNNER, dind] }, { containerMode: { type: 'dind' } })]).source;
    expect(source.replace(/\s+/g, ' ')).toContain(
      "dind({ image: 'docker:28-dind', mtu: 1400, registryMirrors: ['https://m.example.com'], extraArgs: ['--debug'], })",
    );
    expect(source).not.toContain('template');
  });

  test('is served by a controller of the same files, which an old release upgrades with a warning', () => {
    const controller = helmRelease(
      { ...fluxChart('gha-runner-scale-set-controller', '0.9.3'), values: { securityContext: { runAsUser: 0 } } },
      'arc',
    );
    const result = run([controller, { ...POOL, controllerServiceAccount: undefined }]);
    const binding = result.objects.find(
      ({ kind, metadata }) => kind === 'RoleBinding' && metadata.name.endsWith('-manager'),
    );
    expect(binding.subjects).toMatchObject([{ name: 'arc-gha-rs-controller', namespace: 'ci' }]);
    const [{ image, securityContext }] = result.one('Deployment').spec.template.spec.containers;
    expect([image.split(':')[1], securityContext.runAsNonRoot]).toEqual(['0.14.2', false]);
    expect(result.findings).toContainEqual(
      expect.objectContaining({ severity: 'warning', consequence: expect.stringMatching(/does not run pools/) }),
    );
  });
});

describe('credentials', () => {
  const env = {
    NPM_TOKEN: 'one',
    HTTPS_PROXY: 'http://me:two@proxy:3128',
    NOTE: 'ghp_three3333333',
    TOKEN_URL: 'https://a',
    KEY_PASSWORD: '/run/key',
  };
  const helper = {
    name: 'helper',
    image: 'a',
    args: ['--password=four'],
    env: [{ name: 'DB_PASSWORD', value: 'five' }],
  };
  const values = withPod({
    containers: [{ ...RUNNER, env: Object.entries(env).map(([name, value]) => ({ name, value })) }, helper],
  });

  test('anywhere in a pod are read from the environment', async () => {
    const result = run([values], RELEASE);
    const [source, { program, objects }] = [await result.source, result];
    expect(source).not.toMatch(/\bone\b|two|three|four|five/);
    expect(source).toMatch(/TOKEN_URL: 'https:\/\/a',\s+KEY_PASSWORD: '\/run\/key'/);
    expect(() => execute(source)).toThrow('Set the environment variable LINUX_NPM_TOKEN.');
    expect(
      execute(source, Object.fromEntries([...program!.variables].map(([one, name]) => [name, one.reveal()]))),
    ).toEqual(objects);
    expect(objects.at(-1).spec.template.spec.containers[1]).toEqual(helper);
  });
});

describe('legacy and garo pools', () => {
  test('a RunnerDeployment and its autoscaler come back as they were', () => {
    const result = run([[rich, scaled]]);
    const { env, ...settings } = (rich.spec as any).template.spec;
    expect(result.one('RunnerDeployment').spec.template.spec).toMatchObject({
      ...settings,
      env: expect.arrayContaining(env),
    });
    expect(result.one('HorizontalRunnerAutoscaler').spec).toMatchObject(scaled.spec);
  });

  test('so do a RunnerSet and a garo pool', async () => {
    const result = run([runnerSet, garoPool]);
    expect(result.one('RunnerSet').spec).toMatchObject({
      ...runnerSet.spec,
      template: { spec: { containers: [{ name: 'runner' }, { name: 'docker' }] } },
    });
    const withoutLock = (_, value) =>
      Array.isArray(value) ? value.filter(({ name }) => name !== 'runner-lock') : value;
    expect(JSON.parse(JSON.stringify(result.one('GithubActionRunner').spec, withoutLock))).toMatchObject(
      JSON.parse(JSON.stringify(garoPool.spec, (key, value) => (key === 'env' ? undefined : value))),
    );
    expect(await result.source).toContain("runnerLabels: ['big', 'tools']");
    expect(await result.source).not.toMatch(/regtoken|GH_ORG/);
  });

  test.each([
    [{ dockerEnabled: false }, {}],
    [{ dockerdWithinRunnerContainer: true, image: 'acme/dind' }, {}],
    [
      {
        containerMode: 'kubernetes',
        serviceAccountName: 'jobs',
        workVolumeClaimTemplate: { ...CLAIM, storageClassName: 'fast' },
      },
      {},
    ],
    [
      { sidecarContainers: [{ name: 'db', image: 'db' }], dockerdContainerResources: { limits: { cpu: '1' } } },
      { replicas: 0 },
    ],
  ])('with %j keeps those settings', (runner, more) => {
    expect(run([deployment(runner, more)]).one('RunnerDeployment').spec).toMatchObject(deployment(runner, more).spec);
  });

  test('a dead trigger becomes the one that works, and an ignored setting is reported', () => {
    const result = run([
      [
        deployment({ dockerEnabled: false, dockerMTU: 1400 }),
        autoscaler({ scaleUpTriggers: [{ githubEvent: { push: {} }, duration: '30m' }] }),
      ],
    ]);
    expect(result.one('HorizontalRunnerAutoscaler').spec.scaleUpTriggers).toEqual(WEBHOOK.scaleUpTriggers);
    expect(pathsOf(result)).toEqual(
      expect.arrayContaining(['spec.template.spec.dockerMTU', 'spec.scaleUpTriggers[0].githubEvent']),
    );
  });

  test('other objects are named as left out', () => {
    const { findings } = run([
      [deployment(), { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'jobs' } }],
      { apiVersion: 'v1', kind: 'Service' },
    ]);
    expect(findings).toMatchObject([
      { message: 'the ServiceAccount "jobs" is not imported' },
      { message: 'the Service is not imported' },
    ]);
  });
});

test('any text stays a string', async () => {
  const pieces = fc.constantFrom(
    "'",
    '"',
    '\\',
    '`',
    '${',
    '}',
    '\n',
    '\r',
    '*/',
    '//',
    '\\u0041',
    '\\n',
    'process.exit()',
    'é',
    '😀',
    ' ',
    '\u202e',
    '$&',
  );
  const texts = fc.array(pieces, { maxLength: 8 }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(
    texts,
    fc.constantFrom('__proto__', 'constructor', 'a.b', "it's", 'controller'),
    async (text, name) => {
      const helper = { name: 'helper', image: 'a', args: [text] };
      const source = await run([
        JSON.stringify(withPod({ containers: [{ ...RUNNER, env: [{ name, value: text }] }, helper] })),
      ]).source;
      const { containers } = execute(source).at(-1).spec.template.spec;
      expect([containers[0].env, containers[1]]).toEqual([[{ name, value: text }, TRAP_SIGNALS], helper]);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 100 });
});

test('a value of any type, anywhere, gives findings or a program', () => {
  const inputs = [
    [rich, scaled],
    [runnerSet],
    [garoPool],
    [withPod({ containers: [RUNNER] }, { containerMode: { type: 'dind' } })],
  ];
  const pathsIn = (value: any, path: Key[] = []): Key[][] => [
    path,
    ...Object.keys(typeof value === 'object' ? value : {}).flatMap((key) =>
      pathsIn(value[key], [...path, Array.isArray(value) ? Number(key) : key]),
    ),
  ];
  const places = inputs.flatMap((input) =>
    pathsIn(input)
      .filter((path) => path.length > 1 && !/^(kind|apiVersion)$/.test(`${path[1]}`))
      .map((path) => ({ input, path })),
  );
  const junk = fc.constantFrom(null, '', 0, 1.5, true, 'x', '${A}', [], {}, [null], [{}], ['a'], { a: 1 });
  const property = fc.property(fc.constantFrom(...places), junk, fc.boolean(), ({ input, path }, value, toScaleSet) => {
    const { program, errors } = run([withValue(input, path, value) as object], { toScaleSet });
    return Boolean(program) === (errors.length === 0);
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test.each([
  ['fullnameOverride', { fullnameOverride: 'admin' }],
  ['env[0].value', { env: [{ name: 'MODE', value: '\tfirst\nsecond' }] }],
])('a prop that its construct refuses is reported at %s, where it came from', (path, values) => {
  const { errors } = run([helmRelease({ ...fluxChart('gha-runner-scale-set-controller'), values })]);
  expect(errors).toMatchObject([{ path: `spec.values.${path}`, message: expect.stringContaining('is refused') }]);
});

test('a scale set that has lost its runnerScaleSetName keeps the name that GitHub knows', () => {
  const pool = run([POOL], { release: 'linux', namespace: 'ci' }).one('AutoscalingRunnerSet');
  delete pool.spec.runnerScaleSetName;
  pool.metadata.annotations['actions.github.com/runner-scale-set-name'] = 'Linux_X64';
  expect(run([pool]).one('AutoscalingRunnerSet')).toMatchObject({
    metadata: { name: 'linux' },
    spec: { runnerScaleSetName: 'Linux_X64' },
  });
});
