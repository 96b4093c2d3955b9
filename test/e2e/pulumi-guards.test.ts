import { join } from 'node:path';
import { Chart } from 'cdk8s';
import { expectJobToOutlive, startJob } from './support/busy-runner';
import { EARLIER_RELEASE } from './support/earlier-release';
import { describeWithBinaries, useStage } from './support/stage';
import { CaCertificate, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import { crdsOf } from '../../src/crds';
import { SCALE_SET } from '../../src/fleet/kinds';
import { DEFAULT_VERSION } from '../../src/upstream/scale-set';
import { selfSigned } from '../cluster/support/certificates';
import { describeWithEngine, Stack } from '../pulumi/engine/stack';
import { ROOT, useScratch } from '../support/paths';

const scratch = useScratch();
const PROJECT = join(__dirname, '..', 'pulumi', 'engine', 'guarded');

describeWithEngine('Pulumi', () =>
  describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'a stack under the guards', () => {
    const stage = useStage({ distrustsGitHub: true });
    const { api, cluster, github } = stage;
    const poolIds = async () => (await api.list(SCALE_SET)).map(({ metadata }) => metadata.uid);
    const scaleSets = () => github.scaleSets.map(({ name }) => name).sort();
    const guards = () => cluster.get('validatingadmissionpolicies,validatingadmissionpolicybindings').items;
    const own = { namespace: 'own', createNamespace: true };
    let stack: Stack;
    const fleet = {};

    const configure = (changes: object) => stack.configure({ fleet: JSON.stringify(Object.assign(fleet, changes)) });
    /** The API server judges a preview too, and a plain `pulumi up` stops if that fails. */
    async function up(changes: object) {
      await configure(changes);
      await stack.run('preview');
      return stack.run('up');
    }

    test('the earlier release installs', async () => {
      // In the stack, the CRDs would slow each update several times over.
      cluster.kubectl(['create', '-f', '-'], [...crdsOf('scale-set')]);
      stack = await Stack.create(PROJECT, scratch(), cluster);
      stack.useLibrary(EARLIER_RELEASE);
      await stack.configure({ token: 'ghp_first' }, '--secret');
      const platform = { poolNamespaces: ['ci', 'moved'] };
      await up({ serverUrl: github.url, ca: github.certificate.cert, platform, pools: { a: {}, b: own } });
      await stage.runnersAre('own', ['b']);
    });

    test('an upgrade replaces and deletes nothing, and a job outlives it', async () => {
      const [finishJob, before] = [await startJob(stage, 'a'), github.scaleSets.map(({ id }) => id)];
      stack.useLibrary(ROOT);
      const { steps } = await up({});
      expect(steps.filter(({ op }) => op !== 'create' && op !== 'update')).toEqual([]);
      expect(guards()).not.toEqual([]);
      await finishJob();
      await stage.isHealthy();
      expect(github.scaleSets.map(({ id }) => id)).toEqual(before);
      await stack.run('refresh');
      expect((await stack.run('up')).steps).toEqual([]);
    });

    test('a new token and a new CA keep the pools and a job', async () => {
      const [finishJob, before] = [await startJob(stage, 'a'), await poolIds()];
      const { cert } = selfSigned('DNS:example.com');
      github.tokens.add('ghp_second');
      await stack.configure({ token: 'ghp_second' }, '--secret');
      await up({ ca: github.certificate.cert + cert });
      github.tokens.delete('ghp_first');
      expect(Object.values(cluster.get('configmap', 'a-ca', '-n', 'ci').data).join()).toContain(cert);
      await finishJob();
      await stage.isHealthy();
      expect(await poolIds()).toEqual(before);
    });

    test.each([
      ['a new runner group', { a: { runnerGroup: 'shop' }, b: own }],
      ['a new name for the same scale set', { a: { name: 'renamed', runsOn: 'a' }, b: own }],
    ])('%s is refused, and the next update mends the stack', async (_, pools) => {
      const before = await poolIds();
      await configure({ pools });
      expect(await stack.attempt('up')).toMatchObject({ failed: true, text: expect.stringMatching(/denied request/) });
      await up({ pools: { a: {}, b: own } });
      expect(await poolIds()).toEqual(before);
      await stage.isHealthy();
    });

    test('a job and the Namespace outlive the pool that made it', async () => {
      cluster.kubectl(['create', 'configmap', 'theirs', '-n', 'own']);
      await expectJobToOutlive(stage, 'b', () => up({ pools: { a: {} } }), 'own');
      expect(scaleSets()).toEqual(['a']);
      expect(cluster.get('namespace', 'own').status.phase).toBe('Active');
      expect(cluster.get('configmap', 'theirs', '-n', 'own')).toBeDefined();
    });

    test('a pool moves to another namespace, and the controller drops the first', async () => {
      const moved = { pools: { a: { namespace: 'moved' } }, platform: { poolNamespaces: ['moved'] } };
      await expectJobToOutlive(stage, 'a', () => up(moved));
      await stage.runnersAre('moved', ['a']);
      expect(scaleSets()).toEqual(['a']);
    });

    test("destroy waits for a job, and stops at the controller while another stack's pool needs it", async () => {
      const theirs = stage.synth(addPoolOfAnotherStack);
      await stage.run('apply', theirs);
      const destroy = async () =>
        expect((await stack.attempt('destroy')).text).toMatch(/denied request.*moved\/theirs/);
      await expectJobToOutlive(stage, 'a', destroy, 'moved');
      expect(cluster.get('deployment', 'arc', '-n', 'arc-systems').metadata.deletionTimestamp).toBeUndefined();
      await stage.run('delete', theirs, '--yes');
    });

    test('destroy then leaves no pool and no guard', async () => {
      await stack.run('destroy');
      await stage.isEmpty();
      expect(guards()).toEqual([]);
    });

    function addPoolOfAnotherStack(chart: Chart) {
      const attributes = { version: DEFAULT_VERSION, namespace: 'arc-systems', serviceAccountName: 'arc' };
      return new RunnerScaleSet(chart, 'theirs', {
        controller: ScaleSetController.fromAttributes(chart, 'Arc', attributes),
        namespace: 'moved',
        github: GitHubScope.organization('acme', { serverUrl: github.url }),
        auth: GitHubAuth.token('ghp_second'),
        caCertificate: CaCertificate.fromPem(github.certificate.cert),
      });
    }
  }),
);
