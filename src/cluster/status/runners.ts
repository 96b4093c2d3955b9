import { Fleet } from '../../fleet/fleet';
import { POD, RUNNER } from '../../fleet/kinds';
import { isA, isTerminating, KubeObject, reference } from '../../fleet/objects';
import { mayHaveJob } from '../../fleet/runners';
import { runnerOf, variableIn } from '../../upstream';
import { STATUS_HOOK } from '../../upstream/legacy';

/** `running` is a runner that is up, and does not say whether it has a job. */
export type RunnerState = 'busy' | 'idle' | 'running' | 'starting' | 'ended';

export interface Job {
  readonly runner: string;
  readonly repository?: string;
  readonly workflow?: string;
  readonly job?: string;
  readonly runId?: string;
  readonly startedAt?: string;
}

/** Takes a scale set's runner, or any other pool's pod. */
export function stateOf(fleet: Fleet, runner: KubeObject): RunnerState {
  const { phase = 'Pending', ready } = runner.status ?? {};
  if (!['Pending', 'Running'].includes(phase)) return 'ended';
  if (!isA(runner, POD)) {
    if (mayHaveJob(runner)) return 'busy';
    return isTerminating(runner) ? 'ended' : ready ? 'idle' : 'starting';
  }
  if (phase === 'Pending') return isTerminating(runner) ? 'ended' : 'starting';
  const reported = reportOf(fleet, runner)?.status?.phase;
  if (!reported) return 'running';
  return reported === STATUS_HOOK.busy ? 'busy' : reported === STATUS_HOOK.idle ? 'idle' : 'starting';
}

export function jobOf(fleet: Fleet, runner: KubeObject): Job {
  const { name } = runner.metadata;
  if (isA(runner, POD)) {
    const report = reportOf(fleet, runner)!;
    const { repository, name: workflow, job, runID: runId } = report.status.workflow ?? {};
    return { runner: name, repository, workflow, job, runId, startedAt: statusWrittenAt(report, 'workflow') };
  }
  const { jobRepositoryName, jobWorkflowRef, jobDisplayName, workflowRunId } = runner.status;
  return {
    runner: name,
    repository: jobRepositoryName,
    workflow: jobWorkflowRef?.replace(/^.*?\/\.github\/workflows\//, '').replace(/@refs\/(heads|tags)\//, '@'),
    job: jobDisplayName,
    runId: workflowRunId?.toString(),
    startedAt: statusWrittenAt(runner, 'jobId', 'jobRequestId'),
  };
}

/** The Runner to which a legacy pod reports what it does, if its controller has the status hook. */
function reportOf(fleet: Fleet, pod: KubeObject): KubeObject | undefined {
  const isReporting = variableIn(runnerOf(pod.spec), STATUS_HOOK.variable)?.value === 'true';
  return isReporting ? fleet.find(reference(RUNNER, pod.metadata.name, pod.metadata.namespace)) : undefined;
}

/** No status has the time at which a job started, but the API server notes when each writer last wrote. */
function statusWrittenAt({ metadata }: KubeObject, ...fields: string[]): string | undefined {
  return metadata.managedFields?.find(({ fieldsV1 }) => fields.some((field) => fieldsV1?.['f:status']?.[`f:${field}`]))
    ?.time;
}
