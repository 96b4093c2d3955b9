import { defineKind } from './kinds';
import { RBAC } from './rbac';

const RBAC_API = `${RBAC}/v1`;

export const NAMESPACE = defineKind('v1', 'Namespace', false);
export const POD = defineKind('v1', 'Pod');
export const SECRET = defineKind('v1', 'Secret');
export const CONFIG_MAP = defineKind('v1', 'ConfigMap');
export const SERVICE = defineKind('v1', 'Service');
export const SERVICE_ACCOUNT = defineKind('v1', 'ServiceAccount');
export const CLAIM = defineKind('v1', 'PersistentVolumeClaim');
export const PRIORITY_CLASS = defineKind('scheduling.k8s.io/v1', 'PriorityClass', false);
export const RUNTIME_CLASS = defineKind('node.k8s.io/v1', 'RuntimeClass', false);
export const DEPLOYMENT = defineKind('apps/v1', 'Deployment');
export const STATEFUL_SET = defineKind('apps/v1', 'StatefulSet');
export const ENDPOINT_SLICE = defineKind('discovery.k8s.io/v1', 'EndpointSlice');
export const NETWORK_POLICY = { ...defineKind('networking.k8s.io/v1', 'NetworkPolicy'), plural: 'networkpolicies' };
export const CRON_JOB = defineKind('batch/v1', 'CronJob');
export const DISRUPTION_BUDGET = defineKind('policy/v1', 'PodDisruptionBudget');
export const ROLE = defineKind(RBAC_API, 'Role');
export const ROLE_BINDING = defineKind(RBAC_API, 'RoleBinding');
export const CLUSTER_ROLE = defineKind(RBAC_API, 'ClusterRole', false);
export const CLUSTER_ROLE_BINDING = defineKind(RBAC_API, 'ClusterRoleBinding', false);
export const CRD = defineKind('apiextensions.k8s.io/v1', 'CustomResourceDefinition', false);
