import { describeWithBinaries, useStage } from './support/stage';
import {
  ContainerMode,
  GaroOperator,
  GaroOperatorProps,
  GaroRunnerPool,
  GaroRunnerPoolProps,
  GitHubAuth,
  GitHubScope,
} from '../../src';
import { NAMESPACE } from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { secret } from '../cluster/support/objects';
import { findingsOf } from '../cluster/support/run';

describeWithBinaries(['GARO_BINARY'], 'the garo operator', () => {
  const stage = useStage({
    onRunner: ({ GH_ORG, GH_REPO, RUNNER_TOKEN }, name) =>
      github.register(GH_REPO ? `repos/${GH_ORG}/${GH_REPO}` : `orgs/${GH_ORG}`, name, RUNNER_TOKEN),
  });
  const { api, github } = stage;
  let folder: string;

  async function apply(operator: GaroOperatorProps, pool: Partial<GaroRunnerPoolProps>) {
    const serverUrl = github.url;
    folder = stage.synth(
      (chart) =>
        new GaroRunnerPool(chart, 'Linux', {
          controller: new GaroOperator(chart, 'Garo', { namespace: 'garo', serverUrl, ...operator }),
          namespace: 'ci',
          github: GitHubScope.organization('acme', { serverUrl }),
          maxRunners: 3,
          reconciliationPeriod: '2s',
          ...pool,
        }),
    );
    await stage.run('apply', folder);
  }

  describe('watching all namespaces, with a token', () => {
    const withImage = (image: string) =>
      apply(
        { poolNamespaces: ['ci'] },
        { image, minRunners: 3, auth: GitHubAuth.token('ghp_first'), containerMode: ContainerMode.dind() },
      );

    test('a pool leads to registered runners', async () => {
      await withImage('runner:1');
      const pods = await stage.runnersAre('ci', ['runner:1', 'runner:1', 'runner:1']);
      expect(github.runners.map(({ name }) => name).sort()).toEqual(pods.map(({ metadata }) => metadata.name));
      await stage.isHealthy();
    });

    test('a new image reaches new pods through roll, and a busy runner finishes first', async () => {
      await withImage('runner:2');
      expect(await findingsOf(stage.env())).toMatchObject([
        { code: 'pod-stale', cause: expect.stringContaining('3 pods') },
      ]);
      const working = Object.assign(github.runners[1], { busy: true });
      expect((await stage.run('roll', 'linux', '-n', 'ci')).stdout).toContain(`${working.name} busy`);
      await stage.runnersAre('ci', ['runner:1', 'runner:2', 'runner:2']);

      working.busy = false;
      await stage.run('roll', 'linux', '-n', 'ci');
      await stage.runnersAre('ci', ['runner:2', 'runner:2', 'runner:2']);
      await stage.isHealthy();
    });

    test('doctor shows that GitHub rejects the token, until it is accepted again', async () => {
      github.tokens.delete('ghp_first');
      const finding = await stage.until('a finding', async () => (await findingsOf(stage.env()))[0]);
      expect(finding).toMatchObject({ code: 'pool-failing', cause: expect.stringContaining('401 Bad credentials') });
      github.tokens.add('ghp_first');
      await stage.isHealthy();
    });

    test('delete leaves nothing stuck, and no request was forbidden', () => stage.endsCleanly(folder));
  });

  describe.each([
    ['github_app_id', 'github_app_private_key', ['ci']],
    ['GITHUB_APP_INTEGRATION_ID', 'GITHUB_APP_PRIVATE_KEY', ['ci', 'spare']],
  ])('with an App under the keys %s and %s, watching %j', (idKey, privateKey, watchNamespaces) => {
    const name = `app-${watchNamespaces.length}`;
    const withImage = (image: string) =>
      apply(
        { watchNamespaces, auth: GitHubAuth.fromSecretName(name) },
        { image, github: GitHubScope.repository('acme', 'shop', { serverUrl: github.url }) },
      );

    test('a pool gets a runner, rolls and is deleted', async () => {
      if (!(await api.get(reference(NAMESPACE, 'garo')))) await api.create(reference(NAMESPACE, 'garo'));
      await api.create(
        secret(name, 'garo', { [idKey]: String(github.app.appId), [privateKey]: github.app.privateKey }),
      );
      await withImage('runner:1');
      await stage.runnersAre('ci', ['runner:1']);
      await withImage('runner:2');
      await stage.run('roll', 'linux', '-n', 'ci');
      await stage.runnersAre('ci', ['runner:2']);
      await stage.endsCleanly(folder);
    });
  });
});
