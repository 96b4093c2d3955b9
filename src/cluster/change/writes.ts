import { isDeepStrictEqual } from 'node:util';
import { hasTrace, namesOf, withTrace } from './names/marks';
import { comparable, differences, fieldOf } from './plan/differences';
import { asApplied } from './plan/stored';
import { Fleet } from '../../fleet/fleet';
import { isLasting } from '../../fleet/kinds';
import { isTerminating, KubeObject, withoutNulls } from '../../fleet/objects';
import { lastAppliedOf } from '../../fleet/owners';
import { isMapping } from '../../manifests/values';

export interface Writes {
  /** The manifests to give kubectl. It would leave the others as they are, and takes long to find that out. */
  readonly sent: readonly KubeObject[];
  /** The objects that will be new or different, as they will be. */
  readonly changed: readonly KubeObject[];
}

export function writesFor(fleet: Fleet, manifests: readonly KubeObject[], isNamed: boolean): Writes {
  const [sent, changed]: KubeObject[][] = [[], []];
  for (const manifest of manifests) {
    const live = fleet.find(manifest);
    const isTraced = !isLasting(manifest) && (isNamed || (!!live && namesOf(live).length > 0));
    const differs =
      !live || isTerminating(live) || differences(asApplied(live, manifest), comparable(manifest)).length > 0;
    if (differs) changed.push(live ? afterApplying(live, manifest) : withoutNulls(manifest));
    const isSettled = !differs && wasAppliedLast(manifest, live) && (!isTraced || hasTrace(live));
    if (!isSettled) sent.push(isTraced ? withTrace(manifest) : manifest);
  }
  return { sent, changed };
}

/** Whether kubectl is certain to find nothing to do: it applied this very manifest, and each of its values is still there. */
function wasAppliedLast(manifest: KubeObject, live: KubeObject): boolean {
  const last = lastAppliedOf(live);
  const plain = ({ metadata, ...body }: KubeObject): unknown =>
    withoutNulls({ ...body, metadata: { annotations: {}, ...metadata } });
  return !!last && isDeepStrictEqual(plain(last), plain(manifest)) && has(comparable(live), comparable(manifest));
}

function has(live: any, wanted: unknown): boolean {
  if (!wanted || typeof wanted !== 'object') return live === wanted;
  if (!live || (Array.isArray(wanted) && live.length !== wanted.length)) return false;
  return Object.entries(wanted).every(([key, value]) => has(live[key], value));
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
