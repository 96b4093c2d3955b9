import { LegacyPoolProps } from './pool-props';
import * as k8s from '../../k8s';
import { runnerOf, variableIn } from '../../upstream';
import { REGISTRATION_FILE, RUNNER_FOLDER, STOP_TIMEOUT_VARIABLE } from '../../upstream/legacy';
import { HOOK_TEMPLATE, HOOK_VARIABLE, JOB_CONTAINER } from '../../upstream/scale-set';
import { drainSecondsOf, LOCK_MOUNT, LOCK_TAKEN, waitForLock, withDrain } from '../common/drain';
import { HOOK_SCRIPT, variablesFor, withJobDrain } from '../common/job-pod-hook';
import { withHook } from '../common/lifecycle';
import { mergeTemplates } from '../common/merge';
import { podFile } from '../common/pod-file';
import { PodTemplate } from '../common/pod-template';
import { withContainer } from '../common/with-container';

const JOB_POD_PATH = '/etc/arc/job-pod.json';

/** On SIGTERM the image waits for its runner to be registered, for ever if that has failed or been undone. */
const END_WAIT_FOR_REGISTRATION = `touch ${REGISTRATION_FILE}`;

/** A runner that is killed, as for want of memory, leaves the file for which Docker waits. A probe can remove it. */
const FORGET_DEAD_RUNNER: k8s.Probe = {
  exec: {
    command: [
      'sh',
      '-c',
      `[ ! -e ${LOCK_TAKEN} ] || flock -n ${LOCK_MOUNT.mountPath} rm -f ${REGISTRATION_FILE}; true`,
    ],
  },
  periodSeconds: 10,
  timeoutSeconds: 30,
};

/** The finished pod of a legacy runner, made to let its job finish. */
export function withLegacyDrain(template: PodTemplate, props: LegacyPoolProps): PodTemplate {
  if (props.os === 'windows') return template;
  const hasSidecar = props.containerMode?._kind === 'dind' && !props.dockerdWithinRunnerContainer;
  const holdSidecar = (one: k8s.Container, seconds: number): k8s.Container =>
    hasSidecar && one.name === 'docker' ? holdDocker(one, seconds) : waitForLock(one);
  return withDrain(withJobPods(template, props), props, { holdSidecar, whenStuck: END_WAIT_FOR_REGISTRATION });
}

function holdDocker(docker: k8s.Container, seconds: number): k8s.Container {
  const timeout = variableIn(docker, STOP_TIMEOUT_VARIABLE)
    ? []
    : [{ name: STOP_TIMEOUT_VARIABLE, value: `${seconds}` }];
  return { readinessProbe: FORGET_DEAD_RUNNER, ...docker, env: [...(docker.env ?? []), ...timeout] };
}

/**
 * The controller deletes a job's pod along with its runner's, and has the last word on which hook the runner calls.
 * But the runner reads more variables from a file, which is there long before it has registered.
 */
function withJobPods(template: PodTemplate, props: LegacyPoolProps): PodTemplate {
  const hasJobPods = props.containerMode?._kind === 'kubernetes';
  if (!hasJobPods || !drainSecondsOf(props) || variableIn(runnerOf(template.spec), HOOK_TEMPLATE)) return template;
  const text = JSON.stringify(withJobDrain({ spec: { containers: [{ name: JOB_CONTAINER }] } }, props));
  const variables = [...variablesFor(`$${HOOK_VARIABLE}`), { name: HOOK_TEMPLATE, value: JOB_POD_PATH }];
  const lines = variables.map(({ name, value }) => `"${name}=${value}"`).join(' ');
  const script = `printf '%s\\n' ${lines} >>${RUNNER_FOLDER}/.env || true`;
  const file = podFile({ name: 'job-pod', container: 'runner', path: JOB_POD_PATH, text });
  return withContainer(mergeTemplates(template, HOOK_SCRIPT, file), 'runner', (one) =>
    withHook(one, 'postStart', script),
  );
}
