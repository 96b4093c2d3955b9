import fc from 'fast-check';
import { WAITING_FOR_JOBS } from './differences';
import { factsOf } from './facts';
import { fleet, releasesOf } from './pools';
import { deployment, execute, RUNNER, useFiles, withPod } from './support';
import { modeAdditions } from '../../src/upstream/scale-set';

const { run } = useFiles();
const RELEASE = { release: 'linux', namespace: 'ci' };
const pairs = (env: object) => Object.entries(env).map(([name, value]) => ({ name, value }));

async function importPod(spec: object, metadata?: object) {
  const result = run([{ ...withPod(spec), template: { metadata, spec } }], RELEASE);
  const pod = result.one('AutoscalingRunnerSet').spec.template.spec;
  return { pod, source: (await result.source).replace(/\s+/g, ' '), notes: result.findings };
}

/** What a pod says, but for the defaults that the library writes out and its wait for jobs. */
const factsOfPod = ({ serviceAccountName, restartPolicy, ...spec }: any) =>
  [...factsOf([{ kind: 'Pod', metadata: { name: 'runner' }, spec }], 'ci')]
    .filter((fact) => !WAITING_FOR_JOBS.test(` + ${fact}`))
    .sort();

describe('a Docker daemon that is written out', () => {
  const { env, volumeMounts, volumes, initContainers } = modeAdditions('dind', RUNNER.image);
  const [copy, sidecar] = initContainers;
  const runner = { ...RUNNER, env, volumeMounts };
  const withFlags = (...flags: string[]) => ({ ...sidecar, args: [...sidecar.args!, ...flags] });
  const native = (daemon: object, first = copy) => ({ initContainers: [first, daemon], containers: [runner], volumes });
  const generated = (options = {}) =>
    run(
      [withPod({ containers: [RUNNER, { name: 'dind', ...options }] }, { containerMode: { type: 'dind' } })],
      RELEASE,
    ).one('AutoscalingRunnerSet').spec.template;

  test('as the library writes it is the typed mode, and gives the same pod', async () => {
    const { metadata, spec: written } = generated({ args: ['--mtu=1400'] });
    const { source, pod } = await importPod({ ...written, serviceAccountName: undefined }, metadata);
    expect(source).toContain('containerMode: ContainerMode.dind({ mtu: 1400 }),');
    expect(source).not.toContain('template');
    expect(pod).toEqual(written);
  });

  test("as the chart writes it is imported like the chart's mode", async () => {
    const { command, args, ...rest } = copy;
    const { source, pod } = await importPod(native(sidecar, { ...rest, command: [...command!, ...args!] }));
    expect(source).not.toContain('template');
    expect(pod).toEqual(generated().spec);
  });

  test('keeps its one MTU flag, where the typed prop would add another', async () => {
    const { source } = await importPod(native(withFlags('--mtu', '1400', '--registry-mirror=https://m.example.com')));
    expect(source).toContain("dind({ registryMirrors: ['https://m.example.com'], extraArgs: ['--mtu=1400'] })");
  });

  test('as an ordinary container stays one', async () => {
    const { restartPolicy, startupProbe, ...daemon } = sidecar;
    const { source, pod } = await importPod({ initContainers: [copy], containers: [runner, daemon], volumes });
    expect(source).toMatch(/ContainerMode\.dind\(\),.*kubernetesVersion: '1\.28'/);
    expect(pod.containers.map(({ name }) => name)).toEqual(['runner', 'dind']);
  });

  const renamed = (from: string, to: string) => JSON.parse(JSON.stringify(native(sidecar)).replaceAll(from, to));
  const chown = { name: 'chown', image: 'busybox' };
  test.each([
    ['another socket', renamed('/var/run', '/run/docker')],
    ['another volume', renamed('dind-sock', 'socket')],
    ['another group', renamed('$(DOCKER_GROUP_GID)', '1001')],
    ['a port too', native(withFlags('--host=tcp://0.0.0.0:2375'))],
    ['a script', native({ ...sidecar, command: ['sh', '-c'], args: ['exec dockerd'] })],
    ['a container before it', { ...native(sidecar), initContainers: [chown, copy, sidecar] }],
  ])('with %s stays as it is', async (_, written) => {
    const { source, pod } = await importPod(written);
    expect(source).not.toContain('ContainerMode');
    expect(factsOfPod(pod)).toEqual(factsOfPod(written));
    expect(pod.initContainers.map(({ name }) => name)).toEqual(written.initContainers.map(({ name }) => name));
  });
});

describe('container hooks that are written out', () => {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '5Gi' } } };
  const { env, volumeMounts, volumes } = modeAdditions('kubernetes', RUNNER.image, claim);
  const written = { serviceAccountName: 'jobs', containers: [{ ...RUNNER, env, volumeMounts }], volumes };

  test.each([
    [true, { ...written, securityContext: { fsGroup: 1001 } }],
    [false, written],
  ])('become the typed mode (%s) only if that adds nothing but what job pods need', async (isTyped, spec) => {
    const { source, pod } = await importPod(spec);
    expect([source.includes('ContainerMode.kubernetes('), source.includes('HOOKS')]).toEqual([isTyped, !isTyped]);
    const ofJobPods = /job-pod|container-hook|HOOK_TEMPLATE|SCHEDULER|NODE_NAME|\.command\[/;
    const [made, given] = [pod, spec].map((one) => factsOfPod(one).filter((fact) => !isTyped || !ofJobPods.test(fact)));
    expect(made).toEqual(given);
  });

  test('always become it where they have no rights', async () => {
    const { source } = await importPod({ ...written, serviceAccountName: undefined });
    expect(source).toContain('ContainerMode.kubernetes(');
  });
});

