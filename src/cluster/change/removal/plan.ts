import { missingDeleteRights } from './rights';
import { Kept, spare } from './spare';
import { dependentsOf, removalSteps, Ways } from './steps';
import { controllersAmong, isStopped, watches } from '../../../fleet/controllers';
import { runnerFinalizersOf } from '../../../fleet/finalizers';
import * as kinds from '../../../fleet/kinds';
import { needsOf } from '../../../fleet/needs';
import { identityOf, isA, KubeObject, titlesOf } from '../../../fleet/objects';
import { SCALE_SET_ID_ANNOTATION } from '../../../upstream/scale-set';
import { Cluster, Log, unlessForbidden } from '../../client/cluster';
import { refusedFor } from '../apply/verdict';
import { liveControllers } from '../../client/live';
import { forgetting } from '../names/record';
import { describeOwner, ownershipOf } from '../ownership';
import { checkScaleSetsUnshared } from '../scale-set-guards';
import { Step } from '../step';

export interface Teardown {
  readonly steps: readonly Step[];
  readonly kept: readonly Kept[];
}

/** Changes nothing. Throws if an object is someone else's, or if the deletion could never finish. */
export async function planTeardown(
  cluster: Cluster,
  objects: readonly KubeObject[],
  context: string,
  report: Log,
): Promise<Teardown> {
  const outcome = `nothing was deleted from ${context}`;
  const removable = objects.filter((object) => !kinds.isLasting(object));
  const ownership = await ownershipOf(cluster, removable);
  const problems = ownership
    .filter(({ standing }) => standing !== 'ours')
    .map(
      (found) => `${describeOwner(found)}. Take it out of the manifests, or take it over with "apply --adopt" first.`,
    );
  if (problems.length) throw refusedFor(problems, outcome);

  const live = ownership.map((found) => found.live);
  const { steps, kept } = await planRemoval(cluster, { leaving: objects, live, ways: { report }, outcome });
  const lasting = {
    reason: 'deleting them would also delete whatever else they hold',
    objects: objects.filter(kinds.isLasting),
  };
  const deleted = steps.flatMap((step) => step.objects ?? []);
  return {
    steps: [...steps, ...forgetting(cluster, deleted)],
    kept: [lasting, ...kept].filter((group) => group.objects.length),
  };
}

export interface Removal {
  /** What is to go. */
  readonly leaving: readonly KubeObject[];
  /** The live versions of those that exist, all known to be ours. */
  readonly live: readonly KubeObject[];
  /** Manifests that are applied before the steps run. */
  readonly staying?: readonly KubeObject[];
  readonly ways: Ways;
  /** How a refusal starts. */
  readonly outcome: string;
}

export async function planRemoval(
  cluster: Cluster,
  { leaving, live, staying = [], ways, outcome }: Removal,
): Promise<Teardown> {
  const pools = live.filter((object) => kinds.familyOf(object));
  const others = live.filter((object) => !kinds.familyOf(object));
  const kept = await spare(cluster, leaving, others, staying);
  const spared = new Set(kept.flatMap((group) => group.objects));
  const doomed = others.filter((object) => !spared.has(object));
  const problems = await missingDeleteRights(cluster, [...pools, ...doomed]);
  if (problems.length) throw refusedFor(problems, outcome);
  await checkScaleSetsUnshared(cluster, pools);
  // Another run may have removed the pools, and then their controller, since they were read.
  await checkCanFinish(cluster, pools, staying).catch(async () =>
    checkCanFinish(cluster, await cluster.get(pools), staying),
  );
  return { steps: removalSteps(cluster, pools, doomed, controllersAmong(staying).length > 0, ways), kept };
}

async function checkCanFinish(
  cluster: Cluster,
  pools: readonly KubeObject[],
  staying: readonly KubeObject[],
): Promise<void> {
  const held = new Set(pools.filter((pool) => runnerFinalizersOf(pool).length));
  for (const { object, pool } of await dependentsOf(cluster, pools)) {
    if (runnerFinalizersOf(object).length) held.add(pool);
  }
  if (!held.size) return;

  const applied = new Set(staying.map(identityOf));
  const controllers = (await liveControllers(cluster))
    ?.filter(({ deployment }) => !applied.has(identityOf(deployment)))
    .concat(controllersAmong(staying));
  const abandoned = [...held].filter(
    (pool) => controllers && !controllers.some((found) => watches(found, pool) && !isStopped(found)),
  );
  if (abandoned.length) {
    throw new Error(
      `nothing was deleted: no running controller watches ${titlesOf(abandoned)}, which would hang on finalizers. ` +
        'Apply or start the controller first. If it is gone for good, delete the pools with "kubectl delete --wait=false ' +
        '--cascade=foreground", and follow "actions-runners doctor".',
    );
  }

  const isRegistered = (pool: KubeObject): boolean =>
    !isA(pool, kinds.SCALE_SET) || SCALE_SET_ID_ANNOTATION in (pool.metadata.annotations ?? {});
  const credentials = [...held]
    .filter(isRegistered)
    .flatMap(needsOf)
    .filter(({ isCredential }) => isCredential);
  const wanted = [...new Map(credentials.map(({ needed }) => [identityOf(needed), needed])).values()];
  const present = new Set(((await unlessForbidden(cluster.get(wanted))) ?? wanted).map(identityOf));
  const missing = wanted.filter((secret) => !present.has(identityOf(secret)) && !applied.has(identityOf(secret)));
  if (missing.length) {
    throw new Error(
      `nothing was deleted: ${titlesOf(missing)} does not exist, and the controller needs it to unregister the runners. ` +
        'Create it again first.',
    );
  }
}
