import { App, Chart } from 'cdk8s';
import {
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  RunnerScaling,
  ScaleSetController,
} from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { useControlPlane } from '../../support/control-plane';
import { upstreamCrds } from '../../support/crd-parity';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { legacyPools, officeHours, scaleSets } from '../support/fleets';
import { openCrd, secret, unserved } from '../support/objects';
import { cli, planAgainstCluster, succeed, withManifests } from '../support/run';
import { shimKubectl } from '../support/shim';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);

describeWith(['cluster', 'shared'], 'plan and apply', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const apply = (objects: object[], ...flags: string[]) => succeed(cluster.env, ['apply', folderOf(objects), ...flags]);
  const plan = (objects: object[]) => planAgainstCluster(cluster.env, folderOf(objects));

  /** Both must refuse, for the same reasons, and change nothing. Gives the codes. */
  async function refusedBy(objects: object[], ...flags: string[]) {
    const { env, changes } = shimKubectl(cluster);
    const [{ status, unsafe }, applied] = await Promise.all([
      plan(objects),
      cli(env, ['apply', folderOf(objects), ...flags]),
    ]);
    const codes = unsafe.map(({ code }) => code);
    expect(applied.stderr.match(/(?<=^ {2}- \[)[\w-]+/gm)).toEqual(codes);
    expect([status, applied.status, changes()]).toEqual([1, 1, []]);
    return codes;
  }

  beforeAll(async () => {
    const open = [...kinds.POOL_KINDS, kinds.EPHEMERAL_RUNNER, kinds.AUTOSCALER, kinds.CERTIFICATE, kinds.ISSUER].map(
      (kind) => openCrd(kind),
    );
    const store = openCrd({
      ...kinds.ISSUER,
      apiVersion: 'external-secrets.io/v1',
      kind: 'SecretStore',
      plural: 'secretstores',
    });
    cluster.kubectl(['create', '-f', '-'], [...open, store, ...upstreamCrds('external-secrets')]);
    await cluster.waitForCrds();
  });

  test('both refuse a missing Secret and a missing PriorityClass', async () => {
    const pool = { auth: GitHubAuth.fromSecretName('absent'), template: { spec: { priorityClassName: 'absent' } } };
    expect(await refusedBy(scaleSets({ a: pool }, {}, 'needs'))).toEqual(['secret-missing', 'missing-reference']);
  });

  test("both refuse a pool bound to nobody's account, and a renamed controller that leaves another folder's so", async () => {
    const platform = (id: string) => {
      const chart = new Chart(new App(), 'Platform', { namespace: 'bound' });
      new ScaleSetController(chart, id, { watchNamespace: 'bound', includeCrds: false });
      return [...chart.toJson(), reference(kinds.CONFIG_MAP, 'settings', 'bound')];
    };
    const team = (serviceAccountName: string) => {
      const chart = new Chart(new App(), 'Team', { namespace: 'bound' });
      const controller = ScaleSetController.fromAttributes(chart, 'Arc', {
        version: '0.14.2',
        namespace: 'bound',
        serviceAccountName,
      });
      new RunnerScaleSet(chart, 'A', {
        controller,
        github: GitHubScope.organization('bound'),
        auth: GitHubAuth.token('ghp_a'),
      });
      return chart.toJson();
    };
    const named = ['--name', 'bound', '--prune', '--yes'];
    await apply(platform('Arc'), ...named);
    expect(await refusedBy(team('nobody'))).toEqual(['controller-account']);
    cluster.apply(team('arc'));
    expect(await refusedBy(platform('Renamed'), ...named)).toEqual(['controller-account']);

    // Without a successor, the controller stays for that pool.
    const without = [reference(kinds.CONFIG_MAP, 'settings', 'bound')];
    expect(await plan(without)).toMatchObject({ status: 0, controllers: [] });
    expect((await apply(without, ...named)).stdout).toContain('Keep (needed by AutoscalingRunnerSet bound/a)');
  });

  test('a change that cancels a job is refused while it runs, unless that is allowed', async () => {
    const [hooks, plain] = [{ containerMode: ContainerMode.kubernetes() }, {}].map((a) =>
      scaleSets({ a }, { namespace: 'home' }, 'busy'),
    );
    cluster.apply(hooks);
    const runner = reference(kinds.EPHEMERAL_RUNNER, 'a-1', 'busy');
    await api.create({ ...runner, metadata: { ...runner.metadata, labels: hooks.find(kinds.isPool).metadata.labels } });
    expect(await plan(plain)).toMatchObject({ status: 0, pools: [{ disruption: 'cancels', unsafe: false }] });
    await api.patch(runner, { status: { phase: 'Running', jobId: 'j' } });
    expect(await refusedBy(plain)).toEqual(['cancels-jobs']);
    expect(await cli(cluster.env, ['plan', folderOf(plain), '--allow', 'cancel-jobs'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('did you mean cancels-jobs?'),
    });
    expect((await apply(plain, '--allow', 'cancels-jobs')).stderr).toContain('warning: [cancels-jobs]');
  });

  test('a change that stalls a pool is refused while it has a runner', async () => {
    const [first, second] = [2, 3].map((maxRunners) =>
      scaleSets({ a: { maxRunners, minRunners: 1 } }, { updateStrategy: 'eventual' }, 'stall'),
    );
    cluster.apply(first);
    const metadata = { name: 'a-1', namespace: 'stall', labels: first.find(kinds.isPool).metadata.labels };
    await api.create({ ...reference(kinds.EPHEMERAL_RUNNER, ''), metadata });
    expect(await refusedBy(second)).toEqual(['stalls-jobs']);
  });

  test('an issuer that is not ready is refused', async () => {
    const issuer = {
      ...reference(kinds.ISSUER, 'ca', 'tls'),
      status: { conditions: [{ type: 'Ready', status: 'False' }] },
    };
    cluster.apply([reference(kinds.NAMESPACE, 'tls'), issuer]);
    const certificate = {
      ...reference(kinds.CERTIFICATE, 'client', 'tls'),
      spec: { secretName: 'client', issuerRef: { name: 'ca' } },
    };
    const template = { spec: { volumes: [{ name: 'client', secret: { secretName: 'client' } }] } };
    expect(await refusedBy([certificate, ...scaleSets({ a: { template } }, {}, 'tls')])).toEqual(['issuer-not-ready']);
  });

  test("the defaults in an ExternalSecret's list are no change, but an edit by hand there is", async () => {
    const specWith = (entry: object) => ({
      data: [{ secretKey: 'a', remoteRef: { key: 'ci' } }],
      target: { template: { templateFrom: [entry] } },
    });
    const stored = async () => (await api.get(source)).spec.target.template.templateFrom;
    const source = {
      apiVersion: 'external-secrets.io/v1',
      kind: 'ExternalSecret',
      metadata: { name: 'a', namespace: 'default' },
      spec: specWith({ literal: 'a' }),
    };
    await apply([source]);
    expect(await stored()).toMatchObject([{ target: 'Data' }]);
    expect(await plan([source])).toMatchObject({ objects: [] });
    await api.patch(source, { spec: specWith({ literal: 'a', target: 'Labels' }) });
    expect(await plan([source])).toMatchObject({ objects: [{ effect: 'update' }] });
    await apply([source]);
    expect(await stored()).toMatchObject([{ target: 'Data' }]);
  });

  test('a value that was removed by hand comes back, even one that plan cannot tell from a default', async () => {
    const account = { ...reference(kinds.SERVICE_ACCOUNT, 'quiet', 'default'), automountServiceAccountToken: false };
    await apply([account]);
    await api.patch(account, { automountServiceAccountToken: null });
    await apply([account]);
    expect(await api.get(account)).toMatchObject({ automountServiceAccountToken: false });
  });

  test("a plain apply takes away a pool's schedule, protections and autoscaler, but not from a single file", async () => {
    const fleet = (office: object, scaling: RunnerScaling) => [
      ...scaleSets({ office }, { guards: false }, 'stale'),
      ...legacyPools({ build: { scaling } }, { guards: false }, 'stale').map(unserved),
      secret('serving', 'stale', {}),
    ];
    const first = fleet(
      { minRunnersSchedule: officeHours(['Mon']), blockDrains: true, networkIsolation: {} },
      RunnerScaling.auto({ maxRunners: 4, percentageBusy: {} }),
    );
    cluster.apply(first);
    const acting = [kinds.CRON_JOB, kinds.NETWORK_POLICY, kinds.DISRUPTION_BUDGET, kinds.AUTOSCALER];
    const counts = () => Promise.all(acting.map(async (kind) => (await api.list(kind, 'stale')).length));
    const second = folderOf(fleet({}, RunnerScaling.fixed(2)));
    await succeed(cluster.env, ['apply', `${second}/app.k8s.yaml`]);
    expect(await counts()).not.toContain(0);
    await succeed(cluster.env, ['apply', second]);
    expect(await counts()).toEqual([0, 0, 0, 0]);
  });

  test('one who may only read gets a plan, and is told that the server did not try it', async () => {
    const reader = reference(kinds.SERVICE_ACCOUNT, 'reader', 'default');
    const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }];
    cluster.apply([reader, { ...reference(kinds.CLUSTER_ROLE, 'reader'), rules }]);
    cluster.kubectl([
      'create',
      'clusterrolebinding',
      'reader',
      '--clusterrole=reader',
      '--serviceaccount=default:reader',
    ]);
    const env = {
      ...cluster.env,
      KUBECONFIG: cluster.kubeconfigFor(cluster.kubectl(['create', 'token', 'reader']).trim()),
    };
    const folder = folderOf(scaleSets({ a: {} }, {}, 'read'));
    expect(await planAgainstCluster(env, folder)).toMatchObject({
      status: 0,
      notes: expect.arrayContaining([expect.stringContaining('You may only read')]),
    });
    expect((await cli(env, ['apply', folder])).stderr).toContain('[missing-right]');
  });
});
