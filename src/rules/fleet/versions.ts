import { groupBy } from '../../fleet/collections';
import { Controller, isStopped, watches } from '../../fleet/controllers';
import { Fleet } from '../../fleet/fleet';
import { concernsPools } from '../../fleet/grants';
import { SCALE_SET } from '../../fleet/kinds';
import { isTerminating, KubeObject, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { labelOf } from '../../fleet/owners';
import { skewsOf } from '../../fleet/versions';
import { minorOf } from '../../upstream';
import { VERSION_LABEL } from '../../upstream/scale-set';
import { Finding, KubectlLine } from '../finding';

/** The scale sets that a controller watches, and whose version it does not take for its own. */
export function poolsOfOtherVersion(fleet: Fleet, controller: Controller): KubeObject[] {
  const present = fleet.poolsOf(controller).filter((pool) => !isTerminating(pool));
  return skewsOf([controller], present).map(({ pool }) => pool);
}

/** Gives a test of whether the controller may delete a pool. Roles that are out of sight count as yes. */
export function mayDelete(fleet: Fleet, controller: Controller): (pool: KubeObject) => boolean {
  const isGranted = fleet.letsDelete(controller);
  return (pool) => !fleet.seesGrants(pool.metadata.namespace) || isGranted(pool);
}

export function* checkVersions(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const controller of fleet.controllers) {
    const others = poolsOfOtherVersion(fleet, controller);
    if (!others.length) continue;
    const { version, deployment } = controller;
    const [isDoomed, isGranted] = [mayDelete(fleet, controller), fleet.letsDelete(controller)];
    const versionOf = (pool: KubeObject): string => labelOf(pool, VERSION_LABEL) ?? 'missing';
    const groups = groupBy(others, (pool) => `${pool.metadata.namespace} ${versionOf(pool)} ${isDoomed(pool)}`);
    for (const pools of groups.values()) {
      const about = { objects: [...pools, deployment], subject: titlesOf(pools) };
      const difference = `The label ${VERSION_LABEL} is ${versionOf(pools[0])}, but ${titleOf(deployment)} runs ${version}`;
      const fix = 'Give the pools and the controller one version in your source, and apply it.';
      const doubt = isGranted(pools[0]) ? '' : ', if its roles, which were not all seen, let it';
      const stored = pools.filter(({ metadata }) => metadata.uid);
      const stopped = isStopped(controller) ? ' It is stopped; upgrade it before you start it.' : '';
      yield isDoomed(pools[0])
        ? {
            code: 'version-mismatch',
            severity: stopped ? 'warning' : 'error',
            ...about,
            message: `${difference} and deletes every pool that is not labelled ${minorOf(version)}.x${doubt}.${stopped}`,
            fix: `${fix} Or, first, take "delete" on ${SCALE_SET.plural} away from the controller's account.${stored.length ? " To keep the controller's version:" : ''}`,
            commands: stored.length
              ? [kubectl('label', ...target(...stored), '--overwrite', `${VERSION_LABEL}=${version}`)]
              : undefined,
          }
        : {
            code: 'version-waiting',
            severity: 'warning',
            ...about,
            message: `${difference}. It may not delete pools, so each is waiting: a listener that exists goes on serving jobs, but no change takes effect, and a new pool gets no runners.`,
            fix,
          };
    }
  }
}

/** Helm's chart grants the verb in the controller's own role. It is news only where that role withholds it. */
export function* checkDeletionRights(fleet: Fleet): Generator<Finding> {
  for (const controller of fleet.controllers.filter(({ family }) => family === 'scale-set')) {
    const grants = fleet.grantsTo(controller);
    if (!grants.some((grant) => concernsPools(grant, 'update') && !concernsPools(grant, 'delete'))) continue;
    for (const { binding } of grants.filter((grant) => concernsPools(grant, 'delete'))) {
      const { namespace } = binding.metadata;
      if (namespace && !watches(controller, reference(SCALE_SET, '', namespace))) continue;
      yield {
        code: 'may-delete-pools',
        severity: 'warning',
        objects: [binding, controller.deployment],
        subject: titleOf(binding),
        message: `Through ${binding.roleRef.kind} ${binding.roleRef.name}, it lets ${titleOf(controller.deployment)} delete pools, which its own role withholds. An upgrade by anything but "actions-runners apply" would delete them.`,
        fix: `Take the account ${controller.namespace}/${controller.account} out of the binding, or "delete" on ${SCALE_SET.plural} out of the role.`,
      };
    }
  }
}
