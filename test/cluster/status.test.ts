import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Api } from './support/api';
import { garoPools, legacyPools, scaleSets } from './support/fleets';
import { openCrd } from './support/objects';
import { cli, succeed } from './support/run';
import { poolsIn } from '../../src/cluster/status';
import { Fleet } from '../../src/fleet/fleet';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { POOL_NAME_LABEL } from '../../src/upstream/scale-set';
import { CLI } from '../support/cli';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';

const JOB = {
  ...{ jobId: 'j', jobRepositoryName: 'acme/shop', jobDisplayName: 'Unit tests', workflowRunId: 7 },
  jobWorkflowRef: 'acme/shop/.github/workflows/ci.yml@refs/heads/main',
};
const poolIn = (objects: any[]) => {
  const pool = objects.find(kinds.isPool);
  return { ...pool, metadata: { ...pool.metadata, uid: 'pool' } };
};
const ownedBy = (uid: string, kind: object, name: string, body: object) => ({
  ...kind,
  metadata: { name, namespace: 'ci', uid: name, labels: { [POOL_NAME_LABEL]: 'a' }, ownerReferences: [{ uid }] },
  ...body,
});
const statusOf = (objects: any[]) => poolsIn(new Fleet(objects, () => true))[0];

describe('a scale set', () => {
  const runners = [
    { phase: 'Running', ready: true, ...JOB },
    { phase: 'Running', ready: true },
    // As an idle one is from 0.15 on.
    { phase: 'Pending', ready: true },
    { phase: 'Pending' },
    { phase: 'Succeeded', ...JOB },
  ].map((status, index) => ownedBy('set', kinds.EPHEMERAL_RUNNER, `r${index}`, { status }));
  const withWanted = (replicas: number, props: object = {}) =>
    statusOf([
      poolIn(scaleSets({ a: { minRunners: 2, maxRunners: 6, ...props } })),
      ownedBy('pool', kinds.EPHEMERAL_RUNNER_SET, 'set', { spec: { replicas } }),
      ...runners,
    ]);

  test('has its runners by state, its limits, its image and its jobs', () => {
    expect(withWanted(4)).toMatchObject({
      ...{ state: 'active', running: 3, busy: 1, idle: 2, starting: 1, min: 2, max: 6, image: 'r:1' },
      jobs: [{ runner: 'r0', repository: 'acme/shop', workflow: 'ci.yml@main', job: 'Unit tests', runId: '7' }],
    });
  });

  test.each([
    [3, {}, 0, false],
    [5, {}, 2, false],
    [6, {}, 3, true],
    [0, {}, undefined, undefined],
    [0, { paused: true }, undefined, undefined],
  ])('whose listener wants %i runners, with %j, has %s jobs waiting', (replicas, props, waiting, isFull) => {
    const found = withWanted(replicas, props);
    expect([found.waiting, found.isFull]).toEqual([waiting, isFull]);
  });
});

test('a pod that does not report its job is called neither busy nor idle', () => {
  const pod = ownedBy('pool', kinds.POD, 'p', { spec: { containers: [] }, status: { phase: 'Running' } });
  const { running, busy, idle, waiting } = statusOf([poolIn(garoPools({ a: {} })), pod]);
  expect([running, busy, idle, waiting]).toEqual([1, undefined, undefined, undefined]);
});

test('a legacy runner with the status hook has its job', () => {
  const containers = [{ name: 'runner', env: [{ name: 'RUNNER_STATUS_UPDATE_HOOK', value: 'true' }] }];
  const workflow = { repository: 'acme/shop', name: 'CI', job: 'test' };
  const found = statusOf([
    poolIn(legacyPools({ a: {} })),
    ownedBy('pool', kinds.RUNNER, 'r', { status: { phase: 'Running', workflow } }),
    {
      ...kinds.POD,
      metadata: { name: 'r', namespace: 'ci', ownerReferences: [{ uid: 'r' }] },
      spec: { containers },
      status: { phase: 'Running' },
    },
  ]);
  expect(found).toMatchObject({ busy: 1, idle: 0, jobs: [{ repository: 'acme/shop', workflow: 'CI', job: 'test' }] });
});

describeWith(['cluster'], 'the command', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const runner = {
    ...kinds.EPHEMERAL_RUNNER,
    metadata: { name: 'r', namespace: 'ci', labels: { [POOL_NAME_LABEL]: 'a' } },
  };
  let teamEnv: NodeJS.ProcessEnv;

  beforeAll(async () => {
    cluster.apply([kinds.SCALE_SET, kinds.EPHEMERAL_RUNNER_SET, kinds.EPHEMERAL_RUNNER].map((kind) => openCrd(kind)));
    await cluster.waitForCrds();
    cluster.apply(scaleSets({ a: { maxRunners: 3 } }, { teams: [{ namespace: 'ci', serviceAccounts: ['team'] }] }));
    await api.create(reference(kinds.SERVICE_ACCOUNT, 'team', 'ci'));
    teamEnv = {
      ...cluster.env,
      KUBECONFIG: cluster.kubeconfigFor(cluster.kubectl(['create', 'token', 'team', '-n', 'ci']).trim()),
    };
  });

  test('--watch prints a line of JSON for each change', async () => {
    const child = spawn(process.execPath, [CLI, 'status', '--watch', '--json'], { env: cluster.env });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const next = async () => JSON.parse((await lines.next()).value).pools[0];
    try {
      expect(await next()).toMatchObject({ name: 'a', busy: 0 });
      await api.create({ ...runner, status: { phase: 'Running', ...JOB } });
      expect(await next()).toMatchObject({ busy: 1 });
    } finally {
      child.kill();
    }
  });

  test("a team's Role is enough, and a namespace that it may not read is an error", async () => {
    const { stdout } = await succeed(teamEnv, ['status', '-n', 'ci']);
    expect(stdout.replace(/ +/g, ' ').split('\n')).toEqual([
      'POOL KIND UP BUSY IDLE STARTING WAITING MIN MAX IMAGE',
      'ci/a AutoscalingRunnerSet 1 1 0 0 ? - 3 r:1',
      '',
      'POOL REPOSITORY WORKFLOW JOB AGE RUNNER',
      expect.stringMatching(/^ci\/a acme\/shop ci.yml@main Unit tests [\dms]+ r$/),
      '',
    ]);
    expect(await cli(teamEnv, ['status'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('may not list'),
    });
  });

  test('a team rolls its pool', async () => {
    await succeed(teamEnv, ['roll', 'a', '-n', 'ci']);
    const { annotations } = (await api.get(reference(kinds.SCALE_SET, 'a', 'ci'))).spec.template.metadata;
    expect(annotations).toHaveProperty(['cdk8s-actions-runners/rolled-at']);
  });

  test('roll refuses an outdated pool whose image would not be pulled anew', async () => {
    await api.patch(reference(kinds.SCALE_SET, 'a', 'ci'), { status: { phase: 'Outdated' } });
    expect(await cli(teamEnv, ['roll', 'a', '-n', 'ci'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('newer image'),
    });
  });
});
