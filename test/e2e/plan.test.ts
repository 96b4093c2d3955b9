import { setTimeout as sleep } from 'node:timers/promises';
import { ApiObject } from 'cdk8s';
import { QUIET_MS, runnersOf, useChanges } from './support/changes';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import * as lib from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { secret } from '../cluster/support/objects';
import { planAgainstCluster } from '../cluster/support/run';
import { eventually } from '../support/control-plane';

const { CaCertificate, ContainerMode, GitHubAuth, GitHubScope, RunnerScaling } = lib;

describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY', 'ARC_PREVIOUS_BINARY'], 'plan, for a scale set', () => {
  const stage = useStage();
  const { api, github } = stage;
  const scope = (name: string) => GitHubScope.organization(name, { serverUrl: github.url });
  const changes = useChanges(stage, {
    build: (chart, { isRemoved, ownToken, ...pool }, props) => {
      // The guards would refuse the unsafe edits, whose effect is to be seen.
      const controller = new lib.ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'], guards: false, ...props });
      if (ownToken) new ApiObject(chart, 'Own', secret('own', 'ci', { github_token: ownToken }));
      const common = { namespace: 'ci', github: scope('acme'), auth: GitHubAuth.token('ghp_first'), image: 'r:1' };
      if (!isRemoved) new lib.RunnerScaleSet(chart, 'Linux', { controller, ...common, minRunners: 1, ...pool });
    },
    observe: async () => {
      const listeners = (await stage.pods('arc-systems')).filter(({ spec }) => spec.containers[0].name === 'listener');
      expect(listeners).toHaveLength(1);
      // A listener is made after the set of runners that it names, so an old set's runners are about to go.
      expect(await api.list(kinds.EPHEMERAL_RUNNER_SET)).toHaveLength(1);
      return { linux: { runners: await runnersOf(stage, 'linux'), listener: listeners[0].metadata.uid } };
    },
  });
  const named = (folder: string) => stage.run('apply', folder, '--name=fleet', '--prune', '--yes');
  const inPods = (jobPod?: object) => ({ containerMode: ContainerMode.kubernetes({ jobPod }) });

  test('a new minor release: runners', async () => {
    github.tokens.add('ghp_second');
    await changes.install(inPods(), { version: '0.13.1' });
    const folder = changes.synth({}, { version: '0.14.2', includeCrds: true });
    await changes.check(folder, { linux: 'runners' }, () => stage.run('apply', folder));
  });

  test('the marks of a name: none', () => changes.check(changes.synth(), { linux: 'none' }, named));

  test.each([
    ['the image', 'runners', { image: 'r:2' }],
    ['the template', 'runners', { template: { metadata: { labels: { team: 'shop' } } } }],
    ['the job pod', 'runners', inPods({ env: { REGION: 'eu' } })],
    // Go takes no proxy to loopback, so it is never called.
    ['the proxy', 'runners', { proxy: { https: { url: 'http://proxy.example.com:3128' } } }],
    ['inline credentials', 'runners', { auth: GitHubAuth.token('ghp_second') }],
    ['the CA', 'runners', { caCertificate: CaCertificate.fromPem(github.certificate.cert) }],
    ['runsOn', 'runners', { runsOn: 'other' }],
    ['a limit', 'listener', { maxRunners: 4 }],
    ["the listener's settings", 'listener', { listenerTemplate: { metadata: { labels: { team: 'shop' } } } }],
    ['runnerLabels', 'listener', { runnerLabels: ['large'] }],
    ['labels and annotations', 'update', { labels: { team: 'shop' }, annotations: { owner: 'shop' } }],
  ])('%s: %s', (_, effect, props) => changes.check(changes.synth(props), { linux: effect }));

  test("the controller's image: listener", async () => {
    const folder = changes.synth({}, { image: 'mirror.example.com/gha-runner-scale-set-controller:0.14.2' });
    await changes.check(folder, { linux: 'listener' }, named);
  });

  test('a move to a Secret of your own, with the old one pruned: runners', async () => {
    const folder = changes.synth({ ownToken: 'ghp_first', auth: GitHubAuth.fromSecretName('own') });
    await changes.check(folder, { linux: 'runners' }, named);
    expect(await api.get(reference(kinds.SECRET, 'linux-github', 'ci'))).toBeUndefined();
  });

  test('the content of that Secret: none', () =>
    changes.check(changes.synth({ ownToken: 'ghp_second' }), { linux: 'none' }));

  test('runnerGroup and github: unsafe, and each strands a listener', async () => {
    for (const [index, props] of [{ runnerGroup: 'shop' }, { github: scope('other') }].entries()) {
      const folder = changes.synth(props);
      expect(await planAgainstCluster(stage.env(), folder)).toMatchObject({ status: 1, pools: [{ unsafe: true }] });
      await changes.kubectlApply(folder);
      // The stage's own wait would delete the stranded listener, whose set of runners has gone.
      await eventually('another listener', async () => (await api.list(kinds.LISTENER)).length === index + 2);
    }
    for (const listener of await api.list(kinds.LISTENER)) await api.delete(listener);
  });

  test('a removed pool: delete, and pruning waits for its job', async () => {
    // The pod of the runner that the last change replaced may still be there, with no registration.
    const { metadata } = await stage.until('one registered runner', async () => {
      const runners = await api.list(kinds.EPHEMERAL_RUNNER);
      expect(runners.map(({ spec }) => spec.githubConfigUrl)).toEqual([`${github.url}/other`]);
      const pods = await stage.pods('ci');
      expect(pods.map((pod) => pod.metadata.name)).toEqual([runners[0].metadata.name]);
      return pods[0];
    });
    github.runners.find(({ name }) => name === metadata.name)!.busy = true;
    // kubectl has applied the pool since, so the name takes it back first.
    await named(changes.synth());
    const folder = changes.synth({ isRemoved: true });
    expect(await planAgainstCluster(stage.env(), folder)).toMatchObject({ pools: [{ effect: 'delete' }] });
    const pruning = named(folder);
    await stage.until('the deletion', async () => (await api.list(kinds.SCALE_SET))[0].metadata.deletionTimestamp);
    await sleep(QUIET_MS);
    expect(await runnersOf(stage, 'linux')).toEqual([metadata.uid]);
    await stage.finishJob(metadata.name, 'ci');
    await pruning;
    expect([
      ...github.scaleSets,
      ...(await api.list(kinds.ROLE, 'ci')).filter((role) => role.metadata.finalizers),
    ]).toEqual([]);
  });

  describeWithBinaries(['ARC_0_15_BINARY', 'ARC_0_15_LISTENER_BINARY'], 'on 0.15', () => {
    test('an upgrade to it: runners, once the old set is deleted', async () => {
      github.tokens.add('ghp_second');
      await changes.install({}, {});
      const folder = changes.synth({}, { version: '0.15.0', includeCrds: true });
      const [oldSet] = await api.list(kinds.EPHEMERAL_RUNNER_SET);
      const { pools } = await changes.check(folder, { linux: 'runners' }, async () => {
        await stage.run('apply', folder);
        await stage.runnersAre('ci', ['r:1', 'r:1']);
        await sleep(QUIET_MS);
        expect(await runnersOf(stage, 'linux')).toHaveLength(2);
        await api.delete(oldSet);
        await stage.runnersAre('ci', ['r:1']);
        await stage.until('its runner to go', async () => (await api.list(kinds.EPHEMERAL_RUNNER)).length === 1);
        await sleep(QUIET_MS);
        expect(await api.get(oldSet)).toBeDefined();
        await api.patch(oldSet, { metadata: { finalizers: null } });
      });
      expect(pools[0].notes).toEqual([expect.stringMatching(/^Old idle runners stay/)]);
    });

    test.each([
      ['inline credentials', 'listener', { auth: GitHubAuth.token('ghp_second') }],
      ['labels', 'listener', { labels: { team: 'shop' } }],
      ['runnerLabels and runsOn', 'update', { runnerLabels: ['large'], runsOn: 'other' }],
    ])('%s: %s', (_, effect, props) => changes.check(changes.synth(props), { linux: effect }));
  });
});

