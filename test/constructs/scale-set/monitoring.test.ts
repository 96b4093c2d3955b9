import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { find, synthController, synthPool } from './fixtures';
import { dashboardOf, panelQueriesOf, rulesOf } from './monitoring';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../../src';
import { describeWith } from '../../support/needs';
import { ROOT, useScratch } from '../../support/paths';

const scratch = useScratch();
const alerts = {
  alertLabels: { team: '{{ not a template }}' },
  troubleshootingUrl: 'https://example.com/docs/troubleshooting.md',
};
const dashboard = { pricePerMinute: 0.5, poolPricesPerMinute: { linux: 2 } };
const { objects } = synthController({ metrics: { alerts, dashboard } });
const rules = rulesOf(objects);

const LISTENER = '{job="arc-systems/arc-listeners", pool="linux", pool_namespace="ci"';
const CONTROLLER = '{job="arc-systems/arc", name="linux", exported_namespace="ci"}';
const bucket = (le: string) => `gha_job_startup_duration_seconds_bucket${LISTENER}, le="${le}"}`;
const runners = (phase: string) => `gha_controller_${phase}_ephemeral_runners${CONTROLLER}`;

/** A sample a minute: well for an hour, `during` for 40 minutes, and then well again. */
const episode = (well: number, during: number | 'gone') =>
  `${well}x59 ${during === 'gone' ? 'stale _x39' : `${during}x39`} ${well}x90`;
const HEALTHY = {
  [`up${LISTENER}}`]: '1x190',
  'up{job="arc-systems/arc"}': '1x190',
  [`gha_assigned_jobs${LISTENER}}`]: '2x190',
  [`gha_running_jobs${LISTENER}}`]: '2x190',
  [`gha_max_runners${LISTENER}}`]: '5x190',
  [`gha_desired_runners${LISTENER}}`]: '2x190',
  [`gha_idle_runners${LISTENER}}`]: '0x190',
  [`gha_completed_jobs_total${LISTENER}, job_result="succeeded"}`]: '0+1x190',
  [`gha_job_execution_duration_seconds_bucket${LISTENER}, le="600"}`]: '0+1x190',
  [`gha_job_execution_duration_seconds_bucket${LISTENER}, le="+Inf"}`]: '0+1x190',
  [`gha_job_execution_duration_seconds_sum${LISTENER}, repository="shop"}`]: '0+60x190',
  [runners('pending')]: '1x190',
  [runners('running')]: '2x190',
  [runners('failed')]: '0x190',
  ...Object.fromEntries(['60', '900', '+Inf'].map((le) => [bucket(le), '0+1x190'])),
};

const FAULTS: [string, Record<string, string>][] = [
  [
    'RunnerPoolAtMaximum',
    { [`gha_assigned_jobs${LISTENER}}`]: episode(2, 5), [`gha_running_jobs${LISTENER}}`]: episode(2, 5) },
  ],
  ['RunnerJobsWaiting', { [`gha_assigned_jobs${LISTENER}}`]: episode(2, 4) }],
  ['RunnersFailing', { [runners('failed')]: episode(0, 1) }],
  ['RunnersFailing', { [runners('running')]: episode(2, 0) }],
  ['RunnerStartupSlow', { [bucket('60')]: '0+1x59 59x39 60+1x90' }],
  ['RunnerListenerDown', { [`up${LISTENER}}`]: episode(1, 0) }],
  ['RunnerListenerDown', { [`up${LISTENER}}`]: episode(1, 'gone') }],
  ['RunnerControllerDown', { 'up{job="arc-systems/arc"}': episode(1, 0) }],
  ['RunnerControllerDown', { 'up{job="arc-systems/arc"}': episode(1, 'gone') }],
];

