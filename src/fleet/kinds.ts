import { groupOf, isA, KubeObject, ObjectType, reference } from './objects';
import {
  ADMISSION_API,
  ADMISSION_POLICY,
  defineKind,
  FACTS,
  FAMILIES,
  Family,
  GUARD_LABEL,
  Kind,
  POLICY_BINDING,
} from '../upstream';
import * as core from '../upstream/core-kinds';
import { NAME_LABEL, RUNNER, RUNNER_DEPLOYMENT, RUNNER_REPLICA_SET, RUNNER_SET } from '../upstream/legacy';

export * from '../upstream/core-kinds';
export { GARO_POOL } from '../upstream/garo';
export { AUTOSCALER, RUNNER, RUNNER_DEPLOYMENT, RUNNER_REPLICA_SET, RUNNER_SET } from '../upstream/legacy';
export { EPHEMERAL_RUNNER, EPHEMERAL_RUNNER_SET, LISTENER, SCALE_SET } from '../upstream/scale-set';

/** As RBAC rules and CRD names spell it: `runners.actions.summerwind.dev`. */
export function resourceOf(kind: Kind): string {
  return [kind.plural, groupOf(kind)].filter(Boolean).join('.');
}

export const WEBHOOK_CONFIGURATIONS = [
  defineKind(ADMISSION_API, 'MutatingWebhookConfiguration', false),
  defineKind(ADMISSION_API, 'ValidatingWebhookConfiguration', false),
];

/** Every cluster serves these, so asking about them would only cost a kubectl call. */
export const BUILT_IN: readonly Kind[] = [...Object.values(core), ...WEBHOOK_CONFIGURATIONS];

/** A binding does nothing without its policy, so this is the order in which to apply them. */
export const GUARD_KINDS = [ADMISSION_POLICY, POLICY_BINDING];

/** One of a controller's admission policies or bindings, and none of the user's own. */
export function isGuard(object: KubeObject): boolean {
  return isA(object, ...GUARD_KINDS) && object.metadata.labels?.[GUARD_LABEL] !== undefined;
}

export const CERTIFICATE = defineKind('cert-manager.io/v1', 'Certificate');
export const ISSUER = defineKind('cert-manager.io/v1', 'Issuer');
export const CLUSTER_ISSUER = defineKind('cert-manager.io/v1', 'ClusterIssuer', false);

export const RUNNER_KINDS = FAMILIES.flatMap((family) => FACTS[family].KINDS);
export const POOL_KINDS = FAMILIES.flatMap((family) => FACTS[family].POOL_KINDS);

export function familyOf(object: KubeObject): Family | undefined {
  return FAMILIES.find((family) => isA(object, ...FACTS[family].KINDS));
}

/** A legacy Runner or RunnerReplicaSet that nothing owns is a pool too. */
export function isPool(object: KubeObject): boolean {
  const standsAlone = isA(object, RUNNER, RUNNER_REPLICA_SET) && !object.metadata.ownerReferences?.length;
  return standsAlone || isA(object, ...POOL_KINDS);
}

/** The label in which the legacy controller puts a pool's name on its runners and pods. */
export function nameLabelOf({ kind }: ObjectType): string {
  return kind === RUNNER_SET.kind ? NAME_LABEL.RunnerSet : NAME_LABEL.RunnerDeployment;
}

/** The pool that a legacy autoscaler names. */
export function scaleTargetOf({ spec, metadata }: KubeObject): KubeObject {
  const { kind, name = '' } = spec?.scaleTargetRef ?? {};
  return reference({ ...RUNNER_DEPLOYMENT, kind: kind || RUNNER_DEPLOYMENT.kind }, name, metadata.namespace);
}

/** The spec that holds a legacy pool's own settings, such as its labels. */
export function legacySettingsOf({ spec }: KubeObject): KubeObject['spec'] {
  return { ...spec?.template?.spec, ...spec };
}

/** Deleting one of these would also delete whatever else it holds, so no command does. */
export function isLasting(object: KubeObject): boolean {
  return isA(object, core.CRD, core.NAMESPACE);
}
