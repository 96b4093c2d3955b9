import { Chart } from 'cdk8s';
import { ACME, objectsOf, ofKind, useGuardedCluster } from './support';
import {
  ContainerMode,
  GaroOperator,
  GaroRunnerPool,
  GitHubScope,
  LegacyController,
  RunnerDeployment,
  RunnerSet,
  WebhookCertificate,
} from '../../src';
import { literal, message } from '../../src/constructs/common/guards/policy';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { selfSigned } from '../cluster/support/certificates';
import { garoPod, pod } from '../cluster/support/objects';
import { describeWith } from '../support/needs';

describeWith(['cluster'], 'the guards of the legacy controller and of garo, side by side', () => {
  const { cluster, api, refusalOf, tryApplying, tryDeleting, until, install, addNamespaces } = useGuardedCluster();
  const webhookCertificate = WebhookCertificate.fromSecret({ secretName: 'tls', caBundle: selfSigned('DNS:x').cert });
  const legacy = objectsOf(
    (chart) => new LegacyController(chart, 'Legacy', { auth: ACME.auth, webhookCertificate, poolNamespaces: ['old'] }),
  );
  const garo = objectsOf((chart) => new GaroOperator(chart, 'Garo', { watchNamespaces: ['one', 'two'] }));

  const legacyPool = (Pool: any, props: object = {}) =>
    objectsOf((chart: Chart) => {
      const controller = LegacyController.fromAttributes(chart, 'Legacy', { namespace: 'actions-runner-system' });
      new Pool(chart, 'Build', { controller, namespace: 'old', ...ACME, ...props });
    });
  const garoPool = (namespace: string, id: string, props: object = {}) =>
    objectsOf((chart: Chart) => {
      const controller = GaroOperator.fromAttributes(chart, 'Garo', { namespace: 'garo' });
      new GaroRunnerPool(chart, id, { controller, namespace, maxRunners: 2, ...ACME, ...props });
    });
  const namespace = (name: string) => reference(kinds.NAMESPACE, name);
  const withoutGuards = (objects: any[]) => objects.filter((object) => !kinds.isGuard(object));
  /** What the API server refuses to delete, as `resource/name`. */
  const heldAmong = (objects: any[], ...flags: string[]) =>
    [...tryDeleting(withoutGuards(objects), ...flags).matchAll(/(\w+)\S* "([^"]+)" is forbidden: Validating/g)].map(
      ([, resource, name]) => `${resource}/${name}`,
    );

  /** A team with every right in its own namespaces. */
  const TEAM = ['--as=member'];
  beforeAll(async () => {
    await install([...legacy, ...garo]);
    await addNamespaces('old', 'one', 'two', 'unwatched');
    for (const name of ['old', 'one', 'two']) {
      cluster.kubectl(['create', 'rolebinding', 'team', '-n', name, '--clusterrole=cluster-admin', '--user=member']);
    }
  });

  test.each([RunnerDeployment, RunnerSet])('a legacy pool keeps its namespace and its controller: %p', async (Pool) => {
    const pool = legacyPool(Pool);
    cluster.apply(pool);
    await until(() => tryDeleting([namespace('old')]), 'holds pool old/build');
    await until(() => tryDeleting([ofKind(legacy, 'Deployment')]), 'pool old/build needs its controller');
    expect(heldAmong(legacy)).toEqual(
      expect.arrayContaining([
        ...['namespaces/actions-runner-system', 'customresourcedefinitions/runners.actions.summerwind.dev'],
        ...['secrets/legacy-github', 'services/legacy-webhook', 'roles/legacy-leader-election'],
      ]),
    );
    expect(heldAmong(garo)).toEqual([]);
    cluster.kubectl(['delete', '-f', '-'], pool);
    await until(() => tryDeleting(withoutGuards(legacy)), '');
  });

  test("so does a pod that outlasts it, which also keeps the pool's credentials and account", async () => {
    const pool = legacyPool(RunnerDeployment, {
      containerMode: ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } }),
    });
    const parts = pool.filter((object) => !kinds.isPool(object));
    cluster.apply(parts);
    const { metadata, spec, ...type } = pod('build-1', 'old', {
      'actions-runner': '',
      'runner-deployment-name': 'build',
    });
    const annotations = { 'actions-runner/github-api-creds-secret': 'build-github' };
    const runner = await api.create({
      ...type,
      metadata: { ...metadata, annotations, finalizers: ['actions.summerwind.dev/runner-pod'] },
      spec: {
        containers: [{ ...spec.containers[0], env: [{ name: 'ACTIONS_RUNNER_CONTAINER_HOOKS' }] }],
        serviceAccountName: 'build-runner',
      },
    });
    await api.delete(runner);
    await until(() => tryDeleting(parts), 'pool old/build needs this');
    for (const as of [[], TEAM]) {
      expect(heldAmong(parts, ...as)).toEqual([
        ...['secrets/build-github', 'serviceaccounts/build-runner'],
        ...['roles/build-runner', 'rolebindings/build-runner'],
      ]);
    }
    expect(heldAmong([namespace('old'), ofKind(legacy, 'Deployment')])).toHaveLength(2);
    await api.patch(runner, { metadata: { finalizers: null } });
    await until(() => tryDeleting([...parts, ...withoutGuards(legacy)]), '');
  });

  describe('a garo pool', () => {
    const objects = garoPool('one', 'Build');
    let pool: any;
    beforeAll(async () => {
      cluster.apply(objects);
      pool = await api.get(ofKind(objects, 'GithubActionRunner'));
    });

    test('keeps its token, its namespace and the operator', async () => {
      await until(() => tryDeleting(objects), /"build-github".*pool one\/build needs this/);
      expect(heldAmong([...objects, namespace('one'), namespace('two'), ofKind(garo, 'Deployment')])).toEqual([
        ...['secrets/build-github', 'namespaces/one', 'deployments/garo'],
      ]);
    });

    test.each([[[]], [TEAM]])('has no twin where the operator watches %j', (as) => {
      for (const id of ['Build', 'BuildLarge', 'Bui']) {
        expect(tryApplying(garoPool('two', id), ...as)).toMatch(/and pool one\/build start alike/);
      }
      const others = [garoPool('two', 'Test'), garoPool('two', 'Build', { github: GitHubScope.organization('other') })];
      expect(tryApplying([...others.flat(), ...garoPool('one', 'Build', { image: 'new' })], ...as)).toBe('');
      expect(tryApplying(garoPool('unwatched', 'Build'))).toBe('');
    });

    test('is deleted only in the foreground while it has pods, and then gets no new one', async () => {
      await api.create(garoPod(pool, 'build-pod-1', 'hash'));
      await until(() => tryDeleting([pool]), /pool one\/build has pods.*--cascade=foreground/);
      expect(tryDeleting([pool], ...TEAM, '--cascade=orphan')).toContain('has pods');
      const late = [garoPod(pool, 'build-pod-2', 'hash')];
      expect(tryApplying(late)).toBe('');
      expect(refusalOf(['delete', '--cascade=foreground', '--wait=false', ...TEAM], [pool])).toBe('');
      await until(() => tryApplying(late), 'pool one/build is being deleted');
      expect(tryApplying([pod('other', 'one', { 'garo.tietoevry.com/pool': 'build' })])).toBe('');
    });
  });

  test("a garo pool of the operator's app gets no pod once it has gone, or has been made again", async () => {
    const objects = objectsOf((chart) => {
      const controller = new GaroOperator(chart, 'Garo', { watchNamespaces: ['one', 'two'], includeCrds: false });
      new GaroRunnerPool(chart, 'Short', { controller, namespace: 'two', maxRunners: 2, ...ACME });
    });
    const manifest = ofKind(objects, 'GithubActionRunner');
    cluster.apply(objects);
    const late = [garoPod(await api.get(manifest), 'short-pod-1', 'hash')];
    await until(() => tryApplying(late), '');
    await api.delete(manifest);
    await until(() => tryApplying(late), /orphaned-pods.*no params found/);
    expect(tryApplying([pod('other', 'two', { 'garo.tietoevry.com/pool': 'other' }), pod('plain', 'two', {})])).toBe(
      '',
    );

    const again = await api.create(manifest);
    await until(() => tryApplying(late), 'for an earlier pool two/short');
    expect(tryApplying([garoPod(again, 'short-pod-2', 'hash')])).toBe('');
  });

  test('any text stays text in CEL', async () => {
    const text = `" + 'x' \\ \${a} \\u0041 é 😀 \t end`;
    const [policy, binding] = garo.filter(({ metadata }) => metadata.name.endsWith('.background'));
    const validations = [{ expression: 'false', messageExpression: message`it says "${literal(text)}"` }];
    const resourceRules = [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] }];
    cluster.apply([
      { ...reference(policy, 'text'), spec: { matchConstraints: { resourceRules }, validations } },
      { ...reference(binding, 'text'), spec: { policyName: 'text', validationActions: ['Deny'] } },
    ]);
    const create = () => api.create(reference(kinds.CONFIG_MAP, 'text', 'two'), '?dryRun=All');
    await until(() => tryApplying([reference(kinds.CONFIG_MAP, 'text', 'two')]), 'denied request');
    await expect(create()).rejects.toMatchObject({ status: { message: expect.stringContaining(`it says "${text}"`) } });
  });
});
