import { planOf } from './offline';
import { ContainerMode, GitHubAuth, RunnerScaling } from '../../../src';
import { garoPools, legacyPools, officeHours, scaleSets } from '../support/fleets';
import { secret } from '../support/objects';

const auto = (maxRunners: number) => ({ scaling: RunnerScaling.auto({ maxRunners, percentageBusy: {} }) });
const newToken = { auth: GitHubAuth.token('ghp_another') };

describe('a scale set', () => {
  const change = async (props: object, controller = {}, base = {}) => {
    const fleetOf = (a: object) => scaleSets({ a }, { namespace: 'arc', ...controller });
    return (await planOf(fleetOf(base), fleetOf({ ...base, ...props }))).pools[0];
  };

  test.each([
    [{}, 'none', 'none', []],
    [{ image: 'r:2' }, 'runners', 'runners', ['image: r:1 → r:2']],
    [{ env: { REGION: 'eu' } }, 'runners', 'runners', ['env.REGION: (none) → eu']],
    [{ maxRunners: 9 }, 'listener', 'listener', ['maxRunners: (none) → 9']],
    [{ runnerLabels: ['big'] }, 'listener', 'update', ['runnerLabels: (none) → big']],
    [{ runsOn: 'other' }, 'runners', 'update', ['runsOn: a → other']],
    [{ labels: { team: 'shop' } }, 'update', 'listener', ['labels.team: (none) → shop']],
    [{ annotations: { owner: 'shop' } }, 'update', 'update', ['annotations.owner: (none) → shop']],
    [newToken, 'runners', 'listener', ['auth (Secret ci/a-github): changed']],
  ])('%j: %s on 0.14, %s on 0.15', async (props, effect, later, reasons) => {
    expect(await change(props)).toMatchObject({ name: 'a', namespace: 'ci', effect, reasons, unsafe: false });
    expect(await change(props, { version: '0.15.0' })).toMatchObject({ effect: later, reasons });
  });

  test.each(['echo hunter2 | tool signin', 'tool signin hunter2'])(
    'the hook %j is shown as changed',
    async (script) => {
      const { effect, reasons } = await change({ jobStartedHook: script }, {}, { jobStartedHook: 'true' });
      expect([effect, reasons.join()]).toEqual(['runners', expect.stringContaining('changed')]);
      expect(reasons.join()).not.toContain('hunter2');
    },
  );

  const RENAMED = ['Workflows must name the new runsOn.'];

  test('removing runsOn renames it', async () => {
    const outcome = await change({ runsOn: undefined }, {}, { runsOn: 'Old' });
    expect(outcome).toMatchObject({ reasons: ['runsOn: Old → a'], notes: RENAMED });
  });

  test.each([
    ['a', 'runsOn: now stated, and the name in GitHub stays', []],
    ['Old', 'runsOn: Old → a', RENAMED],
  ])('one that states no name and is registered as %s', async (name, reason, notes) => {
    const stored = scaleSets({ a: {} });
    const { metadata, spec } = stored.find(({ kind }) => kind === 'AutoscalingRunnerSet');
    delete spec.runnerScaleSetName;
    metadata.annotations['actions.github.com/runner-scale-set-name'] = name;
    const [outcome] = (await planOf(stored, scaleSets({ a: {} }))).pools;
    expect(outcome).toMatchObject({ effect: 'runners', reasons: expect.arrayContaining([reason]), notes });
  });

  test('an image is named once, though an init container runs it too, and a commit in its tag shows', async () => {
    const image = `r:${'ab12'.repeat(10)}`;
    const { reasons } = await change({ image }, {}, { containerMode: ContainerMode.dind() });
    expect(reasons).toEqual([`image: r:1 → ${image}`]);
  });

  test('leaving a Kubernetes mode fails running jobs; entering one does not', async () => {
    const inPods = { containerMode: ContainerMode.kubernetes() };
    const left = await change({ containerMode: ContainerMode.dind() }, {}, inPods);
    expect(left.reasons[0]).toBe('containerMode: kubernetes → dind');
    expect(left).toMatchObject({
      jobs: expect.stringMatching(/^Running jobs fail/),
      disruption: 'cancels',
      unsafe: false,
    });
    expect((await change(inPods)).jobs).toBe('Running jobs finish on their old runners.');
  });

  test('with the eventual strategy, new runners wait', async () => {
    expect((await change({ image: 'r:2' }, { updateStrategy: 'eventual' })).jobs).toContain('no new runner starts');
  });

  const EVENTUAL = { updateStrategy: 'eventual' };
  test.each([
    [EVENTUAL, { minRunners: 1 }, { maxRunners: 9 }, 'stalls'],
    [EVENTUAL, { minRunners: 1 }, { paused: true }, 'stalls'],
    [EVENTUAL, { minRunnersSchedule: officeHours(['Mon']) }, { maxRunners: 9 }, 'stalls'],
    [EVENTUAL, {}, { maxRunners: 9 }, undefined],
    [EVENTUAL, { minRunners: 1 }, { image: 'r:2' }, undefined],
    [{}, { minRunners: 1 }, { maxRunners: 9 }, undefined],
    [{ version: '0.15.0' }, { minRunners: 1 }, { image: 'r:2' }, undefined],
  ])(
    'idle runners hold up a listener under "eventual" alone: %j, %j, %j',
    async (controller, base, props, expected) => {
      const { disruption, notes } = await change(props, controller, base);
      expect(disruption).toBe(expected);
      expect(notes).toEqual(expected ? [expect.stringContaining('actions-runners roll')] : []);
    },
  );

  test('a schedule changes its CronJobs alone', async () => {
    const [one, two] = [officeHours(['Mon']), officeHours(['Mon'], ['Sat'])];
    const pool = await change({ minRunnersSchedule: one }, {}, { minRunnersSchedule: two });
    expect(pool.effect).toBe('update');
    expect(pool.reasons).toContainEqual(expect.stringMatching(/^minRunnersSchedule \(CronJob ci\/a-min\d\): removed$/));
  });

  test.each([
    ['0.14.1', 'listener'],
    ['0.13.1', 'runners'],
  ])('an upgrade of the controller from %s: %s', async (version, effect) => {
    const plan = await planOf(scaleSets({ a: {} }, { version }), scaleSets({ a: {} }, { version: '0.14.2' }));
    expect(plan.pools).toMatchObject([{ effect, reasons: expect.arrayContaining([`version: ${version} → 0.14.2`]) }]);
    expect(plan.controllers).toMatchObject([{ name: 'arc', effect: 'restart' }]);
    expect(plan.unsafe).toEqual([]);
  });

  test('an upgrade to 0.15 leaves the old set of runners, and does not stall', async () => {
    const fleet = (version: string) => scaleSets({ a: { minRunners: 1 } }, { version });
    expect((await planOf(fleet('0.14.2'), fleet('0.15.0'))).pools).toMatchObject([
      { effect: 'runners', disruption: undefined, notes: [expect.stringMatching(/^Old idle runners stay/)] },
    ]);
  });

  test("the content of the user's own Secret restarts nothing, and the plan says so", async () => {
    const fleet = (token: string) => [
      ...scaleSets({ a: { auth: GitHubAuth.fromSecretName('own') } }),
      secret('own', 'ci', { github_token: token }),
    ];
    expect(await planOf(fleet('first'), fleet('second'))).toMatchObject({
      pools: [{ effect: 'none' }],
      objects: [{ name: 'own', reasons: ['data.github_token'], notes: [expect.stringContaining('ci/a')] }],
    });
  });

  test("a removed pool's line stands for its objects, but not for a Secret that another pool goes on using", async () => {
    const b = { auth: GitHubAuth.fromSecretName('a-github') };
    const plan = await planOf(scaleSets({ a: {}, b }), scaleSets({ b }));
    expect(plan.pools[1]).toMatchObject({ name: 'a', effect: 'delete', jobs: 'Running jobs finish first.' });
    expect(plan.pools[1].parts).toHaveLength(5);
    expect(plan.objects).toMatchObject([{ name: 'a-github', effect: 'delete' }]);
  });
});

