import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Testing } from 'cdk8s';
import * as lib from '../../../src';
import { Cluster } from '../../../src/cluster/client/cluster';
import * as kinds from '../../../src/fleet/kinds';
import { KubeObject, reference } from '../../../src/fleet/objects';
import { imported, objectsIn, renderedCases } from '../../import/support';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { createAll } from '../support/helm-fleet';
import { garoPool, openCrd, secret } from '../support/objects';
import { cli, succeed, withManifests } from '../support/run';
import { shimKubectl } from '../support/shim';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
const auth = lib.GitHubAuth.token('ghp_a');
const ENFORCE = 'pod-security.kubernetes.io/enforce';

function synth(build: (chart: Chart) => unknown): any[] {
  const chart = Testing.chart();
  build(chart);
  return Testing.synth(chart);
}

const withMetadata = (object: any, metadata: object) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const settings = (namespace: string, value: string) => ({
  ...reference(kinds.CONFIG_MAP, 'settings', namespace),
  data: { value },
});

function scaleSet(id: string, namespace: string, organization = 'acme', props = {}) {
  return synth((chart) => {
    const attributes = { version: '0.14.2', namespace: 'system', serviceAccountName: 'arc' };
    const controller = lib.ScaleSetController.fromAttributes(chart, 'Arc', attributes);
    new lib.RunnerScaleSet(chart, id, {
      controller,
      namespace,
      github: lib.GitHubScope.organization(organization),
      auth,
      ...props,
    });
  });
}

/** A legacy pool and a garo pool. */
function otherPools(namespace: string, organization: string) {
  return synth((chart) => {
    const pool = { namespace, github: lib.GitHubScope.organization(organization), auth };
    const home = { namespace: 'system', includeCrds: false };
    const [legacy, garo] = [new Chart(chart, 'legacy'), new Chart(chart, 'garo')];
    new lib.RunnerDeployment(chart, 'Build', {
      ...pool,
      controller: new lib.LegacyController(legacy, 'Legacy', { ...home, auth }),
    });
    new lib.GaroRunnerPool(chart, 'Tools', {
      ...pool,
      maxRunners: 2,
      controller: new lib.GaroOperator(garo, 'Garo', home),
    });
  }).filter(({ metadata }) => metadata.namespace === namespace);
}

