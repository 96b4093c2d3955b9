import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from './support/api';
import { garoPools, officeHours, scaleSets } from './support/fleets';
import { GitHub } from './support/github';
import { createAll, namespaceWithAccount } from './support/helm-fleet';
import { garoPod, openCrd, secret } from './support/objects';
import { cli, planAgainstCluster, succeed, withManifests } from './support/run';
import { shimKubectl } from './support/shim';
import { GitHubAuth, GitHubScope } from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { reference, titleOf } from '../../src/fleet/objects';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
const configMap = (name: string, namespace: string) => reference(kinds.CONFIG_MAP, name, namespace);

describeWith(['cluster'], 'apply --prune, and delete --pool', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const applying = (name: string, objects: object[], ...flags: string[]) => [
    'apply',
    folderOf(objects),
    '--name',
    name,
    ...flags,
  ];
  const apply = (name: string, objects: object[], ...flags: string[]) =>
    succeed(cluster.env, applying(name, objects, ...flags));
  const prune = (name: string, objects: object[]) => apply(name, objects, '--prune', '--yes');
  const existing = async (objects: any[]) =>
    (await Promise.all(objects.map((one) => api.get(one)))).filter(Boolean).map(titleOf);
  const titles = (objects: any[]) => objects.map(titleOf);
  const without = (all: any[], kept: any[]) => all.filter((object) => !titles(kept).includes(titleOf(object)));

  beforeAll(async () => {
    await createAll(
      api,
      [kinds.SCALE_SET, kinds.EPHEMERAL_RUNNER, kinds.GARO_POOL].map((kind) => openCrd(kind)),
    );
    await cluster.waitForCrds();
  });

  describe('a fleet that loses a pool, a CRD, a Namespace and a window of a schedule', () => {
    const lasting = [openCrd(kinds.RUNNER_SET), reference(kinds.NAMESPACE, 'spare')];
    const first = scaleSets({ gone: {}, office: { minRunnersSchedule: officeHours(['Mon'], ['Sat']) } });
    const second = scaleSets({ office: { minRunnersSchedule: officeHours(['Mon']) } });
    const [dropped, windows] = [false, true].map((isJob) =>
      without(first, second).filter(({ kind }) => (kind === 'CronJob') === isJob),
    );

    test('the marks change no label or spec, and kubectl sees no drift', async () => {
      await apply('shop', [...lasting, ...first]);
      const wanted = first.find(kinds.isPool);
      const { metadata } = await api.get(wanted);
      expect(metadata).toMatchObject({
        generation: 1,
        annotations: { 'applied-as.cdk8s-actions-runners/shop': expect.anything() },
      });
      expect(metadata.labels).toEqual(wanted.metadata.labels);
      expect(cluster.tryKubectl(['diff', '-f', '-'], first)).toMatchObject({ status: 0, stdout: '' });
    });

    test('without --prune only the schedule goes, and plan still knows what else would', async () => {
      expect((await apply('shop', second)).stderr).toContain('--prune deletes them');
      expect(windows).toHaveLength(2);
      expect(await existing([...dropped, ...windows])).toEqual(titles(dropped));
      const plan = await planAgainstCluster(cluster.env, folderOf(second));
      expect(plan).toMatchObject({ objects: [], pools: [{ effect: 'none' }, { name: 'gone', effect: 'delete' }] });
    });

    test('it shows what it will prune, and changes nothing unless the answer is yes', async () => {
      const { env, changes } = shimKubectl(cluster);
      const { status, stdout, stderr } = await cli(env, applying('shop', second, '--prune'), 'no\n');
      expect(stdout.match(/(?<=^ {5})\S.*/gm)!.sort()).toEqual(titles(dropped).sort());
      expect(stderr).toMatch(/delete these from context test\? .*\nerror: nothing was changed/);
      expect({ status, changes: changes() }).toEqual({ status: 1, changes: [] });
      expect(await cli(env, ['apply', folderOf(second), '--prune'])).toMatchObject({ status: 2 });
      expect((await cli(env, applying('shop', [], '--prune', '--yes'))).stderr).toContain('the file is empty');
    });

    test("a pool's objects outlast its jobs; run again, it ends", async () => {
      const pool = dropped.find(kinds.isPool);
      await api.patch(pool, { metadata: { finalizers: ['autoscalingrunnerset.actions.github.com/finalizer'] } });
      const { stderr } = await cli(cluster.env, applying('shop', second, '--prune', '--yes', '--timeout=1s'));
      expect(stderr).toContain('AutoscalingRunnerSet ci/gone is still there');
      expect(await existing(dropped)).toEqual(titles(dropped));

      await api.patch(pool, { metadata: { finalizers: null } });
      await prune('shop', second);
      expect((await existing([...first, ...lasting])).sort()).toEqual(titles([...second, ...lasting]).sort());
    });

    test('inline credentials go once no old runner needs them, though their pool lives on', async () => {
      const inline = reference(kinds.SECRET, 'office-github', 'ci');
      await api.create(secret('own', 'ci', { github_token: 'ghp_own' }));
      const runner = await api.create({
        ...reference(kinds.EPHEMERAL_RUNNER, 'office-1', 'ci'),
        spec: { githubConfigSecret: inline.metadata.name },
      });
      const third = scaleSets({ office: { auth: GitHubAuth.fromSecretName('own') } });
      const { stderr } = await cli(cluster.env, applying('shop', third, '--prune', '--yes', '--timeout=1s'));
      expect(stderr).toContain('Secret ci/office-github is still used by EphemeralRunner ci/office-1');
      expect(await existing(without(second, third))).toEqual([titleOf(inline)]);

      await api.delete(runner);
      await prune('shop', third);
      expect(await api.get(inline)).toBeUndefined();
    });
  });

  test("it leaves another name's objects, a copy, a namesake, and what Flux has taken or a pool still uses", async () => {
    const [stays, mine, both, theirs, namesake, flux] = ['stays', 'mine', 'both', 'theirs', 'namesake', 'flux'].map(
      (name) => configMap(name, 'names'),
    );
    const token = secret('token', 'names', { github_token: 'ghp_a' });
    const pools = scaleSets({ a: { auth: GitHubAuth.fromSecretName('token') } }, {}, 'names');
    await apply('one', [...pools, stays, mine, both, namesake, flux, token]);
    await apply('two', [both, theirs]);
    const { annotations } = (await api.get(mine)).metadata;
    const copy = await api.create({ ...mine, metadata: { name: 'copy', namespace: 'names', annotations } } as any);
    await api.delete(namesake);
    await api.create(namesake);
    await api.patch(flux, { metadata: { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } } });

    const { stdout } = await prune('one', [...pools, stays]);
    expect(stdout).toContain('Keep (needed by AutoscalingRunnerSet names/a)\n     Secret names/token');
    const others = [stays, both, theirs, copy, namesake, flux, token];
    expect(await existing([mine, ...others])).toEqual(titles(others));
    await prune('two', [theirs]);
    expect(await api.get(both)).toBeUndefined();
  });

  test('what a run made before it was killed is pruned by the next, and delete takes the record along', async () => {
    const [namespace, a, b] = [
      reference(kinds.NAMESPACE, 'killed'),
      configMap('a', 'killed'),
      configMap('b', 'killed'),
    ];
    const { env } = shimKubectl(cluster, '[ "$(grep -c "^apply -f" "$CALLS")" = 2 ] && kill -KILL $PPID');
    expect(await cli(env, applying('killed', [namespace, a, b]))).toMatchObject({ signal: 'SIGKILL' });
    expect(await existing([a, b])).toHaveLength(2);
    await prune('killed', [namespace, a]);
    expect(await existing([a, b])).toEqual(titles([a]));
    await succeed(cluster.env, ['delete', folderOf([a]), '--yes']);
    expect(await api.list(kinds.CONFIG_MAP, 'killed')).toEqual([]);
  });

  test("a garo pool's busy runner finishes before the pool is pruned", async () => {
    const github = new GitHub();
    await github.start();
    try {
      const env = { ...cluster.env, NODE_EXTRA_CA_CERTS: join(cluster.directory, 'github.crt') };
      writeFileSync(env.NODE_EXTRA_CA_CERTS, github.certificate.cert);
      const server = { serverUrl: github.url };
      const props = { github: GitHubScope.organization('acme', server), auth: GitHubAuth.token('ghp_first') };
      const [first, second] = [garoPools({ pool: props }, server, 'garo'), garoPools({}, server, 'garo')];
      await apply('garo', first);
      await api.create(namespaceWithAccount('garo')[1]);
      const pool = await api.get(first.find(kinds.isPool));
      const pods = ['pool-idle', 'pool-busy'].map((name) => garoPod(pool, name, 'new'));
      for (const one of pods) await api.setStatus(await api.create(one), { phase: 'Running' });
      const [, working] = pods.map(({ metadata }) => github.add('orgs/acme', metadata.name));
      working.busy = true;

      const args = applying('garo', second, '--prune', '--yes');
      expect((await cli(env, [...args, '--timeout=1s'])).stderr).toContain(
        'waiting for the operator to unregister the runners',
      );
      expect(await existing([pool, ...pods])).toEqual(titles([pool, pods[1]]));
      working.busy = false;
      await succeed(env, args);
      expect([...(await existing([...without(first, second), ...pods])), ...github.runners]).toEqual([]);
    } finally {
      github.stop();
    }
  });

  test('delete --pool removes a pool and what is its alone, and refuses an unclear name', async () => {
    const b = { auth: GitHubAuth.fromSecretName('a-github') };
    const all = scaleSets({ a: { minRunnersSchedule: officeHours(['Mon']) }, b }, {}, 'single');
    cluster.apply(all);
    const folder = folderOf([...all, ...scaleSets({ a: {} }, {}, 'twin')]);
    const remove = (name: string) => cli(cluster.env, ['delete', folder, '--pool', name, '--yes']);
    expect((await remove('a')).stderr).toContain(
      'Give one of AutoscalingRunnerSet/single/a, AutoscalingRunnerSet/twin/a',
    );
    expect((await remove('c')).stderr).toContain(
      'no pool called c in the manifests; there are single/a, single/b, twin/a',
    );
    expect(await remove('single/a')).toMatchObject({ status: 0 });
    const left = [...scaleSets({ b }, {}, 'single'), reference(kinds.SECRET, 'a-github', 'single')];
    expect((await existing(all)).sort()).toEqual(titles(left).sort());
  });
});
