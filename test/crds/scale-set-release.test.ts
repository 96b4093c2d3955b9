import { App, Chart } from 'cdk8s';
import { RunnerCrds } from '../../src';
import { reference } from '../../src/fleet/objects';
import { DEFAULT_VERSION, EPHEMERAL_RUNNER, EPHEMERAL_RUNNER_SET } from '../../src/upstream/scale-set';
import { Api } from '../cluster/support/api';
import { eventually, useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';

describeWith(['cluster'], "each release's CRDs, applied over those of the one before", () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const spec = { githubConfigUrl: 'https://github.com/acme', githubConfigSecret: 'github', runnerScaleSetId: 1 };
  const runner = reference(EPHEMERAL_RUNNER, 'runner', 'default');

  async function install(version: string) {
    const chart = new Chart(new App(), 'Crds');
    new RunnerCrds(chart, 'Crds', { version });
    cluster.apply(chart.toJson());
    await cluster.waitForCrds();
  }

  /** The API server takes a moment to use a changed schema. */
  const stores = (object: any, status: object) =>
    eventually('the status to be stored', async () => {
      await api.setStatus(object, status);
      return (expect((await api.get(object)).status).toMatchObject(status), true);
    });

  test('0.11 stores a failure as a boolean, and a registration', async () => {
    await install('0.11.0');
    await api.create({ ...runner, spec });
    await stores(runner, { failures: { first: true }, runnerJITConfig: 'registration' });
  });

  test('0.12 lets both controllers write to that runner', async () => {
    await install('0.12.1');
    await stores(runner, { failures: { second: true, third: '2026-01-01T00:00:00Z' } });
  });

  test('0.13 keeps the registration', async () => {
    await api.setStatus(runner, { failures: null });
    await install('0.13.1');
    await stores(runner, { jobId: 'job' });
    expect((await api.get(runner)).status.runnerJITConfig).toBe('registration');
  });

  test('0.15 keeps its own fields, and those that we do not know at any depth', async () => {
    await install(DEFAULT_VERSION);
    await install('0.15.0');
    const set = reference(EPHEMERAL_RUNNER_SET, 'set', 'default');
    const pod = { schedulingGroup: { podGroupName: 'a' }, containers: [{ name: 'runner', somethingNew: 1 }] };
    const wanted = { patchID: 1, actionableRevision: 2, somethingNew: 3, ephemeralRunnerSpec: { ...spec, spec: pod } };
    await api.create({ ...set, spec: { patchID: 0 } });
    await eventually('the spec to be stored', async () => {
      await api.patch(set, { spec: wanted });
      return (expect((await api.get(set)).spec).toEqual(wanted), true);
    });
    await stores(set, { appliedActionableRevision: 2, somethingNew: 3, phase: 'Running' });
    expect(cluster.kubectl(['get', 'ephemeralrunnersets'])).toMatch(/PHASE\n.*Running/);
  });
});
