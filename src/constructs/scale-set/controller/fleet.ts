import { ApiObject } from 'cdk8s';
import { ExpectPool } from './alerts';
import { IScaleSetController } from './interface';
import { PoolTeam } from './props';
import { markAs } from '../../../rules/schema';
import { RunnerScaleSetOptions } from '../pool/props';

/** What a controller passes on to its pools, besides its public attributes. */
export interface Fleet {
  readonly imageRegistry?: string;
  readonly poolDefaults?: RunnerScaleSetOptions;
  readonly teams?: PoolTeam[];
  /** Known only of a controller that this app declares. */
  readonly owned?: { readonly deployment: ApiObject; readonly image: string; readonly hasMetrics: boolean };
  /** Set if that controller has alerts. */
  readonly expectPool?: ExpectPool;
}

const FLEET = Symbol.for('cdk8s-actions-runners.fleet');

/** Lets pools refer to a controller. */
export function registerFleet(controller: IScaleSetController, fleet: Fleet): void {
  markAs(controller, 'IScaleSetController');
  Object.defineProperty(controller, FLEET, { value: fleet });
}

export function fleetOf(controller: IScaleSetController): Fleet {
  return Reflect.get(controller, FLEET);
}
