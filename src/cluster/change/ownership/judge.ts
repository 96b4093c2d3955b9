import { isDeepStrictEqual } from 'node:util';
import { otherPurposeOf, poolOwner } from './purpose';
import { groupBy } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { valuesOf } from '../../../fleet/credentials';
import { roleOf } from '../../../fleet/grants';
import * as kinds from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, qualifiedName, titleOf, withoutNulls } from '../../../fleet/objects';
import * as marks from '../../../fleet/owners';
import { FIELD_MANAGER } from '../../../fleet/owners';
import { hasSameScope } from '../../../fleet/scope';
import { usedBy } from '../../../fleet/uses';
import { type Container } from '../../../k8s';
import { GROUPS } from '../../../upstream';

/** A manifest, and the live object of its kind and name. */
export interface Pair {
  readonly wanted: KubeObject;
  readonly live: KubeObject;
}

export interface Ownership extends Pair {
  /** A `predecessor` is the same pool or controller as another tool installed it: `apply` takes it over. */
  readonly standing: 'ours' | 'predecessor' | 'foreign';
  /** Whose it is, unless it is ours. */
  readonly owner?: string;
}

/** Goes from the strongest evidence to the weakest; the first that speaks of an object decides. */
export function judge(
  objects: readonly KubeObject[],
  pairs: readonly Pair[],
  neighbours: readonly KubeObject[],
): Ownership[] {
  const judged = new Map<Pair, Ownership>();
  const decide = (standing: Ownership['standing'], evidence: (pair: Pair) => unknown): void => {
    for (const pair of pairs) {
      const found = !judged.has(pair) && evidence(pair);
      if (!found) continue;
      const named = standing === 'foreign' && typeof found === 'string' ? found : marks.ownerNamedBy(pair.live);
      judged.set(pair, { ...pair, standing, owner: standing === 'ours' ? undefined : named });
    }
  };
  const decided = (standing: Ownership['standing']): KubeObject[] =>
    [...judged.values()].filter((found) => found.standing === standing).map(({ live }) => live);

  const controllerNamespaces = controllersAmong(objects).map(({ namespace }) => namespace);
  decide('foreign', ({ wanted, live }) => marks.parentOf(live) ?? otherPurposeOf(wanted, live, controllerNamespaces));
  const theirs = partsOfOthers(objects, pairs, [...judged.values()], neighbours);
  decide('foreign', ({ live }) => theirs.get(identityOf(live)));

  decide('ours', hasSameMaker);
  decide('ours', (pair) => isSameWorkload(pair) && !marks.labelOf(pair.wanted, marks.MANAGED_BY) && isUnclaimed(pair));
  const ours = decided('ours');
  decide('predecessor', isSameWorkload);
  const predecessors = decided('predecessor');

  // Every installation of a controller shares its CRDs, and `apply` refuses one that would lose data.
  decide('ours', ({ live }) => isA(live, kinds.CRD) && GROUPS.includes(live.spec.group));
  decide('ours', appliedWith(ours, !objects.some((object) => marks.isFromLibrary(object) || isWorkload(object))));
  decide('predecessor', installedWith(predecessors, ours, pairs));
  decide('foreign', () => true);
  return pairs.map((pair) => judged.get(pair)!);
}

function isWorkload(object: KubeObject): boolean {
  return kinds.familyOf(object) !== undefined || controllersAmong([object]).length > 0;
}

/** What pools of other scopes use, and the roles that others' bindings grant: their owners, by identity. */
function partsOfOthers(
  objects: readonly KubeObject[],
  pairs: readonly Pair[],
  foreign: readonly Ownership[],
  neighbours: readonly KubeObject[],
): Map<string, string> {
  const live = pairs.map((pair) => pair.live);
  const wanted = groupBy(objects.filter(kinds.isPool), qualifiedName);
  const isRival = (pool: KubeObject): boolean =>
    wanted.get(qualifiedName(pool))?.every((own) => !hasSameScope(own, pool)) ?? false;
  const pools = live.filter(kinds.isPool);
  const ownPools = pools.filter((pool) => !isRival(pool));
  const own = usedBy(ownPools, live);
  const owners = new Map<string, string>();
  for (const pool of [...pools, ...neighbours].filter(isRival)) {
    const autoscaler = identityOf({ ...pool, ...kinds.AUTOSCALER });
    for (const part of [...usedBy([pool], live), autoscaler].filter((identity) => !own.has(identity))) {
      owners.set(part, `${titleOf(pool)} of ${poolOwner(pool)}`);
    }
  }
  for (const { live: binding, owner } of foreign) if (binding.roleRef) owners.set(identityOf(roleOf(binding)), owner!);
  return owners;
}

