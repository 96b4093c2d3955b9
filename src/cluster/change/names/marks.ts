import { groupBy } from '../../../fleet/collections';
import { KubeObject } from '../../../fleet/objects';
import {
  appliesByOthers,
  labelOf,
  lastAppliedOf,
  MANAGED_BY,
  releaseOf,
  writesOfAnnotation,
} from '../../../fleet/owners';
import { Cluster } from '../../client/cluster';

// Each name that applies an object marks it with an annotation. A label would spread from a pool to its listener and
// runners. The mark is patched on and is in no manifest, so no other tool's apply or diff sees or removes it.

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

/** Whether the object has the mark of this name, and no other tool has taken it over or applied it since. */
export function isMarked(object: KubeObject, name: string): boolean {
  if (object.metadata.annotations?.[PREFIX + name] !== claimOn(object)) return false;
  const [{ time: marked = '' } = {}] = writesOfAnnotation(object, PREFIX + name);
  return appliesByOthers(object).every(({ time = '' }) => time < marked);
}

/** It differs as soon as the object is made again, marked by another name, or applied by another tool. */
export function claimsOn(object: KubeObject): string {
  const applies = appliesByOthers(object).map(({ manager, time }) => [manager, time]);
  return JSON.stringify([object.metadata.uid, namesOf(object), claimOn(object), applies]);
}

/**
 * kubectl leaves no trace when it applies the very manifest that was applied last. This empty field, which the API server
 * ignores, makes ours differ from anyone else's, so that `isMarked` sees their apply.
 */
export function withTrace(manifest: KubeObject): KubeObject {
  return { ...manifest, metadata: { ...manifest.metadata, creationTimestamp: null as never } };
}

export function hasTrace(live: KubeObject): boolean {
  return lastAppliedOf(live)?.metadata.creationTimestamp === null;
}

/** The name that most of these live objects have, unless another has as many. */
export function commonestName(live: readonly KubeObject[]): string | undefined {
  const names = live.flatMap((object) => namesOf(object).filter((name) => isMarked(object, name)));
  const [first, second] = [...groupBy(names, String).values()].sort((a, b) => b.length - a.length);
  return first?.length === second?.length ? undefined : first[0];
}

/** Whether an object lacks the mark or, with `alone`, has other names' marks too. */
export function needsMark(object: KubeObject, name: string, alone: boolean): boolean {
  return object.metadata.annotations?.[PREFIX + name] !== claimOn(object) || (alone && namesOf(object).length > 1);
}

/** With `alone`, it takes other names' marks off. */
export async function mark(
  cluster: Cluster,
  objects: readonly KubeObject[],
  name: string,
  alone: boolean,
): Promise<void> {
  const othersOn = (object: KubeObject): string[] => (alone ? namesOf(object).filter((other) => other !== name) : []);
  const patchOf = (object: KubeObject): string =>
    JSON.stringify([[PREFIX + name, claimOn(object)], ...othersOn(object).map((other) => [PREFIX + other, null])]);
  for (const [patch, alike] of groupBy(objects, patchOf)) {
    // A field manager of its own keeps the time of the mark, which other patches would otherwise move.
    await cluster.merge(alike, { metadata: { annotations: Object.fromEntries(JSON.parse(patch)) } }, PREFIX + name);
  }
}

export function unmark(cluster: Cluster, objects: readonly KubeObject[], name: string): Promise<void> {
  return cluster.merge(objects, { metadata: { annotations: { [PREFIX + name]: null } } });
}
