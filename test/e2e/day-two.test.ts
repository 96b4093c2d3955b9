// The recipes of docs/day-two.md, and the faults that only a running controller shows.
import { startJob } from './support/busy-runner';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import * as lib from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { secret } from '../cluster/support/objects';
import { cli, findingsOf, paste } from '../cluster/support/run';

const { GitHubAuth, GitHubScope } = lib;
const ARC = ['ARC_BINARY', 'ARC_LISTENER_BINARY'] as const;

function useFleet(controllerProps: object = {}) {
  const stage = useStage();
  const { api, github } = stage;
  const folderOf = (pools: Record<string, object>, more: object = {}) =>
    stage.synth((chart) => {
      const controller = new lib.ScaleSetController(chart, 'Arc', {
        poolNamespaces: ['ci'],
        ...controllerProps,
        ...more,
      });
      const scope = GitHubScope.organization('acme', { serverUrl: github.url });
      const common = {
        controller,
        namespace: 'ci',
        github: scope,
        auth: GitHubAuth.fromSecretName('own'),
        minRunners: 1,
      };
      for (const [id, props] of Object.entries(pools)) new lib.RunnerScaleSet(chart, id, { ...common, ...props });
    });
  beforeAll(async () => {
    await api.create(reference(kinds.NAMESPACE, 'ci'));
    await api.create(secret('own', 'ci', { github_token: 'ghp_first' }));
  });
  const finding = (code: string, ...args: string[]) =>
    stage.until(code, async () => {
      const findings = await findingsOf(stage.env(), ...args);
      const found = findings.find((one) => one.code === code);
      if (!found) throw new Error(JSON.stringify(findings));
      return found;
    });
  return {
    stage,
    folderOf,
    finding,
    apply: (pools: Record<string, object>, ...flags: string[]) =>
      stage.run('apply', folderOf(pools), '--name=fleet', '--wait', ...flags),
    /** Waits for the finding, runs its commands, and waits until doctor finds nothing. */
    async mends(code: string, ...args: string[]) {
      await paste(stage.env(), (await finding(code, ...args)).commands);
      await stage.until('no finding', async () => (expect(await findingsOf(stage.env(), ...args)).toEqual([]), true));
    },
    /** Ends the pod of the pool's idle or busy runner. */
    async end(pod: any, terminated: object, status: object = {}) {
      const containerStatuses = [{ ...pod.status.containerStatuses[0], ready: false, state: { terminated } }];
      await api.setStatus(pod, { phase: 'Failed', containerStatuses, ...status });
    },
    runnerOtherThan: (old?: any) =>
      stage.until('a runner', async () =>
        (await stage.pods('ci')).find(({ metadata }) => metadata.name !== old?.metadata.name),
      ),
  };
}

