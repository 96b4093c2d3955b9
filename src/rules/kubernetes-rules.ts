import { CLAIM_RULES } from './claim-rules';
import { CONTAINER_RULES } from './container-rules';
import { ENV_RULES } from './env-rules';
import { checkAnnotations, checkMetadata, QUALIFIED_NAME } from './formats';
import { POD_RULES } from './pod-rules';
import { checkPodTemplate } from './pod-template-rules';
import { RESOURCE_RULES } from './resource-rules';
import { each, ruleFor, when } from './rule-table';
import { SCHEDULING_RULES } from './scheduling-rules';
import { Rule } from './schema';
import { SECURITY_RULES } from './security-rules';
import { SERVICE_RULES } from './service-rules';
import { VOLUME_RULES } from './volume-rules';
import { checkWholePod } from './whole-pod';
import * as k8s from '../k8s';

/** Props put their rules into Roles only. */
// prettier-ignore
const checkRoleRule = ruleFor<k8s.PolicyRule>({},
  when((rule) => rule.nonResourceURLs?.length,
    'nonResourceURLs', 'forbidden', 'are not allowed in a Role', 'grant them with a ClusterRole of your own'),
  ...(['apiGroups', 'resources', 'verbs'] as const).map((key) => when<k8s.PolicyRule>((rule) => !rule[key]?.length,
    key, 'required', 'is missing', 'list at least one; the core API group is ""')),
);

/**
 * What Kubernetes 1.34, with its default feature gates and admission plugins, demands beyond a schema, by type. Fields
 * that it drops unread, such as a container's restart rules, have no rules.
 */
export const KUBERNETES_RULES: Record<string, Rule> = {
  ...CLAIM_RULES,
  ...CONTAINER_RULES,
  ...ENV_RULES,
  ...POD_RULES,
  ...RESOURCE_RULES,
  ...SCHEDULING_RULES,
  ...SECURITY_RULES,
  ...SERVICE_RULES,
  ...VOLUME_RULES,
  'k8s.PodSpec': checkWholePod,
  'k8s.PodTemplateSpec': checkPodTemplate,
  'k8s.PolicyRule': checkRoleRule,
  'k8s.ObjectMeta': ruleFor<k8s.ObjectMeta>({ finalizers: each(QUALIFIED_NAME) }, checkMetadata),
  'props.ResourceMeta': checkMetadata,
  annotations: checkAnnotations,
};
