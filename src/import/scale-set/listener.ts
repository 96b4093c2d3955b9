import { ListenerMetrics } from '../../apis/scale-set';
import { problemsOf } from '../../rules/problem';
import { SCALE_SET_RULES } from '../../rules/scale-set-rules';
import { compact } from '../../sources/data';
import { DROPPED_FROM_LISTENER, LISTENER_METRICS } from '../../upstream/scale-set';
import { ifChanged, Pod, withContainer, without } from '../common/pod';

/** Without the stub that the CRD demands, and the fields that the controller never copies. */
export function listenerTemplateOf(template: Pod = {}): Pod | undefined {
  const { metadata, spec } = withContainer(template, 'listener', ifChanged);
  return compact({
    metadata: compact({ labels: metadata?.labels, annotations: metadata?.annotations }),
    spec: without(spec, { test: (key) => DROPPED_FROM_LISTENER.includes(key) }),
  });
}

/** Without the metrics and labels for which `check` says that nothing is published. */
export function listenerMetricsOf(metrics: ListenerMetrics = {}): ListenerMetrics | undefined {
  const kinds = (Object.keys(LISTENER_METRICS) as (keyof ListenerMetrics)[]).map((kind) => {
    const isKnown = (name: string, labels: string[]): boolean =>
      !problemsOf((report) => SCALE_SET_RULES['scale-set.ListenerMetrics']({ [kind]: { [name]: { labels } } }, report))
        .length;
    const known = Object.entries(metrics[kind] ?? {}).filter(([name]) => isKnown(name, []));
    const cleaned = known.map(([name, metric]) => {
      const labels = [...new Set(metric.labels)].filter((label) => isKnown(name, [label]));
      return [name, { ...metric, labels }];
    });
    return [kind, Object.fromEntries(cleaned)];
  });
  return compact(Object.fromEntries(kinds));
}
