import { dirname } from 'node:path';
import { Autoscalers, Checked, CheckedRelease } from './checked';
import { nearestTo } from './nearest';
import { Pool } from './pools';
import { completeLegacyPod, podOfRunner, podOfSet } from '../fleet/pods/legacy';
import * as k8s from '../k8s';
import { groupBy } from '../manifests/values';
import { parseGitHubUrl } from '../rules/github';
import { configOf, LegacyPool } from '../rules/legacy';
import { Path, Report } from '../rules/problem';
import {
  checkAppScope,
  checkDaemonInRunner,
  checkHookRights,
  checkPodStarts,
  checkServerLabels,
  checkWebhookRivals,
  Reports,
  webhookScopeOf,
} from '../rules/start';
import { LEGACY_CONTROLLER } from '../sources/charts/legacy-controller';
import { isKubernetesMode } from '../sources/charts/scale-set';
import { markerIn } from '../sources/markers';
import { APP_KEY } from '../upstream';
import { modeAdditions, withAddedMounts } from '../upstream/scale-set';

/** Checks that the pods of pools can start and run a job. */
export function checkStarts(pools: Pool[], { releases, objects, autoscalers }: Checked): void {
  const byReporter = new Map([...releases, ...objects].map((checked) => [checked.reporter, checked]));
  const controllers = releases
    .filter(({ release }) => release.chart === LEGACY_CONTROLLER)
    .map(({ release, values }) => ({ file: release.origin.file, image: values.image }));

  for (const pool of pools) {
    const checked = byReporter.get(pool.reporter)!;
    const reports = reportsOf(pool, (path) => pool.settingAt(['spec', ...path]));
    const scope = pool.githubUrl && pool.labels.length ? parseGitHubUrl(pool.githubUrl, () => undefined) : undefined;
    const labelsAt = 'values' in checked ? 'scaleSetLabels' : 'spec.runnerScaleSetLabels';
    if (scope && !markerIn(pool.githubUrl)) checkServerLabels(scope, pool.reporter.rules(labelsAt, '', 'warning'));
    if ('values' in checked) {
      checkValues(pool, checked, reports);
    } else if (checked.isSound && pool.family !== 'legacy') {
      checkPodStarts({ containers: [], ...pool.template.spec }, checked.object.spec.maxRunners, reports);
    } else if (checked.isSound) {
      const { image } = nearestTo(pool.origin.file, controllers)[0] ?? {};
      const defaults = { runner: image?.actionsRunnerRepositoryAndTag, docker: image?.dindSidecarRepositoryAndTag };
      const { kind, spec } = checked.object;
      const { config, path: at } =
        kind === 'Runner' ? { config: spec, path: ['spec'] } : configOf(checked.object as LegacyPool);
      const stated = (kind === 'RunnerSet' ? podOfSet : podOfRunner)(config);
      const pod = completeLegacyPod(stated, config, defaults);
      checkPodStarts(pod, autoscalers.get(checked)?.object.spec.maxReplicas ?? spec.replicas ?? 1, reports);
      const inConfig = reportsOf(pool, (path) => [...at, ...path]);
      checkDaemonInRunner(pod, config, inConfig);
    }
  }
  checkWebhookPools(autoscalers);
}

/** Values that are not among the files may put anything right. */
function reportsOf({ reporter, isPartial }: Pool, locate: (path: Path) => Path): Reports {
  const at =
    (severity: 'error' | 'warning'): Report =>
    (path, ...problem) =>
      reporter.rules([], 'no job runs', severity)(locate(path), ...problem);
  return { refuse: at(isPartial ? 'warning' : 'error'), warn: at('warning') };
}

function checkValues({ template }: Pool, { values, reporter }: CheckedRelease, reports: Reports): void {
  const { containers = [], volumes = [], ...rest } = template.spec!;
  const added = modeAdditions(values.containerMode?.type, '');
  const complete = (container: k8s.Container): k8s.Container => {
    // The chart drops it.
    if (container.name === 'dind' && values.containerMode?.type === 'dind') return { name: container.name };
    return withAddedMounts(container, added);
  };
  const spec = { ...rest, containers: containers.map(complete), volumes: [...added.volumes, ...volumes] };
  checkPodStarts(spec, values.maxRunners, reports);
  if (!isKubernetesMode(values) && !spec.serviceAccountName) checkHookRights(spec, reports.refuse);

  const scope = values.githubConfigUrl && parseGitHubUrl(values.githubConfigUrl, () => undefined);
  if (scope && values.githubConfigSecret?.[APP_KEY.appId]) {
    checkAppScope(scope, reporter.rules('githubConfigSecret', 'no job runs', 'warning'));
  }
}

/** Pools in different folders may be of different clusters. */
function checkWebhookPools(autoscalers: Autoscalers): void {
  const pools = [...autoscalers].flatMap(([{ object, reporter, source, isSound }, autoscaler]) =>
    isSound && autoscaler.object.spec.scaleUpTriggers?.length
      ? { name: object.metadata.name, ...configOf(object as LegacyPool), reporter, folder: dirname(source.file) }
      : [],
  );
  for (const group of groupBy(pools, ({ config, folder }) => folder + webhookScopeOf(config)).values()) {
    group.forEach((pool, index) =>
      checkWebhookRivals(pool, group.slice(0, index), pool.reporter.rules(pool.path, 'no job runs', 'warning')),
    );
  }
}