describeWith(['promtool'], 'promtool', () => {
  function promtool(groups: object[], tests: object[]) {
    const cwd = scratch();
    writeFileSync(join(cwd, 'rules.yaml'), JSON.stringify({ groups }));
    writeFileSync(join(cwd, 'tests.yaml'), JSON.stringify({ rule_files: ['rules.yaml'], tests }));
    for (const args of [
      ['check', 'rules', 'rules.yaml'],
      ['test', 'rules', 'tests.yaml'],
    ]) {
      const { status, stdout, stderr } = spawnSync('promtool', args, { cwd, encoding: 'utf8' });
      if (status !== 0) throw new Error(stdout + stderr);
    }
  }
  const inputOf = (changes = {}) =>
    Object.entries({ ...HEALTHY, ...changes }).map(([series, values]) => ({ series, values }));

  test.each(FAULTS)('%s fires alone, and clears (%#)', (alertname, changes) => {
    const firing = 'count by (alertname, team) (ALERTS{alertstate="firing"})';
    const sample = { labels: `{alertname="${alertname}", team="{{ not a template }}"}`, value: 1 };
    const expected = { '55m': [], '95m': [sample], '150m': [] };
    const checks = Object.entries(expected).map(([time, samples]) => ({
      expr: firing,
      eval_time: time,
      exp_samples: samples,
    }));
    expect(() =>
      promtool(
        [{ name: 'all', rules }],
        [{ interval: '1m', input_series: inputOf(changes), promql_expr_test: checks }],
      ),
    ).not.toThrow();
  });

  const expectSamples = (
    groups: object[],
    series: Record<string, string>,
    expr: string,
    samples: [string, number][],
  ) => {
    const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
    const check = { expr, eval_time: '95m', exp_samples: samples.map(([labels, value]) => ({ labels, value })) };
    expect(() => promtool(groups, [{ interval: '1m', input_series: input, promql_expr_test: [check] }])).not.toThrow();
  };
  const FIRING = 'count by (alertname, pool) (ALERTS{alertstate="firing"})';
  const UP = { 'up{job="arc-systems/arc"}': '1x190' };
  const panel = (title: string) =>
    dashboardOf(objects)
      .panels.find((one) => one.title.startsWith(title))
      .targets[0].expr.replaceAll('$pool', '.*')
      .replaceAll('$__range', '1h');

  test("a job name's first run counts, in jobs, minutes and cost", () => {
    const other = LISTENER.replace('linux', 'arm');
    const series = {
      [`gha_completed_jobs_total${LISTENER}, job_result="failed"}`]: '_x79 1x110',
      [`gha_job_execution_duration_seconds_sum${LISTENER}, repository="shop"}`]: '_x79 180x110',
      [`gha_job_execution_duration_seconds_sum${other}, repository="shop"}`]: '_x79 120x110',
      [`gha_job_execution_duration_seconds_sum${other}, repository="old"}`]: '600x190',
    };
    expectSamples([], series, panel('Jobs in the last hour'), [['{job_result="failed"}', 1]]);
    expectSamples([], series, panel('Runner minutes by repository'), [
      ['{repository="shop"}', 5],
      ['{repository="old"}', 0],
    ]);
    expectSamples([], series, panel('Cost by pool'), [
      ['{pool="linux", pool_namespace="ci"}', 6],
      ['{pool="arm", pool_namespace="ci"}', 1],
    ]);
  });

  test('a pool that never had a listener fires, be it of this app or of another', () => {
    const chart = new Chart(new App(), 'Fleet');
    const controller = new ScaleSetController(chart, 'Arc', { metrics: { alerts: {} } });
    new RunnerScaleSet(chart, 'Own', {
      controller,
      github: GitHubScope.organization('acme'),
      auth: GitHubAuth.fromSecretName('a'),
    });
    const series = { ...UP, [runners('pending')]: '_x79 0x110' };
    expectSamples(find(chart.toJson(), 'PrometheusRule').spec.groups, series, FIRING, [
      ['{alertname="RunnerListenerDown", pool="own"}', 1],
      ['{alertname="RunnerListenerDown", pool="linux"}', 1],
    ]);
  });

  test.each([
    ['0x190', []],
    ['1x190', ['RunnerJobsWaiting', 'RunnersFailing']],
  ])('on 0.15, pending runners fail only if jobs wait: %s', (jobs, firing) => {
    const own = rulesOf(synthController({ version: '0.15.0', metrics: { alerts: {} } }).objects);
    const series = {
      ...UP,
      ...{ [`up${LISTENER}}`]: '1x190', [runners('pending')]: '1x190' },
      ...{ [`gha_assigned_jobs${LISTENER}}`]: jobs, [`gha_running_jobs${LISTENER}}`]: '0x190' },
    };
    expectSamples(
      [{ name: 'all', rules: own }],
      series,
      FIRING,
      firing.map((name) => [`{alertname="${name}", pool="linux"}`, 1]),
    );
  });

  test('every query of the dashboard has data for a healthy pool', () => {
    const queries = panelQueriesOf(objects);
    const checks = queries.map((expr) => ({
      expr: `count(${expr})`,
      eval_time: '90m',
      exp_samples: [{ labels: '{}', value: 1 }],
    }));
    const recorded = queries.map((expr, index) => ({ record: `panel_${index}`, expr }));
    expect(() =>
      promtool(
        [{ name: 'all', rules: recorded }],
        [{ interval: '1m', input_series: inputOf(), promql_expr_test: checks }],
      ),
    ).not.toThrow();
  });
});

