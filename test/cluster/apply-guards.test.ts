import { App, Chart } from 'cdk8s';
import { Api } from './support/api';
import { createAll } from './support/helm-fleet';
import { garoPool, openCrd, runnerDeployment, secret } from './support/objects';
import { asReleased } from './support/released';
import { cli, paste, succeed, withManifests } from './support/run';
import { shimKubectl } from './support/shim';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import { checkPods } from '../../src/cluster/change/trials/pods';
import { Cluster } from '../../src/cluster/client/cluster';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { eventually, useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
const ENFORCE = 'pod-security.kubernetes.io/enforce';

/** A controller that watches one namespace and runs in `home`, and its pools by their ids. */
function fleet(namespace: string, pools: Record<string, object>, version = '0.14.2', home = namespace) {
  const app = new App();
  const [platform, team] = ['Platform', 'Team'].map((id) => new Chart(app, id, { namespace }));
  const controller = new ScaleSetController(platform, 'Arc', {
    version,
    namespace: home,
    watchNamespace: namespace,
    includeCrds: false,
  });
  for (const [id, props] of Object.entries(pools)) {
    const github = GitHubScope.organization(namespace);
    new RunnerScaleSet(team, id, { controller, github, auth: GitHubAuth.token('ghp_a'), ...props });
  }
  return { platform: platform.toJson(), pools: team.toJson(), all: [...platform.toJson(), ...team.toJson()] };
}

describeWith(['cluster'], 'apply and delete', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const apply = (objects: object[]) => succeed(cluster.env, ['apply', folderOf(objects)]);

  async function refusal(objects: object[], ...command: string[]) {
    const { env, changes } = shimKubectl(cluster);
    const { status, stderr } = await cli(env, [...(command.length ? command : ['apply']), folderOf(objects)]);
    expect({ status, changes: changes(), stderr }).toMatchObject({ status: 1, changes: [] });
    return stderr;
  }

  beforeAll(async () => {
    await createAll(api, [
      ...kinds.POOL_KINDS.map((kind) => openCrd(kind)),
      reference(kinds.SERVICE_ACCOUNT, 'default', 'default'),
    ]);
    await cluster.waitForCrds();
  });

  describe('an upgrade from a controller that may delete pools', () => {
    const at = (version: string, ...ids: string[]) =>
      fleet('up', Object.fromEntries(ids.map((id) => [id, {}])), version);
    const binding = {
      ...reference(kinds.ROLE_BINDING, 'generous', 'up'),
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'arc' }],
    };
    beforeAll(() => void cluster.apply(asReleased(at('0.13.1', 'ours', 'theirs').all)));

    test('refuses pools that go first', async () => {
      expect(await refusal(at('0.14.2', 'theirs').pools)).toContain('would delete AutoscalingRunnerSet up/theirs');
    });

    test('stops the controller if another binding keeps that right', async () => {
      await api.create(binding);
      const { stdout } = await succeed(cluster.env, [
        'apply',
        folderOf(at('0.14.2', 'ours', 'theirs').all),
        '--dry-run',
      ]);
      await api.delete(binding);
      expect(stdout).toMatch(/^1\. Stop Deployment up\/arc/m);
    });

    test('otherwise takes the right away, stops nothing, and lets other pools wait', async () => {
      const { stderr } = await apply(at('0.14.2', 'ours').all);
      expect(stderr).toMatch(/warning: .* up\/theirs \(0.13.1\)[^]*may not delete pools\n.*Apply the controllers/);
      expect(stderr).not.toContain('Stop');
    });

    test('after which a pool of any version applies', async () => {
      expect((await apply(at('0.12.1', 'theirs').pools)).stderr).toContain(
        'leaves alone AutoscalingRunnerSet up/theirs',
      );
    });
  });

  describe('one scale set, one pool', () => {
    const old = fleet('one', { old: { runsOn: 'linux' } });
    const twin = fleet('two', { renamed: { runsOn: 'Linux', github: GitHubScope.organization('ONE') } });
    beforeAll(() => void cluster.apply(old.all));

    test('a second pool is refused, in another namespace too', async () => {
      expect(await refusal(twin.all)).toMatch(/one\/old, AutoscalingRunnerSet two\/renamed would share .* name: 'old'/);
    });

    test('an edit of the runner group is refused', async () => {
      expect(await refusal(fleet('one', { old: { runsOn: 'linux', runnerGroup: 'shop' } }).pools)).toContain(
        'changes its runnerGroup from default to shop',
      );
    });

    test('delete refuses a shared scale set, until the printed command has run', async () => {
      cluster.apply(twin.all);
      const [command] = /kubectl patch.*/.exec(await refusal(old.pools, 'delete', '--yes'))!;
      await paste(cluster.env, [command]);
      await succeed(cluster.env, ['delete', folderOf(old.pools), '--yes']);
      expect(await api.list(kinds.SCALE_SET, 'one')).toEqual([]);
    });
  });

  describe('pods', () => {
    const inBase = (pools: Record<string, object>) => fleet('base', pools, undefined, 'base-system');
    const template = (spec: object) => ({ template: { spec } });
    const withLevel = (objects: any[], level: string) =>
      objects.map((object) =>
        object.kind === 'Namespace'
          ? { ...object, metadata: { ...object.metadata, labels: { [ENFORCE]: level } } }
          : object,
      );
    const priorityClass = {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'ci' },
      value: 1,
    };

    async function verdictOn(objects: any[], kubeconfig = cluster.kubeconfig) {
      const verdict = { problems: [], warnings: [] };
      await checkPods(await Cluster.connect({ kubeconfig, timeout: 120 }), objects, verdict);
      return verdict;
    }
    const path = process.env.PATH;
    beforeAll(async () => {
      process.env.PATH = cluster.env.PATH;
      cluster.apply(withLevel(inBase({}).platform, 'baseline'));
      // No controller manager runs here to make it, and a dry run needs some account.
      await api.create(reference(kinds.SERVICE_ACCOUNT, 'default', 'base'));
      await api.create(secret('github', 'base', { token: 'ghp_a' }));
    });
    afterAll(() => void (process.env.PATH = path));

    test('of each controller and each role are judged before any change', async () => {
      const messages = await refusal([
        ...inBase({
          good: { containerMode: ContainerMode.kubernetes({ jobPod: template({ nodeSelector: { a: 'b' } }) }) },
          docker: { containerMode: ContainerMode.dind() },
          listens: { listenerTemplate: { spec: { priorityClassName: 'absent' } } },
          hooks: { containerMode: ContainerMode.kubernetes({ jobPod: template({ runtimeClassName: 'gvisor' }) }) },
        }).pools,
        runnerDeployment('legacy', 'base'),
        runnerDeployment(
          'good-legacy',
          'base',
          template({ dockerEnabled: false, volumeMounts: [{ name: 'work', mountPath: '/w' }] }),
        ),
        { ...reference(kinds.RUNNER_SET, 'set', 'base'), spec: { dockerdWithinRunnerContainer: true, template: {} } },
        garoPool('garo', 'base', {
          podTemplateSpec: { spec: { hostPID: true, containers: [{ name: 'runner', image: 'a' }] } },
        }),
      ]);
      for (const problem of [
        /runner pods of AutoscalingRunnerSet base\/docker: violates PodSecurity/,
        /listener pods of AutoscalingRunnerSet base\/listens: no PriorityClass with name absent/,
        /job pods of AutoscalingRunnerSet base\/hooks: .*RuntimeClass "gvisor" not found/,
        /RunnerDeployment base\/legacy: violates PodSecurity .*"docker"/,
        /RunnerSet base\/set: violates PodSecurity .*"runner"/,
        /GithubActionRunner base\/garo: violates PodSecurity .*hostPID/,
      ]) {
        expect(messages).toMatch(problem);
      }
      expect(messages).not.toMatch(/refuse .*good/);
    });

    test('in a namespace that the folder brings: a missing class stops everything, Pod Security the pools', async () => {
      const urgent = template({ priorityClassName: 'ci' });
      expect(await refusal(fleet('new', { a: urgent }).all)).toContain('no PriorityClass with name ci');

      const { all } = fleet('new', { a: { ...urgent, containerMode: ContainerMode.dind() } });
      const { status, stderr } = await cli(cluster.env, [
        'apply',
        folderOf([priorityClass, ...withLevel(all, 'baseline')]),
      ]);
      expect({ status, stderr }).toEqual({
        status: 1,
        stderr: expect.stringMatching(/no pool was applied[^]*PodSecurity/),
      });
      expect(await api.list(kinds.SCALE_SET, 'new')).toEqual([]);

      await apply([priorityClass, ...withLevel(all, 'privileged')]);
      expect(await api.list(kinds.SCALE_SET, 'new')).toHaveLength(1);
    });

    test('an admission policy refuses the one pool in 300 that breaks it', async () => {
      const policy = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'images' } };
      const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
      const validations = [
        { expression: "object.spec.containers.all(c, c.image != 'i-277')", message: 'not that image' },
      ];
      cluster.apply([
        { ...policy, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints: { resourceRules }, validations } },
        {
          ...policy,
          kind: 'ValidatingAdmissionPolicyBinding',
          spec: { policyName: 'images', validationActions: ['Deny'] },
        },
      ]);
      const pools = Array.from({ length: 300 }, (_, index) =>
        runnerDeployment(`p-${index}`, 'base', template({ dockerEnabled: false, image: `i-${index}` })),
      );
      await eventually('the policy', async () => (await verdictOn([pools[277]])).problems.length);
      expect((await verdictOn(pools)).problems).toEqual([
        expect.stringMatching(/of RunnerDeployment base\/p-277: ValidatingAdmissionPolicy .*not that image/),
      ]);
    });

    test('a full quota, and a user who may not create pods, get a warning', async () => {
      const hard = { pods: '1' };
      const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'full', namespace: 'base' } };
      await api.setStatus(await api.create({ ...quota, spec: { hard } }), { hard, used: hard });
      const pools = [garoPool('a', 'base')];
      expect(await verdictOn(pools)).toEqual({
        problems: [],
        warnings: [expect.stringContaining('a quota has no room')],
      });

      const { status } = await api.post(reference(kinds.SERVICE_ACCOUNT, 'default', 'default'), 'token', { spec: {} });
      expect(await verdictOn(pools, cluster.kubeconfigFor(status.token))).toEqual({
        problems: [],
        warnings: [expect.stringContaining('you may not create pods in namespace base')],
      });
    });
  });
});
