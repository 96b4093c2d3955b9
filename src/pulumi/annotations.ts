import { groupOf } from './names';
import { ProviderBehaviour } from './provider';
import { ObjectJson } from './synthesis';
import { SPARE_CAPACITY } from '../constructs/common/spare-capacity';
import { Kind, selects } from '../upstream';
import { RUNNER_DEPLOYMENT, RUNNER_SET } from '../upstream/legacy';
import { SCALE_SET } from '../upstream/scale-set';

/** The kinds whose readiness the provider waits for. */
const AWAITED = new Set([
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'Job',
  'Pod',
  'Service',
  'Ingress',
  'PersistentVolumeClaim',
]);

const typeOf = (type: Pick<Kind, 'apiVersion' | 'kind'>): string => `${type.kind}.${groupOf(type)}`;

/** Others write to these: a schedule sets `minRunners`, an autoscaler `replicas`, and cert-manager `caBundle`. */
const WRITTEN_BY_OTHERS = new Set([
  ...[SCALE_SET, RUNNER_DEPLOYMENT, RUNNER_SET].map(typeOf),
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
]);

export function isScaleSet(manifest: ObjectJson): boolean {
  return typeOf(manifest) === typeOf(SCALE_SET);
}

/** The annotations that tell the provider how to treat an object. */
export function providerAnnotations(
  manifest: ObjectJson,
  { applyMode, upserts }: ProviderBehaviour,
  skipAwait: boolean,
): Record<string, string> {
  const annotations: Record<string, string> = {};
  // A placeholder may wait for a node for ever.
  const isPlaceholder = selects({ matchLabels: SPARE_CAPACITY }, manifest.metadata.labels);
  if ((skipAwait || isPlaceholder) && AWAITED.has(manifest.kind)) annotations['pulumi.com/skipAwait'] = 'true';
  // In the foreground, the garbage collector kills busy runners. Legacy and garo pools stay there even so: they have
  // no finalizer, so their pods go at once either way, and only the foreground keeps the controller until they have.
  if (isScaleSet(manifest) && applyMode !== 'render') {
    annotations['pulumi.com/deletionPropagationPolicy'] = 'background';
  }
  // A provider that upserts would force the creation too, and so take over someone else's object of the same name.
  if (WRITTEN_BY_OTHERS.has(typeOf(manifest)) && applyMode === 'server' && !upserts) {
    annotations['pulumi.com/patchForce'] = 'true';
  }
  return annotations;
}
