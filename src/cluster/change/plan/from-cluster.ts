import { assemble } from './assemble';
import {
  droppedFieldHazards,
  removalHazards,
  rewritesStatus,
  scopeHazards,
  skewsAcross,
  versionHazards,
} from './hazards';
import { Plan } from './model';
import { Sides } from './sides';
import { asApplied } from './stored';
import { unique } from '../../../fleet/collections';
import { controllersAmong, watches } from '../../../fleet/controllers';
import { CRD, isPool, NAMESPACE, POOL_KINDS, SCALE_SET } from '../../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, namespacesOf, titlesOf } from '../../../fleet/objects';
import { appliersOf, isFromLibrary } from '../../../fleet/owners';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveControllers, liveObjects } from '../../client/live';
import { deletionRights } from '../apply/deletion-right';
import { pruningHazards, schemaDiffers } from '../apply/pruning';
import { Hazard } from '../hazard';
import { findLeftovers } from '../names/leftovers';
import { namesOf } from '../names/marks';
import { findRecord } from '../names/record';
import { describeOwner, Ownership } from '../ownership';
import { leftoverMinimumHazards, scaleSetHazards } from '../scale-set-guards';

export interface ClusterPlanOptions {
  readonly ownership: readonly Ownership[];
  readonly adopt?: boolean;
  /** The name that the folder is applied as. Without it, the marks of its live objects tell. */
  readonly name?: string;
}

/** Compares placed manifests with the cluster. It only reads, so it needs no right to change anything. */
export async function planFromCluster(
  cluster: Cluster,
  objects: readonly KubeObject[],
  { ownership, adopt, name: given }: ClusterPlanOptions,
): Promise<Plan> {
  const live = ownership.map((found) => found.live);
  const name = given ?? nameOnAll(ownership.filter(({ standing }) => standing === 'ours').map((found) => found.live));
  const [stored, running, record] = await Promise.all([
    storedPools(cluster, objects),
    liveControllers(cluster),
    name ? findRecord(cluster, name, objects) : undefined,
  ]);
  const { leaving, others } = strayPools(stored, objects, name !== undefined);
  const leftovers = record ? (await findLeftovers(cluster, record, objects)).ours : leaving;

  const before = [...live, ...leftovers];
  const known = new Set(before.map(identityOf));
  const sides = new Sides(before, objects, {
    view: asApplied,
    others: running?.filter(({ deployment }) => !known.has(identityOf(deployment))),
  });
  const scaleSets = unique([...before, ...stored.filter((pool) => !known.has(identityOf(pool)))]).filter((pool) =>
    isA(pool, SCALE_SET),
  );
  const { hazards, warnings } = scaleSetHazards(scaleSets, objects, adopt);
  const edits = [...hazards, ...(adopt ? [] : scopeHazards(sides))];
  const rights = await deletionRights(cluster, skewsAcross(sides, scaleSets), objects);
  const unlisted = others.filter((pool) => !known.has(identityOf(pool)));
  return assemble(
    sides,
    [
      ...edits,
      ...leftoverMinimumHazards(live, objects),
      ...(adopt ? [] : ownerHazards(sides, ownership, edits)),
      ...(await crdHazards(cluster, sides)),
      ...removalHazards(sides),
      ...versionHazards(rights.filter(({ afterwards }) => afterwards)),
    ],
    [
      ...warnings,
      ...(leftovers.length ? [leavingNote(record?.name)] : []),
      ...(unlisted.length ? [`Not in these manifests, and left alone: ${titlesOf(unlisted, 10)}.`] : []),
    ],
  );
}

/** The name that all the marked ones among these objects have, if there is just one. */
function nameOnAll(live: readonly KubeObject[]): string | undefined {
  const marks = live.map(namesOf).filter((names) => names.length);
  const common = marks[0]?.filter((name) => marks.every((names) => names.includes(name))) ?? [];
  return common.length === 1 ? common[0] : undefined;
}

function leavingNote(name: string | undefined): string {
  return name
    ? `Only "apply --name ${name} --prune" deletes what the manifests no longer hold.`
    : 'The pools shown as deleted are in the cluster and not in these manifests, so they may belong to another folder. ' +
        '"apply" leaves them; "delete --pool" removes one, given the manifests that held it.';
}

/** The pools of all namespaces or, for a user who may not list those, of the manifests' own. */
async function storedPools(cluster: Cluster, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  const namespaces = namespacesOf(objects);
  const lists = POOL_KINDS.map(
    async (kind) =>
      (await unlessForbidden(liveObjects(cluster, [kind]))) ??
      (await unlessForbidden(liveObjects(cluster, [kind], namespaces))) ??
      [],
  );
  return (await Promise.all(lists)).flat();
}

/**
 * The stored pools that the manifests may once have held. With no name to tell, those that were made like the manifests'
 * pools, in a namespace of theirs, are taken to be `leaving`.
 */
function strayPools(
  stored: readonly KubeObject[],
  objects: readonly KubeObject[],
  isNamed: boolean,
): { leaving: KubeObject[]; others: KubeObject[] } {
  const identities = new Set(objects.map(identityOf));
  const pools = objects.filter(isPool);
  const controllers = controllersAmong(objects);
  const poolNamespaces = new Set(pools.map(({ metadata }) => metadata.namespace));
  const namespaces = new Set(objects.map((one) => (isA(one, NAMESPACE) ? one.metadata.name : one.metadata.namespace)));
  const strays = stored.filter(
    (pool) =>
      !identities.has(identityOf(pool)) &&
      !isTerminating(pool) &&
      !namesOf(pool).length &&
      (namespaces.has(pool.metadata.namespace) || controllers.some((controller) => watches(controller, pool))),
  );
  const hasOwnPools = pools.some((pool) => !isFromLibrary(pool));
  const isLeaving = (pool: KubeObject): boolean =>
    !isNamed &&
    poolNamespaces.has(pool.metadata.namespace) &&
    (isFromLibrary(pool) || (hasOwnPools && appliersOf(pool).length > 0));
  return { leaving: strays.filter(isLeaving), others: strays.filter((pool) => !isLeaving(pool)) };
}

/** A pool with an edited scope also looks like another's, and so do its parts; `edits` has said enough of those. */
function ownerHazards(sides: Sides, ownership: readonly Ownership[], edits: readonly Hazard[]): Hazard[] {
  const edited = edits.flatMap(({ objects }) => objects.flatMap((pool) => sides.pairOf(pool) ?? []));
  const explained = new Set(edited.flatMap((pool) => [pool, ...sides.partsOf(pool)]));
  return ownership
    .filter(({ standing, live }) => standing === 'foreign' && !isA(live, NAMESPACE))
    .filter(({ live }) => !explained.has(sides.pairOf(live)!))
    .map((found) => ({
      objects: [found.live],
      problem: `${describeOwner(found)}.`,
      safeWay: 'Give yours another name, or take it over with "apply --adopt".',
    }));
}

async function crdHazards(cluster: Cluster, sides: Sides): Promise<Hazard[]> {
  const found = sides.pairs.map(async ({ before, after }) => {
    if (!before || !after || !isA(after, CRD) || !schemaDiffers(before, after)) return [];
    const asked = pruningHazards(cluster, before, after, rewritesStatus(sides, after));
    return (await unlessForbidden(asked)) ?? droppedFieldHazards(sides, before, after);
  });
  return (await Promise.all(found)).flat();
}
