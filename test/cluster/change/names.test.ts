import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { GitHubAuth } from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { CLI } from '../../support/cli';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { scaleSets } from '../support/fleets';
import { openCrd, secret } from '../support/objects';
import { cli, succeed, withManifests } from '../support/run';
import { shimKubectl } from '../support/shim';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);

describeWith(['cluster'], 'what has moved away from a name', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const applying = (name: string, objects: object[], ...flags: string[]) => [
    'apply',
    folderOf(objects),
    '--name',
    name,
    ...flags,
  ];
  const prune = (name: string, objects: object[]) => succeed(cluster.env, applying(name, objects, '--prune', '--yes'));

  /** A platform's folder with the pool `moved`, the same without it, and that pool's objects. */
  async function install(namespace: string) {
    const [all, rest] = [{ moved: {} }, {}].map((pools) => scaleSets(pools, { guards: false }, namespace));
    const team = all.filter(({ metadata }) => metadata.name.startsWith('moved'));
    await prune(namespace, all);
    const isWhole = async () =>
      (await Promise.all(team.map((object) => api.get(object)))).every(
        (live) => live && !live.metadata.deletionTimestamp,
      );
    return { all, rest, team, isWhole };
  }

  beforeAll(async () => {
    await api.create(openCrd(kinds.SCALE_SET));
    await cluster.waitForCrds();
  });

  test.each([
    ['kubectl', (team: object[]) => cluster.apply(team)],
    ['server-side', (team: object[]) => cluster.apply(team, '--server-side', '--field-manager=team')],
    ['nameless', (team: object[]) => succeed(cluster.env, ['apply', folderOf(team)])],
    [
      'interrupted',
      // It is killed as soon as it has touched the objects.
      (team: object[]) => cli(shimKubectl(cluster, '[ "$1" = patch ] && kill -KILL $PPID').env, applying('team', team)),
    ],
  ])("a pool is spared after a team's %s apply of the very same manifests", async (namespace, move) => {
    const { rest, team, isWhole } = await install(namespace);
    await move(team);
    await prune(namespace, rest);
    expect(await isWhole()).toBe(true);
  });

  test('a nameless apply of the whole folder takes nothing from the name', async () => {
    const { all, rest, team } = await install('forgot');
    await succeed(cluster.env, ['apply', folderOf(all)]);
    await prune('forgot', rest);
    expect(await api.get(team.find(kinds.isPool))).toBeUndefined();
  });

  test.each([
    ['pruning', (rest: object[]) => applying('pruning', rest, '--prune')],
    ['deleting', (_rest: object[], all: object[]) => ['delete', folderOf(all)]],
  ])('%s stops if a pool moves while the question is open', async (namespace, command) => {
    const { all, rest, team, isWhole } = await install(namespace);
    const child = spawn(process.execPath, [CLI, ...command(rest, all)], { env: cluster.env });
    let messages = '';
    await new Promise((asked) => child.stderr.on('data', (chunk) => (messages += chunk).includes('[y/N]') && asked(0)));
    cluster.apply(team);
    child.stdin.end('yes\n');
    const [[status]] = await Promise.all([once(child, 'close'), text(child.stdout)]);
    expect({ status, messages }).toEqual({
      status: 1,
      messages: expect.stringContaining('is now applied by someone else'),
    });
    expect(await isWhole()).toBe(true);
  });

  test('delete keeps a pool that another name applies, and the controller that it needs', async () => {
    const { all, team, isWhole } = await install('both');
    await prune('both-team', team);
    const { status, stderr } = await cli(cluster.env, ['delete', folderOf(all), '--yes']);
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringContaining('which the name both-team applies'),
    });
    expect(await isWhole()).toBe(true);
    expect(await api.get(reference(kinds.DEPLOYMENT, 'arc', 'both'))).toBeDefined();
  });

  test('a name is refused for a second folder that shares nothing with the first, unless that is allowed', async () => {
    const { isWhole } = await install('first');
    const other = [secret('other', 'first', {})];
    for (const args of [applying('first', other), ['plan', folderOf(other), '--name', 'first']]) {
      const { status, stdout, stderr } = await cli(cluster.env, args);
      expect({ status, said: stdout + stderr }).toEqual({ status: 1, said: expect.stringContaining('[other-folder]') });
    }
    expect(await isWhole()).toBe(true);
    await succeed(cluster.env, applying('first', other, '--allow', 'other-folder'));
  });

  test('applies at once each keep their entries in the record', async () => {
    const own = { auth: GitHubAuth.fromSecretName('token') };
    const base = [
      ...scaleSets({ a: own }, { guards: false }, 'race'),
      secret('token', 'race', { github_token: 'ghp_a' }),
    ];
    await prune('race', base);
    const extras = ['x', 'y', 'z'].map((name) => reference(kinds.CONFIG_MAP, name, 'race'));
    await Promise.all(extras.map((extra) => succeed(cluster.env, applying('race', [...base, extra]))));
    await prune('race', base);
    expect(await Promise.all(extras.map((extra) => api.get(extra)))).toEqual([undefined, undefined, undefined]);
  });
});