describeWithBinaries(['LEGACY_BINARY'], 'plan, for legacy pools', () => {
  const { stage, addController } = useLegacyStage();
  const auto = (maxRunners: number) => ({ scaling: RunnerScaling.auto({ maxRunners, percentageBusy: {} }) });
  const changes = useChanges(stage, {
    build: (chart, pool, props) => {
      const controller = addController(chart, {
        auth: GitHubAuth.token('ghp_first'),
        poolNamespaces: ['ci'],
        ...props,
      });
      const github = GitHubScope.organization('acme', { serverUrl: stage.github.url });
      new lib.RunnerDeployment(chart, 'Build', { controller, namespace: 'ci', github, ...pool });
      new lib.RunnerSet(chart, 'Set', { controller, namespace: 'ci', github, ...pool });
    },
    observe: async () => ({
      build: { runners: await runnersOf(stage, 'build') },
      set: { runners: await runnersOf(stage, 'set') },
    }),
  });
  const apply = (folder: string) => stage.run('apply', folder, '--name=fleet');

  test('what the webhooks and the autoscalers write, and the marks of a name: none', async () => {
    await changes.install({ ...auto(2), resources: { requests: { cpu: '0.5' } } }, {});
    const plan = await changes.check(changes.synth(), { build: 'none', set: 'none' }, apply);
    expect(plan).toMatchObject({ controllers: [], objects: [] });
  });

  test.each([
    ['a limit', 'update', 'update', auto(3), {}],
    ["the pod's labels", 'runners', 'update', { template: { metadata: { labels: { team: 'shop' } } } }, {}],
    ["the controller's default image", 'none', 'runners', {}, { runnerDefaults: { image: 'default:2' } }],
  ])('%s: %s for a RunnerDeployment, %s for a RunnerSet', (_, build, set, pool, controller) =>
    changes.check(changes.synth(pool, controller), { build, set }, apply),
  );

  test("the image: runners; jobs finish, though a RunnerSet's pod is deleted at once", async () => {
    const working = await stage.runnersAre('ci', [expect.anything(), expect.anything()]);
    const names = working.map(({ metadata }) => metadata.name).sort();
    const { pools } = await changes.check(
      changes.synth({ image: 'r:2' }),
      { build: 'runners', set: 'runners' },
      async (folder) => {
        for (const runner of stage.github.runners) runner.busy = names.includes(runner.name);
        await changes.kubectlApply(folder);
        const isDeleted = async (name: string) =>
          !!(await stage.api.get(reference(kinds.POD, name, 'ci'))).metadata.deletionTimestamp;
        await stage.until("the RunnerSet's pod to be deleted", () => isDeleted(names[1]));
        await sleep(QUIET_MS);
        expect(await Promise.all(names.map(isDeleted))).toEqual([false, true]);
        for (const name of names) await stage.finishJob(name, 'ci');
      },
    );
    expect(pools.map(({ jobs }) => jobs)).toEqual([/finish/, /finish/].map(expect.stringMatching));
  });
});

