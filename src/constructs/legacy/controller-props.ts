import { ActionsMetricsServerOptions, LegacyMetrics, WebhookServerOptions } from './server-props';
import { WebhookCertificate } from './webhook-certificate';
import { ControllerProps, GitHubAuth } from '../common';

/** What the controller gives to runners whose pool says nothing else. */
export interface RunnerDefaults {
  /**
   * The runner's image.
   * @default 'summerwind/actions-runner:latest'
   */
  readonly image?: string;
  /**
   * Names of Secrets, in each pool's namespace, with which to pull images.
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * The image of the Docker sidecar.
   * @default 'docker:dind'
   */
  readonly dockerImage?: string;
  /**
   * The URL of a mirror of Docker Hub.
   * @default - none
   */
  readonly dockerRegistryMirror?: string;
  /**
   * The group of the Docker socket, for runner images whose name has neither `20.04` nor `22.04`.
   * @default 1001
   * @integer int32
   * @minimum 0
   */
  readonly dockerGid?: number;
}

/** How the API server reaches the controller's admission webhooks. */
export interface AdmissionWebhookOptions {
  /**
   * The port in the pod. The Service's is always 443.
   * @default 9443
   * @integer
   * @minimum 1
   * @maximum 65535
   */
  readonly port?: number;
  /**
   * How long the API server waits for an answer.
   * @default 10
   * @integer
   * @minimum 1
   * @maximum 30
   */
  readonly timeoutSeconds?: number;
  /**
   * The type of the Service: `ClusterIP`, `NodePort` or `LoadBalancer`.
   * @default 'ClusterIP'
   */
  readonly serviceType?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /**
   * Annotations of the Service.
   * @default - none
   */
  readonly serviceAnnotations?: { [key: string]: string };
}

/** A proxy in front of github.com. */
export interface GitHubApiProxy {
  /**
   * The URL for calls to the API.
   * @default 'https://api.github.com'
   */
  readonly apiUrl?: string;
  /**
   * The URL for uploads.
   * @default 'https://uploads.github.com'
   */
  readonly uploadUrl?: string;
  /**
   * The URL at which runners register.
   * @default 'https://github.com'
   */
  readonly runnerUrl?: string;
}

/** Properties of `LegacyController`. In `template`, the containers are `manager` and `kube-rbac-proxy`. */
export interface LegacyControllerProps extends ControllerProps {
  /**
   * The controller's credentials, with a Secret in its namespace. It needs them even if every pool has its own.
   * @default - `template` must supply them, as GITHUB_TOKEN or the GITHUB_APP_ variables
   */
  readonly auth?: GitHubAuth;
  /**
   * The name of the Secret that is emitted for inline credentials.
   * @default '<name>-github'
   */
  readonly authSecretName?: string;
  /**
   * Annotations of that Secret.
   * @default - none
   */
  readonly authSecretAnnotations?: { [key: string]: string };
  /**
   * The address of a GitHub Enterprise Server. Each pool's `github` must name it too.
   * @default 'https://github.com'
   */
  readonly serverUrl?: string;
  /**
   * Other URLs by which to reach github.com.
   * @default - GitHub's own
   */
  readonly apiProxy?: GitHubApiProxy;
  /**
   * The only namespace in which to manage pools.
   * @default - all namespaces
   */
  readonly watchNamespace?: string;
  /**
   * Where the admission webhooks get their certificate.
   * @default WebhookCertificate.selfSigned()
   */
  readonly webhookCertificate?: WebhookCertificate;
  /**
   * The port, timeout and Service of the admission webhooks.
   * @default - port 9443 behind a ClusterIP Service
   */
  readonly admissionWebhook?: AdmissionWebhookOptions;
  /**
   * The server that scales pools on GitHub's `workflow_job` events.
   * @default - none
   */
  readonly webhookServer?: WebhookServerOptions;
  /**
   * The server that turns GitHub's `workflow_job` events into Prometheus metrics.
   * @default - none
   */
  readonly actionsMetricsServer?: ActionsMetricsServerOptions;
  /**
   * How the controller's metrics are served and scraped.
   * @default - on port 8443 behind kube-rbac-proxy, with no ServiceMonitor
   */
  readonly metrics?: LegacyMetrics;
  /**
   * Images and Docker settings for runners.
   * @default - upstream's
   */
  readonly runnerDefaults?: RunnerDefaults;
  /**
   * Whether runners report their job in their Runner's status. The controller may then create ServiceAccounts and Roles.
   * @default false
   */
  readonly statusUpdateHook?: boolean;
  /**
   * Lets the controller make accounts for runners in container mode kubernetes. Pools of this library bring their own.
   * @default false
   */
  readonly grantKubernetesMode?: boolean;
  /**
   * The longest time between two looks at a pool, and so between two polls of GitHub for its autoscaler.
   * @default '1m'
   */
  readonly syncPeriod?: string;
  /**
   * How long after growing a pool must not shrink, unless it sets its own `scaleDownDelay`.
   * @default '10m'
   */
  readonly scaleDownDelay?: string;
  /**
   * Whether replicas elect a leader.
   * @default true
   */
  readonly leaderElection?: boolean;
  /**
   * The name of the leader's Lease. Controllers that share a namespace need different ones.
   * @default 'actions-runner-controller'
   */
  readonly leaderElectionId?: string;
  /**
   * `debug`, `info`, `warn`, `error`, or a number such as `-3` for still more detail. From `debug` on, the log holds
   * runners' registration tokens, and from `-4` on GitHub's answers.
   * @default 'info'
   */
  readonly logLevel?: string;
  /**
   * `text` or `json`.
   * @default 'text'
   */
  readonly logFormat?: 'text' | 'json';
  /**
   * More arguments for the controller.
   * @default - none
   */
  readonly extraArgs?: string[];
}
