import { createHmac } from 'node:crypto';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries } from './support/stage';
import {
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerDeployment,
  RunnerScaling,
  RunnerSet,
  WebhookSecret,
} from '../../src';
import { runnerDeployment } from '../cluster/support/objects';

describeWithBinaries(
  ['LEGACY_BINARY', 'LEGACY_WEBHOOK_SERVER_BINARY'],
  'the legacy controller, watching all namespaces',
  () => {
    const { stage, addController } = useLegacyStage();
    const { api, github } = stage;
    let folder: string;

    async function apply(tag: number, token: string) {
      const server = { serverUrl: github.url };
      folder = stage.synth((chart) => {
        const webhookServer = { secret: WebhookSecret.fromValue('signing-secret') };
        const common = {
          controller: addController(chart, { auth: GitHubAuth.token(token), poolNamespaces: ['ci'], webhookServer }),
          namespace: 'ci',
        };
        new RunnerDeployment(chart, 'Build', {
          ...common,
          github: GitHubScope.organization('acme', server),
          image: `build:${tag}`,
          runnerLabels: ['build'],
          containerMode: ContainerMode.dind({ mtu: 1400 }),
          scaling: RunnerScaling.auto({ minRunners: 1, maxRunners: 2, webhook: {} }),
        });
        new RunnerSet(chart, 'Cached', {
          ...common,
          github: GitHubScope.repository('acme', 'shop', server),
          auth: GitHubAuth.app(github.app),
          image: `cached:${tag}`,
        });
      });
      await stage.run('apply', folder);
    }

    // A RunnerSet's pod can register only with the token that the pod webhook injects.
    test('both kinds of pool lead to registered runners', async () => {
      await apply(1, 'ghp_first');
      const pods = await stage.runnersAre('ci', ['build:1', 'cached:1']);
      expect(pods.map(({ spec }) => spec.containers.map(({ name }: any) => name))).toEqual([
        ['runner', 'docker'],
        ['runner'],
      ]);
      expect(github.runners.map(({ scope }) => scope).sort()).toEqual(['orgs/acme', 'repos/acme/shop']);
      await stage.isHealthy();
    });

    test('no log holds a registration token', async () => {
      const variables = (await stage.pods('ci')).flatMap(({ spec }) => spec.containers[0].env);
      const tokens = variables.filter(({ name }) => name === 'RUNNER_TOKEN').map(({ value }) => value);
      expect(tokens).toHaveLength(2);
      expect(stage.node.log).toContain('Created runner pod');
      expect(tokens.filter((token) => stage.node.log.includes(token))).toEqual([]);
    });

    test("the controller's own webhook refuses a pool with two scopes", async () => {
      const pool = runnerDeployment('both', 'ci', {
        template: { spec: { organization: 'acme', repository: 'acme/shop' } },
      });
      await expect(api.create(pool)).rejects.toThrow(
        /admission webhook .*validate.runnerdeployment.actions.summerwind.dev.* denied/,
      );
    });

    test('a new image reaches new pods, and a new token the controller', async () => {
      github.tokens.delete('ghp_first');
      github.tokens.add('ghp_second');
      await apply(2, 'ghp_second');
      await stage.runnersAre('ci', ['build:2', 'cached:2']);
    });

    test('a signed workflow_job event adds a runner, and a wrongly signed one is refused', async () => {
      const port = stage.node.portBehind(
        await api.get({
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { name: 'arc-github-webhook-server', namespace: 'arc' },
        }),
      );
      const body = JSON.stringify({
        action: 'queued',
        workflow_job: { id: 1, labels: ['self-hosted', 'linux', 'build'] },
        repository: { name: 'docs', owner: { login: 'acme', type: 'Organization' } },
      });
      const deliver = async (key: string) => {
        const signature = `sha256=${createHmac('sha256', key).update(body).digest('hex')}`;
        const headers = {
          'content-type': 'application/json',
          'x-github-event': 'workflow_job',
          'x-hub-signature-256': signature,
        };
        return (await fetch(`http://127.0.0.1:${port}/`, { method: 'POST', headers, body })).text();
      };
      expect(await deliver('another-secret')).toContain('signature check failed');
      expect(await deliver('signing-secret')).toBe('scaled build by 1');
      await stage.runnersAre('ci', ['build:2', 'build:2', 'cached:2']);
    });

    test('delete leaves nothing stuck, and no request was forbidden', async () => {
      await stage.endsCleanly(folder);
    });
  },
);

describeWithBinaries(
  ['LEGACY_BINARY'],
  'the legacy controller in one namespace, with an App and the status hook',
  () => {
    const { stage, addController } = useLegacyStage();
    const { github } = stage;
    let folder: string;

    test('pools in Kubernetes mode get runners, and a busy one makes its pool grow', async () => {
      folder = stage.synth((chart) => {
        const controller = addController(chart, {
          auth: GitHubAuth.app(github.app),
          watchNamespace: 'ci',
          statusUpdateHook: true,
        });
        const common = { controller, github: GitHubScope.organization('acme', { serverUrl: github.url }) };
        const containerMode = ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } });
        new RunnerDeployment(chart, 'Polled', {
          ...common,
          image: 'polled',
          scaling: RunnerScaling.auto({ maxRunners: 2, percentageBusy: {} }),
        });
        new RunnerDeployment(chart, 'Pods', { ...common, image: 'pods', containerMode });
        new RunnerSet(chart, 'Set', { ...common, image: 'set', containerMode });
      });
      await stage.run('apply', folder);
      await stage.runnersAre('ci', ['pods', 'polled', 'set']);
      await stage.isHealthy();
      github.runners.find(({ name }) => name.startsWith('polled'))!.busy = true;
      await stage.runnersAre('ci', ['pods', 'polled', 'polled', 'set']);
    });

    test('delete waits for the running job, and then leaves nothing stuck', async () => {
      const deletion = stage.run('delete', folder, '--yes');
      await stage.runnersAre('ci', ['polled']);
      const [working] = github.runners;
      expect(github.runners).toEqual([expect.objectContaining({ busy: true })]);
      await stage.finishJob(working.name, 'ci');
      await deletion;
      await stage.isEmpty();
      expect(stage.node.forbiddenRequests).toEqual([]);
    });
  },
);
