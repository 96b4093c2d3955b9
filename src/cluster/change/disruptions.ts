import { Outcome, Pair } from './plan/model';
import { groupBy } from '../../fleet/collections';
import { namespacesOf, titleOf, titlesOf } from '../../fleet/objects';
import { mayHaveJob, runnerKindsOf, runnersOf } from '../../fleet/runners';
import { errorOn } from '../../rules/change/change';
import { Finding } from '../../rules/finding';
import { Snapshot } from '../client/snapshot';

/**
 * A change that cancels jobs is refused while one may run, and one that stalls them while the pool has a runner. Runners
 * that are out of sight count as busy.
 */
export async function checkDisruptions(snapshot: Snapshot, outcomes: ReadonlyMap<Pair, Outcome>): Promise<Finding[]> {
  const disrupted = [...outcomes].filter(([, { disruption }]) => disruption);
  const pools = disrupted.map(([{ before }]) => before!);
  await Promise.all(runnerKindsOf(pools).map((kind) => snapshot.listIn(kind, namespacesOf(pools))));
  const runners = groupBy(pools.length ? runnersOf(pools, snapshot.fleet().objects) : [], ({ pool }) => pool);

  return disrupted.flatMap(([{ before }, { disruption }]) => {
    const pool = before!;
    const isHidden = runnerKindsOf([pool]).some((kind) => !snapshot.sees(kind, pool.metadata.namespace));
    const all = (runners.get(pool) ?? []).map(({ object }) => object);
    const harmed = disruption === 'cancels' ? all.filter(mayHaveJob) : all;
    if (!harmed.length && !isHidden) return [];
    const names = titlesOf(harmed) || 'any runners, which you may not list';
    return disruption === 'cancels'
      ? errorOn(
          [pool],
          'cancels-jobs',
          `This change of ${titleOf(pool)} cancels the jobs of ${names}.`,
          'Apply it when no job runs.',
        )
      : errorOn(
          [pool],
          'stalls-jobs',
          `This change stalls ${titleOf(pool)} until these have gone: ${names}.`,
          'Apply it with --allow stalls-jobs, and then run "actions-runners roll".',
        );
  });
}
