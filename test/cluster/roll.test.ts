import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api } from './support/api';
import { Answer, GitHub } from './support/github';
import { createAll, helmGaroOperator, namespaceWithAccount } from './support/helm-fleet';
import { garoPod, garoPool, openCrd, secret } from './support/objects';
import { cli, findingsOf, paste } from './support/run';
import * as kinds from '../../src/fleet/kinds';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';

describeWith(['cluster', 'shared'], 'roll', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const github = new GitHub();
  const env = () => ({ ...cluster.env, NODE_EXTRA_CA_CERTS: join(cluster.directory, 'github.crt') });
  const roll = (pool: string, ...flags: string[]) => cli(env(), ['roll', pool, '-n', 'ci', ...flags]);

  beforeAll(async () => {
    await github.start();
    writeFileSync(env().NODE_EXTRA_CA_CERTS, github.certificate.cert);
    await createAll(api, [
      openCrd(kinds.GARO_POOL),
      ...namespaceWithAccount('ci'),
      secret('github', 'ci', { token: 'ghp_first', key: github.app.privateKey }),
      helmGaroOperator('ci', [
        { name: 'GITHUB_V3_API_URL', value: `${github.apiUrl}/` },
        { name: 'GITHUB_APP_INTEGRATION_ID', value: String(github.app.appId) },
        { name: 'GITHUB_APP_PRIVATE_KEY', valueFrom: { secretKeyRef: { name: 'github', key: 'key' } } },
      ]),
    ]);
    await cluster.waitForCrds();
    // Ours then come on the third page.
    for (let index = 0; index < 230; index++) github.add('orgs/acme', `other-${index}`);
  });
  afterEach(() => (github.intercept = undefined));
  afterAll(() => github.stop());

  async function addPod(pool: any, suffix: string, hash: string) {
    const { name } = (await api.create(garoPod(pool, `${pool.metadata.name}-${suffix}`, hash))).metadata;
    await api.setStatus(garoPod(pool, name, hash), { phase: 'Running' });
    return github.add(pool.spec.repository ? `repos/acme/${pool.spec.repository}` : 'orgs/acme', name);
  }

  /** A pool whose running pods, all registered and idle, have the previous template. */
  async function stalePool(name: string, suffixes: string[], spec: object = {}) {
    const pool = await api.create(garoPool(name, 'ci', spec));
    const runners = [];
    for (const suffix of suffixes) runners.push(await addPod(pool, suffix, 'old'));
    return { pool, runners };
  }

  async function podsOf(pool: string) {
    return (await api.list(kinds.POD, 'ci'))
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.startsWith(`${pool}-`));
  }

  test('the command that doctor prints replaces one pod at a time, and leaves the busy one', async () => {
    const { pool, runners } = await stalePool('main', ['a', 'b', 'c'], { minRunners: 3 });
    runners[1].busy = true;
    const stale = async () => (await findingsOf(env())).filter(({ code }) => code === 'pod-stale');
    const [{ commands }] = await stale();

    /** Plays the operator while the commands run, slowly, and gives the fewest pods that it saw. */
    async function fewestDuring(run: Promise<void>) {
      let [fewest, isRunning] = [3, true];
      const ended = run.finally(() => (isRunning = false));
      while (isRunning) {
        await sleep(700);
        const { length } = await podsOf('main');
        fewest = Math.min(fewest, length);
        if (length < 3) await addPod(pool, `new${github.calls.length}`, 'new');
      }
      return ended.then(() => fewest);
    }
    expect(await fewestDuring(paste(env(), commands))).toBe(2);
    expect(await podsOf('main')).toEqual(['main-b', expect.stringContaining('new'), expect.stringContaining('new')]);

    runners[1].busy = false;
    await fewestDuring(paste(env(), commands));
    expect(await stale()).toEqual([]);
    expect(github.runners.filter(({ name }) => /^main-\w$/.test(name))).toEqual([]);
  });

  test("--dry-run shows the pool's deletion order, and changes nothing", async () => {
    const { pool } = await stalePool('order', ['z']);
    // Creation times have whole seconds.
    await sleep(1100);
    await addPod(pool, 'a', 'old');
    await addPod(pool, 'fresh', 'new');
    expect((await roll('order', '--dry-run')).stdout).toBe('order-z would be deleted\norder-a would be deleted\n');
    await api.patch(pool, { spec: { deletionOrder: 'MostRecent' } });
    expect((await roll('order', '--dry-run')).stdout).toBe('order-a would be deleted\norder-z would be deleted\n');
    expect(await podsOf('order')).toHaveLength(3);
    expect(github.runners.filter(({ name }) => name.startsWith('order'))).toHaveLength(3);
  });

  test("a repository's pool without a token uses the operator's App, and waits out a rate limit", async () => {
    const { pool } = await stalePool('app', ['a'], { repository: 'shop', tokenRef: undefined });
    await addPod(pool, 'fresh', 'new');
    const limits: Answer[] = [
      [403, { message: 'API rate limit exceeded' }, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }],
      [429, {}, { 'retry-after': '0' }],
    ];
    github.intercept = ({ path }) => (path.endsWith('/runners') ? limits.shift() : undefined);
    expect(await roll('app')).toMatchObject({
      status: 0,
      stdout: 'app-a deleted\n',
      stderr: expect.stringContaining('waiting 0s'),
    });
    expect(github.calls.filter(({ method }) => method === 'DELETE').at(-1)).toMatchObject({
      path: expect.stringContaining('/api/v3/repos/acme/shop/actions/runners/'),
      bearer: expect.stringMatching(/^ghs_/),
    });
  });

  test('a runner that takes a job at the last moment keeps its pod', async () => {
    const { runners } = await stalePool('race', ['a']);
    github.intercept = ({ method }) => void (runners[0].busy ||= method === 'DELETE');
    expect(await roll('race')).toMatchObject({ status: 0, stdout: 'race-a busy, left to finish\n' });
    expect(await podsOf('race')).toEqual(['race-a']);
  });

  test('a template that yields no runner costs one pod, not all', async () => {
    await stalePool('broken', ['a', 'b'], { minRunners: 2 });
    const { status, stderr } = await roll('broken', '--timeout=1s');
    expect(status).toBe(1);
    expect(stderr).toContain('timed out after 1s waiting for the pool to be whole again: it has 1 of at least 2 pods');
    expect(await podsOf('broken')).toHaveLength(1);
  });

  describe('deletes nothing if it cannot tell who is busy:', () => {
    beforeAll(() => stalePool('doubt', ['a']));

    test.each<[string, Answer, string]>([
      ['bad credentials', [401, { message: 'Bad credentials: ghp_first' }], '401 to GET'],
      ['a long rate limit', [403, {}, { 'retry-after': '3600' }], 'try again in 3600s'],
      ["a proxy's page", [200, '<html>Sign in</html>'], 'not a list of runners'],
      ['a list that is cut short', [200, { total_count: 5, runners: [] }], 'incomplete list'],
      [
        'a runner without a state',
        [200, { total_count: 1, runners: [{ id: 1, name: 'doubt-a' }] }],
        'not a list of runners',
      ],
      [
        'a running pod that GitHub does not list',
        [200, { total_count: 0, runners: [] }],
        'lists no runner of that name',
      ],
    ])('%s', async (_, answer, reason) => {
      github.intercept = () => answer;
      const { status, stderr } = await roll('doubt');
      expect(status).toBe(1);
      expect(stderr).toMatch(
        new RegExp(`^error: cannot tell which runners are busy, so nothing was deleted: .*${reason}.*\n$`),
      );
      expect(stderr).not.toContain('ghp_first');
      expect(await podsOf('doubt')).toEqual(['doubt-a']);
    });
  });

  test('an unknown pool is refused, with the names that exist', async () => {
    expect((await roll('mian')).stderr).toMatch(/no pool called mian in namespace ci; there are .*ci\/main/);
  });
});
