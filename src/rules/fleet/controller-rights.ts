import { rightsInOwnNamespace, rightsFor, rightsInCluster, rightsToWatch } from './least-rights';
import { getOrAdd, groupBy, someOf, unique } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { Fleet } from '../../fleet/fleet';
import { Account, allows, binds, Right, Rule } from '../../fleet/grants';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../../fleet/kinds';
import { KubeObject, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { RBAC } from '../../upstream';
import { CLEANUP } from '../../upstream/scale-set';
import { Finding, KubectlLine } from '../finding';
import { shellLine } from '../shell';

const CLUSTER_WIDE = '';

/** A right that a controller needs, and the pools for which it does, or else its own Deployment. */
interface WantedRight {
  readonly right: Right;
  readonly users: KubeObject[];
}

/** Works from the roles themselves: access reviews would take a write right, and a request for each question. */
export function* checkControllerRights(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const controller of fleet.controllers) {
    const grants = groupBy(fleet.grantsTo(controller), ({ binding }) => binding.metadata.namespace ?? CLUSTER_WIDE);
    const isGranted = (right: Right, namespace: string): boolean =>
      grants.get(namespace)?.some(({ rules }) => rules.some((rule) => allows(rule, right))) ?? false;

    // A controller with rights everywhere does not depend on a pool's own binding.
    const misbound = new Set(
      fleet
        .poolsOf(controller)
        .filter((pool) => isBoundElsewhere(fleet, pool))
        .filter((pool) => !rightsFor(controller, pool).every((right) => isGranted(right, CLUSTER_WIDE))),
    );
    yield* wrongAccounts(fleet, controller, [...misbound], kubectl);

    if (!fleet.seesGrants()) continue;
    const pools = fleet.poolsOf(controller).filter((pool) => !misbound.has(pool));
    for (const [namespace, wanted] of rightsByNamespace(controller, pools)) {
      if (!fleet.seesGrants(namespace)) continue;
      const missing = [...wanted.values()].filter(
        ({ right }) => !isGranted(right, CLUSTER_WIDE) && !isGranted(right, namespace),
      );
      if (missing.length) yield missingRights(controller, namespace, missing, kubectl);
    }
  }
}

/** The binding by which a scale set gives its controller rights in the pool's namespace. */
function managerBindingOf(fleet: Fleet, { metadata }: KubeObject): KubeObject | undefined {
  const name = metadata.annotations?.[CLEANUP.managerRoleBinding.annotation];
  return name ? fleet.find(reference(ROLE_BINDING, name, metadata.namespace)) : undefined;
}

function isBoundElsewhere(fleet: Fleet, pool: KubeObject): boolean {
  const binding = managerBindingOf(fleet, pool);
  if (!binding?.subjects?.length || fleet.malformed.has(binding)) return false;
  return !fleet.watchersOf(pool).some((controller) => binds(binding, controller));
}

function* wrongAccounts(
  fleet: Fleet,
  { namespace, account, deployment }: Controller,
  misbound: KubeObject[],
  kubectl: KubectlLine,
): Generator<Finding> {
  const bindingOf = (pool: KubeObject): KubeObject => managerBindingOf(fleet, pool)!;
  const namedBy = ({ subjects, metadata }: KubeObject): string =>
    someOf(subjects.map((to: Record<string, string>) => `${to.namespace ?? metadata.namespace}/${to.name}`));
  const patch = JSON.stringify({ subjects: [{ kind: 'ServiceAccount', name: account, namespace }] });
  for (const pools of groupBy(misbound, (pool) => `${pool.metadata.namespace} ${namedBy(bindingOf(pool))}`).values()) {
    const bindings = unique(pools.map(bindingOf));
    const stored = bindings.filter(({ metadata }) => metadata.uid);
    yield {
      code: 'controller-account',
      severity: 'error',
      objects: [...pools, ...bindings],
      subject: titlesOf(pools),
      message: `${titleOf(bindings[0])} gives the pool's rights to ${namedBy(bindings[0])}, but ${titleOf(deployment)} runs as ${namespace}/${account}. So it may not read the pool's Secret or create its runners.`,
      fix: "Give the pool that namespace and serviceAccountName for its controller, and apply it. If you renamed the controller's construct, keep its account with name.",
      commands: stored.length ? [kubectl('patch', ...target(...stored), '--type=merge', '-p', patch)] : undefined,
    };
  }
}

function rightsByNamespace(controller: Controller, pools: KubeObject[]): Map<string, Map<string, WantedRight>> {
  const wanted = new Map<string, Map<string, WantedRight>>();
  const add = (namespace: string, rights: Right[], user = controller.deployment): void => {
    const here = getOrAdd(wanted, namespace, () => new Map<string, WantedRight>());
    for (const right of rights) {
      getOrAdd(here, `${right.verb} ${right.resource} ${right.name}`, () => ({ right, users: [] })).users.push(user);
    }
  };
  add(CLUSTER_WIDE, rightsInCluster(controller));
  for (const namespace of controller.watched ?? [CLUSTER_WIDE]) add(namespace, rightsToWatch(controller, pools));
  add(controller.namespace, rightsInOwnNamespace(controller));
  for (const pool of pools) add(pool.metadata.namespace!, rightsFor(controller, pool), pool);
  return wanted;
}

function missingRights(
  controller: Controller,
  namespace: string,
  missing: WantedRight[],
  kubectl: KubectlLine,
): Finding {
  const byResource = groupBy(
    missing.map(({ right }) => right),
    ({ resource, name }) => `${resource} ${name}`,
  );
  const rules = [...byResource.values()].map((rights): Rule => {
    const [{ group, resource, name }] = rights;
    const verbs = rights.map(({ verb }) => verb);
    return { apiGroups: [group], resources: [resource], verbs, resourceNames: name ? [name] : undefined };
  });
  const denied = rules.map(({ verbs, resources }) => `${verbs.join('/')} ${resources}`);
  const where = namespace ? `in namespace ${namespace}` : 'cluster-wide';
  return {
    code: 'rbac-missing',
    severity: 'error',
    objects: unique(missing.flatMap(({ users }) => users)),
    subject: titleOf(controller.deployment),
    message: `Its account ${controller.namespace}/${controller.account} may not ${someOf(denied, 6)} ${where}.`,
    fix: 'Apply the manifests of the controller and its pools again, or grant just what is missing:',
    commands: [
      grantCommand(kubectl, controller, namespace, `${controller.namespace}-${controller.account}-repair`, rules),
    ],
  };
}

/** A command that adds a role and its binding, in a namespace or else cluster-wide. */
export function grantCommand(
  kubectl: KubectlLine,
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
  return `${shellLine('echo', ...grant.map((object) => JSON.stringify(object)))} | ${kubectl('auth', 'reconcile', '-f', '-')}`;
}
