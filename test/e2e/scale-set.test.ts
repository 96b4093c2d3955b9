import { describeWithBinaries, useStage } from './support/stage';
import {
  CaCertificate,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  RunnerScaleSetProps,
  ScaleSetController,
} from '../../src';
import { readBundle } from '../../src/cluster/change/manifests';
import { valuesOf } from '../../src/fleet/credentials';
import { LISTENER, NAMESPACE, SECRET } from '../../src/fleet/kinds';
import { identityOf, reference } from '../../src/fleet/objects';
import { secret } from '../cluster/support/objects';
import { freePort } from '../support/free-port';

const BINARIES = ['ARC_BINARY', 'ARC_LISTENER_BINARY'] as const;

/** Waits until the only listener runs with this credential and has opened a session with GitHub. */
async function listenerUses(stage: ReturnType<typeof useStage>, credential: string, since: number) {
  await stage.until('the listener to have the new credential', async () => {
    const configs = (await stage.api.list(SECRET, 'arc-systems')).flatMap(
      (found) => valuesOf(found)['config.json'] ?? [],
    );
    expect(configs).toEqual([expect.stringContaining(credential)]);
    return stage.github.calls.slice(since).some(({ method, path }) => method === 'POST' && path.endsWith('/sessions'));
  });
}

describeWithBinaries([...BINARIES], 'the scale-set controller, watching all namespaces', () => {
  const stage = useStage();
  const { github } = stage;
  let props: Partial<RunnerScaleSetProps> = { image: 'runner:1', containerMode: ContainerMode.kubernetes() };
  let folder: string;

  async function apply(changes: Partial<RunnerScaleSetProps> = {}) {
    props = { ...props, ...changes };
    folder = stage.synth(
      (chart) =>
        new RunnerScaleSet(chart, 'Linux', {
          controller: new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] }),
          namespace: 'ci',
          runsOn: 'Linux_X64',
          runnerLabels: ['large'],
          github: GitHubScope.repository('acme', 'shop', { serverUrl: github.url }),
          auth: GitHubAuth.token('ghp_first'),
          minRunners: 1,
          maxRunners: 3,
          ...props,
        }),
    );
    await stage.run('apply', folder, '--wait');
  }

  test('a pool leads to a scale set in GitHub, a listener and a runner', async () => {
    await apply();
    const [runner] = await stage.runnersAre('ci', ['runner:1']);
    expect(runner.spec.serviceAccountName).toBe('linux-runner');
    expect((await stage.pods('arc-systems')).map(({ spec }) => spec.containers[0].name).sort()).toEqual([
      'listener',
      'manager',
    ]);
    expect(github.scaleSets).toMatchObject([{ name: 'Linux_X64', labels: [{ name: 'Linux_X64' }, { name: 'large' }] }]);
    await stage.isHealthy();
    expect(stage.node.forbiddenRequests).toEqual([]);
  });

  test('jobs add runners, up to the maximum', async () => {
    github.scaleSets[0].jobs = 5;
    await stage.runnersAre('ci', ['runner:1', 'runner:1', 'runner:1']);
    github.scaleSets[0].jobs = 0;
    await stage.runnersAre('ci', ['runner:1']);
  });

  test('a new image reaches new pods', async () => {
    await apply({ image: 'runner:2' });
    await stage.runnersAre('ci', ['runner:2']);
  });

  test('a new token reaches the listener', async () => {
    const since = github.calls.length;
    github.tokens.clear();
    github.tokens.add('ghp_second');
    await apply({ auth: GitHubAuth.token('ghp_second') });
    await listenerUses(stage, 'ghp_second', since);
  });

  test("removing runsOn gives the scale set the pool's name", async () => {
    const [{ id }] = github.scaleSets;
    await apply({ runsOn: undefined });
    await stage.until('the new name', () => (expect(github.scaleSets).toMatchObject([{ id, name: 'linux' }]), true));
  });

  test('no log holds a credential', () => {
    expect(stage.node.log).toContain('Creating a new runner scale set');
    expect(stage.node.log).not.toMatch(/ghp_(first|second)/);
  });

  test('after a change of container mode, pruned as GitOps would, delete leaves nothing stuck', async () => {
    const before = readBundle(folder);
    await apply({ containerMode: ContainerMode.dind() });
    const kept = new Set(readBundle(folder).map(identityOf));
    for (const object of before) if (!kept.has(identityOf(object))) await stage.api.delete(object);
    await stage.until('a runner with Docker', async () => {
      const names = (await stage.pods('ci')).map(({ spec }) => spec.initContainers?.map(({ name }: any) => name));
      return (expect(names).toEqual([expect.arrayContaining(['dind'])]), true);
    });
    await stage.endsCleanly(folder);
  });
});

describeWithBinaries([...BINARIES], 'the scale-set controller in one restricted namespace, with a private CA', () => {
  const stage = useStage({ distrustsGitHub: true });
  const { api, github } = stage;
  const credentials = secret('github', 'ci', {
    github_app_id: String(github.app.appId),
    github_app_installation_id: String(github.app.installationId),
    github_app_private_key: github.app.privateKey,
  });
  let folder: string;
  let listenerAddress: string;

  test('an App, two replicas and extra labels lead to a runner, and the listener publishes metrics', async () => {
    for (const name of ['arc-systems', 'ci']) {
      await api.create({
        ...reference(NAMESPACE, name),
        metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      });
    }
    await api.create(credentials);
    listenerAddress = `127.0.0.1:${await freePort()}`;
    const labelled = { labels: { team: 'shop' } };
    folder = stage.synth(
      (chart) =>
        new RunnerScaleSet(chart, 'Linux', {
          controller: new ScaleSetController(chart, 'Arc', {
            watchNamespace: 'ci',
            replicas: 2,
            metrics: { listenerAddress, podMonitors: false },
          }),
          github: GitHubScope.organization('acme', { serverUrl: github.url }),
          auth: GitHubAuth.fromSecretName('github'),
          caCertificate: CaCertificate.fromPem(github.certificate.cert),
          runnerGroup: 'shop',
          podSecurity: 'restricted',
          objectMetadata: { autoscalingListener: labelled, ephemeralRunnerSet: labelled, ephemeralRunner: labelled },
          image: 'runner:1',
          minRunners: 1,
        }),
    );
    await stage.run('apply', folder, '--wait');
    const [runner] = await stage.runnersAre('ci', ['runner:1']);
    expect(runner.metadata.labels).toMatchObject(labelled.labels);
    expect(await (await fetch(`http://${listenerAddress}/metrics`)).text()).toMatch(/^gha_min_runners\{.*\} 1$/m);
    await stage.isHealthy();
  });

  test('a change inside a named Secret reaches the listener that is deleted, as the manual says', async () => {
    const since = github.calls.length;
    const data = {
      github_token: btoa('ghp_first'),
      github_app_id: null,
      github_app_installation_id: null,
      github_app_private_key: null,
    };
    await api.patch(credentials, { data });
    await api.delete((await api.list(LISTENER))[0]);
    await listenerUses(stage, 'ghp_first', since);
  });

  test('delete leaves nothing stuck, and no request was forbidden', async () => {
    await stage.endsCleanly(folder);
    expect(await api.get(credentials)).toBeDefined();
  });
});