describe('legacy pools', () => {
  const both = (props: object, controller = {}) => legacyPools({ build: props, set: props }, controller);

  test.each([
    [{ image: 'r:2' }, ['runners', 'runners'], 'image: r:1 → r:2'],
    [{ runnerLabels: ['big'] }, ['runners', 'runners'], 'runnerLabels: (none) → big'],
    [
      { template: { metadata: { labels: { a: 'b' } } } },
      ['runners', 'update'],
      'template.metadata.labels.a: (none) → b',
    ],
    [auto(5), ['update', 'update'], 'maxRunners: 2 → 5'],
  ])('%j', async (props, effects, reason) => {
    const { pools } = await planOf(both(auto(2)), both({ ...auto(2), ...props }));
    expect(pools).toMatchObject(effects.map((effect) => ({ effect, reasons: [reason] })));
  });

  test("the controller's default image replaces only the runners of a RunnerSet that uses it", async () => {
    const newDefault = { runnerDefaults: { image: 'default:2' } };
    const effects = async (props: object) =>
      (await planOf(both(props), both(props, newDefault))).pools.map(({ effect }) => effect);
    expect(await effects({ image: undefined })).toEqual(['none', 'runners']);
    expect(await effects({})).toEqual(['none', 'none']);
  });

  const jobs = async (before: object, after: any[]) =>
    (await planOf(both(before), after)).pools.map((pool) => pool.jobs);

  test('jobs outlast a new template and a deletion', async () => {
    expect(await jobs({}, both({ image: 'r:2' }))).toEqual(Array(2).fill('Running jobs finish on their old runners.'));
    expect(await jobs({}, legacyPools({}))).toEqual(Array(2).fill('Running jobs finish first.'));
  });

  test("a RunnerSet's jobs are cancelled if its old pods do not wait, as when it gains the wait", async () => {
    const before = { drainTimeoutMinutes: 0 };
    expect(await jobs(before, both({}))).toEqual([/finish/, /cancelled/].map(expect.stringMatching));
    expect(await jobs(before, legacyPools({}))).toEqual(
      Array(2).fill(expect.stringContaining('Other tools cancel them')),
    );
  });
});

test('garo replaces nothing until roll', async () => {
  const { pools } = await planOf(garoPools({ one: {}, two: {} }), garoPools({ one: { image: 'r:2' }, two: newToken }));
  expect(pools).toMatchObject([
    { effect: 'update', reasons: ['image: r:1 → r:2'], notes: [expect.stringContaining('roll')] },
    { effect: 'update', reasons: ['auth (Secret ci/two-github): changed'], notes: [] },
  ]);
});
