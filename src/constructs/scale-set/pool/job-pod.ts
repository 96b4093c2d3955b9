import { canExtendHook, hasOwnHookTemplate } from './hook';
import { gpusFor, placementOf } from './placement';
import { givenRunner, Pool } from './pool';
import { restricted } from './restricted';
import { INIT_BUNDLE, trustByBundle, trustByMount } from './trust';
import * as k8s from '../../../k8s';
import { containersOf } from '../../../rules/pod-rules';
import { checkRestricted } from '../../../rules/pod-security';
import { Report, within } from '../../../rules/problem';
import { checkValue } from '../../../rules/schema';
import { RUNNER_USER, variableIn } from '../../../upstream';
import {
  HOOK_INIT_CONTAINER,
  HOOK_TEMPLATE,
  HOOK_VOLUMES,
  JOB_CONTAINER,
  JOB_HOMES,
  RUNNER_IMAGE,
} from '../../../upstream/scale-set';
import { PLAIN_JOB_POD } from '../../common/admission';
import { withBuildCache } from '../../common/build-cache-client';
import { initLike, withNumericUsers } from '../../common/init-containers';
import { jobAccountOf } from '../../common/job-access';
import { withJobDrain } from '../../common/job-pod-hook';
import { mergeTemplates } from '../../common/merge';
import { unlessEmpty } from '../../common/plain';
import { checkPodProps, templateOf } from '../../common/pod-props';
import { PodTemplate } from '../../common/pod-template';
import { proxyEnv } from '../../common/proxy';
import { withContainer } from '../../common/with-container';
import { SCALE_SET_TYPES } from '../types';

/** What the hook lays over each job's pod; nothing when the user has a file of their own. */
export function jobPodOf(pool: Pool): PodTemplate | undefined {
  if (hasOwnHookTemplate(pool)) return undefined;
  const { nodeSelector, tolerations } = pool.template.spec!;
  const merged = mergeTemplates(
    { spec: { containers: [{ name: JOB_CONTAINER }], serviceAccountName: jobAccountOf(pool.names.pool) } },
    placementOf(pool),
    { spec: { nodeSelector, tolerations } },
    gpusFor(pool, JOB_CONTAINER),
    pool.jobProxy && { spec: { containers: [{ name: JOB_CONTAINER, env: proxyEnv(pool.jobProxy) }] } },
    trustByMount(pool, JOB_CONTAINER),
    // Without a volume, the hook has an init container of its own, which ours would replace.
    pool.mode === 'kubernetes' ? trustByBundle(pool, JOB_CONTAINER) : undefined,
    pool.modeOptions.jobPod && templateOf(pool.modeOptions.jobPod, JOB_CONTAINER),
  );
  const building = withBuildCache(merged, pool, { container: JOB_CONTAINER, hasDocker: false });
  const template = withHome(pool, withUser(pool, initLike(modelOfInit(pool, merged), [INIT_BUNDLE], building)));
  return canExtendHook(pool) ? withJobDrain(template, pool) : template;
}

function withUser({ podSecurity }: Pool, template: PodTemplate): PodTemplate {
  if (podSecurity === 'restricted') return restricted(template, { runAsUser: RUNNER_USER, fsGroup: RUNNER_USER });
  // A security context replaces the hook's, which is what lets the job write to its folders.
  const keepsGroup = template.spec!.securityContext && { spec: { securityContext: { fsGroup: RUNNER_USER } } };
  return withNumericUsers(mergeTemplates(keepsGroup, template));
}

/** A job's image is unlikely to know a user that the pod chooses, whose home would then be `/`. */
function withHome({ mode }: Pool, template: PodTemplate): PodTemplate {
  return withContainer(template, JOB_CONTAINER, (job) => {
    const user = job.securityContext?.runAsUser ?? template.spec!.securityContext?.runAsUser;
    const home = { name: 'HOME', value: JOB_HOMES[mode as keyof typeof JOB_HOMES] };
    return user && !variableIn(job, home.name) ? { ...job, env: [home, ...(job.env ?? [])] } : job;
  });
}

/** A job's pod with what the hook adds that a namespace's limits judge. */
export function asHookMakesIt({ mode }: Pool, jobPod: PodTemplate = PLAIN_JOB_POD): PodTemplate {
  if (mode === 'kubernetes') return jobPod;
  return { ...jobPod, spec: { ...jobPod.spec, initContainers: [{ name: HOOK_INIT_CONTAINER }] } };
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
 * The secrets with which job pods pull the runner's image, where they need it. They go on the pods' account: in the pod
 * itself they would replace a workflow's `credentials`, while those of an account give way to them.
 */
export function jobPullSecretsOf(pool: Pool): k8s.LocalObjectReference[] | undefined {
  const usesImage = pool.mode === 'kubernetes' ? trustByBundle(pool, JOB_CONTAINER) : true;
  const hasOwn = pool.modeOptions.jobPod?.template?.spec?.imagePullSecrets;
  return usesImage && !hasOwn ? unlessEmpty(pullSecretsOf(pool)) : undefined;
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
