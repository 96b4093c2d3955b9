import { errorOn, FleetChange } from './change';
import { groupBy, someOf, unique } from '../../fleet/collections';
import { Controller, controllersAmong, watches } from '../../fleet/controllers';
import { isPool, SCALE_SET } from '../../fleet/kinds';
import { identityOf, isTerminating, KubeObject, titleOf } from '../../fleet/objects';
import { labelOf } from '../../fleet/owners';
import { deletesPool, VERSION_LABEL } from '../../upstream/scale-set';
import { Finding } from '../finding';

export const REVOKE = `take "delete" on ${SCALE_SET.plural} away from the controller's account`;
export const SAFE_UPGRADE =
  `First, in a change of its own, ${REVOKE}. Or give "actions-runners apply" the controller and all its pools, ` +
  'at one version: it stops the controller while they differ.';

/** A pool of another version than its controller, which deletes the pool if it may. */
export interface Skew {
  readonly controller: Controller;
  readonly pool: KubeObject;
}

export function skewsOf(controllers: readonly Controller[], pools: readonly KubeObject[]): Skew[] {
  return controllers
    .filter(({ family }) => family === 'scale-set')
    .flatMap((controller) =>
      pools
        .filter((pool) => watches(controller, pool) && deletesPool(controller.version, labelOf(pool, VERSION_LABEL)))
        .map((pool) => ({ controller, pool })),
    );
}

/** Each pool that would meet a controller of another version, in whichever order the objects are applied. */
export function skewsDuring({ before, after, changed }: FleetChange, running = before.controllers): Skew[] {
  const stored = before.pools.filter((pool) => !isTerminating(pool));
  return [
    ...skewsOf([...after.controllers, ...running], changed.filter(isPool)),
    ...skewsOf(controllersAmong(changed), [...stored, ...after.pools]),
  ];
}

/** The scale-set controllers that move to a release which does not keep the pools of the one before. */
export function upgradesIn({ before, changed }: FleetChange): { from: Controller; to: Controller }[] {
  return controllersAmong(changed).flatMap((to) => {
    const [from] = controllersAmong([before.find(to.deployment) ?? []].flat());
    const isUpgrade = from && to.family === 'scale-set' && deletesPool(to.version, from.version?.replace(/^v/, ''));
    return isUpgrade ? { from, to } : [];
  });
}

/** `threats` are the skews whose controller may delete the pool. */
export function versionFindings(threats: readonly Skew[]): Finding[] {
  return [...groupBy(threats, ({ controller }) => identityOf(controller.deployment)).values()].map((group) => {
    const [{ controller, pool }] = group;
    const pools = group.map((skew) => skew.pool);
    const message =
      `${titleOf(controller.deployment)} may delete pools of another version. At ${controller.version} it would ` +
      `delete ${someOf(unique(pools.map(titleOf)))}, at ${labelOf(pool, VERSION_LABEL) ?? 'no version'}.`;
    return errorOn([controller.deployment, ...pools], 'version-mismatch', message, SAFE_UPGRADE);
  });
}
