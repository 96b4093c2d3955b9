import { has } from './releases';
import { CredentialRules } from '../credentials';

export const REPOSITORY = 'ghcr.io/actions/gha-runner-scale-set-controller';
export const CONTAINER = 'manager';
export const DEFAULT_NAMESPACE = 'arc-systems';
/** The variable from which the controller takes the image of its listeners. */
export const IMAGE_VARIABLE = 'CONTROLLER_MANAGER_CONTAINER_IMAGE';
export const LISTENER_CONTAINER = 'listener';

/** GitHub refuses a runner that is a few weeks old, and the controller then stops the pool; so this is not pinned. */
export const RUNNER_IMAGE = 'ghcr.io/actions/actions-runner:latest';
export const RUNNER_SCRIPT = '/home/runner/run.sh';
/** Names the container hook, which runs jobs as pods. */
export const HOOK_VARIABLE = 'ACTIONS_RUNNER_CONTAINER_HOOKS';
/** Names the file that the container hook lays over each job's pod. */
export const HOOK_TEMPLATE = 'ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE';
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
