import { hasOwnHookTemplate } from './hook';
import { hasJobPods } from './names';
import { Pool } from './pool';
import { Report } from '../../../rules/problem';
import { runnerPodLabels } from '../../../upstream/scale-set';
import { checkJobPodsReached, JobPods } from '../../common/job-access';
import { mergeTemplates } from '../../common/merge';
import { PodTemplate } from '../../common/pod-template';
import { jobPodLabels, scaleDownTemplate, selectingSettings } from '../../common/protection';

function obstacleOf(pool: Pool): JobPods['obstacle'] {
  if (!hasJobPods(pool.mode) || !hasOwnHookTemplate(pool)) return undefined;
  return [
    "while the runner's ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE names a file of yours",
    'use containerMode.jobPod instead',
  ];
}

export function checkProtection(pool: Pool, report: Report): void {
  const settings = [...selectingSettings(pool), ...(pool.surviveScaleDown ? ['surviveScaleDown'] : [])];
  checkJobPodsReached(settings, obstacleOf(pool), report);
}

/** The pool with the marks that its protections need on its pods. */
export function withProtection(pool: Pool): Pool {
  const keepNode = scaleDownTemplate(pool);
  const marked = keepNode ? { ...pool, template: mergeTemplates(keepNode, pool.template) } : pool;
  if (!hasJobPods(pool.mode) || hasOwnHookTemplate(pool)) return marked;
  const { priorityClassName } = pool.template.spec!;
  const { jobPod } = pool.modeOptions;
  const labelled = { metadata: { labels: jobPodLabels(pool.names.pool) } };
  const template = mergeTemplates(keepNode && { ...keepNode, spec: { priorityClassName } }, jobPod?.template, labelled);
  return { ...marked, modeOptions: { ...pool.modeOptions, jobPod: { ...jobPod, template } } };
}

export function jobPodsOf(pool: Pool, runner: PodTemplate, job: PodTemplate | undefined): JobPods {
  const inOwnPods = hasJobPods(pool.mode);
  return {
    stem: pool.names.pool,
    podSelector: runnerPodLabels(pool.names.pool),
    hasJobPods: inOwnPods,
    jobAccount: (inOwnPods ? job : runner)?.spec!.serviceAccountName,
    obstacle: obstacleOf(pool),
    serverUrl: pool.github._target.serverUrl,
    proxy: pool.proxy,
    registryMirrors: pool.modeOptions.registryMirrors,
    pods: job ? [runner, job] : [runner],
    accountAnnotations: {
      ...pool.serviceAccountAnnotations,
      ...pool.objectMetadata?.runnerServiceAccount?.annotations,
    },
    callsApiServer: inOwnPods ? 'the runner has the API server start its job pods' : undefined,
  };
}
