import { refusedFor, Verdict } from './apply/verdict';
import { describeHazard, Hazard } from './hazard';
import { asApplied } from './plan/stored';
import { SCALE_SET } from '../../fleet/kinds';
import {
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  namespacesOf,
  target,
  titleOf,
  titlesOf,
} from '../../fleet/objects';
import { retirementArguments, scaleSetEdits, scaleSetTitle, sharedScaleSets } from '../../fleet/scale-sets';
import { Cluster, unlessForbidden } from '../client/cluster';
import { liveObjects } from '../client/live';

/** The stored pools of all namespaces or, for a user who may not list those, of the namespaces of `pools`. */
async function storedBeside(
  cluster: Cluster,
  pools: readonly KubeObject[],
): Promise<{ stored: KubeObject[]; isComplete: boolean }> {
  const everywhere = pools.length ? await unlessForbidden(liveObjects(cluster, [SCALE_SET])) : [];
  if (everywhere) return { stored: everywhere, isComplete: true };
  const namespaces = namespacesOf(pools);
  const nearby = await unlessForbidden(liveObjects(cluster, [SCALE_SET], namespaces));
  return { stored: nearby ?? (await cluster.get(pools)), isComplete: false };
}

/** For `apply`: refuses a second pool for a scale set, and an edit that the controller cannot follow. Gives those pools. */
export async function checkScaleSets(
  cluster: Cluster,
  objects: readonly KubeObject[],
  verdict: Verdict,
  adopt: boolean,
): Promise<KubeObject[]> {
  const wanted = objects.filter((object) => isA(object, SCALE_SET));
  const { stored, isComplete } = await storedBeside(cluster, wanted);
  if (!isComplete) {
    verdict.warnings.push('you may not list pools in all namespaces, so one with the same runsOn may go unnoticed.');
  }
  const { hazards, warnings } = scaleSetHazards(stored, wanted, adopt);
  hazards.push(...leftoverMinimumHazards(stored, wanted));
  verdict.problems.push(...hazards.map(describeHazard));
  verdict.warnings.push(...warnings);
  return hazards.flatMap((hazard) => hazard.objects);
}

/** An apply leaves alone the `minRunners` that a schedule has set on a live pool, and may lower `maxRunners` below it. */
export function leftoverMinimumHazards(live: readonly KubeObject[], wanted: readonly KubeObject[]): Hazard[] {
  const before = new Map(live.map((pool) => [identityOf(pool), pool]));
  return wanted.flatMap((pool) => {
    const old = isA(pool, SCALE_SET) && pool.spec?.minRunners === undefined && before.get(identityOf(pool));
    const [least, most] = [old && old.spec?.minRunners, pool.spec?.maxRunners];
    if (!old || !(least > most) || most === old.spec.maxRunners) return [];
    if (asApplied(old, pool).spec.minRunners !== undefined) return [];
    return {
      objects: [pool],
      problem: `${titleOf(pool)} would keep the minRunners (${least}) that a schedule set, above its maxRunners (${most}), and so lose its listener.`,
      safeWay: `Lower it first: kubectl patch ${target(pool).join(' ')} --type=merge -p '{"spec":{"minRunners":0}}'`,
    };
  });
}

/** What is wrong with applying `wanted` over `stored`. Objects of other kinds are passed over. */
export function scaleSetHazards(
  stored: readonly KubeObject[],
  wanted: readonly KubeObject[],
  adopt = false,
): { hazards: Hazard[]; warnings: string[] } {
  const [isStored, isWanted] = [stored, wanted].map((side) => new Set(side.map(identityOf)));
  const hazards = sharedScaleSets([...stored, ...wanted])
    .filter((pools) => pools.some((pool) => isWanted.has(identityOf(pool))))
    .map((pools) => ({
      objects: pools,
      problem: `${titlesOf(pools)} would share ${scaleSetTitle(pools.at(-1)!)}, and deleting one would remove it for all.`,
      safeWay: remedyFor(pools.filter((pool) => isStored.has(identityOf(pool)))),
    }));

  const warnings: string[] = [];
  for (const { pool, prop, from, to, isRespelling } of scaleSetEdits(stored, wanted)) {
    const edit = {
      objects: [pool],
      problem: `${titleOf(pool)} changes its ${prop} from ${from} to ${to}, which the controller cannot follow.`,
      safeWay: `Leave that pool as it is, add one of another name with the new ${prop}, and then delete the old one.`,
    };
    if (isRespelling) {
      warnings.push(
        `${titleOf(pool)} spells its ${prop} in another way, which leaves its old listener behind. ` +
          'Keep the spelling, or run "actions-runners doctor" afterwards, which shows how to remove the listener.',
      );
    } else if (adopt && prop === 'github') {
      // Adopting another's pool of the same name is such an edit, asked for in so many words.
      warnings.push(describeHazard(edit));
    } else {
      hazards.push(edit);
    }
  }
  return { hazards, warnings };
}

function remedyFor(holders: readonly KubeObject[]): string {
  if (!holders.length) return 'Give each its own runsOn or runnerGroup.';
  if (holders.length > 1) return 'They exist already; "actions-runners doctor" shows how to remove one safely.';
  const [holder] = holders;
  if (isTerminating(holder)) return `Wait until ${titleOf(holder)} is gone.`;
  return (
    `Use another runsOn. If you renamed the construct, keep the pool with name: '${holder.metadata.name}'. ` +
    `To pass the scale set on, first delete ${titleOf(holder)} or apply it with another runsOn.`
  );
}

/** For `delete`: throws if deleting these live objects would remove a scale set that another pool uses. */
export async function checkScaleSetsUnshared(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const leaving = objects.filter((object) => isA(object, SCALE_SET));
  const identities = new Set(leaving.map(identityOf));
  const { stored } = await storedBeside(cluster, leaving);
  const problems = sharedScaleSets(stored).flatMap((pools) => {
    const staying = pools.filter((pool) => !identities.has(identityOf(pool)) && !isTerminating(pool));
    return (staying.length ? pools.filter((pool) => identities.has(identityOf(pool))) : []).map(
      (pool) =>
        `deleting ${titleOf(pool)} would remove ${scaleSetTitle(pool)}, which ${titlesOf(staying)} uses too. ` +
        `Make it let go of the scale set first: ${cluster.kubectl.command(...retirementArguments(pool))}`,
    );
  });
  if (problems.length) throw refusedFor(problems, 'nothing was deleted');
}
