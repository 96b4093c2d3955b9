import { ListenerMetrics } from '../../apis/scale-set';

/** The labels that every metric can have. */
export const POOL_LABELS = ['name', 'namespace', 'enterprise', 'organization', 'repository'];
const JOB_LABELS = [
  ...['enterprise', 'organization', 'repository', 'event_name', 'job_name', 'job_result'],
  ...['job_workflow_ref', 'job_workflow_name', 'job_workflow_target'],
];

export const LISTENER_METRIC = {
  counters: { startedJobs: 'gha_started_jobs_total', completedJobs: 'gha_completed_jobs_total' },
  gauges: {
    assignedJobs: 'gha_assigned_jobs',
    runningJobs: 'gha_running_jobs',
    registeredRunners: 'gha_registered_runners',
    busyRunners: 'gha_busy_runners',
    minRunners: 'gha_min_runners',
    maxRunners: 'gha_max_runners',
    desiredRunners: 'gha_desired_runners',
    idleRunners: 'gha_idle_runners',
  },
  histograms: { startup: 'gha_job_startup_duration_seconds', execution: 'gha_job_execution_duration_seconds' },
};

/** The controller's counts of a pool's runners. */
export const CONTROLLER_METRIC = {
  pending: 'gha_controller_pending_ephemeral_runners',
  running: 'gha_controller_running_ephemeral_runners',
  failed: 'gha_controller_failed_ephemeral_runners',
};

/** What the listener can publish. It skips an unknown metric, and leaves an unknown label empty. */
export const LISTENER_METRICS = {
  counters: { names: Object.values(LISTENER_METRIC.counters), labels: JOB_LABELS },
  gauges: { names: Object.values(LISTENER_METRIC.gauges), labels: POOL_LABELS },
  histograms: { names: Object.values(LISTENER_METRIC.histograms), labels: JOB_LABELS },
};

/** Every metric, for a listener that has no default. It lacks the labels of a workflow, which came later. */
export const EVERY_METRIC: ListenerMetrics = Object.fromEntries(
  Object.entries(LISTENER_METRICS).map(([kind, { names, labels: all }]) => {
    const labels = all.filter((label) => !label.startsWith('job_workflow_'));
    return [kind, Object.fromEntries(names.map((name) => [name, { labels }]))];
  }),
);

/** Fields of a listener's template that the controller never copies to the pod. */
export const DROPPED_FROM_LISTENER = [
  ...['serviceAccountName', 'serviceAccount', 'automountServiceAccountToken', 'resources', 'hostnameOverride'],
  'workloadRef',
];

/** The Secret, beside a listener, into which the controller copies the pool's credentials, and the key of its JSON. */
export function listenerConfigOf(listener: string): { name: string; key: string } {
  return { name: `${listener}-config`, key: 'config.json' };
}
