import { Chart } from 'cdk8s';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import {
  CaCertificate,
  GaroOperator,
  GaroRunnerPool,
  GitHubAuth,
  GitHubScope,
  RunnerDeployment,
  RunnerScaleSet,
  ScaleSetController,
} from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { KubeObject, reference } from '../../src/fleet/objects';
import { findingsOf, paste } from '../cluster/support/run';

type Stage = ReturnType<typeof useStage>;

const AUTH = GitHubAuth.token('ghp_first');

/** What the tests of all three controllers do, to a pool `ci/linux`. */
function actionsOn(stage: Stage) {
  const { api, cluster, github } = stage;
  /** Gives kubectl's complaints. */
  const kubectl = (...args: string[]) =>
    paste(stage.env(), [`kubectl ${args.join(' ')}`]).then(
      () => '',
      (error) => String(error),
    );
  /** Does what `doctor` says of objects on finalizers, until `isDone`. */
  const followDoctor = (isDone: () => Promise<boolean>) =>
    stage.until("doctor's commands to clear the pool", async () => {
      const stuck = (await findingsOf(stage.env())).filter(({ code }) => /stuck-on-finalizer|pod-orphaned/.test(code));
      await paste(
        stage.env(),
        stuck.flatMap(({ commands }) => commands),
      );
      return isDone();
    });
  const hasNoPool = async () =>
    !(await Promise.all([kinds.POD, ...kinds.RUNNER_KINDS].map((kind) => api.list(kind, 'ci')))).flat().length;
  return {
    kubectl,
    followDoctor,
    /** Installs a folder, waits until its guards are in force, and gives the pod of a runner that has a job. */
    async startJob(folder: string) {
      await stage.run('apply', folder);
      const [pod] = await stage.runnersAre('ci', ['runner']);
      github.runners.find(({ name }) => name === pod.metadata.name)!.busy = true;
      const runner = await api.get({ ...pod, ...kinds.EPHEMERAL_RUNNER });
      if (runner) await api.setStatus(runner, { jobRequestId: 1, jobId: 'job' });
      await stage.until('the guards', async () =>
        /holds pool ci\/linux/.test(await kubectl('delete namespace ci --dry-run=server')),
      );
      return pod;
    },
    /** Waits until GitHub has refused to remove the runner, and gives its pod as it is then. */
    async afterRefusal(pod: KubeObject) {
      const { id } = github.runners.find(({ name }) => name === pod.metadata.name)!;
      await stage.until('the controller to try the runner', () =>
        github.calls.some(({ method, path }) => method === 'DELETE' && path.endsWith(`s/${id}`)),
      );
      return api.get(pod);
    },
    /** Waits until the pool and its pods have left the cluster, and its runners GitHub. */
    isGone: () => stage.until('the pool to go', async () => (await hasNoPool()) && !github.runners.length),
    /** kubectl waits until all that it deletes is gone, Namespaces and CRDs too. */
    async removeAll(folder: string) {
      await stage.until('kubectl to delete the rest', async () => {
        const complaints = await kubectl('delete --ignore-not-found --timeout=150s -f', folder);
        // kubectl does not pass over a pool whose CRD it has deleted.
        expect(complaints.split('\n').filter((line) => /Forbidden|timed out/.test(line))).toEqual([]);
        return true;
      });
      expect(cluster.get('crds,validatingadmissionpolicies,validatingadmissionpolicybindings').items).toEqual([]);
      expect(await api.get(reference(kinds.NAMESPACE, 'ci'))).toBeUndefined();
    },
    /** Stops the controller for good, deletes the pool, and does what `doctor` says. */
    async abandon(controller: KubeObject, pool: string) {
      await api.patch(controller, { spec: { replicas: 0 } });
      await stage.until('the controller to stop', async () =>
        (await api.list(kinds.POD, controller.metadata.namespace)).every(({ metadata }) =>
          metadata.name.endsWith('-listener'),
        ),
      );
      github.runners = [];
      expect(await kubectl('delete --wait=false --cascade=foreground -n ci', pool, 'linux')).toBe('');
      await followDoctor(hasNoPool);
    },
  };
}

describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'a scale set under the guards', () => {
  const stage = useStage({ distrustsGitHub: true });
  const { api, github } = stage;
  const { kubectl, startJob, afterRefusal, followDoctor, removeAll, abandon } = actionsOn(stage);
  const common = () => ({
    github: GitHubScope.organization('acme', { serverUrl: github.url }),
    caCertificate: CaCertificate.fromPem(github.certificate.cert),
    ...{ auth: AUTH, image: 'runner', minRunners: 1, createNamespace: true },
  });
  const fleet = () =>
    stage.synth((chart) => {
      const controller = new ScaleSetController(chart, 'Arc');
      new RunnerScaleSet(chart, 'Linux', { controller, namespace: 'ci', ...common() });
    });
  const POOL = reference(kinds.SCALE_SET, 'linux', 'ci');
  const finish = async (pod: KubeObject) => {
    await stage.finishJob(pod.metadata.name, 'ci');
    await stage.until('the pool to go', async () => !(await api.get(POOL)));
    expect([...github.scaleSets, ...github.runners]).toEqual([]);
  };

  test('outlives a deletion in the foreground, untouched', async () => {
    const pod = await startJob(fleet());
    expect(await kubectl('delete autoscalingrunnerset linux -n ci --cascade=foreground --wait=false')).toBe('');
    expect((await afterRefusal(pod)).metadata.deletionTimestamp).toBeUndefined();
    await finish(pod);
  });

  test('of twins in namespaces that the app does not know, the second can be deleted with no harm', async () => {
    const [first, second] = ['shop', 'bank'].map((namespace) =>
      stage.synth((chart: Chart) => {
        const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
        const controller = ScaleSetController.fromAttributes(chart, 'Arc', attributes);
        new RunnerScaleSet(chart, 'Build', { controller, namespace, ...common() });
      }),
    );
    expect(await kubectl('apply -f', first)).toBe('');
    await stage.runnersAre('shop', ['runner']);
    expect(await kubectl('apply -f', second)).toBe('');
    await stage.until('the refusal', () => stage.node.log.includes('pool bank/build stays unregistered'));
    expect(await kubectl('delete autoscalingrunnerset build -n bank')).toBe('');
    expect(github.scaleSets).toMatchObject([{ name: 'build' }]);
    for (const folder of [first, second]) await stage.run('delete', folder, '--yes');
  });

  test('outlives "kubectl delete -f", and a later run removes the rest', async () => {
    const folder = fleet();
    const pod = await startJob(folder);
    expect(await kubectl('delete -f', folder)).toContain('pool ci/linux needs its controller');
    expect((await afterRefusal(pod)).metadata.deletionTimestamp).toBeUndefined();
    await finish(pod);
    await removeAll(folder);
  });

  test('outlives a second run during the job, after which doctor shows how to remove the rest', async () => {
    const folder = fleet();
    const pod = await startJob(folder);
    await kubectl('delete -f', folder);
    await stage.until(
      'an unguarded run',
      async () => !/Forbidden/.test(await kubectl('delete --wait=false --ignore-not-found -f', folder)),
    );
    await stage.until('the pod to be deleted', async () => (await api.get(pod)).metadata.deletionTimestamp);
    await stage.until('the controller to stop', async () => !(await api.list(kinds.POD, 'arc-systems')).length);
    expect(await api.get(pod)).toBeDefined();
    await stage.finishJob(pod.metadata.name, 'ci');
    await followDoctor(async () => !(await api.get(reference(kinds.NAMESPACE, 'ci'))));
    await removeAll(folder);
    // The next pool of this name adopts it.
    expect(github.scaleSets).toMatchObject([{ name: 'linux' }]);
  });

  test('can be removed when its controller is gone for good', async () => {
    const folder = fleet();
    await startJob(folder);
    await abandon(reference(kinds.DEPLOYMENT, 'arc', 'arc-systems'), 'autoscalingrunnerset');
    await removeAll(folder);
  });
});

