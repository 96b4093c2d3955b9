import { Jobs, POOL, Queries } from './queries';
import { ResourceMeta } from '../../../apis/resource';
import { Emitter } from '../../common/emitter';
import { hashOf } from '../../common/names';

/** A ConfigMap with a Grafana dashboard. It has the label `grafana_dashboard: "1"`, which Grafana's sidecar looks for. */
export interface DashboardOptions extends ResourceMeta {
  /**
   * The ConfigMap's namespace.
   * @default - the controller's
   */
  readonly namespace?: string;
  /**
   * What a minute of a job costs, in any currency.
   * @default - only the pools of `poolPricesPerMinute` have a cost
   * @minimum 0
   */
  readonly pricePerMinute?: number;
  /**
   * Other prices, by the pool's name.
   * @default - none
   * @minimum 0
   */
  readonly poolPricesPerMinute?: { [pool: string]: number };
}

interface Panel {
  readonly title: string;
  /** Queries by their legend. */
  readonly series: Record<string, string>;
  readonly unit?: string;
  /** Shows one figure for the whole time range. */
  readonly isTotal?: boolean;
}

const POOL_LEGEND = '{{pool_namespace}}/{{pool}}';
const DATA_SOURCE = { type: 'prometheus', uid: '$datasource' };
const [COLUMNS, WIDTH, HEIGHT] = [3, 8, 8];

function panelsOf(query: Queries): Panel[] {
  const pool = POOL_LEGEND;
  const times = (name: 'startup' | 'execution'): Panel['series'] => ({
    [`${pool} median`]: query.seconds(name, 0.5),
    [`${pool} 90%`]: query.seconds(name, 0.9),
  });
  return [
    { title: 'Jobs that wait', series: { [pool]: query.waitingJobs } },
    { title: 'Jobs that run', series: { [pool]: query.gauge('runningJobs') } },
    {
      title: 'Runners wanted, of the maximum',
      series: { [pool]: `${query.gauge('desiredRunners')} / (${query.gauge('maxRunners')} > 0)` },
      unit: 'percentunit',
    },
    { title: 'Idle runners', series: { [pool]: query.gauge('idleRunners') } },
    {
      title: 'Pending and failed runners',
      series: { [`${pool} pending`]: query.runners('pending'), [`${pool} failed`]: query.runners('failed') },
    },
    {
      title: 'Controller and listeners up',
      series: { controller: `max(${query.controllerUp})`, [pool]: `max by (${POOL}) (${query.listenerUp})` },
    },
    { title: 'Time until a job has its runner', series: times('startup'), unit: 's' },
    { title: 'Time that a job takes', series: times('execution'), unit: 's' },
    { title: 'Jobs in the last hour, by result', series: { '{{job_result}}': query.jobsInLastHour } },
  ];
}

/** Idle time is in no metric, so these count only the time of jobs. */
function usagePanelsOf(query: Queries, { pricePerMinute, poolPricesPerMinute = {} }: DashboardOptions): Panel[] {
  const minutes = query.minutes(`${POOL}, repository`, '$__range');
  const prices = Object.keys(poolPricesPerMinute)
    .sort()
    .map((pool) => `label_replace(vector(${poolPricesPerMinute[pool]}), "pool", "${pool}", "", "")`);
  const costs = [
    ...(prices.length ? [`${minutes} * on (pool) group_left () (${prices.join(' or ')})`] : []),
    ...(pricePerMinute === undefined ? [] : [`${minutes} * ${pricePerMinute}`]),
  ];
  const totals = (title: string, expr: string): Panel[] => [
    { title: `${title} by pool`, series: { [POOL_LEGEND]: `sum by (${POOL}) (${expr})` }, isTotal: true },
    { title: `${title} by repository`, series: { '{{repository}}': `sum by (repository) (${expr})` }, isTotal: true },
  ];
  return [...totals('Runner minutes', minutes), ...(costs.length ? totals('Cost', costs.join(' or ')) : [])];
}

export function addDashboard(emitter: Emitter, name: string, jobs: Jobs, options: DashboardOptions): void {
  const query = new Queries(jobs, 'pool=~"$pool"');
  const all = [...panelsOf(query), ...usagePanelsOf(query, options)];
  const panels = all.map(({ title, series, unit = 'short', isTotal }, index) => ({
    id: index + 1,
    ...(isTotal ? { type: 'bargauge', options: { orientation: 'horizontal' } } : { type: 'timeseries' }),
    title,
    datasource: DATA_SOURCE,
    gridPos: { x: (index % COLUMNS) * WIDTH, y: Math.floor(index / COLUMNS) * HEIGHT, w: WIDTH, h: HEIGHT },
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
    targets: Object.entries(series).map(([legendFormat, expr], at) => ({
      refId: 'AB'[at],
      expr,
      legendFormat,
      instant: isTotal,
    })),
  }));
  const pools = { name: 'pool', type: 'query', query: `label_values(${new Queries(jobs).listenerUp}, pool)` };
  const list = [
    { name: 'datasource', type: 'datasource', query: 'prometheus' },
    { ...pools, datasource: DATA_SOURCE, refresh: 2, multi: true, includeAll: true, allValue: '.*' },
  ];
  const uid = `actions-runners-${hashOf(jobs.controller, 16)}`;
  const dashboard = {
    uid,
    title: `GitHub Actions runners (${jobs.controller})`,
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    templating: { list },
    panels,
  };
  // The sidecar puts the files of all ConfigMaps into one folder.
  const data = { [`${uid}.json`]: `${JSON.stringify(dashboard, undefined, 2)}\n` };
  const labels = { grafana_dashboard: '1', ...options.labels };
  emitter.add('Dashboard', 'v1/ConfigMap', `${name}-dashboard`, { data }, { ...options, labels });
}
