import { Fleet } from './fleet';
import { KubeObject } from './objects';
import { runnerOf } from '../upstream';

/** The image that a pool's new runners get. */
export function runnerImageOf(fleet: Fleet, pool: KubeObject): string | undefined {
  return runnerOf(fleet.podsOf(pool).find(({ role }) => role === 'runner')?.spec)?.image;
}
