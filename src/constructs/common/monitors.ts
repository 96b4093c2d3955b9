import { Emitter, Meta } from './emitter';
import { ResourceMeta } from '../../apis/resource';
import { SCRAPE_DURATION } from '../../rules/controller-rules';
import { checkMetadata, checkText, DNS_LABEL } from '../../rules/formats';
import { Report } from '../../rules/problem';

/** A PodMonitor or ServiceMonitor of the Prometheus Operator. Give it the labels by which Prometheus selects it. */
export interface MonitorOptions extends ResourceMeta {
  /**
   * The time between scrapes, such as `30s`.
   * @default - Prometheus's own
   */
  readonly interval?: string;
  /**
   * The time that a scrape may take.
   * @default - Prometheus's own
   */
  readonly scrapeTimeout?: string;
}

export function checkMonitor(monitor: MonitorOptions, report: Report): void {
  checkMetadata(monitor, report);
  for (const key of ['interval', 'scrapeTimeout'] as const) checkText(monitor[key], SCRAPE_DURATION, [key], report);
}

/** Options of a ServiceMonitor. */
export interface ServiceMonitorOptions extends MonitorOptions {
  /**
   * The ServiceMonitor's namespace.
   * @default - the controller's
   */
  readonly namespace?: string;
}

export function checkServiceMonitor(monitor: ServiceMonitorOptions, report: Report): void {
  checkMonitor(monitor, report);
  checkText(monitor.namespace, DNS_LABEL, ['namespace'], report);
}

/** Adds a ServiceMonitor that scrapes the selected Services of the emitter's namespace. */
export function addServiceMonitor(
  emitter: Emitter,
  id: string,
  { name, selector, endpoint }: { name: string; selector: Record<string, string>; endpoint: object },
  { interval, scrapeTimeout, ...meta }: ServiceMonitorOptions,
): void {
  const spec = {
    selector: { matchLabels: selector },
    namespaceSelector: { matchNames: [emitter.shared.namespace] },
    endpoints: [{ path: '/metrics', ...endpoint, interval, scrapeTimeout }],
  };
  emitter.add(id, 'monitoring.coreos.com/v1/ServiceMonitor', name, { spec }, meta);
}

/** Adds a PodMonitor that scrapes the port named `metrics` of the selected pods. */
export function addPodMonitor(
  emitter: Emitter,
  id: string,
  {
    name,
    selector,
    ...endpoint
  }: { name: string; selector: Record<string, string>; path: string; relabelings?: object[] },
  { interval, scrapeTimeout, ...meta }: MonitorOptions & Meta,
): void {
  const podMetricsEndpoints = [{ port: 'metrics', ...endpoint, interval, scrapeTimeout }];
  const spec = { selector: { matchLabels: selector }, podMetricsEndpoints };
  emitter.add(id, 'monitoring.coreos.com/v1/PodMonitor', name, { spec }, meta);
}
