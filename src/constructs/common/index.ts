import './cdk8s-output';

export * from './build-cache-reference';
export type { CertificateIssuerOptions } from './certificates';
export * from './choices';
export { ClusterChart, type ClusterChartProps } from './cluster-chart';
export {
  ContainerMode,
  type DindOptions,
  type JobPod,
  type KubernetesModeOptions,
  type KubernetesNoVolumeOptions,
  type WorkVolumeOptions,
} from './container-mode';
export type { DisruptionBudget } from './disruption-budget';
export type { ExternalSecretOptions, RemoteValue } from './external-secret';
export * from './fast-app';
export { type AzureKeyVaultOptions, type GitHubAppOptions, GitHubAuth } from './github-auth';
export * from './github-scope';
export type { GrantOptions, ISubject, SubjectConfiguration } from './job-access';
export type { MonitorOptions, ServiceMonitorOptions } from './monitors';
export type { NamespaceLimits } from './namespace-limits';
export * from './pod-template';
export * from './pool-settings';
export * from './props';
export * from './registry-cache-reference';
export * from './runner-crds';
export * from './runner-pool';
export * from './slim-crds';
export * from './slim-props';
