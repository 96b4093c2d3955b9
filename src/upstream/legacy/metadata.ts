/** The label in which the controller puts a pool's name on its runners and pods. */
export const NAME_LABEL = { RunnerDeployment: 'runner-deployment-name', RunnerSet: 'runnerset-name' };

/** A pool's name becomes a label value; a RunnerSet's does so with two suffixes, in its StatefulSets' revisions. */
export const NAME_LIMIT = { RunnerDeployment: 63, RunnerSet: 46 };

/** Marks the pods into which the admission webhook puts a registration token. */
export const INJECT_TOKEN_LABEL = 'actions-runner-controller/inject-registration-token';

/** On a pod: the Secret with which the controller unregisters it. */
export const POD_CREDENTIALS_ANNOTATION = 'actions-runner/github-api-creds-secret';

/** Every runner's pod has this label, whatever its pool. */
export const RUNNER_POD_LABEL = 'actions-runner';
/** Holds a pod until the controller has removed its runner from GitHub. */
export const RUNNER_POD_FINALIZER = 'actions.summerwind.dev/runner-pod';

export const RESERVED_LABELS = [
  ...Object.values(NAME_LABEL),
  'runner-template-hash',
  'pod-template-hash',
  RUNNER_POD_LABEL,
  INJECT_TOKEN_LABEL,
];
