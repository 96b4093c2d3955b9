import { DNS_LABEL, keysSet, OBJECT_NAME } from './formats';
import { Report } from './problem';
import { amountOf } from './resources';
import { each, FILLED, oneOf, range, ruleFor, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

const CLASS_NAME = unlessBlank(OBJECT_NAME);
const RETENTION = unlessBlank(oneOf('Retain', 'Delete'));

// prettier-ignore
const DATA_SOURCE = ruleFor<k8s.TypedObjectReference>(
  { name: FILLED, kind: FILLED, apiGroup: unlessBlank(OBJECT_NAME), namespace: unlessBlank(DNS_LABEL) },
  when(({ apiGroup, kind }) => !apiGroup && kind !== 'PersistentVolumeClaim',
    'apiGroup', 'required', 'is missing', 'name the group of that kind, such as snapshot.storage.k8s.io'));

function hasTwoSources({ dataSource, dataSourceRef: other }: k8s.PersistentVolumeClaimSpec): boolean {
  if (!dataSource || !other) return false;
  const differs = (key: keyof k8s.TypedLocalObjectReference): boolean => (dataSource[key] ?? 0) !== (other[key] ?? 0);
  return Boolean(other.namespace) || differs('apiGroup') || differs('kind') || differs('name');
}

export function checkStorage(resources: k8s.VolumeResourceRequirements | undefined, report: Report): void {
  if (amountOf(resources?.requests?.storage ?? 0) > 0) return;
  report(['resources', 'requests', 'storage'], 'out-of-range', 'is missing or zero', 'give a size such as "10Gi"');
}

/** What a claim needs once its defaults are filled in. */
export function checkWholeClaim(spec: k8s.PersistentVolumeClaimSpec, report: Report): void {
  if (!spec.accessModes?.length) {
    report(['accessModes'], 'required', 'is missing', 'use ["ReadWriteOnce"], for example');
  }
  checkStorage(spec.resources, report);
}

const checkTemplateMetadata: Rule = (metadata: k8s.ObjectMeta, report) => {
  for (const key of keysSet(metadata) as (keyof k8s.ObjectMeta)[]) {
    if (key === 'labels' || key === 'annotations' || !metadata[key]!.length) continue;
    report([key], 'forbidden', 'cannot be set on the claim of an ephemeral volume', 'remove it');
  }
};

/** What the API server demands of claims, and of the StatefulSet that a RunnerSet makes for each runner. */
// prettier-ignore
export const CLAIM_RULES: Record<string, Rule> = {
  'k8s.PersistentVolumeClaimSpec': ruleFor<k8s.PersistentVolumeClaimSpec>(
    {
      accessModes: each(FILLED), volumeMode: FILLED, storageClassName: CLASS_NAME,
      volumeAttributesClassName: CLASS_NAME, dataSource: DATA_SOURCE, dataSourceRef: DATA_SOURCE,
    },
    when(({ accessModes: modes }) => modes?.includes('ReadWriteOncePod') && new Set(modes).size > 1,
      'accessModes', 'conflict', 'have ReadWriteOncePod beside another mode', 'keep one of them'),
    when(hasTwoSources, 'dataSource', 'conflict', 'differs from dataSourceRef', 'keep one of them'),
  ),
  'k8s.PersistentVolumeClaimTemplate': ruleFor<k8s.PersistentVolumeClaimTemplate>({
    metadata: checkTemplateMetadata, spec: checkWholeClaim,
  }),
  'k8s.StatefulSetPersistentVolumeClaimRetentionPolicy': ruleFor<k8s.StatefulSetPersistentVolumeClaimRetentionPolicy>({
    whenDeleted: RETENTION, whenScaled: RETENTION,
  }),
  'k8s.StatefulSetUpdateStrategy': when<k8s.StatefulSetUpdateStrategy>(
    ({ type, rollingUpdate }) => type === 'OnDelete' && rollingUpdate,
    'rollingUpdate', 'conflict', 'does not go with the type OnDelete', 'remove one of them'),
  'k8s.RollingUpdateStatefulSetStrategy': ruleFor<k8s.RollingUpdateStatefulSetStrategy>({
    partition: range(0), maxUnavailable: range(-(2 ** 31), 2 ** 31 - 1),
  }),
};
