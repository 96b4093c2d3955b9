import { APP_KEY, CredentialRules } from '../credentials';
import { GITHUB_RUNNER_IMAGE } from '../images';

export const DEFAULT_VERSION = '0.11.1';
export const TAG = `v${DEFAULT_VERSION}`;
export const CONTAINER = 'github-actions-runner-operator';
export const REPOSITORY = `quay.io/evryfs/${CONTAINER}`;
export const DEFAULT_NAMESPACE = CONTAINER;

/** The operator's own image has not been updated since 2023. */
export const RUNNER_IMAGE = GITHUB_RUNNER_IMAGE;

/** The release of Kubernetes that the operator is built on. It drops the fields of pods that came later. */
export const KUBERNETES_MINOR = 27;

export const VARIABLES = {
  appId: 'GITHUB_APP_INTEGRATION_ID',
  privateKey: 'GITHUB_APP_PRIVATE_KEY',
  apiUrl: 'GITHUB_V3_API_URL',
  graphUrl: 'GITHUB_V4_API_URL',
  watchNamespaces: 'WATCH_NAMESPACE',
  // Upstream's spelling.
  deleteEvictedPods: 'GARO_DELETE_EVICED_PODS',
};

/** The operator's variables, by the keys under which the other controllers keep the same. */
export const APP_VARIABLES = { [APP_KEY.appId]: VARIABLES.appId, [APP_KEY.privateKey]: VARIABLES.privateKey };

export const CREDENTIALS: CredentialRules = { kinds: ['app', 'secret'], findsInstallation: true };
export const POOL_CREDENTIALS: CredentialRules = { kinds: ['token', 'secret'] };

/** GitHub's runner reads any option of its `config.sh` from a variable of this form. */
export const REGISTRATION_VARIABLES = {
  labels: 'ACTIONS_RUNNER_INPUT_LABELS',
  group: 'ACTIONS_RUNNER_INPUT_RUNNERGROUP',
};
