import { report } from './output';
import { confirm, printTeardown } from './removal';
import { place, readBundle } from '../../cluster/change/manifests';
import { poolWithParts } from '../../cluster/change/removal/one-pool';
import { planTeardown } from '../../cluster/change/removal/plan';
import { runSteps } from '../../cluster/change/step';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';

export async function remove(
  directory: string,
  options: ClusterOptions & { dryRun?: boolean; yes?: boolean; pool?: string },
): Promise<void> {
  const manifests = readBundle(directory, report);
  const cluster = await Cluster.connect(options);
  const context = await cluster.contextName();
  const objects = await place(cluster, manifests, report);
  const teardown = await planTeardown(
    cluster,
    options.pool ? poolWithParts(objects, options.pool) : objects,
    context,
    report,
  );
  const { steps, kept } = teardown;
  printTeardown(teardown);
  if (options.dryRun) return report(`Dry run: nothing was deleted from ${context}.`);

  if (steps.length && options.yes) report(`Deleting from ${context}`);
  else if (steps.length) await confirm(`Delete these from ${context}?`, 'nothing was deleted');
  await runSteps(steps, report);
  const errors = kept.flatMap(({ error }) => error ?? []);
  if (errors.length) throw new Error(errors.join('\n'));
  report(steps.length ? 'Deleted.' : 'Nothing to delete.');
  if (options.pool) report('Take the pool out of your source, or the next apply brings it back.');
}