describeWithBinaries(['GARO_BINARY'], 'plan, for a garo pool', () => {
  const stage = useStage({
    onRunner: ({ GH_ORG, RUNNER_TOKEN }, name) => stage.github.register(`orgs/${GH_ORG}`, name, RUNNER_TOKEN),
  });
  const changes = useChanges(stage, {
    build: (chart, { isRemoved, ...pool }, props) => {
      const serverUrl = stage.github.url;
      const controller = new lib.GaroOperator(chart, 'Garo', { serverUrl, poolNamespaces: ['ci'], ...props });
      const access = { github: GitHubScope.organization('acme', { serverUrl }), auth: GitHubAuth.token('ghp_first') };
      const common = { controller, namespace: 'ci', ...access, reconciliationPeriod: '2s' };
      if (!isRemoved) new lib.GaroRunnerPool(chart, 'Linux', { ...common, ...pool });
    },
    observe: async () => ({ linux: { runners: await runnersOf(stage, 'linux') } }),
  });
  const apply = (folder: string) => stage.run('apply', folder, '--name=fleet', '--prune', '--yes');

  test('a new image and a limit: update', async () => {
    await changes.install({ image: 'r:1', maxRunners: 2 }, {});
    const { pools } = await changes.check(changes.synth({ image: 'r:2', maxRunners: 3 }), { linux: 'update' }, apply);
    expect([...pools[0].reasons].sort()).toEqual(['image: r:1 → r:2', 'maxRunners: 2 → 3']);
  });

  test('a removed pool: delete, and pruning leaves no runner', async () => {
    const folder = changes.synth({ isRemoved: true });
    expect(await planAgainstCluster(stage.env(), folder)).toMatchObject({ pools: [{ effect: 'delete' }] });
    await apply(folder);
    expect([...stage.github.runners, ...(await stage.api.list(kinds.POD, 'ci'))]).toEqual([]);
  });
});
