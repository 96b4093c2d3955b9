import { canHaveStartScript, givenRunner, hasNativeSidecars, Pool, RUNNER } from './pool';
import * as k8s from '../../../k8s';
import { containersOf } from '../../../rules/pod-rules';
import { externalsCopier, WORKER_PROCESS } from '../../../upstream';
import { SOCKET_MOUNT, AS_SIDECAR, RUNNER_SCRIPT } from '../../../upstream/scale-set';
import { COPY_MOUNT, COPY_NOW, PUT_FIRST_ON_PATH } from '../../common/docker-command';
import { DaemonNames, ROOTLESS_FOLDER } from '../../common/docker-daemon';
import { PodTemplate } from '../../common/pod-template';
import { awaitDocker, DOCKER_WAIT_SECONDS } from '../../common/start-script';

/** How a pod gets its daemon ready before the runner takes a job, and its copy of `externals` before a job needs that. */
interface DindStart {
  readonly template: PodTemplate;
  /** For the runner's start script. */
  readonly lines: string[];
  /** Whether the runner's container makes the copy. */
  readonly copiesExternals: boolean;
}

const MARKER = 'docker.answers';
const AWAIT_DOCKER = awaitDocker(`docker ps >/dev/null 2>&1 || [ -e ${SOCKET_MOUNT.mountPath}/${MARKER} ]`);

/** Only container jobs need the copy. A runner that gets no job at once makes it while it has nothing else to do. */
const COPY_ON_DEMAND = [
  PUT_FIRST_ON_PATH,
  `command -v flock >/dev/null || ${COPY_NOW}`,
  ...AWAIT_DOCKER,
  `{ sleep 2; grep -qsx ${WORKER_PROCESS} /proc/[0-9]*/comm || ${COPY_NOW}; } &`,
];
/** A command of the user's own may put another `docker` before the one that copies on demand. */
const COPY_FIRST = [PUT_FIRST_ON_PATH, `${COPY_NOW} &`, ...AWAIT_DOCKER, 'wait $!'];

/**
 * The kubelet looks at a pod about once a second, so each init container and each probe costs up to that. The fastest
 * pod has neither: the daemon starts first, and the runner's own container waits for it.
 */
export function dindStartOf(pool: Pool, daemon: k8s.Container, names: DaemonNames): DindStart {
  const [program = RUNNER_SCRIPT] = givenRunner(pool).command ?? [];
  const canWait = canHaveStartScript(pool);
  const isStaged = !canWait || reliesOnStages(pool.template, names);
  const runner = { name: RUNNER, volumeMounts: isStaged ? undefined : [COPY_MOUNT] };
  const copier = isStaged ? [externalsCopier(pool.image)] : [];
  const copying = program === RUNNER_SCRIPT ? COPY_ON_DEMAND : COPY_FIRST;
  const [lines, copiesExternals] = [isStaged ? AWAIT_DOCKER : copying, !isStaged];
  // For a runner's image that has no docker command, the daemon's container tells when it answers.
  const marker = `${pool.modeOptions.rootless ? ROOTLESS_FOLDER : SOCKET_MOUNT.mountPath}/${MARKER}`;
  const marking = afterStart(daemon, `{ until sleep 1 && docker ps; do :; done; touch ${marker}; } >/dev/null 2>&1 &`);

  if (hasNativeSidecars(pool)) {
    const startupProbe = {
      exec: AS_SIDECAR.startupProbe.exec,
      periodSeconds: 1,
      timeoutSeconds: 5,
      failureThreshold: DOCKER_WAIT_SECONDS,
    };
    const sidecar = { ...(isStaged ? { ...daemon, startupProbe } : marking), restartPolicy: 'Always' };
    const spec = { initContainers: [...copier, sidecar], containers: [runner] };
    return { template: { spec }, lines: isStaged ? [] : lines, copiesExternals };
  }
  // The kubelet starts containers in their order, and none while the hook of an earlier one runs.
  const blocking = afterStart(daemon, `timeout ${DOCKER_WAIT_SECONDS} sh -c 'until docker ps; do sleep 0.2; done'`);
  const containers = canWait ? [runner, marking] : [blocking, runner];
  return { template: { spec: { initContainers: copier, containers } }, lines, copiesExternals };
}

function afterStart(container: k8s.Container, script: string): k8s.Container {
  return { ...container, lifecycle: { postStart: { exec: { command: ['sh', '-c', script] } } } };
}

/** Whether anything of the user's changes those steps, or may count on their having ended before it starts. */
function reliesOnStages({ spec }: PodTemplate, { container: daemon, socketVolume }: DaemonNames): boolean {
  return containersOf(spec!).some(([{ name, lifecycle, startupProbe, volumeMounts = [] }, [list]]) => {
    const mounts = (volume?: string): boolean => volumeMounts.some((mount) => mount.name === volume);
    if (name === daemon) return lifecycle?.postStart || startupProbe;
    if (name === RUNNER) return lifecycle?.postStart || mounts(COPY_MOUNT.name);
    return list === 'initContainers' || mounts(COPY_MOUNT.name) || mounts(socketVolume);
  });
}
