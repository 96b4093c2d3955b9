// Keeps a runner's container up until the kubelet stops it, so that its native sidecars are stopped too.
//
// A container that ends takes its preStop with it, and the kubelet then stops it in the instant of its end. Before 2.2,
// containerd may answer that with an error, after which the kubelet keeps native sidecars for the whole grace period.
import { shellLine } from '../../../rules/shell';
import { runnerOf, waitsForJob, WORKER_PROCESS } from '../../../upstream';
import { RUNNER_SCRIPT } from '../../../upstream/scale-set';
import { PodTemplate } from '../../common/pod-template';

/** Ample for the hook, which ends three seconds after the job. */
const SECONDS_TO_STAY = 15;

/** The hook's script names the worker. The brackets keep this script from finding itself. */
const HOOK_RUNS = `grep -qs "${WORKER_PROCESS.replace('.', '[.]')} /proc" /proc/[0-9]*/cmdline`;

/** Without job control, the runner and its jobs would ignore the SIGINT that cancels a step. */
const SCRIPT = `set -m; "$@" & runner=$!; set +m
trap "kill $runner; wait $runner; exit \\$?" TERM
wait $runner; status=$?
trap "exit $status" TERM
if ${HOOK_RUNS}; then sleep ${SECONDS_TO_STAY} & wait $!; fi
exit $status`;

/** What starts the runner's command, if its pod needs that. Another command may lack Bash, or die of a SIGTERM. */
export function launcherOf({ spec }: PodTemplate): string | undefined {
  const isNeeded = waitsForJob(spec!) && spec!.initContainers?.some(({ restartPolicy }) => restartPolicy);
  return isNeeded && runnerOf(spec)!.command?.[0] === RUNNER_SCRIPT
    ? shellLine('bash', '-c', SCRIPT, 'bash')
    : undefined;
}