test('every alert has a test, and links to its section of the troubleshooting page', () => {
  const page = readFileSync(join(ROOT, 'docs', 'troubleshooting.md'), 'utf8');
  expect(new Set(FAULTS.map(([alert]) => alert))).toEqual(new Set(rules.map(({ alert }) => alert)));
  for (const { alert, annotations } of rules) {
    expect(annotations.runbook_url).toMatch(new RegExp(`/docs/troubleshooting.md#${alert.toLowerCase()}$`));
    expect(page).toContain(`\n### ${alert}\n`);
  }
});

test('by default, an alert links nowhere', () => {
  expect(JSON.stringify(rulesOf(synthController({ metrics: { alerts: {} } }).objects))).not.toContain('http');
});

test("the dashboard is where Grafana's sidecar looks, with a uid that Grafana takes", () => {
  expect(find(objects, 'ConfigMap', 'arc-dashboard').metadata.labels.grafana_dashboard).toBe('1');
  expect(dashboardOf(objects).uid).toMatch(/^[\w-]{1,40}$/);
});

test('the PodMonitors gain their labels only for alerts or a dashboard', () => {
  const relabelingsOf = (all) => find(all, 'PodMonitor', 'arc-listeners').spec.podMetricsEndpoints[0].relabelings;
  expect(relabelingsOf(objects).map(({ targetLabel }) => targetLabel)).toEqual(['pool', 'pool_namespace']);
  expect(relabelingsOf(synthController({ metrics: {} }).objects)).toBeUndefined();
});

test.each([
  [{ podMonitors: false, alerts: {} }, 'metrics.alerts would have no data'],
  [{ alerts: { alertLabels: { 'my-team': 'ci' } } }, 'is no name for a label in Prometheus'],
  [{ alerts: { waitMinutes: 0 } }, 'metrics.alerts.waitMinutes (0)'],
  [{ dashboard: { namespace: 'Grafana' } }, 'metrics.dashboard.namespace ("Grafana")'],
])('%j is refused', (metrics, message) => expect(() => synthController({ metrics })).toThrow(message));

test("listenerMetrics takes a fork's own names, but not a typo or a metric of another kind", () => {
  const withGauge = (name) => synthPool({ listenerMetrics: { gauges: { [name]: { labels: ['zone'] } } } }).pool;
  expect(withGauge('gha_capacity_placeholder_pods').spec.listenerMetrics.gauges).toHaveProperty(
    'gha_capacity_placeholder_pods',
  );
  expect(() => withGauge('gha_busy_runner')).toThrow('did you mean gha_busy_runners?');
  for (const name of ['gha_started_jobs_total', 'my-gauge']) expect(() => withGauge(name)).toThrow('is not one of');
});
