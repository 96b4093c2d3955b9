import { ClusterFinding } from './finding';
import { rightsAtHome, rightsFor, rightsInCluster, rightsToWatch } from './rights';
import { Survey } from './survey';
import { getOrAdd, groupBy, someOf, unique } from '../../fleet/collections';
import { Controller, watches } from '../../fleet/controllers';
import { releasedWith } from '../../fleet/finalizers';
import { Account, allows, binds, Right, Rule } from '../../fleet/grants';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../../fleet/kinds';
import { isA, KubeObject, reference, titleOf } from '../../fleet/objects';
import { RBAC } from '../../upstream';
import { shellLine } from '../client/kubectl';

const CLUSTER_WIDE = '';

/** Works from the roles themselves: access reviews would take a write right, and a request for each question. */
export function* checkRbac(survey: Survey): Generator<ClusterFinding> {
  for (const controller of survey.controllers) {
    const granted = rulesByNamespace(survey, controller);
    const everywhere = granted.get(CLUSTER_WIDE) ?? [];
    const pools = survey.pools.filter((pool) => watches(controller, pool));
    const poolsIn = groupBy(pools, ({ metadata }) => metadata.namespace);
    for (const [namespace, rights] of rightsByNamespace(controller, pools)) {
      if (!survey.seesGrants(namespace)) continue;
      const rules = namespace ? [...everywhere, ...(granted.get(namespace) ?? [])] : everywhere;
      const missing = rights.filter((right) => !rules.some((rule) => allows(rule, right)));
      if (missing.length) yield finding(survey, controller, namespace, missing, poolsIn.get(namespace) ?? []);
    }
  }
}

function rightsByNamespace(controller: Controller, pools: KubeObject[]): Map<string, Right[]> {
  const wanted = new Map<string, Map<string, Right>>();
  const add = (namespace: string, rights: Right[]): void => {
    const here = getOrAdd(wanted, namespace, () => new Map());
    for (const right of rights) here.set(`${right.verb} ${right.resource} ${right.name}`, right);
  };
  add(CLUSTER_WIDE, rightsInCluster(controller));
  for (const namespace of controller.watched ?? [CLUSTER_WIDE]) add(namespace, rightsToWatch(controller, pools));
  add(controller.namespace, rightsAtHome(controller));
  for (const pool of pools) add(pool.metadata.namespace!, rightsFor(controller, pool));
  return new Map([...wanted].map(([namespace, rights]) => [namespace, [...rights.values()]]));
}

function rulesByNamespace(survey: Survey, controller: Controller): Map<string, Rule[]> {
  const groups = groupBy(survey.grantsTo(controller), ({ binding }) => binding.metadata.namespace ?? CLUSTER_WIDE);
  return new Map([...groups].map(([namespace, here]) => [namespace, here.flatMap(({ rules }) => rules)]));
}

function finding(
  survey: Survey,
  controller: Controller,
  namespace: string,
  missing: Right[],
  pools: KubeObject[],
): ClusterFinding {
  const byResource = [...groupBy(missing, ({ resource, name }) => `${resource} ${name}`).values()];
  const rules = byResource.map((rights): Rule => {
    const [{ group, resource, name }] = rights;
    const verbs = rights.map(({ verb }) => verb);
    return { apiGroups: [group], resources: [resource], verbs, resourceNames: name ? [name] : undefined };
  });
  const denied = rules.map(({ verbs, resources }) => `${verbs.join('/')} ${resources}`);
  const where = namespace ? `in namespace ${namespace}` : 'cluster-wide';
  return {
    code: 'rbac-missing',
    subject: titleOf(controller.deployment),
    cause: `Its account ${controller.namespace}/${controller.account} may not ${someOf(denied, 6)} ${where}.${wrongAccount(survey, controller, pools)}`,
    fix: 'Apply the manifests of the controller and its pools again, or grant just what is missing:',
    commands: [
      grantCommand(survey, controller, namespace, `${controller.namespace}-${controller.account}-repair`, rules),
    ],
  };
}

/** A command that adds a role and its binding, in a namespace or else cluster-wide. */
export function grantCommand(
  survey: Survey,
  to: Account,
  namespace: string,
  name: string,
  rules: readonly Rule[],
): string {
  const [role, binding] = namespace ? [ROLE, ROLE_BINDING] : [CLUSTER_ROLE, CLUSTER_ROLE_BINDING];
  const roleRef = { apiGroup: RBAC, kind: role.kind, name };
  const subjects = [{ kind: 'ServiceAccount', name: to.account, namespace: to.namespace }];
  const grant = [
    { ...reference(role, name, namespace || undefined), rules },
    { ...reference(binding, name, namespace || undefined), roleRef, subjects },
  ];
  return `${shellLine('echo', ...grant.map((object) => JSON.stringify(object)))} | ${survey.kubectl.command('auth', 'reconcile', '-f', '-')}`;
}

/** A pool that was told the wrong name for the controller's account binds its rights to nobody. */
function wrongAccount(survey: Survey, controller: Controller, pools: KubeObject[]): string {
  const bindings = pools
    .flatMap((pool) =>
      releasedWith(pool)
        .filter((object) => isA(object, ROLE_BINDING))
        .slice(-1),
    )
    .flatMap((named) => survey.find(named) ?? [])
    .filter((binding) => !binds(binding, controller));
  const named = unique(
    bindings.flatMap(({ subjects = [] }) => subjects.map((to: Record<string, string>) => `${to.namespace}/${to.name}`)),
  );
  return named.length ? ` ${titleOf(bindings[0])} names ${someOf(named)} instead.` : '';
}
