import { Controller, flag, isOn } from '../../fleet/controllers';
import { Right } from '../../fleet/grants';
import { legacySettingsOf } from '../../fleet/kinds';
import { isA, KubeObject } from '../../fleet/objects';
import type { PolicyRule } from '../../k8s';
import { FACTS, rule } from '../../upstream';
import { FLAGS } from '../../upstream/legacy';

export function rights(rules: readonly PolicyRule[] = [], name?: string): Right[] {
  return rules.flatMap(({ apiGroups, resources, verbs }) =>
    resources!.flatMap((resource) => verbs.map((verb) => ({ group: apiGroups![0], resource, verb, name }))),
  );
}

export function rightsToWatch({ family }: Controller, pools: readonly KubeObject[]): Right[] {
  const poolCredentials = pools.some((pool) => legacySettingsOf(pool).githubAPICredentialsFrom);
  return rights(FACTS[family].LEAST_RIGHTS.toWatch({ poolCredentials }));
}

export function rightsInCluster({ family }: Controller): Right[] {
  return rights(FACTS[family].LEAST_RIGHTS.inCluster);
}

/** The controllers that have flags for their election spell them alike. */
export function rightsInOwnNamespace({ family, container }: Controller): Right[] {
  const { atHome, lock } = FACTS[family].LEAST_RIGHTS;
  if (!isOn(container, FLAGS.leaderElection)) return rights(atHome);
  const locks = (verbs: string): PolicyRule[] => [
    rule('coordination.k8s.io', 'leases', verbs),
    ...(lock.inConfigMap ? [rule('', 'configmaps', verbs)] : []),
  ];
  const name = flag(container, FLAGS.leaderElectionId) ?? lock.name;
  return [...rights(locks('create')), ...rights(locks('get update'), name), ...rights(atHome)];
}

/** In the namespace of `pool`. */
export function rightsFor({ family }: Controller, pool: KubeObject): Right[] {
  const { KINDS, LEAST_RIGHTS } = FACTS[family];
  const authority = pool.spec?.githubServerTLS?.certificateFrom?.configMapKeyRef?.name;
  return [
    ...rights(LEAST_RIGHTS.forPool(KINDS.find((kind) => isA(pool, kind))!)),
    ...(authority ? rights([rule('', 'configmaps', 'get')], authority) : []),
  ];
}
