import { Reports } from './containers';
import * as legacy from '../../apis/legacy';
import * as k8s from '../../k8s';
import { knownImageOf, runnerOf, variableIn } from '../../upstream';
import { Report, show } from '../problem';

/** For a pod that has been through `completeLegacyPod`. Paths are in the pool's settings. */
export function checkDaemonInRunner(spec: k8s.PodSpec, config: legacy.RunnerConfig, reports: Reports): void {
  const runner = runnerOf(spec)!;
  if (!config.dockerdWithinRunnerContainer || config.containerMode || knownImageOf(runner.image) !== 'legacy') return;
  const mayGoOn = runner.command?.length || runner.args?.length || variableIn(runner, 'DISABLE_WAIT_FOR_DOCKER');
  const message = `needs a daemon in the runner's image, and ${show(runner.image)} has none`;
  const fix = 'set image to one that has, such as summerwind/actions-runner-dind';
  const report = mayGoOn ? reports.warn : reports.refuse;
  report(['dockerdWithinRunnerContainer'], 'no-daemon', message, fix, 'Docker never answers');
}

/** A pool that is scaled by webhook. */
export interface WebhookPool {
  readonly name: string;
  readonly config: legacy.RunnerConfig;
}

/** Pools that differ in this never get each other's events. */
export function webhookScopeOf({ enterprise, organization, repository, group }: legacy.RunnerConfig): string {
  return JSON.stringify([enterprise, organization, repository, group].map((name) => name?.toLowerCase() ?? ''));
}

/** The webhook server scales the first pool that has all of a job's labels. `others` have the same scope. */
export function checkWebhookRivals(pool: WebhookPool, others: WebhookPool[], warn: Report): void {
  const labelsOf = ({ config }: WebhookPool): string[] =>
    (config.labels ?? []).map((label) => label.toLowerCase()).filter((label) => label !== 'self-hosted');
  const covers = (all: string[], some: string[]): boolean => some.every((label) => all.includes(label));
  const own = labelsOf(pool);
  const rival = others.find((other) => covers(own, labelsOf(other)) || covers(labelsOf(other), own));
  if (!rival) return;
  const message = `and those of the pool ${show(rival.name)} match the same jobs`;
  const fix = 'give each a label that the other lacks, and use it in runs-on';
  warn(['labels'], 'rival-webhook-pools', message, fix, 'only one of the two is scaled for such a job');
}
