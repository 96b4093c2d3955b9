import { drainsFirst } from '../../fleet/controllers';
import { Fleet } from '../../fleet/fleet';
import { CRON_JOB } from '../../fleet/kinds';
import { identityOf, isTerminating, KubeObject, titleOf, titlesOf } from '../../fleet/objects';
import { partsOf } from '../../fleet/parts';
import { Finding } from '../finding';

export const STALL_CONSEQUENCE =
  'a change to the listener alone, such as a new limit, leaves the pool without one: the controller waits for idle runners, which never go';

export function* checkUpdateStrategy(fleet: Fleet): Generator<Finding> {
  for (const controller of fleet.controllers.filter(drainsFirst)) {
    const parts = partsOf([...fleet.pools, ...fleet.all(CRON_JOB)]);
    const keepsIdle = (pool: KubeObject): boolean => pool.spec?.minRunners > 0 || !!parts.get(identityOf(pool))?.length;
    const pools = fleet.poolsOf(controller).filter((pool) => !isTerminating(pool) && keepsIdle(pool));
    if (!pools.length) continue;
    yield {
      code: 'eventual-stall',
      severity: 'warning',
      objects: [...pools, controller.deployment],
      subject: titlesOf(pools),
      message: `It keeps idle runners, and ${titleOf(controller.deployment)} has the update strategy "eventual". So ${STALL_CONSEQUENCE}.`,
      fix: "Remove the controller's updateStrategy, or the pool's minRunners.",
    };
  }
}
