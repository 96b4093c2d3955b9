import { givenRunner, hasNativeSidecars, Pool, RUNNER } from './pool';
import * as k8s from '../../../k8s';
import { COPY_EXTERNALS, EXTERNALS_FOLDER, EXTERNALS_MOUNT, externalsCopier } from '../../../upstream';
import { SOCKET_MOUNT, AS_SIDECAR } from '../../../upstream/scale-set';
import { containersOf } from '../../../validation/pod-rules';
import { DaemonNames, ROOTLESS_FOLDER } from '../../common/docker-daemon';
import { PodTemplate } from '../../common/pod-template';

/** How a pod gets its daemon and the copy of `externals` ready before the runner takes a job. */
interface DindStart {
  readonly template: PodTemplate;
  /** For the runner's start script. */
  readonly lines: string[];
}

const COPY_MOUNT = { name: EXTERNALS_MOUNT.name, mountPath: '/mnt/dind-externals' };
const MARKER = 'docker.answers';
const WAIT_SECONDS = 120;

const START_COPIES = `for each in ${EXTERNALS_FOLDER}/*; do [ ! -e "$each" ] || { cp -r "$each" ${COPY_MOUNT.mountPath} & copies="$copies $!"; }; done`;
const AWAIT_COPIES = 'for copy in $copies; do wait "$copy"; done';
const AWAIT_DOCKER = [
  "trap 'exit 143' TERM",
  'tries=0',
  `until docker ps >/dev/null 2>&1 || [ -e ${SOCKET_MOUNT.mountPath}/${MARKER} ]; do`,
  `  [ $((tries += 1)) -le ${WAIT_SECONDS * 10} ] || { echo 'Docker does not answer.' >&2; exit 1; }`,
  '  sleep 0.1',
  'done',
];

/**
 * The kubelet looks at a pod about once a second, so each init container and each probe costs up to that. The fastest
 * pod has neither: the daemon starts first, and the runner's own container copies and waits meanwhile.
 */
export function dindStartOf(pool: Pool, daemon: k8s.Container, names: DaemonNames): DindStart {
  const canWait = givenRunner(pool).command?.length !== 0;
  const isStaged = !canWait || reliesOnStages(pool.template, names);
  const runner = { name: RUNNER, volumeMounts: isStaged ? undefined : [COPY_MOUNT] };
  const copier = isStaged ? [externalsCopier(pool.image)] : [];
  const lines = isStaged ? AWAIT_DOCKER : [START_COPIES, ...AWAIT_DOCKER, AWAIT_COPIES];
  // For a runner's image that has no docker command, the daemon's container tells when it answers.
  const marker = `${pool.modeOptions.rootless ? ROOTLESS_FOLDER : SOCKET_MOUNT.mountPath}/${MARKER}`;
  const marking = afterStart(daemon, `{ until sleep 1 && docker ps; do :; done; touch ${marker}; } >/dev/null 2>&1 &`);

  if (hasNativeSidecars(pool)) {
    const startupProbe = {
      exec: AS_SIDECAR.startupProbe.exec,
      periodSeconds: 1,
      timeoutSeconds: 5,
      failureThreshold: WAIT_SECONDS,
    };
    const sidecar = { ...(isStaged ? { ...daemon, startupProbe } : marking), restartPolicy: 'Always' };
    const spec = { initContainers: [...copier, sidecar], containers: [runner] };
    return { template: { spec }, lines: isStaged ? [] : lines };
  }
  // The kubelet starts containers in their order, and none while the hook of an earlier one runs.
  const blocking = afterStart(daemon, `timeout ${WAIT_SECONDS} sh -c 'until docker ps; do sleep 0.2; done'`);
  const containers = canWait ? [runner, marking] : [blocking, runner];
  return { template: { spec: { initContainers: copier, containers } }, lines };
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
    return list === 'initContainers' || name === COPY_EXTERNALS || mounts(COPY_MOUNT.name) || mounts(socketVolume);
  });
}
