import { describeWithBinaries, useStage } from './support/stage';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import { find, synthController } from '../constructs/scale-set/fixtures';
import { panelQueriesOf, rulesOf } from '../constructs/scale-set/monitoring';
import { freePort } from '../support/free-port';

describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'alerts and the dashboard', () => {
  const stage = useStage();

  test('use only metrics and labels that the real controller and listener have', async () => {
    const { objects } = synthController({ metrics: { alerts: {}, dashboard: {} } });
    const queries = [...rulesOf(objects).map(({ expr }) => expr), ...panelQueriesOf(objects)].join(' ');
    const listenerAddress = `127.0.0.1:${await freePort()}`;
    const folder = stage.synth((chart) => {
      const metrics = { listenerAddress, podMonitors: false };
      new RunnerScaleSet(chart, 'Linux', {
        controller: new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'], metrics }),
        namespace: 'ci',
        github: GitHubScope.organization('acme', { serverUrl: stage.github.url }),
        auth: GitHubAuth.token('ghp_first'),
        image: 'runner:1',
        minRunners: 1,
        maxRunners: 3,
      });
    });
    await stage.run('apply', folder);
    const [runner] = await stage.runnersAre('ci', ['runner:1']);
    const times = { scaleSetAssignTime: '2026-01-01T00:00:00Z', runnerAssignTime: '2026-01-01T00:00:09Z' };
    const job = { ...times, runnerName: runner.metadata.name, runnerRequestId: 1, jobId: 'job' };
    Object.assign(stage.github.scaleSets[0], {
      jobs: 1,
      messages: [
        { ...job, messageType: 'JobStarted' },
        { ...job, messageType: 'JobCompleted', finishTime: '2026-01-01T00:01:00Z', result: 'succeeded' },
      ],
    });

    const pods = await stage.pods('arc-systems');
    const [listener, manager] = ['listener', 'manager'].map((name) =>
      pods.find(({ spec }) => spec.containers[0].name === name),
    );
    const addresses = [listenerAddress, `127.0.0.1:${stage.node.portOf(manager, 8080)}`];
    const scraped = await stage.until('every metric', async () => {
      const pages = await Promise.all(
        addresses.map(async (address) => (await fetch(`http://${address}/metrics`)).text()),
      );
      const text = pages.join('\n');
      expect(queries.match(/gha_\w+/g)!.filter((name) => !text.includes(`\n${name}{`))).toEqual([]);
      return text;
    });
    expect(scraped).toMatch(/^gha_completed_jobs_total\{.*job_result="succeeded"/m);
    expect(scraped).toMatch(/^gha_job_startup_duration_seconds_bucket\{.*le="/m);
    expect(scraped).toMatch(/^gha_controller_failed_ephemeral_runners\{.*\bname="linux",namespace="ci"/m);

    const discovered = Object.entries(listener.metadata.labels).map(([key, value]) => [
      `__meta_kubernetes_pod_label_${key.replace(/\W/g, '_')}`,
      value,
    ]);
    const { relabelings } = find(objects, 'PodMonitor', 'arc-listeners').spec.podMetricsEndpoints[0];
    expect(relabelings.map(({ sourceLabels }) => Object.fromEntries(discovered)[sourceLabels[0]])).toEqual([
      'linux',
      'ci',
    ]);
  });
});