/** A takeover leaves Helm's annotations behind, so this library's label outweighs them. */
function hasSameMaker(pair: Pair): boolean {
  const maker = marks.labelOf(pair.wanted, marks.MANAGED_BY);
  if (!maker || maker !== marks.labelOf(pair.live, marks.MANAGED_BY)) return false;
  return maker === marks.LIBRARY || isUnclaimed(pair);
}

/** The marks of an earlier owner do not count once an apply has taken the object from it. */
function isUnclaimed({ wanted, live }: Pair, familiar: ReadonlySet<string> = new Set()): boolean {
  const applied = marks.appliersOf(live).length ? marks.lastAppliedOf(live) : undefined;
  const own = marks.appLabelsOf(wanted);
  return (
    [undefined, marks.releaseOf(wanted)].includes(marks.releaseOf(applied ?? live)) &&
    marks.appLabelsOf(applied ?? live).every((label) => own.includes(label) || familiar.has(label))
  );
}

/** Its scope is known to be the same by now. */
function isSameWorkload({ wanted, live }: Pair): boolean {
  if (!isWorkload(wanted) || !isWorkload(live)) return false;
  const identity = ({ kind, metadata, spec }: KubeObject): unknown => {
    if (kind === kinds.SCALE_SET.kind) return String(spec?.runnerScaleSetName || metadata.name).toLowerCase();
    if (kind === kinds.AUTOSCALER.kind) return spec?.scaleTargetRef?.name;
    return kind === kinds.DEPLOYMENT.kind ? spec?.selector?.matchLabels : undefined;
  };
  const isOwnEdit = !marks.isFromLibrary(wanted) && marks.appliersOf(live).length > 0 && isUnclaimed({ wanted, live });
  return isOwnEdit || isDeepStrictEqual(identity(wanted), identity(live));
}

/** Users' own objects carry no label of ours. They are ours if they came the way that the objects known as `ours` came. */
function appliedWith(ours: readonly KubeObject[], hasNoFleet: boolean): (pair: Pair) => boolean {
  const releases = new Set(ours.map(marks.releaseOf));
  const appliers = new Set(ours.flatMap(marks.appliersOf));
  const labels = new Set(ours.flatMap(marks.appLabelsOf));
  const wasCreatedOtherwise = ours.some((object) => !marks.appliersOf(object).length);
  return (pair) => {
    const { wanted, live } = pair;
    if (marks.isFromLibrary(wanted)) return false;
    const release = marks.releaseOf(live);
    if (release && releases.has(release)) return true;
    if (!isUnclaimed(pair, marks.isFromLibrary(live) ? undefined : labels)) return false;
    const isUnchanged = holds(comparable(live), comparable(wanted));
    const isOurApplier = (applier: string): boolean =>
      hasNoFleet || appliers.has(applier) || (applier === FIELD_MANAGER && (isUnchanged || ours.length > 0));
    return marks.appliersOf(live).some(isOurApplier) || (wasCreatedOtherwise && isUnchanged);
  };
}

function comparable(object: KubeObject): unknown {
  return withoutNulls(isA(object, kinds.SECRET) ? { metadata: object.metadata, data: valuesOf(object) } : object);
}

/** Whether `live` has all that `wanted` says. The API server adds defaults, and drops what is empty. */
function holds(live: any, wanted: unknown): boolean {
  if (!wanted || typeof wanted !== 'object') return wanted === live || (!wanted && live === undefined);
  return Object.entries(wanted).every(([key, value]) => holds(live?.[key], value));
}

/** The rest of a release that is being taken over. Rendered by `helm template`, much of it has no mark but its name. */
function installedWith(
  predecessors: readonly KubeObject[],
  ours: readonly KubeObject[],
  pairs: readonly Pair[],
): (pair: Pair) => boolean {
  const releases = new Set([...predecessors, ...ours].map(marks.releaseOf));
  const stored = pairs.map(({ live }) => live);
  // The legacy controller's webhook and metrics servers run its image.
  const images = new Set(controllersAmong(predecessors).map(({ container }) => container.image));
  const deployments = stored.filter(
    (object) =>
      isA(object, kinds.DEPLOYMENT) &&
      object.spec.template.spec.containers.some(({ image }: Container) => images.has(image)),
  );
  const used = usedBy([...predecessors, ...deployments], stored);
  const names = deployments.map(({ metadata }) => metadata.name);
  return ({ live }) => {
    const release = marks.releaseOf(live);
    if (release) return releases.has(release);
    return used.has(identityOf(live)) || names.some((name) => `${live.metadata.name}-`.startsWith(`${name}-`));
  };
}
