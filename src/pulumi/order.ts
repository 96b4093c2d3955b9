import { ObjectJson, SynthesisedObject } from './synthesis';
import { ADMISSION_POLICY, POLICY_BINDING } from '../upstream';

/** Objects that others need in order to start safely, and that are themselves ready at once. */
const USED_IN_OWN_NAMESPACE = new Set([
  'ServiceAccount',
  'Secret',
  'ExternalSecret',
  'ConfigMap',
  'LimitRange',
  'NetworkPolicy',
  'PodDisruptionBudget',
]);
const SUPPORTING = new Set([
  ...USED_IN_OWN_NAMESPACE,
  'RoleBinding',
  'ClusterRoleBinding',
  'PriorityClass',
  'StorageClass',
]);

/** Pulumi waits until these have pods behind them, so a workload that waited for one would never be created. */
const READY_ONLY_WITH_PODS = new Set(['Service', 'Ingress']);

enum Stage {
  FOUNDATION,
  POLICY,
  BINDING_OF_POLICY,
  ROLE,
  SUPPORT,
  REST,
}

function stageOf({ kind }: ObjectJson): Stage {
  if (kind === 'Namespace' || kind === 'CustomResourceDefinition') return Stage.FOUNDATION;
  // Admission policies are deleted after the later stages, so that they can refuse the deletion of those.
  if (kind === ADMISSION_POLICY.kind) return Stage.POLICY;
  if (kind === POLICY_BINDING.kind) return Stage.BINDING_OF_POLICY;
  // The API server lets a user without the `bind` verb bind only a role that exists.
  if (kind === 'Role' || kind === 'ClusterRole') return Stage.ROLE;
  return SUPPORTING.has(kind) ? Stage.SUPPORT : Stage.REST;
}

/**
 * Each object's construct path with those of the objects to create before it, and to delete after it. The entries come
 * in that order. Declared dependencies hold; beyond them an object follows those of earlier stages that it may use.
 */
export function creationOrder(objects: ReadonlyMap<string, SynthesisedObject>): Map<string, string[]> {
  const manifestOf = (key: string): ObjectJson => objects.get(key)!.manifest;
  const order = new Map<string, string[]>();
  const prerequisites: string[] = [];
  const visiting = new Set<string>();

  function visit(key: string): void {
    if (order.has(key)) return;
    if (visiting.has(key)) throw new Error(`these objects depend on each other: ${[...visiting, key].join(' -> ')}`);
    visiting.add(key);
    const declared = objects
      .get(key)!
      .dependencies.filter((other) => !READY_ONLY_WITH_PODS.has(manifestOf(other).kind));
    declared.forEach(visit);
    visiting.delete(key);

    const implied = prerequisites.filter((other) => needs(manifestOf(key), manifestOf(other)));
    order.set(key, [...new Set([...declared, ...implied])]);
    if (stageOf(manifestOf(key)) !== Stage.REST) prerequisites.push(key);
  }

  [...objects.keys()].sort((one, other) => stageOf(manifestOf(one)) - stageOf(manifestOf(other))).forEach(visit);
  return order;
}

function needs(object: ObjectJson, other: ObjectJson): boolean {
  if (stageOf(other) >= stageOf(object)) return false;
  if (stageOf(other) === Stage.ROLE) {
    return object.roleRef?.kind === other.kind && object.roleRef.name === other.metadata.name;
  }
  return !USED_IN_OWN_NAMESPACE.has(other.kind) || other.metadata.namespace === object.metadata.namespace;
}
