// Context keys, for apps that Pulumi's components make.

/** Set where some props are placeholders for values that a preview does not know. Two of those never match. */
export const HAS_PLACEHOLDERS = 'cdk8s-actions-runners:has-placeholders';

/** A construct that stands for the cluster, where that is spread over several apps. */
export const CLUSTER_SCOPE = 'cdk8s-actions-runners:cluster-scope';