describeWithBinaries([...ARC], 'the recipes', () => {
  const { stage, apply, folderOf, mends } = useFleet();
  const { api, github } = stage;
  const status = async () => JSON.parse((await stage.run('status', '--json')).stdout).pools;
  const [old, trial] = [
    { a: { image: 'a:1' }, b: { image: 'b:1' } },
    { a: { image: 'a:2' }, b: { image: 'b:2' } },
  ];

  test('a trial on one pool, a new image for all, and going back, with no finding on the way', async () => {
    await apply(old);
    const finishJob = await startJob(stage, 'a:1');
    await apply(trial, '--pool=a');
    await stage.runnersAre('ci', ['a:1', 'a:2', 'b:1']);
    expect(await status()).toMatchObject([
      { name: 'a', busy: 1, image: 'a:2', jobs: [{ startedAt: expect.any(String) }] },
      { name: 'b', busy: 0, idle: 1, waiting: 0, image: 'b:1' },
    ]);
    let isChanging = true;
    const changes = apply(trial)
      .then(() => apply(old))
      .finally(() => (isChanging = false));
    const seen: string[] = [];
    while (isChanging) seen.push(...(await findingsOf(stage.env())).map(({ code }) => code));
    await changes;
    // The controller's own race, which --wait mends.
    expect(seen.filter((code) => code !== 'listener-dangling')).toEqual([]);
    await finishJob();
    await stage.runnersAre('ci', ['a:1', 'b:1']);
  });

  test('pausing, and resuming', async () => {
    const { stderr } = await apply({ ...old, a: { ...old.a, paused: true } });
    expect(stderr).toContain(
      'AutoscalingRunnerSet ci/b can take a job. Paused, and so without new jobs: AutoscalingRunnerSet ci/a.',
    );
    await stage.runnersAre('ci', ['b:1']);
    github.scaleSets.find(({ name }) => name === 'a')!.jobs = 1;
    expect((await stage.run('doctor')).stdout).toMatch(/Note \[pool-paused\][^]*No findings/);
    await stage.runnersAre('ci', ['b:1']);
    await apply(old);
    await stage.runnersAre('ci', ['a:1', 'a:1', 'b:1']);
    expect((await status())[0]).toMatchObject({ state: 'active', waiting: 1 });
    github.scaleSets.find(({ name }) => name === 'a')!.jobs = 0;
  });

  test('rotating credentials: listener-credentials names the listeners that are left', async () => {
    github.tokens.add('ghp_second');
    await api.patch(reference(kinds.SECRET, 'own', 'ci'), { stringData: { github_token: 'ghp_second' } });
    await stage.run('roll', 'a', '-n', 'ci');
    await mends('listener-credentials');
    github.tokens.delete('ghp_first');
    await stage.runnersAre('ci', ['a:1', 'b:1']);
    expect((await stage.run('plan', folderOf(old))).stdout).toContain('No changes.');
  });

  test('retiring a pool waits for its job, which is no fault, and the pool can then move', async () => {
    const finishJob = await startJob(stage, 'b:1');
    const retiring = apply({ a: old.a }, '--prune', '--yes');
    await stage.until('the note', async () => /Note \[waiting-for-jobs\]/.test((await stage.run('doctor')).stdout));
    await finishJob();
    await retiring;
    await apply({ a: old.a, moved: { ...old.b, runsOn: 'b' } });
    expect(github.scaleSets.map(({ name }) => name)).toEqual(['a', 'b']);
  });
});

describeWithBinaries([...ARC], 'how runners end', () => {
  const { stage, apply, finding, mends, end, runnerOtherThan } = useFleet();
  const { api, github } = stage;
  const pool = { image: 'runner:latest', containerMode: lib.ContainerMode.kubernetes() };
  const withMemory = (memory: string) => ({ a: { ...pool, resources: { limits: { memory } } } });

  test.each([
    ['OOMKilled', { exitCode: 137, reason: 'OOMKilled' }, {}, '2Gi'],
    ['Evicted', { exitCode: 137, reason: 'Error' }, { reason: 'Evicted', message: 'low on memory' }, '3Gi'],
  ])('job-killed: %s', async (reason, terminated, status, memory) => {
    await apply(withMemory('1Gi'));
    const [pod] = await stage.runnersAre('ci', [pool.image]);
    const news = {
      messageType: 'JobStarted',
      jobId: 'j',
      ownerName: 'acme',
      repositoryName: 'shop',
      jobDisplayName: 'Unit tests',
    };
    (github.scaleSets[0].messages ??= []).push({ ...news, runnerName: pod.metadata.name });
    await stage.until('the job', async () => /acme\/shop .*Unit tests/.test((await stage.run('status')).stdout));
    await end(pod, terminated, status);
    expect((await finding('job-killed')).cause).toContain(
      `acme/shop "Unit tests" on ${pod.metadata.name} (${reason}, status 137`,
    );
    await apply(withMemory(memory));
    await stage.isHealthy();
  });

  test('job-pod-refused', async () => {
    const [{ metadata }] = await stage.runnersAre('ci', [pool.image]);
    const involvedObject = { kind: 'Pod', name: `${metadata.name}-workflow`, namespace: 'ci' };
    const event = {
      type: 'Warning',
      reason: 'OutOfcpu',
      message: "Node didn't have enough resource: cpu",
      involvedObject,
    };
    await api.create({ ...reference({ apiVersion: 'v1', kind: 'Event' }, 'refusal', 'ci'), ...event });
    expect((await finding('job-pod-refused')).cause).toContain('OutOfcpu');
    await apply(withMemory('4Gi'));
    await stage.isHealthy();
  });

  test('runner-idle-exits', async () => {
    await apply(withMemory('4Gi'));
    let pod: any;
    for (let round = 0; round < 4; round++) {
      await stage.finishJob((pod = await runnerOtherThan(pod)).metadata.name, 'ci');
    }
    await mends('runner-idle-exits');
  });

  test('an outdated pool is revived by roll', async () => {
    const [pod] = await stage.runnersAre('ci', [pool.image]);
    await end(pod, { exitCode: 7 });
    await stage.until('the phase', async () => (await stage.run('status')).stdout.includes('(outdated)'));
    await mends('pool-failing');
    await stage.runnersAre('ci', [pool.image]);
  });
});

