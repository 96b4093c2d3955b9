import { someOf } from './collections';
import { KubeObject, qualifiedName } from './objects';

/** The pool that `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME` picks. `place` says where the pools are. */
export function poolCalled(pools: readonly KubeObject[], name: string, place: string): KubeObject {
  const pathOf = (pool: KubeObject): string => `${pool.kind}/${qualifiedName(pool)}`;
  const namesOf = (pool: KubeObject): string[] =>
    [pool.metadata.name, qualifiedName(pool), `${pool.kind}/${pool.metadata.name}`, pathOf(pool)].map((one) =>
      one.toLowerCase(),
    );
  const found = pools.filter((pool) => namesOf(pool).includes(name.toLowerCase()));
  if (found.length > 1) {
    throw new Error(`nothing was changed: ${name} names several pools. Give one of ${found.map(pathOf).join(', ')}`);
  }
  if (found.length) return found[0];
  const others = pools.length ? `there are ${someOf(pools.map(qualifiedName), 10)}` : 'there are none';
  throw new Error(`nothing was changed: there is no pool called ${name} in ${place}; ${others}`);
}
