import { Controller, watches } from './controllers';
import { SCALE_SET } from './kinds';
import { isA, KubeObject } from './objects';
import { labelOf } from './owners';
import { deletesPool, VERSION_LABEL } from '../upstream/scale-set';

/** A pool of another version than its controller, which deletes the pool if it may. */
export interface Skew {
  readonly controller: Controller;
  readonly pool: KubeObject;
}

/** Only scale sets have versions. */
export function skewsOf(controllers: readonly Controller[], pools: readonly KubeObject[]): Skew[] {
  return controllers.flatMap((controller) =>
    pools
      .filter((pool) => isA(pool, SCALE_SET) && watches(controller, pool))
      .filter((pool) => deletesPool(controller.version, labelOf(pool, VERSION_LABEL)))
      .map((pool) => ({ controller, pool })),
  );
}
