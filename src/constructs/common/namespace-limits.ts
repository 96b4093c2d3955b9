import { Emitter } from './emitter';
import { isBuiltInNamespace } from './namespace';
import * as k8s from '../../k8s';
import { checkLabels, keysSet } from '../../rules/formats';
import { ENFORCE_LABEL } from '../../rules/pod-security';
import { Report, show, within } from '../../rules/problem';
import { checkQuota, withDefaults } from '../../rules/quota';

/** What the pods of a namespace may be and take. A pool of the same app that could never run there is refused. */
export interface NamespaceLimits {
  /**
   * The hard limits of a ResourceQuota, such as `{ 'requests.cpu': 64, pods: 40 }`.
   * @default - no quota
   * @quantity
   */
  readonly quota?: { [resource: string]: string | number };
  /**
   * Requests and limits for containers that state none, as a LimitRange. A quota on CPU or memory refuses those without.
   * @default - none
   */
  readonly defaultResources?: k8s.ResourceRequirements;
  /**
   * The Pod Security level that the namespace enforces: `privileged`, `baseline` or `restricted`.
   * @default - the cluster's default
   */
  readonly podSecurity?: 'privileged' | 'baseline' | 'restricted';
  /**
   * Labels of the Namespace.
   * @default - none
   */
  readonly namespaceLabels?: { [label: string]: string };
}

export function hasLimits({ quota, defaultResources, podSecurity, namespaceLabels }: NamespaceLimits): boolean {
  return Boolean(quota || defaultResources || podSecurity || namespaceLabels);
}

export function namespaceLabelsOf({ podSecurity, namespaceLabels }: NamespaceLimits): Record<string, string> {
  return { ...namespaceLabels, ...(podSecurity && { [ENFORCE_LABEL]: podSecurity }) };
}

/** `isCreated` says whether the Namespace is ours to emit. */
export function checkLimits(limits: NamespaceLimits & { namespace: string }, isCreated: boolean, report: Report): void {
  const { namespace, quota, defaultResources, namespaceLabels = {} } = limits;
  if (quota) checkQuota(quota, within(report, 'quota'));
  if (defaultResources?.claims) report(['defaultResources', 'claims'], 'no-effect', 'cannot be a default', 'remove it');
  checkLabels(namespaceLabels, ['namespaceLabels'], report);
  for (const [key, value] of Object.entries(namespaceLabels)) {
    if (key === ENFORCE_LABEL) report(['namespaceLabels', key], 'reserved-label', 'has a prop', 'use podSecurity');
    if (key === 'kubernetes.io/metadata.name') {
      report(['namespaceLabels', key], 'reserved-label', 'belongs to Kubernetes', 'remove it');
    }
    if (key.startsWith('pod-security.kubernetes.io/') && !POD_SECURITY_LABEL.test(`${key.split('/')[1]}=${value}`)) {
      const fix = 'set audit or warn to a level, or a version label such as warn-version to v1.34';
      report(['namespaceLabels', key], 'invalid', `(${show(value)}) is no setting of Pod Security`, fix);
    }
  }
  if (isCreated && !isBuiltInNamespace(namespace)) return;
  for (const key of keysSet(limits).filter((name) => name === 'podSecurity' || name === 'namespaceLabels')) {
    const message = `does nothing, since the Namespace ${namespace} is not emitted`;
    report([key], 'no-effect', message, isCreated ? 'use another namespace' : 'remove it, or createNamespace');
  }
}

const POD_SECURITY_LABEL =
  /^(enforce|audit|warn)(=(privileged|baseline|restricted)|-version=(latest|v1\.(0|[1-9]\d*)))$/;

/** As the API server stores them, so that a second apply changes nothing. */
function asText(amounts: Record<string, string | number> = {}): Record<string, string> | undefined {
  const entries = Object.entries(amounts).map(([name, amount]) => [name, String(amount)]);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

export function addLimits(emitter: Emitter, name: string, limits: NamespaceLimits & { namespace: string }): void {
  const { namespace, quota, defaultResources } = limits;
  if (quota) {
    emitter.add(`Quota-${namespace}`, 'v1/ResourceQuota', name, { spec: { hard: asText(quota) } }, { namespace });
  }
  if (!defaultResources) return;
  const sizes = withDefaults({}, defaultResources);
  const range = { type: 'Container', default: asText(sizes.limits), defaultRequest: asText(sizes.requests) };
  emitter.add(`Sizes-${namespace}`, 'v1/LimitRange', name, { spec: { limits: [range] } }, { namespace });
}
