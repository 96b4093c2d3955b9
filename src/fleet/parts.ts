import { groupBy } from './collections';
import { isExternalSecret, targetOf } from './external-secrets';
import { releasedWith } from './finalizers';
import { roleOf } from './grants';
import * as kinds from './kinds';
import { needsOf } from './needs';
import { identityOf, isA, KubeObject, ObjectType, reference } from './objects';
import { isFromLibrary, labelOf, POOL_ANNOTATION } from './owners';
import { usersOf } from './uses';
import { GARO_POOL_LABEL } from '../upstream/garo';
import { POOL_NAME_LABEL, POOL_NAMESPACE_LABEL } from '../upstream/scale-set';

/** The label by which each controller's runner pods name their pool. */
const POD_LABELS = new Map<string, ObjectType>([
  ...[kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET].map((kind) => [kinds.nameLabelOf(kind), kind] as const),
  [GARO_POOL_LABEL, kinds.GARO_POOL],
]);

/**
 * For each pool among `objects`, by its identity, the objects that belong to it alone: its credentials, RBAC,
 * configuration, protections, schedule and autoscaler. What the user declared is no part of a pool, even if only that
 * pool uses it.
 */
export function partsOf(objects: readonly KubeObject[]): Map<string, KubeObject[]> {
  const byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
  const present = (wanted: KubeObject[]): KubeObject[] =>
    wanted.flatMap((one) => byIdentity.get(identityOf(one)) ?? []);
  const made = (wanted: KubeObject[]): KubeObject[] => present(wanted).filter(isFromLibrary);
  const pools = objects.filter(kinds.isPool);
  const serving = groupBy(
    objects.filter((object) => !kinds.isPool(object)),
    (object) => servedBy(object, made),
  );
  const users = usersOf([...pools, ...objects.filter((object) => isA(object, kinds.DEPLOYMENT))]);

  return new Map(
    pools.map((pool) => {
      const isAlone = (part: KubeObject): boolean =>
        users.get(identityOf(part))?.every((user) => user === pool) ?? true;
      const needed = needsOf(pool)
        .map((need) => need.needed)
        .filter(isAlone);
      // A Secret may be made by the cluster, and then only its ExternalSecret is among the objects.
      const own = needed.filter((one) => !present([one]).length || made([one]).length);
      const attached = [pool, ...own].flatMap((one) => serving.get(identityOf(one)) ?? []);
      const candidates = [
        ...(serving.get(labelledPoolOf(pool)) ?? []),
        ...present(releasedWith(pool)),
        ...made(own),
        ...attached,
        ...made(attached.filter((one) => isA(one, kinds.ROLE_BINDING)).map(roleOf)),
      ];
      return [identityOf(pool), [...new Set(candidates)].filter(isAlone)];
    }),
  );
}

/** A scale set's parts carry these labels, in which Helm may spell its name otherwise. */
function labelledPoolOf(object: KubeObject): string {
  return `${labelOf(object, POOL_NAMESPACE_LABEL) ?? object.metadata.namespace}/${labelOf(object, POOL_NAME_LABEL)}`;
}

/** The pool that an object is there for, or else the account or the Secret. */
function servedBy(object: KubeObject, made: (wanted: KubeObject[]) => KubeObject[]): string | undefined {
  const { kind, metadata, subjects } = object;
  const named = (type: ObjectType, name: string, namespace = metadata.namespace): string =>
    identityOf(reference(type, name, namespace));
  if (isA(object, kinds.AUTOSCALER)) return identityOf(kinds.scaleTargetOf(object));
  if (labelOf(object, POOL_NAME_LABEL)) return labelledPoolOf(object);
  if (!isFromLibrary(object)) return undefined;
  const [poolKind, poolNamespace, poolName] = metadata.annotations?.[POOL_ANNOTATION]?.split('/') ?? [];
  const poolType = kinds.POOL_KINDS.find((one) => one.kind === poolKind);
  if (poolType) return named(poolType, poolName, poolNamespace);
  if (isExternalSecret(object)) return identityOf(targetOf(object));
  if (isA(object, kinds.ROLE_BINDING) && subjects?.length === 1) {
    return named({ apiVersion: 'v1', kind: subjects[0].kind }, subjects[0].name, subjects[0].namespace);
  }
  if (kind !== 'NetworkPolicy' && kind !== 'PodDisruptionBudget') return undefined;
  // The one for job pods has a twin for the runners.
  const [twin] = made([reference(object, metadata.name.replace(/-jobs$/, '-runners'), metadata.namespace)]);
  const selected = (twin?.spec?.podSelector ?? twin?.spec?.selector)?.matchLabels ?? {};
  const [label, type] = [...POD_LABELS].find(([key]) => selected[key]) ?? [];
  return type && named(type, selected[label!]);
}
