import { CONTROLLER_METRIC, LISTENER_METRIC, POOL_NAME_LABEL, POOL_NAMESPACE_LABEL } from '../../../upstream/scale-set';

/** The labels by which every query tells pools apart. */
export const POOL = 'pool, pool_namespace';

/** A listener labels its gauges with a name that changes with the pool, and its histograms with none; so ask its pod. */
export const POOL_RELABELINGS = Object.entries({ pool: POOL_NAME_LABEL, pool_namespace: POOL_NAMESPACE_LABEL }).map(
  ([targetLabel, label]) => ({
    action: 'replace',
    sourceLabels: [`__meta_kubernetes_pod_label_${label.replace(/\W/g, '_')}`],
    targetLabel,
  }),
);

/** The `job` labels that the Prometheus Operator gives the two PodMonitors' targets. */
export interface Jobs {
  readonly controller: string;
  readonly listeners: string;
}

/** PromQL for one controller's pools, shared by its alerts and its dashboard. */
export class Queries {
  public readonly controllerUp: string;
  public readonly listenerUp: string;
  private readonly ofController: string;
  private readonly ofListeners: string;

  /** `filter` is a further matcher on the listeners' series. */
  constructor(jobs: Jobs, filter?: string) {
    this.ofController = `{job="${jobs.controller}"}`;
    this.ofListeners = `{${[`job="${jobs.listeners}"`, filter ?? []].flat().join(', ')}}`;
    this.controllerUp = `up${this.ofController}`;
    this.listenerUp = `up${this.ofListeners}`;
  }

  public get waitingJobs(): string {
    return `${this.gauge('assignedJobs')} - ${this.gauge('runningJobs')}`;
  }

  public gauge(name: keyof typeof LISTENER_METRIC.gauges): string {
    return `max by (${POOL}) (${LISTENER_METRIC.gauges[name]}${this.ofListeners})`;
  }

  /** The controller keeps a deleted pool's last count, so only pools with a listener count. */
  public runners(phase: keyof typeof CONTROLLER_METRIC): string {
    return `(${byPool(`${CONTROLLER_METRIC[phase]}${this.ofController}`)} and on (${POOL}) ${this.listenerUp})`;
  }

  /** Pools whose runners the controller began to count within the last hour. It does so before they have a listener. */
  public get newPools(): string {
    const counted = `${CONTROLLER_METRIC.pending}${this.ofController}`;
    return byPool(`(${counted} unless ${counted} offset 1h)`);
  }

  public seconds(name: keyof typeof LISTENER_METRIC.histograms, quantile: number): string {
    const growth = this.growth(`${LISTENER_METRIC.histograms[name]}_bucket`, '30m');
    return `histogram_quantile(${quantile}, sum by (${POOL}, le) (${growth}))`;
  }

  public get jobsInLastHour(): string {
    return `sum by (job_result) (${this.growth(LISTENER_METRIC.counters.completedJobs, '1h')})`;
  }

  /** The time that finished jobs took within `range`, by these labels. */
  public minutes(labels: string, range: string): string {
    return `sum by (${labels}) (${this.growth(`${LISTENER_METRIC.histograms.execution}_sum`, range)}) / 60`;
  }

  /** A series starts at the first run of its job name, and `increase` leaves out a series' first value. */
  private growth(metric: string, range: string): string {
    const series = `${metric}${this.ofListeners}`;
    const first = `min_over_time(${series}[${range}]) unless ${series} offset ${range}`;
    return `increase(${series}[${range}]) or label_replace(${first}, "run", "first", "", "")`;
  }
}

/** Gives a metric of the controller the labels of `POOL`. */
function byPool(metric: string): string {
  const named = `label_replace(${metric}, "pool", "$1", "name", "(.*)")`;
  // Prometheus renames the metric's own `namespace`, since the target has one.
  return `max by (${POOL}) (label_replace(${named}, "pool_namespace", "$1", "exported_namespace", "(.*)"))`;
}
