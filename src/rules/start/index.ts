import { placedIn, Reports } from './containers';
import { checkDockerStarts, checkDockerStorage } from './docker';
import { checkRunnerStarts } from './runner';
import * as k8s from '../../k8s';
import { RUNNER_HOME, runnerOf, variableIn } from '../../upstream';
import { HOOK_VARIABLE } from '../../upstream/scale-set';
import { elementAt, Report, show } from '../problem';

export type { Reports } from './containers';
export * from './legacy';

/** Checks that a pool's pod, which Kubernetes takes, can also start and run a job. */
export function checkPodStarts(spec: k8s.PodSpec, maxRunners: number | undefined, reports: Reports): void {
  const containers = placedIn(spec);
  const runner = containers.find(({ container }) => container === runnerOf(spec));
  if (runner) checkRunnerStarts(runner, containers, reports);
  checkDockerStarts(runner, containers, reports);
  if ((maxRunners ?? Infinity) > 1) for (const placed of containers) checkDockerStorage(placed, reports.warn);
  if (runner?.image === 'garo') {
    const message = `(${show(runner.container.image)}) has not been updated since 2023`;
    const fix = "use GitHub's, which a GaroRunnerPool has by default";
    reports.warn([...runner.path, 'image'], 'abandoned-image', message, fix, 'it gets no security fixes');
  }
}

/** For a pod whose account has no rights. */
export function checkHookRights(spec: k8s.PodSpec, report: Report): void {
  const runner = runnerOf(spec);
  if (!runner || !variableIn(runner, HOOK_VARIABLE)?.value?.startsWith(`${RUNNER_HOME}/k8s`)) return;
  const message = `sets ${HOOK_VARIABLE}, but the runner's ServiceAccount may not make pods`;
  const fix = 'use a Kubernetes container mode, or name a ServiceAccount that has the rights';
  const path = ['containers', elementAt(runner, spec.containers.indexOf(runner)), 'env'];
  report(path, 'hook-rights', message, fix, 'every container job fails');
}

/** For credentials that are an App's. */
export function checkAppScope({ enterprise }: { enterprise?: string }, warn: Report): void {
  if (!enterprise) return;
  const consequence = "GitHub may refuse to register the runners, since ARC's manual allows an enterprise only a token";
  warn([], 'enterprise-app', `is an App, for the enterprise ${show(enterprise)}`, 'use a token', consequence);
}
