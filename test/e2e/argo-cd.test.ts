import { useArgoCd } from './support/argo-cd';
import { expectJobToOutlive, startJob } from './support/busy-runner';
import { EARLIER_RELEASE } from './support/earlier-release';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import * as current from '../../src';
import { POD } from '../../src/fleet/kinds';
import { selfSigned } from '../cluster/support/certificates';

const ARGO_CD = ['ARGOCD_BINARY', 'REDIS_BINARY'] as const;

describeWithBinaries([...ARGO_CD, 'ARC_BINARY', 'ARC_LISTENER_BINARY'], 'scale sets under Argo CD', () => {
  const stage = useStage({ distrustsGitHub: true });
  const argo = useArgoCd(stage);
  const { cluster, github } = stage;
  const scaleSets = () => Object.fromEntries(github.scaleSets.map(({ name, id }) => [name, id]));
  const guards = () => cluster.get('validatingadmissionpolicies,validatingadmissionpolicybindings').items;
  const fleet = { library: current, token: 'ghp_first', ca: github.certificate.cert, pools: {} };

  function synth(changes: Partial<typeof fleet>) {
    const { library, token, ca, pools } = Object.assign(fleet, changes);
    return stage.synth((chart) => {
      const controller = new library.ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] });
      for (const [name, props] of Object.entries<object>(pools)) {
        new library.RunnerScaleSet(chart, name, {
          controller,
          namespace: 'ci',
          github: library.GitHubScope.organization('acme', { serverUrl: github.url }),
          auth: library.GitHubAuth.token(token),
          caCertificate: library.CaCertificate.fromPem(ca),
          image: name,
          minRunners: 1,
          ...props,
        });
      }
    });
  }

  test('the earlier release installs', async () => {
    await argo.sync(synth({ library: jest.requireActual(EARLIER_RELEASE), pools: { a: {}, b: {} } }));
    await stage.runnersAre('ci', ['a', 'b']);
  });

  test.each([
    ['an upgrade', { library: current }],
    ['a new token and a new CA', { token: 'ghp_second', ca: fleet.ca + selfSigned('DNS:example.com').cert }],
  ])('a job and the scale sets outlive %s', async (_, changes) => {
    const [finishJob, before] = [await startJob(stage, 'a'), scaleSets()];
    github.tokens.add('ghp_second');
    await argo.sync(synth(changes));
    await finishJob();
    await stage.isHealthy();
    expect(scaleSets()).toEqual(before);
    expect(guards()).not.toEqual([]);
  });

  test('a job outlives the pruning of its pool, which leaves only the CA', async () => {
    await expectJobToOutlive(stage, 'b', () => argo.sync(synth({ pools: { a: {} } }), ['ConfigMap b-ca']));
    expect(Object.keys(scaleSets())).toEqual(['a']);
    cluster.kubectl(['delete', 'configmap', 'b-ca', '-n', 'ci']);
  });

  test('a job outlives a rename, and the new pool has a scale set', async () => {
    const renamed = synth({ pools: { renamed: { runsOn: 'a' } } });
    await expectJobToOutlive(stage, 'a', () => argo.sync(renamed, ['ConfigMap a-ca']));
    await stage.runnersAre('ci', ['renamed']);
    expect(Object.keys(scaleSets())).toEqual(['a']);
  });

  test('a job outlives the deletion of the Application, which leaves only CRDs and Namespaces', async () => {
    await expectJobToOutlive(stage, 'renamed', argo.remove);
    await stage.isEmpty();
    expect(guards()).toEqual([]);
  });
});

describeWithBinaries([...ARGO_CD, 'LEGACY_BINARY', 'GARO_BINARY'], 'legacy and garo pools under Argo CD', () => {
  const { stage, addController } = useLegacyStage();
  const argo = useArgoCd(stage);
  const { github } = stage;

  const synth = (library: typeof current, suffixes: string[], watchNamespaces = ['ci', 'other']) =>
    stage.synth((chart) => {
      const [serverUrl, auth] = [github.url, library.GitHubAuth.token('ghp_first')];
      const legacy = addController(chart, { auth, poolNamespaces: ['ci'] }, library);
      const garo = new library.GaroOperator(chart, 'Garo', { serverUrl, watchNamespaces });
      const pool = (name: string) => ({
        namespace: 'ci',
        image: name,
        github: library.GitHubScope.repository('acme', name, { serverUrl }),
      });
      for (const suffix of suffixes) {
        new library.RunnerDeployment(chart, `legacy-${suffix}`, { ...pool(`legacy-${suffix}`), controller: legacy });
        const settings = { controller: garo, auth, maxRunners: 2, reconciliationPeriod: '2s' };
        new library.GaroRunnerPool(chart, `garo-${suffix}`, { ...pool(`garo-${suffix}`), ...settings });
      }
    });

  test('the earlier release installs, and an upgrade keeps a runner in each pool', async () => {
    for (const library of [jest.requireActual(EARLIER_RELEASE), current]) {
      await argo.sync(synth(library, ['a', 'b']));
      await stage.runnersAre('ci', ['garo-a', 'garo-b', 'legacy-a', 'legacy-b']);
    }
  });

  test('pruned pools leave no pod, and no runner in GitHub', async () => {
    await argo.sync(synth(current, ['a']));
    await stage.until('their pods to go', async () => (await stage.api.list(POD, 'ci')).length === 2);
    expect(github.runners.map(({ scope }) => scope).sort()).toEqual(['repos/acme/garo-a', 'repos/acme/legacy-a']);
  });

  test('the operator gives up a namespace while it has a pool in another', async () => {
    await argo.sync(synth(current, ['a'], ['ci']), ['Namespace other']);
    expect(stage.cluster.get('roles', '-n', 'other').items).toEqual([]);
  });

  test('deleting the Application leaves nothing stuck', async () => {
    await argo.remove();
    await stage.isEmpty();
  });
});
