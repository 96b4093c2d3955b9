// What the pods of all three controllers have in common, and how Kubernetes reads them.
import { EXTERNALS_FOLDER, RUNNER_HOME } from './images';
import * as k8s from '../k8s';

/** Container jobs mount the runner's Node binaries by path, so a Docker daemon needs a copy at the same place. */
export const EXTERNALS_MOUNT = { name: 'dind-externals', mountPath: EXTERNALS_FOLDER };
export const COPY_EXTERNALS = 'init-dind-externals';

/** The init container that fills the daemon's copy of `externals` from the runner's image. */
export function externalsCopier(image: string): k8s.Container {
  return {
    name: COPY_EXTERNALS,
    image,
    command: ['cp'],
    args: ['-r', `${EXTERNALS_FOLDER}/.`, `${RUNNER_HOME}/tmpDir/`],
    volumeMounts: [{ name: EXTERNALS_MOUNT.name, mountPath: `${RUNNER_HOME}/tmpDir` }],
  };
}

export function named<T extends { name?: string }>(list: readonly T[] | undefined, name: string): T | undefined {
  return list?.find((element) => element.name === name);
}

export function allContainers(pod: Partial<k8s.PodSpec> | undefined): k8s.Container[] {
  return (pod?.initContainers ?? []).concat(pod?.containers ?? []);
}

/** The container that runs the jobs. garo lets it have any name. */
export function runnerOf(pod: Partial<k8s.PodSpec> | undefined): k8s.Container | undefined {
  return named(pod?.containers, 'runner') ?? pod?.containers?.[0];
}

/** Of two variables with one name, the last counts. */
export function variableIn(container: Pick<k8s.Container, 'env'> | undefined, name: string): k8s.EnvVar | undefined {
  return container?.env?.filter((variable) => variable.name === name).at(-1);
}

export function osOf(pod: Partial<k8s.PodSpec> | undefined): string | undefined {
  return pod?.os?.name ?? pod?.nodeSelector?.['kubernetes.io/os'];
}

/** The runner's processes. The listener starts a worker for each job. */
export const LISTENER_PROCESS = 'Runner.Listener';
export const WORKER_PROCESS = 'Runner.Worker';

/** Without this variable, `run.sh` ignores SIGTERM. GitHub's image sets it, and most others do not. */
export const TRAP_SIGNALS = { name: 'RUNNER_MANUALLY_TRAP_SIG', value: '1' };

/** Whether this pod, once deleted, lets its job go on for a minute or more. */
export function waitsForJob(pod: Partial<k8s.PodSpec> | undefined): boolean {
  const hook = runnerOf(pod)?.lifecycle?.preStop?.exec?.command;
  return String(hook).includes(WORKER_PROCESS) && pod!.terminationGracePeriodSeconds! >= 60;
}
