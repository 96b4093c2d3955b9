import { has } from './releases';
import { CredentialRules } from '../credentials';
import { GITHUB_RUNNER_IMAGE } from '../images';

export const REPOSITORY = 'ghcr.io/actions/gha-runner-scale-set-controller';
export const CONTAINER = 'manager';
export const DEFAULT_NAMESPACE = 'arc-systems';
/** The variable from which the controller takes the image of its listeners. */
export const IMAGE_VARIABLE = 'CONTROLLER_MANAGER_CONTAINER_IMAGE';
export const LISTENER_CONTAINER = 'listener';

export const RUNNER_IMAGE = GITHUB_RUNNER_IMAGE;
export const RUNNER_SCRIPT = '/home/runner/run.sh';
/** Names the container hook, which runs jobs as pods. */
export const HOOK_VARIABLE = 'ACTIONS_RUNNER_CONTAINER_HOOKS';
/** Names the file that the container hook lays over each job's pod. */
export const HOOK_TEMPLATE = 'ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE';
/** Has the hook that shares a volume leave its pods to the scheduler. */
export const SCHEDULER_VARIABLE = 'ACTIONS_RUNNER_USE_KUBE_SCHEDULER';
/** How many seconds the hook waits for a job's pod to start: 600 by default. */
export const HOOK_TIMEOUT_VARIABLE = 'ACTIONS_RUNNER_PREPARE_JOB_TIMEOUT_SECONDS';
/** Where the hook makes its pods, if not beside the runner. */
export const HOOK_NAMESPACE_VARIABLE = 'ACTIONS_RUNNER_KUBERNETES_NAMESPACE';

export const CREDENTIALS: CredentialRules = { kinds: ['token', 'app', 'secret', 'vault'], takesClientId: true };

/** The seconds that the controller's pod is given to stop. */
export function gracePeriodOf(version: string): number {
  return has(version, 'stopsSlowly') ? 35 : 10;
}

/** The REST API that the controller asks about a pool with this URL. */
export function apiUrlOf(githubConfigUrl: string): string {
  const { protocol, host } = new URL(githubConfigUrl);
  const isHosted = /^(www\.)?github\.com$|\.ghe\.com$/.test(host);
  return isHosted ? `${protocol}//api.${host.replace(/^www\./, '')}` : `${protocol}//${host}/api/v3`;
}