describeWithBinaries(['GARO_BINARY'], 'a garo pool under the guards', () => {
  const stage = useStage({
    onRunner: ({ GH_ORG, RUNNER_TOKEN }, name) => github.register(`orgs/${GH_ORG}`, name, RUNNER_TOKEN),
  });
  const { api, github } = stage;
  const { kubectl, startJob, afterRefusal, isGone, removeAll, abandon } = actionsOn(stage);
  const fleet = () =>
    stage.synth((chart) => {
      const serverUrl = github.url;
      const controller = new GaroOperator(chart, 'Garo', { namespace: 'garo', serverUrl, poolNamespaces: ['ci'] });
      new GaroRunnerPool(chart, 'Linux', {
        ...{ controller, namespace: 'ci', auth: AUTH, image: 'runner', maxRunners: 1, reconciliationPeriod: '2s' },
        github: GitHubScope.organization('acme', { serverUrl }),
      });
    });
  const finish = async (pod: KubeObject) => {
    expect(await afterRefusal(pod)).toBeDefined();
    github.runners[0].busy = false;
  };

  test('outlives a deletion in the foreground, and leaves nothing behind', async () => {
    const pod = await startJob(fleet());
    expect(await kubectl('delete githubactionrunner linux -n ci --cascade=foreground --wait=false')).toBe('');
    await finish(pod);
    await isGone();
  });

  test('outlives "kubectl delete -f", whose refusal shows how to leave nothing behind', async () => {
    const folder = fleet();
    const pod = await startJob(folder);
    const [, commands] = /pool ci\/linux has pods.*kubectl (patch .*foreground)/.exec(
      await kubectl('delete -f', folder),
    )!;
    expect((await api.get(pod)).metadata.deletionTimestamp).toBeUndefined();
    expect(await kubectl(commands, '--wait=false')).toBe('');
    await finish(pod);
    await isGone();
    await removeAll(folder);
  });

  test('can be removed when its operator is gone for good', async () => {
    const folder = fleet();
    await startJob(folder);
    await abandon(reference(kinds.DEPLOYMENT, 'garo', 'garo'), 'githubactionrunner');
    await removeAll(folder);
  });
});

describeWithBinaries(['LEGACY_BINARY'], 'a legacy pool under the guards', () => {
  const { stage, addController } = useLegacyStage();
  const { github } = stage;
  const { kubectl, startJob, afterRefusal, isGone, removeAll, abandon } = actionsOn(stage);
  const fleet = () =>
    stage.synth((chart) => {
      const controller = addController(chart, { auth: AUTH, createNamespace: false, poolNamespaces: ['ci'] });
      const scope = GitHubScope.organization('acme', { serverUrl: github.url });
      new RunnerDeployment(chart, 'Linux', { controller, namespace: 'ci', github: scope, auth: AUTH, image: 'runner' });
    });
  const finish = async (pod: KubeObject) => {
    expect(await afterRefusal(pod)).toBeDefined();
    await stage.finishJob(pod.metadata.name, 'ci');
    await isGone();
  };

  test('outlives a deletion in the foreground', async () => {
    const pod = await startJob(fleet());
    expect(await kubectl('delete runnerdeployment linux -n ci --cascade=foreground --wait=false')).toBe('');
    await finish(pod);
  });

  test('outlives "kubectl delete -f", and a later run removes the rest', async () => {
    const folder = fleet();
    const pod = await startJob(folder);
    expect(await kubectl('delete -f', folder)).toContain('pool ci/linux needs its controller');
    await finish(pod);
    await removeAll(folder);
  });

  test('can be removed when its controller is gone for good', async () => {
    const folder = fleet();
    await startJob(folder);
    await abandon(reference(kinds.DEPLOYMENT, 'arc', 'arc'), 'runnerdeployment');
    await removeAll(folder);
  });
});
