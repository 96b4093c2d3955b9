import { connectWith } from './connect';
import { printLines, printSteps, report } from './output';
import { asLines } from './plan-output';
import { confirm, printKept } from './removal';
import { changeFor, ChangeOptions } from '../../cluster/change/change';
import { refuseOnErrors } from '../../cluster/change/findings';
import { runSteps } from '../../cluster/change/step';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { count } from '../../fleet/collections';

type Options = ClusterOptions &
  Pick<ChangeOptions, 'name' | 'pool' | 'prune' | 'adopt' | 'allow'> & {
    dryRun?: boolean;
    yes?: boolean;
    wait?: boolean;
  };

export async function apply(directory: string, options: Options): Promise<void> {
  const { cluster, manifests, context, isWhole } = await connectWith(directory, options);
  report(`Checking ${count(manifests.length, 'object')} against ${context}`);
  const { plan, findings, steps, pruning, stopsController, applied } = await changeFor(cluster, manifests, {
    ...options,
    isWhole,
    report,
  });
  if (options.dryRun || !plan.unsafe.length) printLines(asLines({ ...plan, notes: [] }));
  for (const note of plan.notes) report(`warning: ${note}`, 'warning');
  refuseOnErrors(findings, 'nothing was changed');

  // The plan has named the objects that are applied.
  const isPruned = new Set(pruning.deleted);
  const deleting = steps.filter(({ objects = [] }) => isPruned.has(objects[0]));
  printSteps(
    options.dryRun ? steps.map((step) => (deleting.includes(step) ? step : { ...step, objects: [] })) : deleting,
  );
  printKept(pruning);
  if (options.dryRun) return report('Dry run: nothing was changed.');
  if (deleting.length && !options.yes) {
    await confirm(`Apply, and then delete these from ${context}?`, 'nothing was changed');
  }
  try {
    await runSteps(steps, report);
  } catch (error) {
    if (stopsController) report('The controller may be stopped. Do not start it by hand; run apply again.');
    throw error;
  }
  if (options.wait) return (await import('./wait.js')).waitAfterApply(cluster.kubectl.options, applied);
  report('Applied. "actions-runners doctor" shows whether the runners come up.');
}
