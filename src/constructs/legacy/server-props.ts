import { WebhookSecret } from './webhook-secret';
import * as k8s from '../../k8s';
import { DisruptionBudget, GitHubAuth, PodProps, ServiceMonitorOptions } from '../common';

/** How a process of the legacy controller serves its metrics. */
export interface LegacyMetrics {
  /**
   * The port of the pod and of its metrics Service.
   * @default 8443
   * @integer
   * @minimum 1
   * @maximum 65535
   */
  readonly port?: number;
  /**
   * Whether kube-rbac-proxy serves them over TLS, to accounts that may get the URL `/metrics`.
   * @default true
   */
  readonly proxy?: boolean;
  /**
   * The proxy's image.
   * @default 'quay.io/brancz/kube-rbac-proxy:v0.13.1'
   */
  readonly proxyImage?: string;
  /**
   * Annotations of the metrics Service.
   * @default - none
   */
  readonly serviceAnnotations?: { [key: string]: string };
  /**
   * A ServiceMonitor, which needs the Prometheus Operator.
   * @default - none
   */
  readonly serviceMonitor?: ServiceMonitorOptions;
}

/** The Service at which a server takes GitHub's events. */
export interface EventService {
  /**
   * `ClusterIP`, `NodePort` or `LoadBalancer`.
   * @default 'ClusterIP'
   */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /**
   * Its annotations.
   * @default - none
   */
  readonly annotations?: { [key: string]: string };
  /**
   * Its ports. An Ingress uses the first. `targetPort` defaults to the server's, `http`.
   * @default - 80
   * @minItems 1
   */
  readonly ports?: k8s.ServicePort[];
  /**
   * The networks that may reach a load balancer, in CIDR notation.
   * @default - all
   */
  readonly loadBalancerSourceRanges?: string[];
}

/** A path that leads to the server. */
export interface EventIngressPath {
  /** The path, such as `/github`. */
  readonly path: string;
  /**
   * `Prefix`, `Exact` or `ImplementationSpecific`.
   * @default 'Prefix'
   */
  readonly pathType?: 'Prefix' | 'Exact' | 'ImplementationSpecific';
}

/** A host of an Ingress. */
export interface EventIngressHost {
  /**
   * The host's name.
   * @default - any host
   */
  readonly host?: string;
  /**
   * The paths that lead to the server.
   * @default - all
   * @minItems 1
   */
  readonly paths?: EventIngressPath[];
  /**
   * Paths to other backends, which come first.
   * @default - none
   */
  readonly extraPaths?: k8s.HTTPIngressPath[];
}

/** The Ingress by which GitHub reaches a server. */
export interface EventIngress {
  /**
   * Its hosts.
   * @minItems 1
   */
  readonly hosts: EventIngressHost[];
  /**
   * Its class.
   * @default - the cluster's default
   */
  readonly ingressClassName?: string;
  /**
   * Its annotations.
   * @default - none
   */
  readonly annotations?: { [key: string]: string };
  /**
   * Its certificates.
   * @default - none
   */
  readonly tls?: k8s.IngressTLS[];
}

/** A server for GitHub's events. Its image, pull policy and pull secrets default to the controller's. */
export interface EventServerOptions extends PodProps {
  /** The secret with which GitHub signs its events. */
  readonly secret: WebhookSecret;
  /**
   * Credentials, with which the webhook server sees which runner groups a repository may use, and the metrics server
   * reads the logs of jobs.
   * @default - none
   */
  readonly auth?: GitHubAuth;
  /**
   * The name of the Secret that is emitted for an inline secret and credentials.
   * @default - the server's name
   */
  readonly authSecretName?: string;
  /**
   * The name of the server's Deployment, Service and Ingress.
   * @default - the controller's name, followed by `-github-webhook-server` or `-actions-metrics-server`
   */
  readonly name?: string;
  /**
   * The Deployment's selector, which cannot change once applied. Set it only to take over an existing Deployment.
   * @default - derived from the name
   */
  readonly selector?: { [label: string]: string };
  /**
   * The name of the server's ServiceAccount.
   * @default - the server's name
   */
  readonly serviceAccountName?: string;
  /**
   * Whether to emit the ServiceAccount.
   * @default true
   */
  readonly createServiceAccount?: boolean;
  /**
   * Annotations of the ServiceAccount.
   * @default - none
   */
  readonly serviceAccountAnnotations?: { [key: string]: string };
  /**
   * The server's Service.
   * @default - a ClusterIP Service on port 80
   */
  readonly service?: EventService;
  /**
   * An Ingress for the Service.
   * @default - none
   */
  readonly ingress?: EventIngress;
  /**
   * How the server's metrics are served and scraped.
   * @default - as the controller's
   */
  readonly metrics?: LegacyMetrics;
  /**
   * A PodDisruptionBudget for the server.
   * @default - none
   */
  readonly podDisruptionBudget?: DisruptionBudget;
  /**
   * `debug`, `info`, `warn`, `error`, or a number such as `-3` for still more detail.
   * @default 'info'
   */
  readonly logLevel?: string;
  /**
   * `text` or `json`.
   * @default 'text'
   */
  readonly logFormat?: 'text' | 'json';
}

/** The server for webhook autoscaling. In `template`, its container is `github-webhook-server`. */
export interface WebhookServerOptions extends EventServerOptions {
  /**
   * How many pods to run.
   * @default 1
   * @integer int32
   * @minimum 0
   */
  readonly replicas?: number;
  /**
   * How many events may wait before the server answers with an error.
   * @default 100
   * @integer
   * @minimum 1
   */
  readonly queueLimit?: number;
}

/** The server for metrics about jobs. In `template`, its container is `actions-metrics-server`. */
export interface ActionsMetricsServerOptions extends EventServerOptions {
  /**
   * 1, or 0 to stop it. It counts in memory, so more pods would each see part of the events.
   * @default 1
   * @integer
   * @minimum 0
   * @maximum 1
   */
  readonly replicas?: number;
}
