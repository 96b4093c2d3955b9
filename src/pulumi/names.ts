import { ObjectJson } from './synthesis';
import { GUARD_LABEL } from '../upstream';

// cdk8s stamps a chart's namespace on these too, and the API server ignores it.
const CLUSTER_SCOPED: Record<string, string[]> = {
  core: ['Namespace', 'Node', 'PersistentVolume'],
  'admissionregistration.k8s.io': [
    'MutatingAdmissionPolicy',
    'MutatingAdmissionPolicyBinding',
    'MutatingWebhookConfiguration',
    'ValidatingAdmissionPolicy',
    'ValidatingAdmissionPolicyBinding',
    'ValidatingWebhookConfiguration',
  ],
  'apiextensions.k8s.io': ['CustomResourceDefinition'],
  'apiregistration.k8s.io': ['APIService'],
  'cert-manager.io': ['ClusterIssuer'],
  'flowcontrol.apiserver.k8s.io': ['FlowSchema', 'PriorityLevelConfiguration'],
  'networking.k8s.io': ['IngressClass'],
  'node.k8s.io': ['RuntimeClass'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
  'storage.k8s.io': ['CSIDriver', 'StorageClass'],
};

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.includes('/') ? apiVersion.split('/')[0] : 'core';
}

function namespaceOf(manifest: ObjectJson): string | undefined {
  return CLUSTER_SCOPED[groupOf(manifest)]?.includes(manifest.kind) ? undefined : manifest.metadata.namespace;
}

/** What makes an object the same object in a cluster. */
export function identityOf(manifest: ObjectJson): string {
  const path = [namespaceOf(manifest), manifest.metadata.name].filter(Boolean).join('/');
  return `${manifest.kind}.${groupOf(manifest)} ${path}`;
}

/**
 * The last part of an object's URN. It follows the object's identity and not its place in the construct tree: were the
 * URN to change while the object stays, Pulumi would delete the object. The component's own namespace is left out, so
 * that it may be unknown in a preview.
 */
export function resourceName(component: string, manifest: ObjectJson, ownNamespace: string | undefined): string {
  const namespace = namespaceOf(manifest);
  return [component, namespace !== ownNamespace && namespace, nameIn(ownNamespace, manifest)].filter(Boolean).join('/');
}

/** An object's name, less its component's own namespace. A guard's name may hold that at its start and at its end. */
export function nameIn(ownNamespace: string | undefined, { kind, metadata, spec }: ObjectJson): string {
  if (kind === 'Namespace' && metadata.name === ownNamespace) return '';
  if (!ownNamespace || !metadata.labels?.[GUARD_LABEL]) return metadata.name;
  const policy = (spec.policyName ?? metadata.name).split('.').pop();
  const { namespace, name } = spec.paramRef ?? {};
  return [policy, namespace === ownNamespace ? '(own)' : namespace, name].filter(Boolean).join('/');
}
