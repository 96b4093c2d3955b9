import { gpusFor, placementOf } from './placement';
import { givenRunner, Pool, RUNNER } from './pool';
import { restricted } from './restricted';
import { INIT_BUNDLE, trustByBundle, trustByMount } from './trust';
import * as k8s from '../../../k8s';
import { RUNNER_USER, variableIn } from '../../../upstream';
import {
  HOOK_TEMPLATE,
  HOOK_VOLUMES,
  modeAdditions,
  REQUIRE_CONTAINER_VARIABLE,
  RUNNER_IMAGE,
} from '../../../upstream/scale-set';
import { JOB_CONTAINER } from '../../../validation/container-rules';
import { containersOf } from '../../../validation/pod-rules';
import { checkRestricted } from '../../../validation/pod-security';
import { Report, within } from '../../../validation/problem';
import { checkValue } from '../../../validation/schema';
import { claimOf } from '../../common/container-mode';
import { initLike, withNumericUsers } from '../../common/init-containers';
import { jobAccountOf } from '../../common/job-access';
import { mergeTemplates } from '../../common/merge';
import { checkPodProps, templateOf } from '../../common/pod-props';
import { PodTemplate } from '../../common/pod-template';
import { jobProxyEnv } from '../../common/proxy';
import { SCALE_SET_TYPES } from '../types';

export const JOB_POD_FILE = 'job-pod.json';

const JOB_POD_MOUNT = { name: 'job-pod', mountPath: '/home/runner/job-pod', readOnly: true };

export function jobPodConfigMap({ names }: Pool): string {
  return `${names.pool}-job-pod`;
}

/** What the runner's pod needs in order to run jobs as pods. */
export function hookTemplate(pool: Pool, jobPod: PodTemplate | undefined): PodTemplate {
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

/** What the hook lays over each job's pod; nothing when there is nothing to say, or the user has a file of their own. */
export function jobPodOf(pool: Pool): PodTemplate | undefined {
  if (hasOwnHookTemplate(pool)) return undefined;
  const { nodeSelector, tolerations } = pool.template.spec!;
  const bare = mergeTemplates({ spec: { containers: [{ name: JOB_CONTAINER }] } });
  const account = pullAccountOf(pool);
  const merged = mergeTemplates(
    bare,
    account && { spec: { serviceAccountName: account.name } },
    placementOf(pool),
    { spec: { nodeSelector, tolerations } },
    gpusFor(pool, JOB_CONTAINER),
    pool.proxy && { spec: { containers: [{ name: JOB_CONTAINER, env: jobProxyEnv(pool.proxy) }] } },
    trustByMount(pool, JOB_CONTAINER),
    // Without a volume, the hook has an init container of its own, which ours would replace.
    pool.mode === 'kubernetes' ? trustByBundle(pool, JOB_CONTAINER) : undefined,
    pool.modeOptions.jobPod && templateOf(pool.modeOptions.jobPod, JOB_CONTAINER),
  );
  const template = initLike(modelOfInit(pool, merged), [INIT_BUNDLE], merged);
  if (pool.podSecurity === 'restricted') return restricted(template, { runAsUser: RUNNER_USER, fsGroup: RUNNER_USER });
  if (JSON.stringify(template) === JSON.stringify(bare)) return undefined;
  // A security context replaces the hook's, which is what lets the job write to its folders.
  const keepsGroup = template.spec!.securityContext && { spec: { securityContext: { fsGroup: RUNNER_USER } } };
  return withNumericUsers(mergeTemplates(keepsGroup, template));
}

/** In a job's pod, an init container has the runner's image and the job's limits and user. */
function modelOfInit(pool: Pool, { spec }: PodTemplate): k8s.Container {
  const [runner, job] = [givenRunner(pool), spec!.containers![0]];
  // The job is on its runner's node, which has the image, and a workflow's credentials could not pull it.
  const isPrivate = pullSecretsOf(pool).length > 0 && runner.imagePullPolicy !== 'Never';
  const imagePullPolicy = isPrivate ? 'IfNotPresent' : runner.imagePullPolicy;
  return { ...job, imagePullPolicy, resources: job.resources ?? runner.resources };
}

function pullSecretsOf({ image, template }: Pool): k8s.LocalObjectReference[] {
  return image === RUNNER_IMAGE ? [] : (template.spec!.imagePullSecrets ?? []);
}

/**
 * The account that lets job pods pull the runner's image, where they need it. Secrets in the pod itself would replace
 * a workflow's `credentials`; those of an account give way to them.
 */
export function pullAccountOf(pool: Pool): { name: string; imagePullSecrets: k8s.LocalObjectReference[] } | undefined {
  const imagePullSecrets = pullSecretsOf(pool);
  const usesImage = pool.mode === 'kubernetes' ? trustByBundle(pool, JOB_CONTAINER) : true;
  const own = pool.modeOptions.jobPod?.template?.spec;
  if (!imagePullSecrets.length || !usesImage || own?.serviceAccountName || own?.imagePullSecrets) return undefined;
  return { name: jobAccountOf(pool.names.pool), imagePullSecrets };
}

export function hasOwnHookTemplate(pool: Pool): boolean {
  return !!variableIn(givenRunner(pool), HOOK_TEMPLATE);
}

export function checkJobPod(pool: Pool, jobPod: PodTemplate | undefined, outer: Report): void {
  if (hasOwnHookTemplate(pool) && (pool.modeOptions.jobPod || pool.gpu)) {
    const path = pool.gpu ? ['gpu'] : ['containerMode', 'jobPod'];
    outer(path, 'conflict', `cannot reach the job while ${HOOK_TEMPLATE} names another file`, 'remove that variable');
  }
  if (!jobPod) return;
  checkPodProps(pool.modeOptions.jobPod ?? {}, JOB_CONTAINER, within(outer, 'containerMode', 'jobPod'));
  const report = within(outer, 'containerMode', 'jobPod', 'template');
  const spec = jobPod.spec!;
  for (const [{ name, image }, path] of containersOf(spec)) {
    if (name.startsWith('$') && image) {
      report(['spec', ...path, 'image'], 'overridden', 'is chosen by the workflow', 'remove it');
    }
  }
  if (pool.mode !== 'kubernetes' && spec.initContainers) {
    const fix = 'remove them, or use ContainerMode.kubernetes()';
    report(['spec', 'initContainers'], 'overridden', "would replace the hook's own", fix);
  }

  // Checked as the hook will complete it. `$name` stands for a container of the workflow.
  const complete = (container: k8s.Container): k8s.Container =>
    container.name.startsWith('$') ? { ...container, name: container.name.slice(1), image: 'job' } : container;
  const volumes = HOOK_VOLUMES[pool.mode as keyof typeof HOOK_VOLUMES].map((name) =>
    pool.mode === 'kubernetes' ? { name, persistentVolumeClaim: { claimName: name } } : { name },
  );
  const whole = {
    restartPolicy: 'Never',
    ...spec,
    containers: spec.containers!.map(complete),
    volumes: [...volumes, ...(spec.volumes ?? [])],
  };
  checkValue({ ...jobPod, spec: whole }, 'k8s.PodTemplateSpec', { ...SCALE_SET_TYPES, isBuiltIn: true }, report);
  if (pool.podSecurity === 'restricted') checkRestricted(whole, within(report, 'spec'));
}