describeWithBinaries([...ARC], 'pools that take no jobs', () => {
  const { stage, apply, folderOf, finding, mends } = useFleet();
  const { github } = stage;
  const pool = { image: 'a' };

  test('github-labels', async () => {
    await apply({ a: pool });
    const labelled = { a: { ...pool, runnerLabels: ['large'] } };
    await apply(labelled);
    await paste(stage.env(), (await finding('github-labels', '--github')).commands);
    await apply(labelled);
    expect(await findingsOf(stage.env(), '--github')).toEqual([]);
  });

  test('scale-set-gone, from GitHub and from the log of the listener', async () => {
    github.scaleSets = [];
    await finding('scale-set-gone', '--github');
    await mends('scale-set-gone');
    expect(github.scaleSets).toHaveLength(1);
    expect(await findingsOf(stage.env(), '--github')).toEqual([]);
  });

  test('listener-missing, after a change under "eventual", which plan refuses', async () => {
    const eventual = (maxRunners: number) => folderOf({ a: { ...pool, maxRunners } }, { updateStrategy: 'eventual' });
    await stage.run('apply', folderOf({ a: { ...pool, maxRunners: 3 } }), '--wait');
    await stage.run('apply', eventual(3), '--wait');
    await finding('eventual-stall');
    expect(await cli(stage.env(), ['plan', eventual(4)])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('[stalls-jobs]'),
    });
    await stage.run('apply', eventual(4), '--allow=stalls-jobs');
    await paste(stage.env(), (await finding('listener-missing')).commands);
    await stage.until('a listener', async () => (await stage.api.list(kinds.LISTENER)).length === 1);
    await stage.run('apply', folderOf({ a: { ...pool, maxRunners: 4 } }), '--wait');
    await stage.isHealthy();
  });
});

describeWithBinaries(['LEGACY_BINARY'], 'legacy pools', () => {
  const { stage, addController } = useLegacyStage();
  const apply = (paused: boolean) =>
    stage.run(
      'apply',
      stage.synth((chart) => {
        const controller = addController(chart, { auth: GitHubAuth.token('ghp_first'), poolNamespaces: ['ci'] });
        const github = GitHubScope.organization('acme', { serverUrl: stage.github.url });
        const common = { controller, namespace: 'ci', github, paused };
        const scaling = lib.RunnerScaling.auto({ minRunners: 1, maxRunners: 2, percentageBusy: {} });
        new lib.RunnerDeployment(chart, 'Build', { ...common, image: 'build', scaling });
        new lib.RunnerSet(chart, 'Set', { ...common, image: 'set' });
      }),
      '--wait',
    );

  test('are rolled, paused and resumed', async () => {
    await apply(false);
    const before = (await stage.runnersAre('ci', ['build', 'set'])).map(({ metadata }) => metadata.uid);
    for (const name of ['build', 'set']) await stage.run('roll', name, '-n', 'ci');
    await stage.until('new pods', async () => {
      const pods = await stage.pods('ci');
      return pods.length === 2 && !pods.some(({ metadata }) => before.includes(metadata.uid));
    });
    await apply(true);
    await stage.runnersAre('ci', []);
    await stage.isHealthy();
    await apply(false);
    await stage.runnersAre('ci', ['build', 'set']);
  });
});
