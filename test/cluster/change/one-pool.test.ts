import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { ClusterChart, FastApp } from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { scaleSets } from '../support/fleets';
import { openCrd, secret } from '../support/objects';
import { cli, succeed, withManifests } from '../support/run';

const scratch = useScratch();

describeWith(['cluster'], 'applying', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const apply = (objects: object[], ...flags: string[]) =>
    succeed(cluster.env, ['apply', withManifests(scratch(), objects), ...flags]);
  const fleet = (image: string, more: object = {}, controller: object = {}) =>
    scaleSets({ a: { image, ...more }, b: { image } }, { guards: false, ...controller });
  const images = async () =>
    (await api.list(kinds.SCALE_SET)).map(({ spec }) => spec.template.spec.containers[0].image);

  beforeAll(async () => {
    await api.create(openCrd(kinds.SCALE_SET));
    await cluster.waitForCrds();
    await apply(fleet('r:1'), '--name=fleet');
  });

  test('--pool changes that pool, makes what it newly needs, and leaves the rest and the name alone', async () => {
    const env = { NPM_TOKEN: { secretKeyRef: { name: 'npm', key: 'token' } } };
    const next = [
      ...fleet('r:2', { env }, { replicas: 2 }),
      secret('npm', 'ci', { token: 'x' }),
      secret('other', 'ci', {}),
    ];
    await apply(next, '--pool=a');
    expect(await images()).toEqual(['r:2', 'r:1']);
    expect((await api.get(reference(kinds.DEPLOYMENT, 'arc', 'ci'))).spec.replicas).toBe(1);
    expect(await api.get(reference(kinds.SECRET, 'npm', 'ci'))).toBeDefined();
    expect(await api.get(reference(kinds.SECRET, 'other', 'ci'))).toBeUndefined();

    const rest = withManifests(scratch(), scaleSets({ b: {} }, { guards: false }));
    expect((await succeed(cluster.env, ['plan', rest])).stdout).toContain('ci/a: deleted');
  });

  test('--pool with a name reports no other pool as dropped, and does not go with --prune', async () => {
    expect((await apply(fleet('r:3'), '--pool=b', '--name=fleet')).stderr).not.toContain('no longer hold');
    expect(await images()).toEqual(['r:2', 'r:3']);
    expect(await cli(cluster.env, ['apply', 'dist', '--pool=b', '--name=fleet', '--prune'])).toMatchObject({
      status: 2,
    });
  });

  test("a ClusterChart's context is used, and another is refused", async () => {
    const context = 'arn:aws:eks:eu-west-1:1:cluster/a, b';
    const app = new FastApp({ outdir: scratch() });
    new ApiObject(new ClusterChart(app, 'eu', { context }), 'Note', reference(kinds.CONFIG_MAP, 'note', 'ci'));
    app.synth();
    const folder = join(app.outdir, 'eu');
    for (const command of ['plan', 'apply', 'delete']) {
      expect(await cli(cluster.env, [command, folder, '--context=test'])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`belongs to the context ${context}, not to test`),
      });
    }
    expect(await cli(cluster.env, ['apply', folder])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(context),
    });

    const { cluster: server, user } = JSON.parse(cluster.kubectl(['config', 'view', '-o', 'json'])).contexts[0].context;
    cluster.kubectl(['config', 'set-context', context, `--cluster=${server}`, `--user=${user}`]);
    expect((await succeed(cluster.env, ['apply', folder])).stderr).toContain(`against context ${context}`);
  });
});