describe('placement', () => {
  const ARM = { key: 'kubernetes.io/arch', operator: 'Equal', value: 'arm64', effect: 'NoSchedule' };
  const GPU = { key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' };
  const withGpus = { containers: [{ ...RUNNER, resources: { limits: { 'nvidia.com/gpu': 2 } } }] };

  test.each([
    [
      { nodeSelector: { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', a: 'b' } },
      "os: 'linux', arch: 'amd64', nodeSelector: { a: 'b' }, }",
    ],
    [{ nodeSelector: { 'kubernetes.io/arch': 'arm64' }, tolerations: [ARM] }, "arch: 'arm64', }"],
    [{ nodeSelector: { 'kubernetes.io/arch': 'arm64' } }, "nodeSelector: { 'kubernetes.io/arch': 'arm64' }, }"],
    [{ nodeSelector: { 'kubernetes.io/arch': 's390x' } }, "nodeSelector: { 'kubernetes.io/arch': 's390x' }, }"],
    [{ ...withGpus, tolerations: [GPU] }, 'gpu: { count: 2 }, }'],
    [withGpus, "resources: { limits: { 'nvidia.com/gpu': 2 } }, }"],
  ])('%j ends in %s', async (settings, ending) => {
    const written = { containers: [RUNNER], ...settings };
    const { source, pod } = await importPod(written);
    expect(source).toContain(`2.338.0', ${ending}`);
    expect(factsOfPod(pod)).toEqual(factsOfPod(written));
  });

  test('of a legacy pool is typed too', async () => {
    const source = await run([deployment({ nodeSelector: { 'kubernetes.io/arch': 'amd64' } })]).source;
    expect(source).toContain("arch: 'amd64'");
  });
});

describe('what pools share', () => {
  test('is said once', async () => {
    const result = run([fleet]);
    const source = await result.source;
    expect(source).toContain(`  poolDefaults: {
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.fromSecretName('github-app'),
    maxRunners: 5,
    image: 'ghcr.io/actions/actions-runner:2.338.0',
    nodeSelector: { pool: 'ci' },
`);
    expect(source).toContain(`new RunnerScaleSet(chart, 'pool-2', {
  ...place,
  maxRunners: 9,
  template: runner({ args: ['--size=2', ...sharedArgs] }),
});`);
    expect(execute(source)).toEqual(result.objects);
  });

  test('is never a credential, since those only look alike', () => {
    const pools = ['one', 'two'].map((secret) =>
      withPod(
        { containers: [{ ...RUNNER, env: pairs({ NPM_TOKEN: secret }) }] },
        { githubConfigSecret: { github_token: secret } },
      ),
    );
    const { objects } = run([releasesOf(pools)]);
    const ofKind = (kind: string) => objects.filter((object) => object.kind === kind);
    expect(ofKind('Secret').map(({ data, stringData }) => stringData?.github_token ?? atob(data.github_token))).toEqual(
      ['one', 'two'],
    );
    expect(ofKind('AutoscalingRunnerSet').map(({ spec }) => spec.template.spec.containers[0].env[0].value)).toEqual([
      'one',
      'two',
    ]);
  });

  test('changes no pool from what it is when imported alone', () => {
    const some = <T>(...choices: T[]) => fc.constantFrom(...choices, undefined);
    const [a, b] = ['a', 'b'].map((name) => ({ name, image: 'busybox' }));
    const pool = fc
      .record({
        maxRunners: some(5, 5, 9),
        containerMode: some({ type: 'dind' }, { type: 'dind' }),
        labels: some<object>({ team: 'a' }, { team: 'a', size: 'l' }),
        env: some(
          pairs({ A: '1' }),
          pairs({ Z: '1', A: '1' }),
          pairs({ Z: '1', A: '$(Z)' }),
          pairs({ A: '$(Z)', Z: '1' }),
        ),
        resources: some<object>({ limits: { cpu: '1' } }, { limits: { cpu: '1', memory: '1Gi' } }),
        initContainers: fc.constantFrom([a, b], [b, a], [a], [{ ...a, args: ['x'] }, b]),
        tolerations: some([{ key: 'a' }], [{ key: 'b' }, { key: 'a' }]),
        securityContext: some<object>({ fsGroup: 1 }, { fsGroup: 1, runAsGroup: 2 }),
      })
      .map(({ maxRunners, containerMode, labels, env, resources, ...spec }) =>
        withPod({ ...spec, containers: [{ ...RUNNER, env, resources }] }, { maxRunners, containerMode, labels }),
      );
    const summaryOf = (objects: any[]) =>
      objects
        .filter(({ kind }) => kind === 'AutoscalingRunnerSet')
        .map((object) => {
          const { initContainers, containers, tolerations = [], ...rest } = object.spec.template.spec;
          const { env = [] } = containers[0];
          return {
            facts: [
              ...factsOf([{ ...object, spec: { ...object.spec, template: { ...rest, containers } } }], 'ci'),
            ].sort(),
            initContainers,
            taints: tolerations.map(({ key }) => key).sort(),
            order: env.some(({ value }) => value === '$(Z)') && env.map(({ name }) => name),
          };
        });
    const property = fc.property(fc.array(pool, { minLength: 2, maxLength: 3 }), (pools) => {
      const releases = releasesOf(pools);
      expect(summaryOf(run([releases]).objects)).toEqual(releases.flatMap((one) => summaryOf(run([one]).objects)));
    });
    fc.assert(property, { seed: 16, numRuns: 40 });
  });
});
