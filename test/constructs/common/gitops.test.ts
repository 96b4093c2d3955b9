import { App, Chart } from 'cdk8s';
import { CaCertificate, ContainerMode, GitHubAuth, ScaleSetController } from '../../../src';
import { titleOf } from '../../../src/fleet/objects';
import { Api } from '../../cluster/support/api';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { prune, syncOptionsOf } from '../../support/pruning';
import * as legacy from '../legacy/fixtures';
import { find, identities, PEM, synthPool, TOKEN } from '../scale-set/fixtures';

const INLINE = { auth: GitHubAuth.token(TOKEN) };
const WITH_CA = { caCertificate: CaCertificate.fromPem(PEM) };
const OWN_ACCOUNT = { template: { spec: { serviceAccountName: 'own' } } };
const JOB_PODS = { containerMode: ContainerMode.kubernetes({ jobPod: { env: { A: 'a' } } }) };
const SCHEDULED = { minRunnersSchedule: { timeZone: 'UTC', windows: [{ minRunners: 1 }] } };

test.each([
  ['ServerSideApply=true', 'ServerSideApply=true,PruneLast=true', 'ServerSideApply=true,Prune=false'],
  ['Prune=confirm, PruneLast=false', 'Prune=confirm, PruneLast=false', 'Prune=confirm, PruneLast=false'],
])("the user's sync options %j stay, and win", (given, ...expected) => {
  const { objects } = synthPool({ ...INLINE, ...WITH_CA, annotations: { 'argocd.argoproj.io/sync-options': given } });
  expect(['Secret', 'ConfigMap'].map((kind) => syncOptionsOf(find(objects, kind)).join())).toEqual(expected);
});

test("with helmNames, the user's own account is not emitted, whatever its name", () => {
  const template = { spec: { serviceAccountName: 'linux-gha-rs-kube-mode' } };
  expect(identities(synthPool({ helmNames: true, template }).objects)).not.toContain(
    'ServiceAccount ci linux-gha-rs-kube-mode',
  );
});

describeWith(['cluster'], 'pruning on a real API server', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  let pools = 0;

  beforeAll(async () => {
    const platform = new Chart(new App(), 'Platform');
    new ScaleSetController(platform, 'Arc', { poolNamespaces: ['ci'] });
    cluster.apply(platform.toJson());
    await cluster.waitForCrds();
  });

  /** Applies a new pool, changes it, and prunes. */
  async function change(from, to) {
    const name = `pool${++pools}`;
    const [before, after] = [from, to].map((props) => synthPool({ name, ...props }).objects);
    cluster.apply(before);
    cluster.apply(after);
    return { name, left: await prune(api, 'Argo CD', before, after) };
  }

  async function may(account, verb, resource) {
    const review = await api.create({
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SubjectAccessReview',
      spec: { user: `system:serviceaccount:${account}`, resourceAttributes: { namespace: 'ci', verb, resource } },
    });
    return review.status.allowed;
  }

  test.each([
    ['job pods to none', JOB_PODS, {}],
    ['none to job pods', {}, JOB_PODS],
    ["job pods to the user's account", JOB_PODS, { ...JOB_PODS, ...OWN_ACCOUNT }],
  ])('with helmNames, a change from %s leaves nothing, and no spare rights', async (_, from, to) => {
    const { name, left } = await change({ helmNames: true, ...from }, { helmNames: true, ...to });
    expect(left).toEqual([]);
    const accounts = [`${name}-gha-rs-kube-mode`, `${name}-gha-rs-no-permission`, 'own'];
    const allowed = await Promise.all(accounts.map((account) => may(`ci:${account}`, 'create', 'pods')));
    expect(allowed).toEqual([to === JOB_PODS, false, false]);
  });

  test('a job pod and a schedule go at once', async () => {
    expect((await change({ ...JOB_PODS, ...SCHEDULED }, {})).left).toEqual([]);
  });

  test('earlier runners keep the inline credentials, which are pruned after the last wave', async () => {
    const { left } = await change(INLINE, {});
    expect(left).toMatchObject([{ data: { github_token: btoa(TOKEN) } }]);
    expect(syncOptionsOf(left[0])).toEqual(['PruneLast=true']);
  });

  test('what a change of helmNames strands is pruned after the last wave', async () => {
    const { left } = await change({ helmNames: true }, {});
    expect(left.map(syncOptionsOf)).toEqual(Array(6).fill(['PruneLast=true']));
  });

  test('earlier runners keep a CA that was dropped, and the controller may read it', async () => {
    const { name, left } = await change(WITH_CA, {});
    expect(left.map(titleOf)).toEqual([`ConfigMap ci/${name}-ca`]);
    expect(await may('arc-systems:arc', 'get', 'configmaps')).toBe(true);
  });

  test.each(['Argo CD', 'Flux'] as const)("%s spares a CA and a legacy pool's credentials", async (tool) => {
    const objects = [...synthPool(WITH_CA).objects, ...legacy.synthPool(INLINE).objects].filter(({ kind }) =>
      ['ConfigMap', 'Secret'].includes(kind),
    );
    cluster.apply(objects);
    const left = await prune(api, tool, objects, []);
    expect(left.map(titleOf)).toEqual(['ConfigMap ci/linux-ca', 'Secret ci/build-github']);
    expect(left.filter(({ metadata }) => metadata.deletionTimestamp)).toEqual([]);
  });
});
