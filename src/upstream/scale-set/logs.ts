// The controller deletes a runner as it ends, so only the logs tell how. Their lines have no codes; these are their words.
import { logLineOf } from '../logs';

const BEGAN = /^Creating new ephemeral runner/;
const SUCCEEDED = /^(Ephemeral runner has finished successfully|Runner container has succeeded)/;
const LOST_JOB = 'ephemeral runner has a job assigned, but the pod has failed';

/** What a listener says as it exits, when GitHub does not know its scale set. */
export const SCALE_SET_NOT_FOUND = /RunnerScaleSetNotFoundException|runnerscalesets\/\d+\/sessions.*status=\W*404/;

/** A runner that has ended, as far as a stretch of the controller's log shows it. */
export interface RunnerEnd {
  readonly namespace: string;
  readonly name: string;
  /** When it was made, in milliseconds, if that is within the stretch. */
  began?: number;
  outcome?: 'succeeded' | 'lost-job';
  /** Such as `OOMKilled` or `Evicted`. */
  reason?: string;
  detail?: string;
  exitCode?: number;
}

/** In the order in which the log first names them. */
export function runnerEndsIn(log: string): RunnerEnd[] {
  const runners = new Map<string, RunnerEnd>();
  for (const line of log.split('\n').filter((one) => one.includes('"ephemeralrunner"'))) {
    const { time, message = '', fields = {} } = logLineOf(line) ?? {};
    const { ephemeralrunner: named, containerTerminatedState: state, podReason, podMessage, exitCode, error } = fields;
    if (!named?.name) continue;
    const key = `${named.namespace}/${named.name}`;
    const runner: RunnerEnd = runners.get(key) ?? { namespace: named.namespace, name: named.name };
    runners.set(key, runner);
    if (BEGAN.test(message)) runner.began ??= time;
    if (SUCCEEDED.test(message)) runner.outcome = 'succeeded';
    if (error === LOST_JOB) runner.outcome = 'lost-job';
    // An evicted pod's container has only the reason "Error".
    runner.reason = podReason || runner.reason || fieldOf(state, 'Reason');
    runner.detail = podMessage || runner.detail;
    runner.exitCode = Number(fieldOf(state, 'ExitCode')) || exitCode || runner.exitCode;
  }
  return [...runners.values()].filter(({ outcome }) => outcome);
}

/** A container's state is logged as Go prints it: `&ContainerStateTerminated{ExitCode:137,Signal:0,Reason:OOMKilled,…}`. */
function fieldOf(state: unknown, name: string): string | undefined {
  return new RegExp(`[{,]${name}:(\\w+)`).exec(String(state))?.[1];
}

/** By runner, the jobs that a listener's log says have started. */
export function startedJobsIn(log: string): Map<string, { repository?: string; job?: string }> {
  const lines = log.split('\n').filter((line) => line.includes('runnerName'));
  return new Map(
    lines.flatMap((line) => {
      // Its text format is key=value, with quotes where a value needs them.
      const pairs = Array.from(line.matchAll(/(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g), ([, key, quoted, bare]) => [
        key,
        quoted ?? bare,
      ]);
      const { runnerName, ownerName, repoName, jobDisplayName } = logLineOf(line)?.fields ?? Object.fromEntries(pairs);
      const repository = repoName ? `${ownerName}/${repoName}` : undefined;
      return runnerName && repoName !== undefined
        ? [[runnerName, { repository, job: jobDisplayName || undefined }] as const]
        : [];
    }),
  );
}
