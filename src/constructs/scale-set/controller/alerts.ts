import { Jobs, POOL, Queries } from './queries';
import { ResourceMeta } from '../../../apis/resource';
import { checkMetadata, checkText, HTTP_URL } from '../../../rules/formats';
import { Report, show, within } from '../../../rules/problem';
import { has } from '../../../upstream/scale-set';
import { Emitter } from '../../common/emitter';

/** A PrometheusRule. Give it the labels by which Prometheus selects rules. */
export interface AlertOptions extends ResourceMeta {
  /**
   * Labels on every alert, by which Alertmanager can route them. `severity` replaces each alert's own.
   * @default - only `severity`: `critical` when a listener or the controller is down, and else `warning`
   */
  readonly alertLabels?: { [name: string]: string };
  /**
   * How long a pool may be full, or jobs and runners may wait, before an alert fires.
   * @default 15
   * @integer
   * @minimum 1
   * @maximum 1440
   */
  readonly waitMinutes?: number;
  /**
   * The time that nine in ten jobs must get a runner in.
   * @default 300
   * @integer
   * @minimum 1
   */
  readonly startupSeconds?: number;
  /**
   * The address of your copy of the manual's troubleshooting page. Each alert links to its section there.
   * @default - no link
   */
  readonly troubleshootingUrl?: string;
}

/** One series for each pool of the controller's app, so that one which never had a listener is missed too. */
const DECLARED = 'actions_runners:declared_pool';
const ADVICE = 'Run "actions-runners status" and "actions-runners doctor" against this cluster.';
const NAMED = '{{ $labels.pool_namespace }}/{{ $labels.pool }}';

export function checkAlerts(options: AlertOptions, report: Report): void {
  checkMetadata(options, report);
  checkText(options.troubleshootingUrl, HTTP_URL, ['troubleshootingUrl'], report);
  for (const name of Object.keys(options.alertLabels ?? {}).filter((text) => !/^(?!__)[a-z_]\w*$/i.test(text))) {
    const fix = 'use letters, digits and "_", starting with a letter';
    within(report, 'alertLabels')([name], 'invalid', `(${show(name)}) is no name for a label in Prometheus`, fix);
  }
}

/** Tells the alerts of a pool, by the values of its labels `pool` and `pool_namespace`. */
export type ExpectPool = (pool: string, namespace: string) => void;

export function addAlerts(
  emitter: Emitter,
  { name, version }: { name: string; version: string },
  jobs: Jobs,
  options: AlertOptions,
): ExpectPool {
  const { alertLabels = {}, waitMinutes = 15, startupSeconds = 300, troubleshootingUrl, ...meta } = options;
  const query = new Queries(jobs);
  const isWanted = has(version, 'idleIsPending') ? ` and ${query.waitingJobs} > 0` : '';
  const expected = [
    `count_over_time(${query.listenerUp}[1h])`,
    query.newPools,
    `${DECLARED}{controller="${jobs.controller}"}`,
  ].join(' or ');
  const alerts = {
    RunnerPoolAtMaximum: {
      expr: `${query.gauge('assignedJobs')} >= (${query.gauge('maxRunners')} > 0)`,
      summary: `Pool ${NAMED} has a job for every runner that it may start.`,
    },
    RunnerJobsWaiting: {
      expr: `${query.waitingJobs} > 0`,
      summary: `Pool ${NAMED} has {{ $value }} jobs that wait for a runner.`,
    },
    RunnersFailing: {
      // A runner that exits at its start counts as pending while the controller retries it.
      expr: `${query.runners('failed')} > 0 or (${query.runners('pending')} > 0${isWanted} unless ${query.runners('running')} > 0)`,
      summary: `Pool ${NAMED} has runners that fail or never start.`,
    },
    RunnerStartupSlow: {
      expr: `${query.seconds('startup', 0.9)} > ${startupSeconds}`,
      summary: `In pool ${NAMED}, one job in ten waits over {{ $value | humanizeDuration }} for its runner.`,
    },
    RunnerListenerDown: {
      // The controller deletes a listener's pod that fails, so its target is more often gone than down.
      expr: `group by (${POOL}) (${expected}) unless on (${POOL}) ${query.listenerUp} == 1`,
      summary: `Pool ${NAMED} has no listener, and takes no jobs.`,
      isOutage: true,
    },
    RunnerControllerDown: {
      expr: `absent(${query.controllerUp} == 1)`,
      summary: `The controller ${jobs.controller} is down, and no new runner starts.`,
      isOutage: true,
    },
  };
  const labels = Object.fromEntries(Object.entries(alertLabels).map(([key, value]) => [key, asText(value)]));
  const page = troubleshootingUrl && asText(troubleshootingUrl.split('#')[0]);
  const rules = Object.entries(alerts).map(([alert, { expr, summary, ...rest }]) => ({
    alert,
    expr,
    for: `${'isOutage' in rest ? 5 : waitMinutes}m`,
    labels: { severity: 'isOutage' in rest ? 'critical' : 'warning', ...labels },
    annotations: { summary, description: ADVICE, runbook_url: page && `${page}#${alert.toLowerCase()}` },
  }));
  const groups = [{ name: 'actions-runners', rules }];
  emitter.add('Alerts', 'monitoring.coreos.com/v1/PrometheusRule', name, { spec: { groups } }, meta);

  const declared: object[] = [];
  return (pool, namespace) => {
    const own = { controller: jobs.controller, pool, pool_namespace: namespace };
    declared.push({ record: DECLARED, expr: 'vector(1)', labels: own });
    emitter.update('Alerts', { spec: { groups: [...groups, { name: 'actions-runners-pools', rules: declared }] } });
  };
}

/** Prometheus reads labels and annotations as templates. */
function asText(value: string): string {
  return value.replace(/\{\{+/g, (braces) => `{{ "${braces}" }}`);
}
