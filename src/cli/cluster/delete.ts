import { connectWith } from './connect';
import { printSteps, report } from './output';
import { confirm, printKept } from './removal';
import { deletionOf } from '../../cluster/change/deletion';
import { Acceptance, lineOf, refuseOnErrors } from '../../cluster/change/findings';
import { checkingAgain } from '../../cluster/change/removal';
import { runSteps } from '../../cluster/change/step';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { isError } from '../../rules/change';

type Options = ClusterOptions & Acceptance & { dryRun?: boolean; yes?: boolean; pool?: string };

export async function remove(directory: string, options: Options): Promise<void> {
  const { cluster, manifests, context } = await connectWith(directory, options);
  const deletion = await deletionOf(cluster, manifests, { ...options, report });
  const { findings, steps, deleted, kept } = deletion;
  for (const warning of findings.filter((finding) => !isError(finding))) report(`warning: ${lineOf(warning)}`);
  refuseOnErrors(findings, `nothing was deleted from ${context}`);
  printSteps(steps);
  printKept(deletion);
  if (options.dryRun) return report(`Dry run: nothing was deleted from ${context}.`);

  if (steps.length && options.yes) report(`Deleting from ${context}`);
  else if (steps.length) await confirm(`Delete these from ${context}?`, 'nothing was deleted');
  await runSteps([...(options.yes ? [] : checkingAgain(cluster, deleted)), ...steps], report);
  const errors = kept.flatMap(({ error }) => error ?? []);
  if (errors.length) throw new Error(errors.join('\n'));
  report(steps.length ? 'Deleted.' : 'Nothing to delete.');
  if (options.pool) report('Take the pool out of your source, or the next apply brings it back.');
}
