import { print, report } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { roll } from '../../cluster/roll';
import { count } from '../../fleet/collections';

type Options = ClusterOptions & { namespace: string; dryRun?: boolean; githubApiUrl?: string };

export async function rollPool(pool: string, options: Options): Promise<void> {
  const tally = { deleted: 0, busy: 0 };
  const words = { deleted: options.dryRun ? 'would be deleted' : 'deleted', busy: 'busy, left to finish' };
  const next = await roll(await Cluster.connect(options), {
    ...options,
    pool,
    report,
    onPod: (name, outcome) => {
      tally[outcome]++;
      print(`${name} ${words[outcome]}`);
    },
  });
  if (next) print(next);
  if (tally.busy) report(`Still stale: ${count(tally.busy, 'busy pod')}. Run this again when the jobs have ended.`);
  else if (!tally.deleted && !next) report('The pool has no pod to replace.');
  else report(options.dryRun ? 'Dry run: nothing was changed.' : 'Rolled.');
}
