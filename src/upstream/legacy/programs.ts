import { APP_KEYS, BASIC_KEY, CredentialRules, TOKEN_KEY } from '../credentials';
import { RUNNER_USER } from '../images';

export const DEFAULT_VERSION = '0.27.6';
export const TAG = `v${DEFAULT_VERSION}`;
export const REPOSITORY = 'summerwind/actions-runner-controller';
export const CONTAINER = 'manager';
export const DEFAULT_NAMESPACE = 'actions-runner-system';
export const DEFAULT_LEASE = 'actions-runner-controller';
/** Where the controller reads its admission webhooks' certificate. */
export const CERTIFICATE_FOLDER = '/tmp/k8s-webhook-server/serving-certs';

export const RUNNER_IMAGE = 'summerwind/actions-runner:latest';
/** Where the image keeps the runner, which it copies to its volume at each start. */
export const RUNNER_FILES = '/runnertmp';

/** The volume from which the runner runs. */
export const RUNNER_FOLDER = '/runner';
export const DEFAULT_WORK_DIR = `${RUNNER_FOLDER}/_work`;
/** Exists while the runner is registered. The Docker sidecar's preStop waits for it to go. */
export const REGISTRATION_FILE = `${RUNNER_FOLDER}/.runner`;
/** For how many seconds that preStop waits: 15 by default. The controller replaces any other hook of the sidecar. */
export const STOP_TIMEOUT_VARIABLE = 'RUNNER_GRACEFUL_STOP_TIMEOUT';

/** Only the images on Ubuntu 20.04 have user 1000, and `latest` is not among them. */
export function runnerUserIn(image = RUNNER_IMAGE): number {
  return image.includes('20.04') ? 1000 : RUNNER_USER;
}

export const METRICS_PROXY = { repository: 'quay.io/brancz/kube-rbac-proxy', tag: 'v0.13.1' };

/** The release of Kubernetes that the controller is built on. It drops the fields of pods that came later. */
export const KUBERNETES_MINOR = 26;

/** The other two programs in the controller's image. */
export const SERVERS = { webhookServer: 'github-webhook-server', actionsMetricsServer: 'actions-metrics-server' };
/** Where each of them takes events. */
export const EVENT_PORT = 8000;
/** Where a program serves metrics to its proxy. */
export const PROXIED_PORT = 8080;
export const SIGNATURE_VARIABLE = 'GITHUB_WEBHOOK_SECRET_TOKEN';

export const SIGNATURE_KEY = 'github_webhook_secret_token';
export const SERVER_VARIABLE = 'GITHUB_ENTERPRISE_URL';

/** The flags by which a running controller is recognised and understood. */
export const FLAGS = {
  leaderElection: 'enable-leader-election',
  leaderElectionId: 'leader-election-id',
  scaleDownDelay: 'default-scale-down-delay',
  dockerImage: 'docker-image',
  runnerImage: 'runner-image',
  pullSecret: 'runner-image-pull-secret',
  registryMirror: 'docker-registry-mirror',
  dockerGid: 'docker-gid',
  statusUpdateHook: 'runner-status-update-hook',
  runnerUrl: 'runner-github-url',
  commonLabels: 'common-runner-labels',
  watchNamespace: 'watch-namespace',
};

export const CREDENTIALS: CredentialRules = {
  kinds: ['secret', 'token', 'app', 'basic'],
  takesKeyPath: true,
  prefersToken: true,
};
export const POOL_CREDENTIALS: CredentialRules = { ...CREDENTIALS, kinds: ['secret', 'token', 'app'] };

/** The controller reads each of these from the variable of the same name in upper case. */
export const CREDENTIAL_KEYS = [TOKEN_KEY, ...APP_KEYS, ...Object.values(BASIC_KEY)];
/** These too. The first wins. */
export const SERVER_KEYS = { enterpriseUrl: 'github_enterprise_url', apiUrl: 'github_url' };

/** The REST API that the controller asks when it is given this Enterprise URL. */
export function apiUrlOf(enterpriseUrl: string): string {
  const url = enterpriseUrl.replace(/\/$/, '');
  return /\/api\/v3$|\/\/([^/]*\.)?api\./.test(url) ? url : `${url}/api/v3`;
}

/** The variable with which a runner writes what it does into its Runner's status, and the phases that it then writes. */
export const STATUS_HOOK = { variable: 'RUNNER_STATUS_UPDATE_HOOK', busy: 'Running', idle: 'Idle' };
