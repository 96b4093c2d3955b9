import { addAlerts, checkAlerts, ExpectPool } from './alerts';
import { addDashboard } from './dashboard';
import { ScaleSetMetrics } from './props';
import { POOL_RELABELINGS } from './queries';
import { checkMetadata, checkText, DNS_LABEL, LABEL_VALUE } from '../../../rules/formats';
import { Report, within } from '../../../rules/problem';
import { DEFAULT_METRICS, LISTENER_LABELS } from '../../../upstream/scale-set';
import { Emitter } from '../../common/emitter';
import { addPodMonitor, checkMonitor } from '../../common/monitors';

export function checkMonitoring(metrics: ScaleSetMetrics, report: Report): void {
  checkMonitor(metrics.monitorOptions ?? {}, within(report, 'monitorOptions'));
  checkAlerts(metrics.alerts ?? {}, within(report, 'alerts'));
  checkMetadata(metrics.dashboard ?? {}, within(report, 'dashboard'));
  for (const pool of Object.keys(metrics.dashboard?.poolPricesPerMinute ?? {})) {
    checkText(pool, LABEL_VALUE, ['dashboard', 'poolPricesPerMinute'], report);
  }
  checkText(metrics.dashboard?.namespace, DNS_LABEL, ['dashboard', 'namespace'], report);
  if (metrics.podMonitors !== false) return;
  if (metrics.monitorOptions) {
    report(['monitorOptions'], 'no-effect', 'do nothing while podMonitors is false', 'remove one of them');
  }
  for (const key of (['alerts', 'dashboard'] as const).filter((prop) => metrics[prop])) {
    report([key], 'conflict', 'would have no data while podMonitors is false', 'remove one of them');
  }
}

/** Adds the PodMonitors, and the alerts and the dashboard that read what they scrape. */
export function addMonitoring(
  emitter: Emitter,
  { name, version, selector }: { name: string; version: string; selector: Record<string, string> },
  { podMonitors, monitorOptions = {}, listenerPath = DEFAULT_METRICS.path, alerts, dashboard }: ScaleSetMetrics,
): ExpectPool | undefined {
  if (podMonitors === false) return undefined;
  const listeners = {
    name: `${name}-listeners`,
    selector: LISTENER_LABELS,
    path: listenerPath,
    relabelings: (alerts ?? dashboard) && POOL_RELABELINGS,
  };
  addPodMonitor(emitter, 'PodMonitor', { name, selector, path: DEFAULT_METRICS.path }, monitorOptions);
  addPodMonitor(emitter, 'ListenerPodMonitor', listeners, monitorOptions);

  const { namespace } = emitter.shared;
  const jobs = { controller: `${namespace}/${name}`, listeners: `${namespace}/${listeners.name}` };
  const expectPool = alerts && addAlerts(emitter, { name, version }, jobs, alerts);
  if (dashboard) addDashboard(emitter, name, jobs, dashboard);
  return expectPool;
}
