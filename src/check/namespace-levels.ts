import { CheckedRelease } from './checked';
import { nearestTo } from './nearest';
import { PlacedPod, Pool } from './pools';
import { withListener } from './scale-set/spec';
import { groupBy } from '../manifests/values';
import { checkPodSecurity, ENFORCE_LABEL, PodSecurityLevel } from '../rules/pod-security';
import { formatPath, Path, problemsOf, show } from '../rules/problem';
import { LEGACY_CONTROLLER } from '../sources/charts/legacy-controller';
import { SCALE_SET } from '../sources/charts/scale-set';
import { valueAt } from '../sources/data';
import { Source } from '../sources/source';

interface Namespace {
  readonly name: unknown;
  readonly file: string;
  readonly level: PodSecurityLevel;
}

const MOST_NAMED = 3;

/** Checks the pods of pools, listeners and controllers against the Pod Security levels of their Namespaces. */
export function checkNamespaceLevels(pools: Pool[], releases: CheckedRelease[], others: Source[]): void {
  const declared = [...others, ...releases.map(({ release }) => release.origin)].flatMap(namespacesIn);
  const byName = groupBy(declared, ({ name }) => name);
  const podsOf = (checked: CheckedRelease): PlacedPod[] =>
    checked.release.chart === SCALE_SET ? [listenerOf(checked)] : controllerPodsOf(checked);

  for (const pod of [...pools, ...releases.flatMap(podsOf)]) {
    const namespaces = nearestTo(pod.origin.file, (pod.namespace && byName.get(pod.namespace)) || []);
    const verdicts = namespaces.map(({ level }) =>
      problemsOf((report) => checkPodSecurity(level, pod.template, report)),
    );
    if (!verdicts.length || verdicts.some((problems) => !problems.length)) continue;
    const [[{ level }], [problems]] = [namespaces, verdicts];
    const fixes = problems.slice(0, MOST_NAMED).map(({ path, fix }) => `${formatPath(path.slice(1))}: ${fix}`);
    const more = problems.length > MOST_NAMED ? `; and ${problems.length - MOST_NAMED} more` : '';
    pod.reporter.error(pod.settingAt(problems[0].path), {
      code: 'pod-security',
      message: `makes a pod that breaks the Pod Security level "${level}", which the Namespace ${show(pod.namespace)} enforces`,
      consequence: 'Kubernetes refuses the pod',
      fix: `use a namespace that allows it, or change the pod (${fixes.join('; ')}${more})`,
    });
  }
}

/** An Application can make and label its own namespace. */
function namespacesIn({ value, file }: Source): Namespace[] {
  const isOwn = value?.kind === 'Namespace';
  const metadata = valueAt(value, isOwn ? 'metadata' : 'spec.syncPolicy.managedNamespaceMetadata');
  const level = valueAt(metadata, ['labels', ENFORCE_LABEL]);
  const name = valueAt(value, isOwn ? 'metadata.name' : 'spec.destination.namespace');
  return metadata ? [{ name, file, level: ['baseline', 'restricted'].includes(level) ? level : 'privileged' }] : [];
}

/** A listener runs beside the controller. */
function listenerOf({ release, values, reporter }: CheckedRelease): PlacedPod {
  return {
    origin: release.origin,
    namespace: values.controllerServiceAccount?.namespace,
    template: withListener(values.listenerTemplate ?? {}),
    reporter,
    settingAt: (path) => ['listenerTemplate', ...path],
  };
}

function controllerPodsOf({ release, values, reporter }: CheckedRelease): PlacedPod[] {
  const servers = release.chart === LEGACY_CONTROLLER ? ['githubWebhookServer', 'actionsMetricsServer'] : [];
  return [[], ...servers.filter((key) => values[key]?.enabled).map((key) => [key])].map((at) => {
    const { podSecurityContext, securityContext, hostNetwork, volumes, additionalVolumes } = valueAt(values, at);
    const spec = {
      ...{ securityContext: podSecurityContext, hostNetwork, volumes: volumes ?? additionalVolumes },
      containers: [{ name: 'manager', securityContext }],
    };
    const keys = { securityContext: 'podSecurityContext', volumes: volumes ? 'volumes' : 'additionalVolumes' };
    const settingAt = ([, key, ...rest]: Path): Path =>
      key === 'containers' ? [...at, ...rest.slice(1)] : [...at, valueAt(keys, [key]) ?? key, ...rest];
    const namespace = values.namespaceOverride || release.namespace;
    return { origin: release.origin, namespace, template: { spec }, reporter, settingAt };
  });
}
