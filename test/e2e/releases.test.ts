import { Program } from './support/programs';
import { describeWithBinaries, useStage } from './support/stage';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import { valuesOf } from '../../src/fleet/credentials';
import { SECRET } from '../../src/fleet/kinds';
import { DEFAULT_VERSION, EPHEMERAL_RUNNER, LISTENER } from '../../src/upstream/scale-set';
import { freePort } from '../support/free-port';

const BINARIES: Record<string, Program[]> = {
  '0.11.0': ['ARC_0_11_BINARY', 'ARC_0_11_LISTENER_BINARY'],
  '0.12.1': ['ARC_0_12_BINARY', 'ARC_0_12_LISTENER_BINARY'],
  '0.13.1': ['ARC_PREVIOUS_BINARY', 'ARC_PREVIOUS_LISTENER_BINARY'],
  [DEFAULT_VERSION]: ['ARC_BINARY', 'ARC_LISTENER_BINARY'],
  '0.15.0': ['ARC_0_15_BINARY', 'ARC_0_15_LISTENER_BINARY'],
};

// The releases take turns on one control plane, so each one's CRDs are also applied over those of the one before.
describeWithBinaries(BINARIES[DEFAULT_VERSION], 'each release of scale sets', () => {
  const registrations = new Map<string, string>();
  const stage = useStage({ onRunner: (env, pod) => registrations.set(pod, env.ACTIONS_RUNNER_INPUT_JITCONFIG) });
  const { api, github } = stage;
  let listenerAddress: string;
  beforeAll(async () => (listenerAddress = `127.0.0.1:${await freePort()}`));

  async function apply(version: string, token = 'ghp_first') {
    const folder = stage.synth((chart) => {
      const metrics = { listenerAddress, podMonitors: false };
      new RunnerScaleSet(chart, 'Linux', {
        controller: new ScaleSetController(chart, 'Arc', { version, metrics, poolNamespaces: ['ci'] }),
        namespace: 'ci',
        github: GitHubScope.organization('acme', { serverUrl: github.url }),
        auth: GitHubAuth.token(token),
        image: 'runner',
        minRunners: 1,
      });
    });
    await stage.run('apply', folder);
    return folder;
  }

  const theRunner = async () => (await stage.runnersAre('ci', ['runner']))[0];
  const theListener = () =>
    stage.until('a listener', async () =>
      (await stage.pods('arc-systems')).find(({ spec }) => spec.containers[0].name === 'listener'),
    );

  /** Fails the runner's pod, and waits for the next one. */
  async function failPod() {
    const pod = await theRunner();
    const containerStatuses = pod.status.containerStatuses.map((status: object) => ({
      ...status,
      ready: false,
      state: { terminated: { exitCode: 1 } },
    }));
    await api.setStatus(pod, { phase: 'Failed', containerStatuses });
    await stage.until('another pod', async () => (await theRunner()).metadata.uid !== pod.metadata.uid);
    return pod;
  }

  for (const [version, variables] of Object.entries(BINARIES)) {
    describeWithBinaries(variables, version, () => {
      let folder: string;

      test('starts, makes a registered runner, and its listener publishes metrics', async () => {
        folder = await apply(version);
        const { name } = (await theRunner()).metadata;
        const files = JSON.parse(atob(registrations.get(name)));
        expect(JSON.parse(atob(files['.runner'])).AgentName).toBe(name);
        expect(await (await fetch(`http://${listenerAddress}/metrics`)).text()).toMatch(/^gha_min_runners\{.*\} 1$/m);
      });

      test('records a failed pod and makes another', async () => {
        const failed = await failPod();
        const [runner] = await api.list(EPHEMERAL_RUNNER);
        expect(Object.keys(runner.status.failures)).toEqual([failed.metadata.uid]);
      });

      if (version === '0.15.0') {
        test("may edit its listener's pod", async () => {
          const label = 'app.kubernetes.io/part-of';
          await api.patch(await theListener(), { metadata: { labels: { [label]: null } } });
          await stage.until('the label to return', async () => (await theListener()).metadata.labels[label]);
        });

        test('gives new credentials to the listener, and keeps the runner', async () => {
          const [runner, since] = [await theRunner(), github.calls.length];
          github.tokens.add('ghp_second');
          folder = await apply(version, 'ghp_second');
          await stage.until('a session with the new token', async () => {
            const configs = (await api.list(SECRET, 'arc-systems')).flatMap(
              (one) => valuesOf(one)['config.json'] ?? [],
            );
            expect(configs).toEqual([expect.stringContaining('ghp_second')]);
            return github.calls
              .slice(since)
              .some(({ method, path }) => method === 'POST' && path.endsWith('/sessions'));
          });
          expect((await theRunner()).metadata.uid).toBe(runner.metadata.uid);
        });
      }

      test('deletes cleanly, with no forbidden request', () => stage.endsCleanly(folder));
    });
  }

  describeWithBinaries([...BINARIES['0.11.0'], ...BINARIES['0.12.1']], 'from 0.11 to 0.12', () => {
    test("the new controller cannot read a runner's old failures, and works once they are removed", async () => {
      await apply('0.11.0');
      await failPod();
      const folder = await apply('0.12.1');
      await stage.until('the controller to complain', () => stage.node.log.includes('cannot unmarshal bool'));

      const [runner] = await api.list(EPHEMERAL_RUNNER);
      await api.setStatus(runner, { failures: null });
      await stage.until('a new listener', async () => (await api.list(LISTENER))[0].spec.image.endsWith(':0.12.1'));
      await theRunner();
      await stage.endsCleanly(folder);
    });
  });
});
