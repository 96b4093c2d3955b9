import * as k8s from '../../k8s';

type Event = 'postStart' | 'preStop';

/** Hooks get the container's variables, and a job can read those of any process that outlasts a hook. */
const WITHOUT_TOKEN = 'exec env -u RUNNER_TOKEN sh -c "$0"';

/** The user's hook as a command, which is empty if there is none. A request to a port cannot be made into one. */
export function commandOfHook({ lifecycle }: k8s.Container, event: Event): string[] | undefined {
  const own = lifecycle?.[event];
  if (!own) return [];
  return own.sleep ? ['sleep', `${own.sleep.seconds}`] : own.exec?.command;
}

/** Has a container run a script of `sh` on an event, after any hook of its own. */
export function withHook(container: k8s.Container, event: Event, script: string): k8s.Container {
  const own = commandOfHook(container, event);
  if (!own) return container;
  // A container whose postStart fails is stopped. One whose preStop fails must still wait.
  const first = event === 'postStart' ? '"$@" && ' : '"$@"; ';
  const command = ['sh', '-c', `${first}${WITHOUT_TOKEN}`, script, ...own];
  return { ...container, lifecycle: { ...container.lifecycle, [event]: { exec: { command } } } };
}
