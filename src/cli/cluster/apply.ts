import { print, printSteps, report } from './output';
import { asText } from './plan-output';
import { confirm, printKept, printTeardown } from './removal';
import { keepingNamespaces } from '../../cluster/change/apply/claims';
import { preflight } from '../../cluster/change/apply/preflight';
import { planSteps } from '../../cluster/change/apply/steps';
import { place, readBundle } from '../../cluster/change/manifests';
import { planNamedApply } from '../../cluster/change/names';
import { ownershipOf } from '../../cluster/change/ownership';
import { planFromCluster } from '../../cluster/change/plan/from-cluster';
import { runSteps } from '../../cluster/change/step';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { count } from '../../fleet/collections';

export async function apply(
  directory: string,
  options: ClusterOptions & {
    dryRun?: boolean;
    adopt?: boolean;
    name?: string;
    prune?: boolean;
    yes?: boolean;
    wait?: boolean;
  },
): Promise<void> {
  const manifests = readBundle(directory, report);
  const cluster = await Cluster.connect(options);
  const placed = await place(cluster, manifests, report);
  const context = await cluster.contextName();
  report(`Checking ${count(placed.length, 'object')} against ${context}`);
  const ownership = await ownershipOf(cluster, placed);
  const { name, prune, adopt = false } = options;
  if (options.dryRun) print(`${asText(await planFromCluster(cluster, placed, { ownership, adopt, name }))}\n`);
  const objects = keepingNamespaces(placed, ownership);
  const handover = await preflight(cluster, objects, report, { ownership, adopt });
  const applying = planSteps(cluster, objects, handover, print, report);
  const named = name ? await planNamedApply(cluster, placed, { name, ownership, prune, adopt, report }) : undefined;
  const steps = named?.around(applying) ?? applying;
  if (options.dryRun) {
    // The plan has named the objects that change.
    printSteps(steps.map((step) => (named?.pruning.steps.includes(step) ? step : { ...step, objects: [] })));
    if (named) printKept(named.pruning);
    return report('Dry run: nothing was changed.');
  }
  if (named) printTeardown(named.pruning);
  if (named?.pruning.steps.length && !options.yes) {
    await confirm(`Apply, and then delete these from ${context}?`, 'nothing was changed');
  }
  try {
    await runSteps(steps, report);
  } catch (error) {
    if (handover.stop.length) report('The controller may be stopped. Do not start it by hand; run apply again.');
    throw error;
  }
  if (options.wait) return (await import('./wait.js')).waitAfterApply(options, objects);
  report('Applied. "actions-runners doctor" shows whether the runners come up.');
}
