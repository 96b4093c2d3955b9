import { dindOf } from './dind';
import { hookTemplate } from './job-pod';
import { hasJobPods } from './names';
import { gpusFor, placementOf } from './placement';
import { givenRunner, hasNativeSidecars, INPUTS_HASH, Pool, RUNNER } from './pool';
import { restricted } from './restricted';
import { withStartScript } from './start-script';
import { INIT_BUNDLE, trustByBundle, trustByMount, trustInRunner } from './trust';
import * as k8s from '../../../k8s';
import { COPY_EXTERNALS, RUNNER_USER } from '../../../upstream';
import { DIND, has, RUNNER_SCRIPT } from '../../../upstream/scale-set';
import { checkRestricted } from '../../../validation/pod-security';
import { elementAt, Report, within } from '../../../validation/problem';
import { checkHookToken, checkRunnerPod } from '../../../validation/scale-set-rules';
import { checkValue } from '../../../validation/schema';
import { initLike, withNumericUsers } from '../../common/init-containers';
import { checkJobHooks, jobHooksTemplate } from '../../common/job-hooks';
import { mergeTemplates } from '../../common/merge';
import { hashOf } from '../../common/names';
import { PodTemplate } from '../../common/pod-template';
import { EXEMPT_API_SERVER, runnerProxyEnv } from '../../common/proxy';
import { SCALE_SET_TYPES } from '../types';

/** The pod of each runner: what the settings imply, with the user's template on top. */
export function runnerPodOf(pool: Pool, jobPod: PodTemplate | undefined): k8s.PodTemplateSpec {
  const { mode, proxy } = pool;
  const isRestricted = pool.podSecurity === 'restricted';
  const canSudo = !isRestricted && givenRunner(pool).securityContext?.allowPrivilegeEscalation !== false;
  const runner = {
    name: RUNNER,
    image: pool.image,
    command: pool.isWindows ? undefined : [RUNNER_SCRIPT],
    env: proxy && runnerProxyEnv(proxy),
  };
  // Runners never see the credentials, but taking them out of a stored hash would replace every runner.
  const credentials = has(pool.controller.version, 'readsValuesHash') ? pool.auth._secretData : undefined;
  const inputs = [credentials, jobPod, pool.caCertificate?._options.pem];

  const dind = mode === 'dind' ? dindOf(pool) : undefined;
  const merged = mergeTemplates(
    // The order of its containers counts.
    ...(dind?.templates ?? []),
    { spec: { containers: [runner], restartPolicy: 'Never', serviceAccountName: pool.names.runnerAccount } },
    placementOf(pool),
    hasJobPods(mode) ? hookTemplate(pool, jobPod) : gpusFor(pool, RUNNER),
    dind && trustByMount(pool, DIND.name),
    trustInRunner(pool, RUNNER, canSudo),
    trustByBundle(pool, RUNNER),
    jobHooksTemplate(pool),
    pool.template,
    inputs.some(Boolean) ? { metadata: { annotations: { [INPUTS_HASH]: hashOf(inputs) } } } : undefined,
  );
  const exemption = proxy?.noProxy?.length && !pool.isWindows ? [EXEMPT_API_SERVER] : [];
  const started = withStartScript(merged, [...exemption, ...(dind?.lines ?? [])]);
  const generated = [...(dind ? [COPY_EXTERNALS] : []), ...(pool.caCertificate ? [INIT_BUNDLE] : [])];
  const template = initLike(givenRunner(pool), generated, started);
  const user = { runAsUser: RUNNER_USER, runAsGroup: RUNNER_USER };
  return (isRestricted ? restricted(template, user) : withNumericUsers(template)) as k8s.PodTemplateSpec;
}

/** The CRD takes any pod of the right shape; the API server would refuse a bad one only when a job is waiting. */
export function checkRunnerTemplate(pool: Pool, template: k8s.PodTemplateSpec, outer: Report): void {
  checkValue(template, 'k8s.PodTemplateSpec', SCALE_SET_TYPES, within(outer, 'template'));
  checkJobHooks(pool, givenRunner(pool), pool.isWindows, outer);
  const report = within(outer, 'template', 'spec');
  const spec = template.spec!;
  checkRunnerPod(spec, report);
  if (pool.podSecurity === 'restricted') checkRestricted(spec, report);
  spec.initContainers?.forEach((container, index) => {
    if (!container.restartPolicy || hasNativeSidecars(pool)) return;
    const message = `makes a native sidecar, which Kubernetes ${pool.kubernetesVersion} lacks`;
    const fix = 'move it to containers';
    report(['initContainers', elementAt(container, index), 'restartPolicy'], 'kubernetes-version', message, fix);
  });
  if (hasJobPods(pool.mode)) checkHookToken(spec, report);
}
