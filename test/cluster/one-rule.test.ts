import { Chart, Testing } from 'cdk8s';
import { Api } from './support/api';
import { unserved } from './support/objects';
import { cli, findingsOf, succeed, withManifests } from './support/run';
import { GaroOperator, GaroRunnerPool, GitHubAuth, GitHubScope } from '../../src';
import { GARO_POOL } from '../../src/fleet/kinds';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();

function addFleet(chart: Chart) {
  const controller = new GaroOperator(chart, 'Garo', { poolNamespaces: ['ci'], guards: false });
  const [github, auth] = [GitHubScope.organization('acme'), GitHubAuth.token('ghp_a')];
  new GaroRunnerPool(chart, 'Linux', { controller, namespace: 'ci', github, auth, maxRunners: 2 });
}

function addRival(chart: Chart) {
  new GaroOperator(chart, 'Rival', { namespace: 'rival', includeCrds: false, guards: false });
}

function synth(...builds: ((chart: Chart) => void)[]) {
  const chart = Testing.chart();
  for (const build of builds) build(chart);
  return Testing.synth(chart).map(unserved);
}

// Only src/rules/fleet knows that two Deployments watch one pool.
describeWith(['cluster'], 'one rule on a fleet', () => {
  const cluster = useControlPlane();
  const CODE = 'rival-controllers';

  test('is reported by synthesis, check, plan, apply and doctor, under one code', async () => {
    expect(() => synth(addFleet, addRival)).toThrow(`[${CODE}]`);

    const folder = withManifests(scratch(), [...synth(addFleet), ...synth(addRival)]);
    for (const command of ['check', 'plan', 'apply']) {
      const { status, stdout, stderr } = await cli(cluster.env, [command, folder]);
      expect([command, status, stdout + stderr]).toEqual([command, 1, expect.stringContaining(`[${CODE}]`)]);
    }

    await succeed(cluster.env, ['apply', folder, '--allow', CODE]);
    expect(await new Api(cluster).list(GARO_POOL)).toHaveLength(1);
    expect((await findingsOf(cluster.env)).map(({ code }) => code)).toContain(CODE);
  });
});
