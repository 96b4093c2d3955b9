import { groupBy } from '../../../fleet/collections';
import { KubeObject } from '../../../fleet/objects';
import { labelOf, MANAGED_BY, releaseOf } from '../../../fleet/owners';
import { Cluster } from '../../client/cluster';

// Each name that applies an object marks it with an annotation. A label would spread from a pool to its listener and
// runners. The mark is patched on and is in no manifest, so no later apply or diff, by any tool, sees or removes it.

const PREFIX = 'applied-as.cdk8s-actions-runners/';

export function namesOf({ metadata }: KubeObject): string[] {
  return Object.keys(metadata.annotations ?? {}).flatMap((key) =>
    key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [],
  );
}

/** The value of a mark: who else claimed the object at the time. */
function claimOn(object: KubeObject): string {
  return [labelOf(object, MANAGED_BY), releaseOf(object)].filter(Boolean).join('; ');
}

/** Whether the object has the mark of this name, and Helm, Flux or Argo CD has not taken it over since. */
export function isMarked(object: KubeObject, name: string): boolean {
  return object.metadata.annotations?.[PREFIX + name] === claimOn(object);
}

/** Marks those of the objects that need it. With `alone`, it takes other names' marks off. */
export async function mark(
  cluster: Cluster,
  objects: readonly KubeObject[],
  name: string,
  alone = false,
): Promise<void> {
  const othersOn = (object: KubeObject): string[] => (alone ? namesOf(object).filter((other) => other !== name) : []);
  const patchOf = (object: KubeObject): string =>
    JSON.stringify([[PREFIX + name, claimOn(object)], ...othersOn(object).map((other) => [PREFIX + other, null])]);
  const due = objects.filter((object) => !isMarked(object, name) || othersOn(object).length);
  for (const [patch, alike] of groupBy(due, patchOf)) {
    await cluster.merge(alike, { metadata: { annotations: Object.fromEntries(JSON.parse(patch)) } });
  }
}

export function unmark(cluster: Cluster, objects: readonly KubeObject[], name: string): Promise<void> {
  return cluster.merge(objects, { metadata: { annotations: { [PREFIX + name]: null } } });
}
