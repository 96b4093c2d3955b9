import { KubeObject } from '../../fleet/objects';

export type FindingCode =
  | 'cannot-see'
  | 'no-controller'
  | 'controller-not-ready'
  | 'namespace-not-watched'
  | 'controllers-overlap'
  | 'crd-missing'
  | 'crd-stale'
  | 'version-skew'
  | 'version-waiting'
  | 'may-delete-pools'
  | 'scale-set-shared'
  | 'scale-set-edited'
  | 'listener-stale'
  | 'reference-missing'
  | 'reference-malformed'
  | 'secret-missing'
  | 'secret-malformed'
  | 'secret-unused'
  | 'secrets-operator-missing'
  | 'store-missing'
  | 'store-not-ready'
  | 'sync-failed'
  | 'sync-pending'
  | 'no-credentials'
  | 'rbac-missing'
  | 'cert-manager-missing'
  | 'certificate-not-issued'
  | 'webhook-no-endpoint'
  | 'webhook-no-ca'
  | 'webhook-untrusted'
  | 'selector-mismatch'
  | 'autoscaler-no-target'
  | 'pool-failing'
  | 'pod-unschedulable'
  | 'image-pull-failed'
  | 'pod-failing'
  | 'stuck-on-finalizer'
  | 'pod-stale'
  | 'pod-orphaned'
  | 'runner-exits'
  | 'runner-unreadable'
  | 'pod-refused'
  | 'pod-missing'
  | 'listener-dangling'
  | 'hook-forbidden'
  | 'github-credentials'
  | 'github-permission'
  | 'github-group-missing'
  | 'github-group-closed'
  | 'github-unreachable'
  // Notes.
  | 'pool-full'
  | 'unguarded'
  | 'controller-unseen'
  | 'github-group-limited'
  | 'github-unchecked';

export interface ClusterFinding {
  readonly code: FindingCode;
  /** What it is about, such as `Secret ci/github`. */
  readonly subject: string;
  readonly cause: string;
  readonly fix: string;
  /** Shell lines that carry out the fix, or show the detail that it needs. */
  readonly commands?: readonly string[];
  /** Lines from logs and events, each after its source. */
  readonly evidence?: readonly string[];
  /** The objects of one namespace whose logs and events may give the reason. `evidence` takes their place. */
  readonly witnesses?: readonly KubeObject[];
  /** Nothing is wrong, so the exit status stays 0. */
  readonly isNote?: boolean;
}