describeWith(['cluster', 'shared'], 'apply and delete, among others', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  beforeAll(async () => {
    const namespaces = 'teams helm gitlab one two raw blind weak twice kuberc taken'.split(' ');
    await createAll(api, [
      ...[kinds.SCALE_SET, kinds.RUNNER_DEPLOYMENT, kinds.GARO_POOL].map((kind) => openCrd(kind)),
      ...namespaces.map((name) => reference(kinds.NAMESPACE, name)),
    ]);
    await cluster.waitForCrds();
  });

  /** Runs a command that must refuse without having changed anything, and gives its messages. */
  async function refusal(command: 'apply' | 'delete', objects: object[] | string, user = {}) {
    const { env, changes } = shimKubectl(cluster);
    const args = [
      command,
      Array.isArray(objects) ? folderOf(objects) : objects,
      ...(command === 'delete' ? ['--yes'] : []),
    ];
    const { status, stderr } = await cli({ ...env, ...user }, args);
    expect({ status, changes: changes(), stderr }).toEqual({ status: 1, changes: [], stderr: expect.any(String) });
    return stderr;
  }

  async function userWith(namespace: string, rules: object[]) {
    const account = reference(kinds.SERVICE_ACCOUNT, 'user', namespace);
    const subjects = [{ kind: 'ServiceAccount', name: 'user', namespace }];
    await createAll(api, [
      account,
      { ...reference(kinds.ROLE, 'user', namespace), rules },
      { ...reference(kinds.ROLE_BINDING, 'user', namespace), subjects, roleRef: { kind: 'Role', name: 'user' } },
    ]);
    return { KUBECONFIG: cluster.kubeconfigFor((await api.post(account, 'token', { spec: {} })).status.token) };
  }

  test("another team's pools of the same names, and their parts, are refused until --adopt", async () => {
    cluster.apply([...scaleSet('Linux', 'teams', 'rival'), ...otherPools('teams', 'rival')]);
    const ours = otherPools('teams', 'acme');
    for (const command of ['apply', 'delete'] as const) {
      const messages = await refusal(command, [...scaleSet('Linux', 'teams'), ...ours]);
      for (const pool of [
        'AutoscalingRunnerSet teams/linux',
        'RunnerDeployment teams/build',
        'GithubActionRunner teams/tools',
      ]) {
        expect(messages).toContain(`${pool} belongs to another team, whose pool serves rival`);
      }
      expect(messages).toContain('context test');
    }
    expect(await refusal('apply', scaleSet('Build', 'teams'))).toContain(
      'Secret teams/build-github belongs to RunnerDeployment teams/build',
    );

    await succeed(cluster.env, ['apply', folderOf(ours), '--adopt']);
    expect((await api.get(reference(kinds.GARO_POOL, 'tools', 'teams'))).spec.organization).toBe('acme');
  });

  test("Helm's pool is refused in another organization, and taken over by its own import", async () => {
    const { values, manifests, options } = renderedCases().find(
      ({ title }) => title === 'gha-runner-scale-set/token-minimal',
    )!;
    const moved = (objects: object[]) => JSON.parse(JSON.stringify(objects).replaceAll(options.namespace, 'helm'));
    const release = { 'meta.helm.sh/release-name': options.release, 'meta.helm.sh/release-namespace': 'helm' };
    const chart = moved(objectsIn(manifests)).map((object: any) =>
      withMetadata(object, { annotations: { ...object.metadata.annotations, ...release } }),
    );
    const before = await createAll(api, chart);
    const owner = `AutoscalingRunnerSet helm/example-pool belongs to Helm release helm/${options.release}`;
    expect(await refusal('apply', scaleSet('ExamplePool', 'helm', 'another'))).toContain(owner);

    const folder = folderOf(moved(imported([values], options).objects));
    expect(await refusal('delete', folder)).toContain(owner);
    await succeed(cluster.env, ['apply', folder]);
    expect((await api.get(before.at(-1))).metadata.uid).toBe(before.at(-1).metadata.uid);
    await succeed(cluster.env, ['delete', folder, '--yes']);
    expect(await api.list(kinds.SCALE_SET, 'helm')).toEqual([]);
  });

  test('unrelated objects of any kind are refused, labelled or not', async () => {
    await api.create(
      withMetadata(reference(kinds.SERVICE_ACCOUNT, 'gitlab-runner', 'gitlab'), { labels: { app: 'gitlab' } }),
    );
    cluster.apply([reference(kinds.ROLE, 'gitlab-runner', 'gitlab'), settings('gitlab', 'theirs')]);
    const containerMode = lib.ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } });
    for (const command of ['apply', 'delete'] as const) {
      const messages = await refusal(command, [
        ...scaleSet('Gitlab', 'gitlab', 'gitlab', { containerMode }),
        settings('gitlab', 'ours'),
      ]);
      expect(messages).toContain('ServiceAccount gitlab/gitlab-runner belongs to someone else (app=gitlab');
      expect(messages).toContain('Role gitlab/gitlab-runner belongs to someone else');
      expect(messages).toContain(
        'ConfigMap gitlab/settings belongs to someone else (written by kubectl-client-side-apply)',
      );
    }
  });

  test('the cluster-wide objects of controllers in another namespace are refused', async () => {
    const controllers = (namespace: string) =>
      synth((chart) => {
        const home = { namespace, includeCrds: false, createNamespace: false };
        new lib.ScaleSetController(chart, 'Arc', home);
        new lib.GaroOperator(chart, 'Garo', home);
        new lib.LegacyController(chart, 'Legacy', { ...home, auth });
      }).filter(({ apiVersion }) => apiVersion !== 'cert-manager.io/v1');
    const theirs = await createAll(
      api,
      controllers('one').filter(({ kind }) => /^Cluster|Configuration$/.test(kind)),
    );
    const messages = await refusal('delete', controllers('two'));
    for (const object of [
      'ClusterRoleBinding arc',
      'ClusterRole garo',
      'ClusterRoleBinding legacy-manager',
      'MutatingWebhookConfiguration legacy-mutating-webhook-configuration',
    ]) {
      expect(messages).toContain(`${object} belongs to the controller in namespace one`);
    }
    for (const object of theirs) await api.delete(object);
  });

  test('a shared Namespace keeps its labels, and a changed one is refused', async () => {
    const namespace = reference(kinds.NAMESPACE, 'common');
    cluster.apply([withMetadata(namespace, { labels: { [ENFORCE]: 'restricted' }, annotations: { owner: 'them' } })]);
    const pool = scaleSet('Common', 'common');
    expect(
      await refusal('apply', [withMetadata(namespace, { labels: { [ENFORCE]: 'privileged' } }), ...pool]),
    ).toContain(`Keep its label ${ENFORCE}=restricted`);
    await succeed(cluster.env, ['apply', folderOf([withMetadata(namespace, { labels: { team: 'ours' } })])]);
    expect((await api.get(namespace)).metadata).toMatchObject({
      labels: { [ENFORCE]: 'restricted', team: 'ours' },
      annotations: { owner: 'them' },
    });
  });

  test("what plain kubectl applied from the folder needs no flag, the user's own objects included", async () => {
    cluster.apply([...scaleSet('Raw', 'raw'), settings('raw', 'old')]);
    await succeed(cluster.env, [
      'apply',
      folderOf([...scaleSet('Raw', 'raw', 'acme', { maxRunners: 3 }), settings('raw', 'new')]),
    ]);
    expect((await api.get(settings('raw', ''))).data.value).toBe('new');
  });

  test("an object that is added to the folder later does not take kubectl's namesake", async () => {
    await succeed(cluster.env, ['apply', folderOf(scaleSet('Taken', 'taken'))]);
    cluster.apply([settings('taken', 'theirs')]);
    expect(await refusal('apply', [...scaleSet('Taken', 'taken'), settings('taken', 'ours')])).toContain(
      'ConfigMap taken/settings belongs to',
    );
  });

  test('a Secret is kept if the user cannot see who needs it', async () => {
    const token = secret('github', 'blind', { token: 'ghp_a' });
    cluster.apply([token, garoPool('theirs', 'blind')]);
    const user = await userWith('blind', [{ apiGroups: [''], resources: ['secrets'], verbs: ['*'] }]);
    expect(await refusal('delete', [token], user)).toMatch(
      /kept Secret blind\/github.*you may not list .*githubactionrunners/,
    );
  });

  test('a missing right is named before the first change', async () => {
    const objects = otherPools('weak', 'acme');
    await createAll(api, objects);
    const user = await userWith('weak', [
      { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] },
      { apiGroups: ['garo.tietoevry.com', 'actions.summerwind.dev'], resources: ['*'], verbs: ['*'] },
      { apiGroups: [''], resources: ['pods', 'serviceaccounts'], verbs: ['delete'] },
    ]);
    expect(await refusal('delete', objects, user)).toMatch(
      /because:\n {2}- \[missing-right\] You may not delete secrets in namespace weak\..*\n$/,
    );

    await createAll(api, [
      {
        ...reference(kinds.CLUSTER_ROLE, 'weak'),
        rules: [
          { apiGroups: [''], resources: ['namespaces', 'configmaps'], verbs: ['get'] },
          { apiGroups: [''], resources: ['namespaces'], verbs: ['create'] },
        ],
      },
      {
        ...reference(kinds.CLUSTER_ROLE_BINDING, 'weak'),
        subjects: [{ kind: 'ServiceAccount', name: 'user', namespace: 'weak' }],
        roleRef: { kind: 'ClusterRole', name: 'weak' },
      },
    ]);
    expect(await refusal('apply', [reference(kinds.NAMESPACE, 'fresh'), settings('fresh', 'a')], user)).toContain(
      'You may not create configmaps in namespace fresh',
    );
  });

  test('two deletes run at once', async () => {
    const objects: KubeObject[] = [...scaleSet('Twice', 'twice'), ...otherPools('twice', 'acme')];
    await createAll(api, objects);
    const args = ['delete', folderOf(objects), '--yes'];
    for (const { stderr } of await Promise.all([succeed(cluster.env, args), succeed(cluster.env, args)])) {
      expect(stderr).toMatch(/^(Deleting from context test\n[^]*Deleted|Nothing to delete)\.\n$/);
    }
    expect((await Promise.all(objects.map((object) => api.get(object)))).filter(Boolean)).toEqual([]);
  });

  test('a patch passes over what another run has released or deleted since', async () => {
    const finalizers = ['example.com/ours', 'example.com/theirs'];
    const stale = await api.create(withMetadata(secret('stale', 'twice', {}), { finalizers }));
    const gone = withMetadata(secret('gone', 'twice', {}), { finalizers });
    await api.patch(stale, { metadata: { finalizers: [finalizers[0]] } });
    const replaced = jest.replaceProperty(process, 'env', cluster.env);
    const connection = await Cluster.connect({ timeout: 60 }).finally(() => replaced.restore());
    await connection.merge([gone], { metadata: { labels: { a: 'b' } } });
    await connection.release([stale, gone], (name) => name === finalizers[0]);
    expect((await api.get(stale)).metadata.finalizers).toBeUndefined();
  });

  test("a kuberc's defaults and aliases change nothing, in the home folder or named by KUBERC", async () => {
    const HOME = scratch();
    const set = (command: string, name: string, value: string) => ({ command, options: [{ name, default: value }] });
    const preferences = {
      apiVersion: 'kubectl.config.k8s.io/v1beta1',
      kind: 'Preference',
      defaults: [
        set('apply', 'dry-run', 'client'),
        set('delete', 'interactive', 'true'),
        set('get', 'selector', 'a=b'),
      ],
      aliases: [{ name: 'apply', command: 'get' }],
    };
    const KUBERC = join(HOME, '.kube', 'kuberc');
    mkdirSync(join(HOME, '.kube'));
    writeFileSync(KUBERC, JSON.stringify(preferences));
    const object = settings('kuberc', 'a');
    await succeed({ ...cluster.env, HOME }, ['apply', folderOf([object])]);
    expect(await api.get(object)).toBeDefined();
    await succeed({ ...cluster.env, KUBERC }, ['delete', folderOf([object]), '--yes']);
    expect(await api.get(object)).toBeUndefined();
  });

  test("two clusters' folders are refused", async () => {
    const root = scratch();
    for (const name of ['prod', 'staging']) {
      mkdirSync(join(root, name));
      withManifests(join(root, name), [settings('default', name)]);
    }
    for (const command of ['apply', 'delete'] as const) {
      expect(await refusal(command, root)).toMatch(
        /ConfigMap default\/settings is defined twice, in .*prod.* and in .*staging/,
      );
    }
  });
});
