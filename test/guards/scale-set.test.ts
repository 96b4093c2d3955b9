import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Chart } from 'cdk8s';
import { ACME, objectsOf, ofKind, useGuardedCluster } from './support';
import { CaCertificate, ContainerMode, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { isA, reference, titleOf } from '../../src/fleet/objects';
import { retirementArguments } from '../../src/fleet/scale-sets';
import { selfSigned } from '../cluster/support/certificates';
import { secret } from '../cluster/support/objects';
import { cli, paste, planAgainstCluster, withManifests } from '../cluster/support/run';
import { describeWith } from '../support/needs';

const TEAMS = ['shop', 'bank'].map((namespace) => ({ namespace, groups: [namespace] }));
const platform = objectsOf((chart) => new ScaleSetController(chart, 'Arc', { teams: TEAMS }));
const guards = platform.filter(kinds.isGuard);

/** What a team's repository gives. */
function app(namespace: string, id: string, props: object = {}) {
  return objectsOf((chart: Chart) => {
    const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
    const controller = ScaleSetController.fromAttributes(chart, 'Arc', attributes);
    new RunnerScaleSet(chart, id, { controller, namespace, ...ACME, ...props });
  });
}
const pool = (namespace: string, id: string, props?: object) =>
  ofKind(app(namespace, id, props), 'AutoscalingRunnerSet');
const withSpec = (object: any, spec: object) => ({ ...object, spec: { ...object.spec, ...spec } });

describeWith(['cluster'], "a scale-set controller's guards", () => {
  const { cluster, api, refusalOf, tryApplying, tryDeleting, until, install, addNamespaces } = useGuardedCluster();
  const folderOf = (objects: object[]) => withManifests(mkdtempSync(join(cluster.directory, 'dist-')), objects);
  const caCertificate = CaCertificate.fromPem(selfSigned('DNS:github').cert);
  const build = app('shop', 'Build', { caCertificate });
  const buildPool = ofKind(build, 'AutoscalingRunnerSet');
  const oldTwins = [pool('shop', 'Old'), pool('bank', 'Old')];

  const listener = {
    ...reference(kinds.LISTENER, 'far-1-listener', 'arc-systems'),
    spec: {
      ...{ autoscalingRunnerSetNamespace: 'far', autoscalingRunnerSetName: 'far' },
      ...{ githubConfigUrl: 'https://github.com/acme', runnerScaleSetId: 7 },
    },
  };

  /** What the controller writes. */
  const registration = (id: number, name: string) => ({
    metadata: {
      annotations: {
        'runner-scale-set-id': String(id),
        'actions.github.com/runner-scale-set-name': name,
        'actions.github.com/runner-group-name': 'Default',
      },
      labels: { 'actions.github.com/organization': 'acme' },
    },
  });
  const tryRegistering = ({ metadata }: any, id: number) =>
    refusalOf([
      ...['patch', 'autoscalingrunnerset', metadata.name, '-n', metadata.namespace, '--dry-run=server'],
      ...['--type=merge', '-p', JSON.stringify(registration(id, metadata.name))],
    ]);

  beforeAll(async () => {
    await install(platform.filter((object) => !guards.includes(object)));
    await addNamespaces('far', 'farther', 'empty');
    const strayed = withSpec(pool('shop', 'Strayed'), {
      githubConfigUrl: 'https://github.com/other',
      runnerGroup: 'x',
    });
    cluster.apply([...build, ...oldTwins, strayed, pool('far', 'Far'), pool('bank', 'Unregistered')]);
    await api.patch(buildPool, registration(1, 'build'));
    await api.patch(strayed, registration(3, 'strayed'));
    for (const twin of oldTwins) await api.patch(twin, registration(2, 'old'));
    cluster.apply(guards);
    // The API server loads them in order. These are the last for each kind of params.
    await api.create(listener);
    await until(() => tryRegistering(pool('bank', 'Unregistered'), 7), 'denied request');
    await until(() => tryDeleting([ofKind(build, 'ConfigMap')]), 'denied request');
  });

  describe.each([
    ['an administrator', () => []],
    ['a team', (team: string) => ['--as=member', `--as-group=${team}`]],
  ])('as %s', (_who, as) => {
    test("another team's pool of the same name is refused", () => {
      expect(tryApplying(app('bank', 'Build').slice(-1), ...as('bank'))).toMatch(
        /pool bank\/build would share its scale set with pool shop\/build.*runsOn of its own/,
      );
    });

    test('so is a rename, an edit that makes a twin, and a twin in another spelling', () => {
      const refusal = tryApplying(
        [
          pool('shop', 'Renamed', { runsOn: 'build' }),
          pool('shop', 'Old', { runsOn: 'BUILD' }),
          withSpec(pool('shop', 'Spelt', { runsOn: 'Build' }), {
            githubConfigUrl: 'https://WWW.github.com:443/Acme/',
            runnerGroup: 'Default',
          }),
        ],
        ...as('shop'),
      );
      for (const name of ['renamed', 'old', 'spelt']) expect(refusal).toContain(`pool shop/${name} would share`);
    });

    test('the same name passes in another scope or group', () => {
      const elsewhere = [
        pool('bank', 'Build', { github: GitHubScope.repository('acme', 'bank') }),
        pool('bank', 'Grouped', { runsOn: 'build', runnerGroup: 'bank' }),
      ];
      expect(tryApplying(elsewhere, ...as('bank'))).toBe('');
    });

    test.each([
      { runnerGroup: 'fast' },
      { githubConfigUrl: 'https://github.com/acme/shop' },
      { githubConfigUrl: 'https://github.example.com/acme' },
    ])('a registered pool cannot change to %j', (spec) => {
      expect(tryApplying([withSpec(buildPool, spec)], ...as('shop'))).toMatch(
        /pool shop\/build is registered.*add one of another name/,
      );
    });

    test('other edits pass, as do those of an unregistered pool, of old twins, and one that undoes an old move', () => {
      const edited = [pool('shop', 'Build', { image: 'new', runsOn: 'fresh' }), pool('shop', 'Strayed')];
      expect(tryApplying([...edited, pool('shop', 'Old', { image: 'new' })], ...as('shop'))).toBe('');
      expect(tryApplying([pool('bank', 'Unregistered', { runnerGroup: 'fast' })], ...as('bank'))).toBe('');
      expect(tryDeleting([oldTwins[0]], ...as('shop'))).toBe('');
    });

    test('a dropped schedule cannot leave minRunners above maxRunners, and the refusal shows the way', async () => {
      const minRunnersSchedule = { timeZone: 'UTC', windows: [{ minRunners: 8 }] };
      const scheduled = pool('shop', 'Timed', { minRunnersSchedule, maxRunners: 10 });
      cluster.apply([scheduled]);
      await api.patch(scheduled, { spec: { minRunners: 8 } });
      const dropped = [pool('shop', 'Timed', { maxRunners: 4 })];
      const refusal = tryApplying(dropped, ...as('shop'));
      expect(refusal).toContain('pool shop/timed would have minRunners (8) above maxRunners (4)');
      expect(tryApplying([pool('shop', 'Timed', { minRunners: 1, maxRunners: 4 })], ...as('shop'))).toBe('');
      await paste(cluster.env, [`${/kubectl patch .*'/.exec(refusal)![0]} ${as('shop').join(' ')}`]);
      expect(tryApplying(dropped, ...as('shop'))).toBe('');
    });

    test("deleting a pool's files spares only its CA", () => {
      const refusals = tryDeleting(build, ...as('shop'))
        .trim()
        .split('\n');
      expect(refusals).toEqual([expect.stringMatching(/configmaps "build-ca".*pool shop\/build needs this/)]);
    });
  });

  test('plan and apply refuse what a dropped schedule would leave, once', async () => {
    const scheduled = app('shop', 'Planned', { maxRunners: 10 });
    cluster.apply(scheduled);
    await api.patch(ofKind(scheduled, 'AutoscalingRunnerSet'), { spec: { minRunners: 8 } });
    const folder = folderOf(app('shop', 'Planned', { maxRunners: 4 }));
    expect(await planAgainstCluster(cluster.env, folder)).toMatchObject({
      status: 1,
      pools: expect.arrayContaining([expect.objectContaining({ name: 'planned', unsafe: true })]),
    });
    const { status, stderr } = await cli(cluster.env, ['apply', folder]);
    expect([status, stderr.match(/minRunners \(8\)/g)]).toEqual([1, ['minRunners (8)']]);
  });

  test("a user's own CA and Secret can be deleted and made again, and so can a CA of Pulumi's", async () => {
    const own = [{ ...reference(kinds.CONFIG_MAP, 'own', 'shop') }, secret('own', 'shop', { github_token: 'x' })];
    const pulumis = app('shop', 'Pulumi', { caCertificate });
    cluster.apply([...own, pool('shop', 'Own', { caCertificate: CaCertificate.fromConfigMap('own') })]);
    cluster.apply(pulumis, '--server-side', '--field-manager=pulumi-kubernetes-1a2b3c4d');
    await until(() => tryApplying([pool('bank', 'Pulumi')]), 'shop/pulumi');
    expect(tryDeleting([...own, ofKind(pulumis, 'ConfigMap')])).toBe('');
  });

  test("the account of a pool's job pods stays while a job runs", async () => {
    const objects = app('shop', 'Pods', { containerMode: ContainerMode.kubernetesNoVolume() });
    cluster.apply(objects);
    const { githubConfigUrl, githubConfigSecret, template } = ofKind(objects, 'AutoscalingRunnerSet').spec;
    const runner = await api.create({
      ...kinds.EPHEMERAL_RUNNER,
      metadata: { name: 'pods-1', namespace: 'shop', labels: { 'actions.github.com/scale-set-name': 'pods' } },
      spec: { githubConfigUrl, githubConfigSecret, runnerScaleSetId: 4, spec: template.spec },
    });
    await api.setStatus(runner, { jobId: 'job' });
    await until(
      () => tryDeleting(objects),
      /^[^\n]*serviceaccounts "pods-job"[^\n]*pool shop\/pods needs this[^\n]*\n$/,
    );
    await api.setStatus(runner, { jobId: null });
    await until(() => tryDeleting(objects), '');
  });

  test('a twin that has let go of its scale set does not keep others from it', async () => {
    const retired = pool('shop', 'Retired');
    cluster.apply([retired]);
    await until(() => tryApplying([pool('bank', 'Retired')]), 'shop/retired');
    cluster.kubectl(retirementArguments(retired));
    await until(() => tryApplying([pool('bank', 'Retired')]), '');
  });

  test('of twins that came before the guards, only one is registered', async () => {
    await api.patch(oldTwins[1], { metadata: { annotations: { 'runner-scale-set-id': null } } });
    expect(tryRegistering(oldTwins[1], 2)).toContain('pool bank/old stays unregistered');
  });

  test('any namespace that holds a pool stays, and no other', () => {
    for (const name of ['shop', 'far']) {
      expect(refusalOf(['delete', 'namespace', name, '--dry-run=server'])).toMatch(
        new RegExp(`holds pool ${name}/.*Delete the pool first`),
      );
    }
    expect(refusalOf(['delete', 'namespace', 'empty', '--dry-run=server'])).toBe('');
  });

  test("deleting the platform's files spares all that the controller needs", () => {
    const refused = tryDeleting(platform).match(/^.*denied request.*$/gm)!;
    const held = platform.filter(({ metadata, kind }) =>
      refused.some((line) => new RegExp(` ${kind.toLowerCase()}s\\S* "${metadata.name}" is`).test(line)),
    );
    const spared = platform.filter((object) => !kinds.isGuard(object) && object.metadata.name !== 'arc-pool-admin');
    expect(held.map(titleOf)).toEqual(spared.map(titleOf));
  });

  test('namesakes of its objects in other namespaces can be deleted', async () => {
    const namesake = await api.create(reference(kinds.SERVICE_ACCOUNT, 'arc', 'shop'));
    expect(tryDeleting([namesake])).toBe('');
  });

  test('a set of runners cannot be deleted in the foreground', async () => {
    const set = await api.create({
      ...kinds.EPHEMERAL_RUNNER_SET,
      metadata: { name: 'build-x', namespace: 'shop', labels: { 'actions.github.com/scale-set-name': 'build' } },
    });
    expect(tryDeleting([set], '--cascade=foreground')).toMatch(
      /runners of pool shop\/build\. Use --cascade=background/,
    );
    expect(tryDeleting([set])).toBe('');
  });

  test('applying them again changes nothing', () => {
    expect(cluster.apply(guards).match(/.*configured/g)).toBeNull();
    expect(cluster.tryKubectl(['diff', '--server-side', '-f', '-'], guards).status).toBe(0);
  });

  describe('in namespaces that the app does not know', () => {
    test('a rename is refused, and so is a twin of a pool in a known one', () => {
      expect(tryApplying([pool('far', 'Renamed', { runsOn: 'far' })])).toContain('with pool far/far');
      expect(tryApplying([pool('far', 'Build')])).toContain('with pool shop/build');
    });

    test('another twin is accepted, but never registered, so that deleting it is harmless', async () => {
      const twin = pool('farther', 'Far');
      cluster.apply([twin]);
      await until(
        () => tryRegistering(twin, 7),
        'pool farther/far stays unregistered, since its scale set belongs to pool far/far',
      );
      expect(tryRegistering(twin, 8) + tryRegistering(pool('far', 'Far'), 7)).toBe('');
    });

    test('doctor names the pools', async () => {
      const { notes } = JSON.parse((await cli(cluster.env, ['doctor', '--json'])).stdout);
      expect(notes.filter(({ code }: any) => code === 'unguarded')).toMatchObject([
        {
          subject: 'AutoscalingRunnerSet far/far',
          fix: expect.stringContaining("Add far to the controller's poolNamespaces"),
        },
        { subject: 'AutoscalingRunnerSet farther/far' },
      ]);
    });

    test("a pool's listener keeps the controller", async () => {
      const deployment = [ofKind(platform, 'Deployment')];
      for (const { namespace } of TEAMS) cluster.kubectl(['delete', 'autoscalingrunnersets', '--all', '-n', namespace]);
      await until(() => tryDeleting(deployment), 'pool far/far needs its controller');
      await api.delete(listener);
      await until(() => tryDeleting(deployment), '');
    });
  });

  test('with their CRDs gone, they block nothing', async () => {
    cluster.kubectl(
      ['delete', '-f', '-'],
      platform.filter((object) => isA(object, kinds.CRD)),
    );
    const rest = [...platform.filter((object) => !isA(object, kinds.CRD)), ofKind(build, 'ConfigMap')];
    await until(() => tryDeleting([...rest, reference(kinds.NAMESPACE, 'far')]), '');
  });
});
