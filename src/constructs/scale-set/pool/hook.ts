import { canHaveStartScript, givenRunner, Pool, RUNNER } from './pool';
import * as k8s from '../../../k8s';
import { named, RUNNER_USER, variableIn } from '../../../upstream';
import {
  HOOK_TEMPLATE,
  HOOK_TIMEOUT_VARIABLE,
  HOOK_VARIABLE,
  modeAdditions,
  REQUIRE_CONTAINER_VARIABLE,
  SCHEDULER_VARIABLE,
} from '../../../upstream/scale-set';
import { claimOf } from '../../common/container-mode';
import { HOOK_SCRIPT, ON_RUNNERS_NODE, variablesFor } from '../../common/job-pod-hook';
import { mergeTemplates } from '../../common/merge';
import { PodTemplate } from '../../common/pod-template';

export const JOB_POD_FILE = 'job-pod.json';

const JOB_POD_MOUNT = { name: 'job-pod', mountPath: '/home/runner/job-pod', readOnly: true };

export function jobPodConfigMap({ names }: Pool): string {
  return `${names.pool}-job-pod`;
}

/** A job that waits for room may be behind a long one. The price is that a mistyped image takes as long to fail. */
const WAIT_FOR_ROOM = { name: HOOK_TIMEOUT_VARIABLE, value: '3600' };

export function hasOwnHookTemplate(pool: Pool): boolean {
  return !!variableIn(givenRunner(pool), HOOK_TEMPLATE);
}

/** Our script can go before upstream's hook, and before any other that Node runs. */
export function canExtendHook(pool: Pool): boolean {
  const own = variableIn(givenRunner(pool), HOOK_VARIABLE);
  return own ? canHaveStartScript(pool) && !!own.value?.endsWith('.js') : true;
}

/** Left to itself, the hook that needs a volume gives a job's pod its runner's node by name. */
export function passesSchedulerBy(pool: Pool): boolean {
  if (pool.mode !== 'kubernetes') return false;
  const own = variableIn(givenRunner(pool), SCHEDULER_VARIABLE);
  return own ? own.value !== 'true' : hasOwnHookTemplate(pool) || !canExtendHook(pool);
}

/** What the runner's pod needs in order to run jobs as pods, and the lines for its start script. */
export function hookOf(pool: Pool, jobPod: PodTemplate | undefined): { template: PodTemplate; lines: string[] } {
  const template = hookTemplate(pool, jobPod);
  if (!jobPod || !canExtendHook(pool)) return { template, lines: [] };

  const isPinned = pool.mode === 'kubernetes' && !variableIn(givenRunner(pool), SCHEDULER_VARIABLE);
  const needsRoom = jobPod.spec!.resources ?? jobPod.spec!.containers!.some(({ resources }) => resources);
  const placing = isPinned ? [...ON_RUNNERS_NODE, ...(needsRoom ? [WAIT_FOR_ROOM] : [])] : [];
  const withEnv = (env: k8s.EnvVar[]): PodTemplate =>
    mergeTemplates(template, HOOK_SCRIPT, { spec: { containers: [{ name: RUNNER, env }] } });
  // A start script finds the hook in the pod's variable, whoever has set that.
  if (canHaveStartScript(pool)) {
    const assignments = variablesFor(`"$${HOOK_VARIABLE}"`).map(({ name, value }) => `${name}=${value}`);
    return { template: withEnv(placing), lines: [`export ${assignments.join(' ')}`] };
  }
  const hook = named(template.spec!.containers![0].env, HOOK_VARIABLE)!.value!;
  return { template: withEnv([...placing, ...variablesFor(hook)]), lines: [] };
}

function hookTemplate(pool: Pool, jobPod: PodTemplate | undefined): PodTemplate {
  const { image, mode, modeOptions: options } = pool;
  const added = modeAdditions(mode, image, claimOf(options.workVolumeClaim));
  const env = added.env.map((variable) =>
    variable.name === REQUIRE_CONTAINER_VARIABLE
      ? { ...variable, value: String(options.requireJobContainer ?? true) }
      : variable,
  );
  const withVolume = {
    containers: [{ name: RUNNER, volumeMounts: added.volumeMounts }],
    volumes: added.volumes,
    // A new volume belongs to root.
    securityContext: { fsGroup: RUNNER_USER },
    // The hook puts the job on its runner's node, so the runner has to go where the job can run.
    nodeSelector: jobPod?.spec!.nodeSelector,
    tolerations: jobPod?.spec!.tolerations,
  };
  const file = { name: HOOK_TEMPLATE, value: `${JOB_POD_MOUNT.mountPath}/${JOB_POD_FILE}` };
  const withJobPod = {
    containers: [{ name: RUNNER, env: [file], volumeMounts: [JOB_POD_MOUNT] }],
    volumes: [{ name: JOB_POD_MOUNT.name, configMap: { name: jobPodConfigMap(pool) } }],
  };
  return mergeTemplates(
    { spec: { containers: [{ name: RUNNER, env }] } },
    mode === 'kubernetes' ? { spec: withVolume } : undefined,
    jobPod && { spec: withJobPod },
  );
}
