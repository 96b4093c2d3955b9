import { hasTrace, namesOf, withTrace } from './names/marks';
import { comparable, differences, fieldOf } from './plan/differences';
import { asApplied } from './plan/stored';
import { Fleet } from '../../fleet/fleet';
import { isLasting, NAMESPACE, SECRET } from '../../fleet/kinds';
import { isA, isCustom, isTerminating, KubeObject, withoutNulls } from '../../fleet/objects';
import { lastAppliedOf } from '../../fleet/owners';
import { isMapping } from '../../manifests/values';
import { Difference } from '../../upstream';

export interface Writes {
  /** The manifests to give kubectl. It would leave the others as they are, and takes long to find that out. */
  readonly sent: readonly KubeObject[];
  /** The objects that will be new or different, as they will be. */
  readonly changed: readonly KubeObject[];
  /** By each manifest that exists, what applying it changes. */
  readonly differences: ReadonlyMap<KubeObject, Difference[]>;
}

export function writesFor(fleet: Fleet, manifests: readonly KubeObject[], isNamed: boolean): Writes {
  const [sent, changed]: KubeObject[][] = [[], []];
  const found = new Map<KubeObject, Difference[]>();
  for (const manifest of manifests) {
    const live = fleet.find(manifest);
    const isTraced = !isLasting(manifest) && (isNamed || (!!live && namesOf(live).length > 0));
    const isIntact = !!live && wasAppliedLast(manifest, live);
    // In a custom resource, an apply also undoes what someone has added to the items of a list.
    if (live) {
      found.set(
        manifest,
        isIntact && !isCustom(live) ? [] : differences(asApplied(live, manifest), comparable(manifest)),
      );
    }
    const differs = !live || isTerminating(live) || found.get(manifest)!.length > 0;
    if (differs) changed.push(live ? afterApplying(live, manifest) : withoutNulls(manifest));
    // Another team's Namespace is not applied merely to make it ours.
    const isSettled = !differs && (isA(live, NAMESPACE) || isIntact) && (!isTraced || hasTrace(live));
    if (!isSettled) sent.push(isTraced ? withTrace(manifest) : manifest);
  }
  return { sent, changed, differences: found };
}

/** Whether kubectl is certain to find nothing to do: it applied this very manifest, and each of its values is still there. */
function wasAppliedLast(manifest: KubeObject, live: KubeObject): boolean {
  const last = lastAppliedOf(live);
  if (!last) return false;
  const stated = { ...manifest, metadata: { annotations: {}, ...manifest.metadata } };
  const isThere = isA(live, SECRET) ? has(comparable(live), comparable(manifest)) : has(live, manifest);
  return isThere && has(last, stated) && has(stated, last);
}

/** Whether `whole` has each value of `part`, in which null stands for no value. */
function has(whole: any, part: unknown): boolean {
  if (part === null || part === undefined) return whole === null || whole === undefined;
  if (typeof part !== 'object') return whole === part;
  if (!whole || (Array.isArray(part) && whole.length !== part.length)) return false;
  return Object.entries(part).every(([key, value]) => has(whole[key], value));
}

/** What others have written stays, as a schedule's `minRunners` does. The status is of the object as it was. */
function afterApplying({ status: _status, ...live }: KubeObject, manifest: KubeObject): KubeObject {
  // kubectl always states annotations, since it keeps its own among them.
  const metadata = { annotations: {}, ...manifest.metadata, deletionTimestamp: null };
  return merge(live, { ...manifest, metadata }, lastAppliedOf(live as KubeObject));
}

function merge(live: unknown, wanted: unknown, last: unknown): any {
  if (!isMapping(live) || !isMapping(wanted)) return withoutNulls(wanted);
  const kept = Object.entries(live).filter(([key]) => !Object.hasOwn(wanted, key) && fieldOf(last, key) === undefined);
  const stated = Object.entries(wanted).filter(([, value]) => value !== null);
  return Object.fromEntries([
    ...kept,
    ...stated.map(([key, value]) => [key, merge(fieldOf(live, key), value, fieldOf(last, key))]),
  ]);
}
