import { someOf } from '../../../fleet/collections';
import { isPool } from '../../../fleet/kinds';
import { identityOf, KubeObject, qualifiedName } from '../../../fleet/objects';
import { partsOf } from '../../../fleet/parts';

/** The pool that `NAME`, `NAMESPACE/NAME` or `KIND/NAMESPACE/NAME` picks, with what belongs to it alone. */
export function poolWithParts(objects: readonly KubeObject[], name: string): KubeObject[] {
  const pathOf = (pool: KubeObject): string => `${pool.kind}/${qualifiedName(pool)}`;
  const pools = objects.filter(isPool);
  const found = pools.filter((pool) => `/${pathOf(pool)}`.toLowerCase().endsWith(`/${name.toLowerCase()}`));
  if (found.length > 1) {
    throw new Error(`nothing was deleted: ${name} names several pools. Give one of ${found.map(pathOf).join(', ')}`);
  }
  if (!found.length) {
    const held = pools.length ? `they hold ${someOf(pools.map(qualifiedName), 10)}` : 'they hold none';
    throw new Error(`nothing was deleted: the manifests hold no pool called ${name}; ${held}`);
  }
  const chosen = new Set([...found, ...partsOf(objects).get(identityOf(found[0]))!]);
  return objects.filter((object) => chosen.has(object));
}
