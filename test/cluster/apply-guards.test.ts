import { App, Chart } from 'cdk8s';
import { Api } from './support/api';
import { createAll } from './support/helm-fleet';
import { garoPool, openCrd, runnerDeployment, secret } from './support/objects';
import { asReleased } from './support/released';
import { cli, paste, planAgainstCluster, succeed, withManifests } from './support/run';
import { shimKubectl } from './support/shim';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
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
      expect(stderr).toMatch(
        /warning: \[version-waiting\] .* up\/theirs: [^]*may not delete pools\n.*Apply the controllers/,
      );
      expect(stderr).not.toContain('Stop');
    });

    test('after which a pool of any version applies', async () => {
      expect((await apply(at('0.12.1', 'theirs').pools)).stderr).toContain(
        '[version-waiting] AutoscalingRunnerSet up/theirs',
      );
    });
  });

  describe('one scale set, one pool', () => {
    const old = fleet('one', { old: { runsOn: 'linux' } });
    const twin = fleet('two', { renamed: { runsOn: 'Linux', github: GitHubScope.organization('ONE') } });
    beforeAll(() => void cluster.apply(old.all));

    test('a second pool is refused, in another namespace too', async () => {
      expect(await refusal(twin.all)).toMatch(/one\/old, AutoscalingRunnerSet two\/renamed: They share .* name: 'old'/);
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

    async function verdictOn(objects: any[], KUBECONFIG = cluster.kubeconfig) {
      const { unsafe, notes } = await planAgainstCluster({ ...cluster.env, KUBECONFIG }, folderOf(objects));
      const problems = unsafe.filter(({ code }) => code === 'pod-refused').map(({ problem }) => problem);
      return { problems, warnings: notes.filter((note) => note.includes('pods of')) };
    }
    beforeAll(async () => {
      cluster.apply(withLevel(inBase({}).platform, 'baseline'));
      // No controller manager runs here to make it, and a dry run needs some account.
      await api.create(reference(kinds.SERVICE_ACCOUNT, 'default', 'base'));
      await api.create(secret('github', 'base', { token: 'ghp_a' }));
    });

    test('of each controller and each role are judged before any change', async () => {
      const messages = await refusal([
        ...inBase({
          good: { containerMode: ContainerMode.kubernetes({ jobPod: template({ nodeSelector: { a: 'b' } }) }) },
          docker: { containerMode: ContainerMode.dind() },
          listens: { listenerTemplate: { spec: { priorityClassName: 'absent' } } },
          hooks: { containerMode: ContainerMode.kubernetes({ jobPod: template({ runtimeClassName: 'gvisor' }) }) },
        }).pools,
        runnerDeployment('legacy', 'base'),
        runnerDeployment('good-legacy', 'base', template({ dockerEnabled: false })),
        { ...reference(kinds.RUNNER_SET, 'set', 'base'), spec: { dockerdWithinRunnerContainer: true, template: {} } },
        garoPool('garo', 'base', {
          podTemplateSpec: { spec: { hostPID: true, containers: [{ name: 'runner', image: 'a' }] } },
        }),
      ]);
      for (const problem of [
        /\[pod-security\] AutoscalingRunnerSet base\/docker: Its runner pods/,
        /PriorityClass absent: .* needed by AutoscalingRunnerSet base\/listens/,
        /RuntimeClass gvisor: .* needed by AutoscalingRunnerSet base\/hooks/,
        /\[pod-security\] RunnerDeployment base\/legacy: .*\[docker\]/,
        /\[pod-security\] RunnerSet base\/set: .*\[runner\]/,
        /\[pod-security\] GithubActionRunner base\/garo: .*hostPID/,
      ]) {
        expect(messages).toMatch(problem);
      }
      expect(messages).not.toMatch(/- .*good/);
    });

    test('in a namespace that the folder brings: a missing class and Pod Security stop everything', async () => {
      const urgent = template({ priorityClassName: 'ci' });
      expect(await refusal(fleet('new', { a: urgent }).all)).toContain('PriorityClass ci: It does not exist');

      const { all } = fleet('new', { a: { ...urgent, containerMode: ContainerMode.dind() } });
      expect(await refusal([priorityClass, ...withLevel(all, 'baseline')])).toContain('[pod-security]');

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

    test('in a new namespace, that policy is met once the namespace is there, and before any pool is', async () => {
      const { all } = fleet('later', { a: { image: 'i-277' } });
      const { status, stderr } = await cli(cluster.env, ['apply', folderOf(all)]);
      expect({ status, stderr }).toEqual({
        status: 1,
        stderr: expect.stringMatching(/no pool was applied[^]*not that image/),
      });
      expect(await api.list(kinds.SCALE_SET, 'later')).toEqual([]);
    });

    test('a full quota, and a user who may not create pods, get a warning', async () => {
      const hard = { pods: '1' };
      const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'full', namespace: 'base' } };
      await api.setStatus(await api.create({ ...quota, spec: { hard } }), { hard, used: hard });
      const pools = [garoPool('a', 'base')];
      expect(await verdictOn(pools)).toEqual({
        problems: [],
        warnings: [expect.stringContaining('A quota has no room')],
      });

      const writing = ['--verb=get,create', '--resource=githubactionrunners,secrets', '-n', 'base'];
      cluster.kubectl(['create', 'role', 'pools', ...writing]);
      cluster.kubectl([
        'create',
        'rolebinding',
        'pools',
        '--role=pools',
        '--serviceaccount=default:default',
        '-n',
        'base',
      ]);
      const { status } = await api.post(reference(kinds.SERVICE_ACCOUNT, 'default', 'default'), 'token', { spec: {} });
      expect(await verdictOn(pools, cluster.kubeconfigFor(status.token))).toEqual({
        problems: [],
        warnings: [expect.stringContaining('You may not create pods in namespace base')],
      });
    });
  });
});
