// Lets a job finish when its runner's pod is deleted, and lets the pod go as soon as it has no job.
import { posix } from 'node:path';
import { commandOfHook, withHook } from './lifecycle';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import { withContainer } from './with-container';
import * as k8s from '../../k8s';
import { Reports } from '../../rules/start';
import { knownImageOf, LISTENER_PROCESS, named, runnerOf, TRAP_SIGNALS, WORKER_PROCESS } from '../../upstream';

/** As long as GitHub lets a job run, unless its workflow says otherwise. */
const DEFAULT_MINUTES = 360;
/** The end of the grace period, in which a runner that is still busy can tell GitHub that its job failed. */
const SECONDS_TO_REPORT = 15;

/** The runner's container holds a lock on this folder for as long as it runs. */
export const LOCK_MOUNT = { name: 'runner-lock', mountPath: '/mnt/runner-lock' };
/** Exists once the lock has been taken, which an image without `flock` never does. */
export const LOCK_TAKEN = `${LOCK_MOUNT.mountPath}/taken`;
const HOLD_LOCK = `exec 8<${LOCK_MOUNT.mountPath}
flock 8 && touch ${LOCK_TAKEN} || exit 0
while :; do sleep 3600; done >&- 2>&- &`;

const IS_BUSY = `busy() { [ "$(date +%s)" -lt $end ] && grep -qsx ${WORKER_PROCESS} /proc/[0-9]*/comm; }`;

/** As a container's first process, these ignore SIGTERM, and would keep a pod for its whole grace period. */
const DEAF_PROGRAMS = ['sh', 'ash', 'bash', 'dash', 'sleep', 'tail'];
const PASS_ON_SIGTERM = ['sh', '-c', `trap 'kill $!; wait $!; exit $?' TERM; "$@" & wait $!`, 'sh'];

/** What a controller needs done in its own way. */
export interface DrainOptions {
  /** Keeps an ordinary container, such as Docker's, running until the runner has ended. */
  readonly holdSidecar?: (sidecar: k8s.Container, seconds: number) => k8s.Container;
  /** A command for a runner's container that is still there some seconds after SIGTERM. */
  readonly whenStuck?: string;
}

export function drainSecondsOf({ drainTimeoutMinutes = DEFAULT_MINUTES }: PoolSettings): number {
  return drainTimeoutMinutes * 60;
}

/** The finished pod of a Linux runner, with all that it needs to stop well. */
export function withDrain(template: PodTemplate, settings: PoolSettings, options: DrainOptions = {}): PodTemplate {
  const spec = template.spec!;
  const given = runnerOf(spec)!;
  const trapping = named(given.env, TRAP_SIGNALS.name)
    ? given
    : { ...given, env: [...(given.env ?? []), TRAP_SIGNALS] };
  const timeout = drainSecondsOf(settings);
  const own = commandOfHook(given, 'preStop');
  // A pod that `import` has read from this library's output has it all.
  if (!timeout || !own || own.some((word) => word.includes(IS_BUSY))) {
    return withContainer(template, given.name, () => trapping);
  }

  const { terminationGracePeriodSeconds: grace = timeout } = spec;
  const { holdSidecar = waitForLock, whenStuck } = options;
  const seconds = Math.min(timeout, Math.max(grace - SECONDS_TO_REPORT, Math.floor(grace / 2)));
  // Any other sidecar may have no shell in which to wait.
  const held = spec.containers!.filter((one) => one !== given && (isDaemon(one) || isDeaf(one)));
  const waiting = withHook(trapping, 'preStop', waitScript(seconds, whenStuck));
  const runner = held.length ? withLockFolder(withHook(waiting, 'postStart', HOLD_LOCK)) : waiting;
  const change = (one: k8s.Container): k8s.Container => {
    if (one === given) return runner;
    return held.includes(one) ? hearingSigterm(withLockFolder(holdSidecar(one, grace))) : one;
  };
  return {
    ...template,
    spec: {
      ...spec,
      terminationGracePeriodSeconds: grace,
      initContainers: spec.initContainers?.map((one) => (one.restartPolicy ? hearingSigterm(one) : one)),
      containers: spec.containers!.map(change),
      volumes: held.length ? [...(spec.volumes ?? []), { name: LOCK_MOUNT.name, emptyDir: {} }] : spec.volumes,
    },
  };
}

/**
 * The pause after a job is for a long-lived runner, which may have taken the next one without having started it yet.
 * The last loop outlives the hook. It ends a runner that SIGTERM does not reach, as under a user's own script, and
 * spares those of other containers, which a pod with hostPID can see.
 */
function waitScript(seconds: number, whenStuck?: string): string {
  return `end=$(($(date +%s) + ${seconds}))
${IS_BUSY}
while busy; do while busy; do sleep 1; done; sleep 2; done
while [ $((tries += 1)) -le 60 ] && sleep 3; do
  busy && continue${whenStuck ? `\n  ${whenStuck}` : ''}
  for id in $(grep -lx ${LISTENER_PROCESS} /proc/[0-9]*/comm | cut -d/ -f3); do
    [ /proc/$id/ns/mnt -ef /proc/self/ns/mnt ] && tr '\\0' '\\n' </proc/$id/cmdline | grep -qx run && kill $id
  done
done >&- 2>&- &`;
}

function isDaemon({ name, image }: k8s.Container): boolean {
  return ['dind', 'docker'].includes(name) || ['dind', 'rootless'].includes(knownImageOf(image)!);
}

export function waitForLock(sidecar: k8s.Container): k8s.Container {
  return withHook(sidecar, 'preStop', `flock ${LOCK_MOUNT.mountPath} true`);
}

function withLockFolder(container: k8s.Container): k8s.Container {
  return { ...container, volumeMounts: [...(container.volumeMounts ?? []), LOCK_MOUNT] };
}

/** A script that traps or execs has seen to SIGTERM. One that has input could not read it from the background. */
function isDeaf({ command = [], args = [], stdin }: k8s.Container): boolean {
  const isExempt = stdin || /\b(trap|exec) /.test([...command, ...args].join(' '));
  return !isExempt && DEAF_PROGRAMS.includes(posix.basename(command[0] ?? ''));
}

function hearingSigterm(container: k8s.Container): k8s.Container {
  return isDeaf(container) ? { ...container, command: [...PASS_ON_SIGTERM, ...container.command!] } : container;
}

/** `template` is the pod as the user has described it. */
export function checkDrain(settings: PoolSettings, template: PodTemplate, isWindows: boolean, reports: Reports): void {
  const { drainTimeoutMinutes: minutes } = settings;
  const grace = template.spec!.terminationGracePeriodSeconds ?? Infinity;
  const path = ['drainTimeoutMinutes'];
  if (isWindows) {
    if (minutes) reports.refuse(path, 'unsupported', `(${minutes}) needs Linux`, 'set it to 0 for this pool');
  } else if (minutes !== 0 && !commandOfHook(runnerOf(template.spec)!, 'preStop')) {
    const message = "has no effect beside the runner's preStop, which is not a command";
    const report = minutes ? reports.refuse : reports.warn;
    report(path, 'no-effect', message, 'use exec in that hook, or set this to 0', 'a deleted pod fails its job');
  } else if (minutes && grace < drainSecondsOf(settings)) {
    const message = `(${minutes}) is cut short by the template's terminationGracePeriodSeconds (${grace})`;
    reports.refuse(path, 'conflict', message, 'keep one of the two');
  }
}
