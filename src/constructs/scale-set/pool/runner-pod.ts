import { dindOf } from './dind';
import { hookOf } from './hook';
import { hasJobPods } from './names';
import { launcherOf } from './outlive-hook';
import { gpusFor, placementOf } from './placement';
import { givenRunner, hasNativeSidecars, INPUTS_HASH, Pool, RUNNER } from './pool';
import { restricted } from './restricted';
import { INIT_BUNDLE, trustByBundle, trustInDaemon, trustInRunner } from './trust';
import * as k8s from '../../../k8s';
import { checkRestricted } from '../../../rules/pod-security';
import { elementAt, Report, within } from '../../../rules/problem';
import { checkHookToken, checkRunnerPod } from '../../../rules/scale-set-rules';
import { checkValue } from '../../../rules/schema';
import { COPY_EXTERNALS, knownImageOf, RUNNER_HOME, RUNNER_USER, variableIn } from '../../../upstream';
import { DIND, has, RUNNER_SCRIPT } from '../../../upstream/scale-set';
import { withBuildCache } from '../../common/build-cache-client';
import { runnerUserOf } from '../../common/docker-daemon';
import { withDrain } from '../../common/drain';
import { initLike, withNumericUsers } from '../../common/init-containers';
import { checkJobHooks, jobHooksTemplate } from '../../common/job-hooks';
import { mergeTemplates } from '../../common/merge';
import { hashOf } from '../../common/names';
import { unlessEmpty } from '../../common/plain';
import { PodTemplate } from '../../common/pod-template';
import { runnerProxyEnv } from '../../common/proxy';
import { withStartScript } from '../../common/start-script';
import { SCALE_SET_TYPES } from '../types';

/** The pod of each runner: what the settings imply, with the user's template on top. */
export function runnerPodOf(pool: Pool, jobPod: PodTemplate | undefined): k8s.PodTemplateSpec {
  const { mode, jobProxy } = pool;
  const isRestricted = pool.podSecurity === 'restricted';
  const canSudo = !isRestricted && givenRunner(pool).securityContext?.allowPrivilegeEscalation !== false;
  const runner = {
    name: RUNNER,
    image: pool.image,
    command: pool.isWindows ? undefined : [RUNNER_SCRIPT],
    env: unlessEmpty([...(jobProxy ? runnerProxyEnv(jobProxy) : []), ...homeOf(pool)]),
  };
  // Runners never see the credentials, but taking them out of a stored hash would replace every runner.
  const credentials = has(pool.controller.version, 'readsValuesHash') ? pool.auth._secretData : undefined;
  const inputs = [credentials, jobPod, pool.caCertificate?._options.pem];

  const dind = mode === 'dind' ? dindOf(pool) : undefined;
  const hook = hasJobPods(mode) ? hookOf(pool, jobPod) : undefined;
  const merged = mergeTemplates(
    // The order of its containers counts.
    ...(dind?.templates ?? []),
    { spec: { containers: [runner], restartPolicy: 'Never', serviceAccountName: pool.names.runnerAccount } },
    placementOf(pool),
    hook?.template ?? gpusFor(pool, RUNNER),
    dind && trustInDaemon(pool, DIND.name),
    trustInRunner(pool, RUNNER, canSudo),
    trustByBundle(pool, RUNNER),
    jobHooksTemplate(pool),
    pool.template,
    inputs.some(Boolean) ? { metadata: { annotations: { [INPUTS_HASH]: hashOf(inputs) } } } : undefined,
  );
  const exemption = pool.proxy?.noProxy?.length ? [exemptionLineOf(pool)] : [];
  const lines = [...exemption, ...((dind ?? hook)?.lines ?? [])];
  const building = withBuildCache(merged, pool, { container: RUNNER, hasDocker: mode === 'dind' });
  const drained = pool.isWindows ? undefined : withDrain(building, pool);
  const started = drained ? withStartScript(drained, lines, launcherOf(drained)) : merged;
  const generated = [...(dind ? [COPY_EXTERNALS] : []), ...(pool.caCertificate ? [INIT_BUNDLE] : [])];
  const template = initLike(givenRunner(pool), generated, started);
  const user = { runAsUser: RUNNER_USER, runAsGroup: RUNNER_USER };
  return (isRestricted ? restricted(template, user) : withNumericUsers(template)) as k8s.PodTemplateSpec;
}

/** The controller sets `no_proxy` last, to `noProxy` as it is, and the runner copies that over `NO_PROXY`. */
function exemptionLineOf(pool: Pool): string {
  return `export no_proxy="$NO_PROXY${variableIn(givenRunner(pool), 'NO_PROXY') ? ',$no_proxy' : ''}"`;
}

/** A user whom the image does not know would have `/` for a home. */
function homeOf({ image, template }: Pool): k8s.EnvVar[] {
  const isUnknown = runnerUserOf(template) !== RUNNER_USER && knownImageOf(image) === 'github';
  return isUnknown ? [{ name: 'HOME', value: RUNNER_HOME }] : [];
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
