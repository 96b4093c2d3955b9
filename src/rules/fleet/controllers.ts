import { groupBy, someOf, unique } from '../../fleet/collections';
import { Controller, isStopped } from '../../fleet/controllers';
import { Fleet } from '../../fleet/fleet';
import { DEPLOYMENT, familyOf } from '../../fleet/kinds';
import { KubeObject, namespacesOf, titleOf, titlesOf } from '../../fleet/objects';
import { Family } from '../../upstream';
import { Finding } from '../finding';

const CONSTRUCT: Record<Family, string> = {
  'scale-set': 'ScaleSetController',
  legacy: 'LegacyController',
  garo: 'GaroOperator',
};

/** Each pool needs exactly one controller that watches it. */
export function* checkWatchers(fleet: Fleet): Generator<Finding> {
  for (const [family, pools] of groupBy(fleet.pools, (pool) => familyOf(pool)!)) {
    const controllers = fleet.controllers.filter((controller) => controller.family === family);
    const unwatched = fleet.sees(DEPLOYMENT) ? pools.filter((pool) => !fleet.watchersOf(pool).length) : [];
    if (unwatched.length) yield controllers.length ? outOfReach(unwatched, controllers) : noController(family, pools);

    const running = (pool: KubeObject): Controller[] => fleet.watchersOf(pool).filter((one) => !isStopped(one));
    const contested = pools.filter((pool) => running(pool).length > 1);
    for (const group of groupBy(contested, (pool) => namesOf(running(pool), Infinity)).values()) {
      const rivals = running(group[0]);
      yield {
        code: 'rival-controllers',
        severity: 'error',
        objects: [...rivals.map(({ deployment }) => deployment), ...group],
        subject: titlesOf(group),
        message: `${namesOf(rivals)} all watch namespace ${someOf(namespacesOf(group))}, and undo each other's work.`,
        fix: 'Remove all controllers but one, or give each a namespace of its own to watch.',
      };
    }
  }
}

export function noController(family: Family, pools: readonly KubeObject[]): Finding {
  const idle = pools.length ? `${titlesOf(pools)} will get no pods and no events` : 'no pool can work';
  return {
    code: 'no-controller',
    severity: 'error',
    objects: pools,
    subject: `the ${family} CRDs`,
    message: `No Deployment runs their controller, so ${idle}.`,
    fix: `Add a ${CONSTRUCT[family]} to your app, synthesise it, and run "actions-runners apply" on the output.`,
  };
}

function outOfReach(pools: KubeObject[], controllers: Controller[]): Finding {
  const watched = someOf(unique(controllers.flatMap((controller) => controller.watched ?? [])));
  return {
    code: 'unwatched-namespace',
    severity: 'error',
    objects: pools,
    subject: titlesOf(pools),
    message: `No controller watches namespace ${someOf(namespacesOf(pools))}: ${namesOf(controllers)} watches only ${watched}.`,
    fix: 'Move the pools to a watched namespace, or install the controller without a namespace to watch, so that it watches all.',
  };
}

function namesOf(controllers: readonly Controller[], shown?: number): string {
  return someOf(
    controllers.map(({ deployment }) => titleOf(deployment)),
    shown,
  );
}
