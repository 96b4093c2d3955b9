import { Job, Step } from './job';

/** The job as a runner acquires it from the GitHub at `url`. */
export function jobMessage(job: Job, url: string) {
  const { container, services } = job.workflow;
  const authorization = { scheme: 'OAuth', parameters: { AccessToken: job.accessToken } };
  return {
    messageType: 'RunnerJobRequest',
    jobId: job.id,
    jobName: 'build',
    jobDisplayName: 'build',
    requestId: job.requestId,
    plan: { planId: job.id },
    timeline: { id: job.id },
    fileTable: ['.github/workflows/ci.yml'],
    mask: [],
    resources: { endpoints: [{ name: 'SystemVssConnection', url: `${url}/run/`, data: {}, authorization }] },
    variables: {
      'system.github.launch_endpoint': { value: url },
      'system.github.results_endpoint': { value: `${url}/` },
      'system.github.job': { value: 'build' },
      'system.github.token': { value: 'ghs_job', isSecret: true },
      'DistributedTask.AllowRunnerContainerHooks': { value: 'true' },
    },
    contextData: {
      github: contextValue({
        repository: 'acme/shop',
        server_url: url,
        api_url: `${url}/api/v3`,
        ref: 'refs/heads/main',
        sha: 'a'.repeat(40),
        event: {},
      }),
    },
    jobContainer: workflowValue(container),
    jobServiceContainers: workflowValue(services),
    steps: job.steps.map(({ id, step }, index) => ({
      type: 'action',
      id,
      name: `step${index}`,
      contextName: `step${index}`,
      condition: 'success()',
      ...whatRuns(id, step),
    })),
  };
}

/** An action's repository is named after its step. */
function whatRuns(id: string, step: Step) {
  if (typeof step === 'string') return { reference: { type: 'script' }, inputs: workflowValue({ script: step }) };
  if ('action' in step) {
    return { reference: { type: 'repository', repositoryType: 'GitHub', name: `acme/${id}`, ref: 'v1' } };
  }
  const { image, ...inputs } = step;
  return { reference: { type: 'containerRegistry', image }, inputs: workflowValue(inputs) };
}

function workflowValue(value: unknown): unknown {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return { type: 1, seq: value.map(workflowValue) };
  return { type: 2, map: Object.entries(value!).map(([key, inner]) => ({ Key: key, Value: workflowValue(inner) })) };
}

function contextValue(value: unknown): unknown {
  if (typeof value !== 'object') return value;
  return { t: 2, d: Object.entries(value!).map(([key, inner]) => ({ k: key, v: contextValue(inner) })) };
}
