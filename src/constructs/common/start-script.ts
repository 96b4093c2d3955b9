import { PodTemplate } from './pod-template';
import { withContainer } from './with-container';
import { runnerOf } from '../../upstream';

export const DOCKER_WAIT_SECONDS = 120;

/**
 * Has the runner's container run these lines of `sh` before its command. An image's own entry point is unknown here, so
 * a runner without a command goes without them. A `launcher` is given the command as its arguments.
 */
export function withStartScript(template: PodTemplate, lines: string[], launcher?: string): PodTemplate {
  const { name, command } = runnerOf(template.spec)!;
  if (!lines.length || !command?.length) return template;
  const script = [...lines, launcher ? `exec ${launcher} "$@"` : 'exec "$@"'].join('\n');
  return withContainer(template, name, (runner) => ({ ...runner, command: ['sh', '-ec', script, 'sh', ...command] }));
}

/** Lines that wait until `answers` succeeds. They replace the wait of `run.sh`, which goes on without Docker at last. */
export function awaitDocker(answers = 'docker ps >/dev/null 2>&1'): string[] {
  return [
    "trap 'exit 143' TERM",
    'tries=0',
    `until ${answers}; do`,
    `  [ $((tries += 1)) -le ${DOCKER_WAIT_SECONDS * 10} ] || { echo 'Docker does not answer.' >&2; exit 1; }`,
    '  sleep 0.1',
    'done',
    'unset RUNNER_WAIT_FOR_DOCKER_IN_SECONDS',
  ];
}
