import { Api } from './support/api';
import {
  createAll,
  helmScopedPool,
  helmScopedController,
  namespaceWithAccount,
  read,
  rendered,
} from './support/helm-fleet';
import { garoPool, openCrd, pod, runnerDeployment, secret } from './support/objects';
import { cli, succeed, withManifests } from './support/run';
import { killedAfterChange, shimKubectl } from './support/shim';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { eventually, useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
const VERSION = 'app.kubernetes.io/version';
const CANARY = 'ghp_canary';

describeWith(['cluster', 'shared'], 'apply', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const CRD = openCrd(kinds.SCALE_SET);

  /** A controller with two pools, in the worst order. */
  const fleet = (namespace: string, version?: string) => [
    ...['a', 'b'].flatMap((name) => helmScopedPool(name, namespace, version).reverse()),
    ...helmScopedController(namespace, version).reverse(),
    reference(kinds.NAMESPACE, namespace),
  ];
  const install = (namespace: string, version?: string) => createAll(api, fleet(namespace, version).reverse());
  const controllerIn = (namespace: string) => api.get(reference(kinds.DEPLOYMENT, 'arc-scoped', namespace));

  async function stateOf(namespace: string) {
    const types = [
      kinds.SCALE_SET,
      kinds.DEPLOYMENT,
      kinds.SECRET,
      kinds.SERVICE_ACCOUNT,
      kinds.ROLE,
      kinds.ROLE_BINDING,
    ];
    const objects = (await Promise.all(types.map((type) => api.list(type, namespace)))).flat();
    const lasting = objects.map(({ metadata: { name, labels, annotations, finalizers }, ...body }) => ({
      name,
      labels,
      annotations,
      finalizers,
      ...body,
    }));
    return JSON.parse(JSON.stringify(lasting).replaceAll(namespace, 'NAMESPACE'));
  }

  /** Runs apply, which must refuse without having changed anything, and gives its messages. */
  async function refusal(objects: object[]) {
    const { env, changes } = shimKubectl(cluster);
    const { status, stdout, stderr } = await cli(env, ['apply', folderOf(objects)]);
    expect({ status, stdout, changes: changes() }).toEqual({ status: 1, stdout: '', changes: [] });
    return stderr;
  }

  describe('a first installation', () => {
    test('--dry-run shows the steps in a safe order, and changes nothing', async () => {
      const { env, changes } = shimKubectl(cluster);
      const { stdout } = await succeed(env, ['apply', folderOf([...fleet('new-0'), CRD]), '--dry-run']);
      expect(stdout.match(/^\d.*/gm)).toEqual([
        '1. Apply 1 CRD',
        '2. Wait for the CRDs',
        '3. Apply namespaces, accounts, RBAC and configuration',
        '4. Check the pods in the new namespaces and classes',
        '5. Apply the controllers',
        '6. Wait until Deployment new-0/arc-scoped runs no older image',
        '7. Apply 2 pools',
      ]);
      expect(changes()).toEqual([]);
    });

    test('shows the plan, and creates every object; a second run sends none', async () => {
      const objects = [...fleet('new-0'), CRD];
      const { env, changes } = shimKubectl(cluster);
      const { stdout, stderr } = await succeed(env, ['apply', folderOf(objects)]);
      expect(stdout).toMatch(/^Pools\n +AutoscalingRunnerSet new-0\/a: created[^]*\nControllers\n[^]*\nCRDs\n/);
      expect(stderr).toContain('[7/7] Apply 2 pools');
      expect(changes()).toHaveLength(4);
      expect(await Promise.all(objects.map((object) => api.get(object)))).not.toContain(undefined);
      expect((await succeed(env, ['apply', folderOf(objects)])).stdout).toMatch(/^No changes\./);
      expect(changes()).toHaveLength(4);
    });

    test('killed after each change in turn and run again, ends in the same state', async () => {
      const expected = await stateOf('new-0');
      await api.delete(CRD);
      await eventually('the CRD to go', async () => !(await api.get(CRD)));
      const args = ['apply', folderOf([...fleet('new-1'), CRD])];
      for (let run = 0; run < 3; run++) {
        // Each run skips what the one before has applied.
        expect(await cli(killedAfterChange(cluster, 1), args)).toMatchObject({ signal: 'SIGKILL' });
      }
      expect(await api.list(kinds.SCALE_SET, 'new-1')).toEqual([]);
      await succeed(cluster.env, args);
      expect(await stateOf('new-1')).toEqual(expected);
    });
  });

  describe('an upgrade from 0.13 to 0.14', () => {
    const uidsIn = async (namespace: string) =>
      (await api.list(kinds.SCALE_SET, namespace)).map(({ metadata }) => metadata.uid);

    test("leaves the pools alone until the old controller's pod has gone", async () => {
      await install('up-0', '0.13.1');
      await api.create(reference(kinds.SERVICE_ACCOUNT, 'default', 'up-0'));
      const old = await api.create(pod('old', 'up-0', (await controllerIn('up-0')).spec.selector.matchLabels));
      const folder = folderOf([...fleet('up-0'), CRD]);

      const { status, stderr } = await cli(cluster.env, ['apply', folder, '--timeout=1s']);
      expect(status).toBe(1);
      expect(stderr).toMatch(
        /run apply again.\nerror: timed out after 1s waiting for Deployment up-0\/arc-scoped to stop: Pod up-0\/old .*\n$/,
      );
      expect((await api.list(kinds.SCALE_SET, 'up-0')).map(({ metadata }) => metadata.labels[VERSION])).toEqual([
        '0.13.1',
        '0.13.1',
      ]);

      await api.delete(old);
      await api.delete(reference(kinds.SERVICE_ACCOUNT, 'default', 'up-0'));
      const { env, changes } = shimKubectl(cluster);
      await succeed(env, ['apply', folder]);
      expect(changes()[0]).toContain('"replicas":0');
      expect((await controllerIn('up-0')).spec).toMatchObject({ replicas: 2 });
    });

    test('killed after each change in turn, never shows a pool to a controller of another version', async () => {
      await install('up-1', '0.13.1');
      const uids = await uidsIn('up-1');
      const args = ['apply', folderOf([...fleet('up-1'), CRD])];
      const versions = async () => {
        const { replicas, template } = (await controllerIn('up-1')).spec;
        const pools = (await api.list(kinds.SCALE_SET, 'up-1')).map(({ metadata }) => metadata.labels[VERSION]);
        return `${replicas} of ${template.spec.containers[0].image.split(':')[1]} for ${pools}`;
      };

      const states = [];
      for (const nth of [1, 2, 2]) {
        expect(await cli(killedAfterChange(cluster, nth), args)).toMatchObject({ signal: 'SIGKILL' });
        states.push(await versions());
      }
      await succeed(cluster.env, args);
      expect([...states, await versions()]).toEqual([
        ...Array(2).fill('0 of 0.13.1 for 0.13.1,0.13.1'),
        '0 of 0.13.1 for 0.14.2,0.14.2',
        '2 of 0.14.2 for 0.14.2,0.14.2',
      ]);
      expect(await uidsIn('up-1')).toEqual(uids);
      expect(await stateOf('up-1')).toEqual(await stateOf('up-0'));
    });

    test('is refused while the controller watches an old pool that is not in the folder', async () => {
      await install('shared', '0.13.1');
      await createAll(api, helmScopedPool('theirs', 'shared', '0.13.1'));
      expect(await refusal(fleet('shared'))).toContain('would delete AutoscalingRunnerSet shared/theirs, at 0.13.1.');
    });

    test('a pool ahead of its controller is refused, unless the controller is stopped', async () => {
      const theirs = helmScopedPool('theirs', 'shared');
      expect(await refusal(theirs)).toContain('At 0.13.1 it would delete AutoscalingRunnerSet shared/theirs');
      await api.patch(await controllerIn('shared'), { spec: { replicas: 0 } });
      expect((await succeed(cluster.env, ['apply', folderOf(theirs)])).stderr).toContain(
        'It is stopped; upgrade it before you start it.',
      );
    });
  });

  describe('prerequisites', () => {
    beforeAll(async () => {
      await createAll(api, [openCrd(kinds.GARO_POOL), openCrd(kinds.RUNNER_DEPLOYMENT), ...namespaceWithAccount('ci')]);
      await cluster.waitForCrds();
    });

    test('every problem is named at once, and no credential', async () => {
      const messages = await refusal([
        ...rendered('actions-runner-controller', 'token-default', ''),
        garoPool('lost', 'ci'),
        garoPool('wrapped', 'ci', { tokenRef: { name: 'wrapped', key: 'token' } }),
        secret('wrapped', 'ci', { token: `${CANARY}\n` }),
        { ...secret('misspelt', 'ci', { token: CANARY }), strinData: {} },
        { ...reference(kinds.SECRET, 'unencoded', 'ci'), data: { token: CANARY } },
        read('upstream', 'crds', 'scale-set', 'actions.github.com_ephemeralrunners.yaml')[0],
      ]);
      for (const problem of [
        'does not serve Certificate or Issuer in cert-manager.io/v1. Install cert-manager first',
        'Create it: kubectl create namespace actions-runner-system',
        'Secret ci/github: It does not exist, and is needed by GithubActionRunner ci/lost.',
        'kubectl create secret generic github -n ci --from-file=token',
        'Secret ci/wrapped: It is of no use to GithubActionRunner ci/wrapped: token holds a space or a line break',
        'Secret ci/misspelt: strict decoding error: unknown field "strinData"',
        'Secret ci/unencoded: illegal base64 data',
        'Shrink it with "actions-runners crd slim"',
      ]) {
        expect(messages).toContain(problem);
      }
      expect(messages).not.toContain(CANARY);
    });

    test('a CRD that would prune a stored field is refused; one that drops an unused field is not', async () => {
      await api.create({
        ...reference(kinds.GARO_POOL, 'stored', 'ci'),
        spec: { organization: 'acme', labels: [{ name: 'a', note: 'b' }] },
      });
      const text = { type: 'string' };
      const narrowed = (properties: object) =>
        openCrd(kinds.GARO_POOL, {
          type: 'object',
          properties: { organization: text, labels: { type: 'array', items: { type: 'object', properties } } },
        });
      expect(await refusal([narrowed({ name: text })])).toContain(
        'would prune stored fields: spec.labels[].note (in ci/stored).',
      );
      await succeed(cluster.env, ['apply', folderOf([narrowed({ name: text, note: text })])]);
    });

    test('a pool that is being deleted is refused', async () => {
      const pool = runnerDeployment('leaving', 'ci');
      await api.delete(await api.create({ ...pool, metadata: { ...pool.metadata, finalizers: ['example.com/hold'] } }));
      expect(await refusal([pool])).toContain('RunnerDeployment ci/leaving is being deleted');
    });

    test("an object without a namespace goes to the context's, and a second definition gets a warning", async () => {
      const folder = folderOf(
        ['first', 'second'].map((value) => ({ ...reference(kinds.CONFIG_MAP, 'twice'), data: { value } })),
      );
      expect((await succeed(cluster.env, ['apply', folder])).stderr).toContain(
        'ConfigMap default/twice is defined twice',
      );
      expect((await api.get(reference(kinds.CONFIG_MAP, 'twice', 'default'))).data).toEqual({ value: 'second' });
    });

    test('pools wait for webhooks, and the wait has a limit', async () => {
      const namespace = 'actions-runner-system';
      const folder = folderOf([
        reference(kinds.NAMESPACE, namespace),
        secret('arc-actions-runner-controller-serving-cert', namespace, {}),
        ...rendered('actions-runner-controller', 'token-default', namespace).filter(
          ({ apiVersion }) => apiVersion !== 'cert-manager.io/v1',
        ),
        runnerDeployment('waiting', 'ci'),
      ]);
      const { status, stderr } = await cli(cluster.env, ['apply', folder, '--timeout=1s']);
      expect(status).toBe(1);
      expect(stderr).toMatch(
        /\nerror: timed out after 1s waiting for the webhooks of Deployment .*failed calling webhook.*\n$/,
      );
      expect(await api.get(runnerDeployment('waiting', 'ci'))).toBeUndefined();
    });
  });
});
