import { Api } from './support/api';
import {
  createAll,
  helmGaroOperator,
  helmScopedPool,
  helmScopedController,
  namespaceWithAccount,
  rendered,
} from './support/helm-fleet';
import { garoPod, garoPool, openCrd, ownedBy, pod, runnerDeployment, secret } from './support/objects';
import { cli, succeed, withManifests } from './support/run';
import { shimKubectl } from './support/shim';
import * as kinds from '../../src/fleet/kinds';
import { KubeObject, reference, titleOf } from '../../src/fleet/objects';
import { GARO_FINALIZER } from '../../src/upstream/garo';
import { eventually, useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const REGISTERED = {
  finalizers: ['autoscalingrunnerset.actions.github.com/finalizer'],
  annotations: { 'runner-scale-set-id': '1' },
};

describeWith(['cluster', 'shared'], 'delete', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const CRDS = [kinds.SCALE_SET, kinds.GARO_POOL, kinds.RUNNER_DEPLOYMENT].map((kind) => openCrd(kind));
  beforeAll(async () => {
    await createAll(api, CRDS);
    await cluster.waitForCrds();
  });

  async function surviving(objects: KubeObject[]) {
    const live = await Promise.all(objects.map((object) => api.get(object)));
    return live.filter((object) => object && !object.metadata.deletionTimestamp).map(titleOf);
  }

  /** A controller and its pool `a`, as the cluster holds them and as a folder. */
  async function install(namespace: string) {
    const [controller, pool] = [helmScopedController(namespace), helmScopedPool('a', namespace)];
    const lasting = [...CRDS, await api.create(reference(kinds.NAMESPACE, namespace))];
    await createAll(api, [...controller, ...pool]);
    const objects = [...controller, ...pool];
    return {
      controller,
      objects,
      lasting,
      scaleSet: pool.at(-1),
      folder: withManifests(scratch(), [...lasting, ...objects]),
    };
  }

  test('shows its plan and asks; "yes" deletes what is in the folder, except CRDs and namespaces', async () => {
    const { objects, lasting, folder } = await install('asked');
    const bystander = await api.create(secret('bystander', 'asked', {}));
    const { env, changes } = shimKubectl(cluster);

    const plan = await succeed(env, ['delete', folder, '--dry-run']);
    expect(plan.stdout).toMatch(
      /^1\. Delete 1 pool.*\n +AutoscalingRunnerSet asked\/a\n2\. Delete the controllers.*\n +Deployment .*\n3\. Delete 13 other objects[^]*\nKeep [^]*Namespace asked\n$/,
    );
    for (const answer of ['', 'no\n']) {
      expect(await cli(env, ['delete', folder], answer)).toMatchObject({
        status: 1,
        stdout: plan.stdout,
        stderr: expect.stringMatching(/^Delete these from context test\? .*\nerror: nothing was deleted/),
      });
    }
    expect(changes()).toEqual([]);

    // No controller has accepted the pool, so nothing else would take the cleanup finalizers off.
    expect(await cli(env, ['delete', folder], 'Yes\r\n')).toMatchObject({ status: 0 });
    expect((await Promise.all(objects.map((object) => api.get(object)))).filter(Boolean)).toEqual([]);
    expect(await surviving([...lasting, bystander])).toEqual([...lasting, bystander].map(titleOf));
    expect((await succeed(env, ['delete', folder])).stderr).toBe('Nothing to delete.\n');
  });

  test('keeps the controller until the pools have gone, and its rights until it has stopped', async () => {
    const { controller, objects, scaleSet, folder } = await install('slow');
    await api.patch(scaleSet, { metadata: REGISTERED });
    const { status, stderr } = await cli(cluster.env, ['delete', folder, '--yes', '--timeout=1s']);
    expect(status).toBe(1);
    expect(stderr).toMatch(
      /\nerror: timed out after 1s waiting for the pools to go: AutoscalingRunnerSet slow\/a is still there.*\n$/,
    );
    expect(await surviving(objects)).toEqual(objects.slice(0, -1).map(titleOf));

    await api.patch(scaleSet, { metadata: { finalizers: null } });
    await api.create(reference(kinds.SERVICE_ACCOUNT, 'default', 'slow'));
    await api.create(pod('stopping', 'slow', controller.at(-1).spec.selector.matchLabels));
    const second = await cli(cluster.env, ['delete', folder, '--yes', '--timeout=1s']);
    expect(second.stderr).toContain('waiting for the controller to stop: Pod slow/stopping');
    expect(await surviving(controller)).toEqual(controller.slice(0, -1).map(titleOf));

    await succeed(cluster.env, ['delete', folder, '--yes']);
    expect(await surviving(objects)).toEqual([]);
  });

  test('keeps a controller that also serves pools outside the folder', async () => {
    const { controller, objects, folder } = await install('shared');
    const theirs = await createAll(api, helmScopedPool('theirs', 'shared'));
    const { status, stderr } = await cli(cluster.env, ['delete', folder, '--yes']);
    expect(status).toBe(1);
    expect(stderr).toContain('error: kept what AutoscalingRunnerSet shared/theirs needs');
    expect(await surviving([...objects, ...theirs])).toEqual([...controller, ...theirs].map(titleOf));
  });

  test('refuses a deletion that could never finish', async () => {
    const { controller, scaleSet, folder } = await install('hung');
    const { env, changes } = shimKubectl(cluster);
    await api.patch(scaleSet, { metadata: REGISTERED, spec: { githubConfigSecret: 'gone' } });
    expect((await cli(env, ['delete', folder, '--yes'])).stderr).toContain(
      '[would-hang] Secret hung/gone does not exist',
    );
    await api.patch(controller.at(-1), { spec: { replicas: 0 } });
    expect((await cli(env, ['delete', folder, '--yes'])).stderr).toContain(
      'no running controller for AutoscalingRunnerSet hung/a',
    );
    expect(changes()).toEqual([]);
  });

  test('a legacy pool is scaled to zero, and outlives a pod whose Runner has already gone', async () => {
    const controller = rendered('actions-runner-controller', 'token-default', '').find(
      ({ kind }) => kind === 'Deployment',
    );
    const pool = runnerDeployment('build', 'legacy', { replicas: 1 });
    await createAll(api, [
      ...namespaceWithAccount('actions-runner-system'),
      ...namespaceWithAccount('legacy'),
      controller,
      pool,
    ]);
    const gone = { ...kinds.RUNNER, metadata: { name: 'build-a', namespace: 'legacy', uid: 'gone' } };
    const last = await api.create(
      ownedBy(gone, pod('build-a', 'legacy', { 'runner-deployment-name': 'build' }), {
        finalizers: ['actions.summerwind.dev/runner-pod'],
      }),
    );
    const args = ['delete', withManifests(scratch(), [pool]), '--yes', '--timeout=1s'];
    expect((await cli(cluster.env, args)).stderr).toContain('waiting for the runners to stop: Pod legacy/build-a');
    expect((await api.get(pool)).spec.replicas).toBe(0);

    await api.delete(await api.patch(last, { metadata: { finalizers: null } }));
    await succeed(cluster.env, args);
    expect(await api.get(pool)).toBeUndefined();
  });

  test('a garo pool outlives its pods, and a Secret that another pool uses is kept', async () => {
    const [token, pool] = [secret('github', 'garo', { token: 'ghp_a' }), garoPool('ours', 'garo')];
    await createAll(api, [
      ...namespaceWithAccount('garo'),
      helmGaroOperator('garo'),
      token,
      garoPool('theirs', 'garo'),
    ]);
    const runner = await api.create(
      garoPod(await api.create(pool), 'ours-pod', 'new', { finalizers: [GARO_FINALIZER] }),
    );

    const deletion = cli(cluster.env, ['delete', withManifests(scratch(), [token, pool]), '--yes']);
    await eventually('the pod to be deleted', async () => (await api.get(runner)).metadata.deletionTimestamp);
    expect(await surviving([pool])).toHaveLength(1);
    await api.patch(runner, { metadata: { finalizers: null } });
    expect((await deletion).stderr).toContain('kept what GithubActionRunner garo/theirs needs');
    expect(await surviving([token, pool])).toEqual(['Secret garo/github']);
  });
});
