import { isReadOnly, mountOver, Placed, placedIn, realPath, Reports } from './containers';
import { checkDockerStarts, checkDockerStorage } from './docker';
import { checkRunnerStarts } from './runner';
import * as k8s from '../../k8s';
import { RUNNER_HOME, runnerOf, variableIn } from '../../upstream';
import { HOOK_TEMPLATE, HOOK_VARIABLE } from '../../upstream/scale-set';
import { GITHUB_COM, GitHubTarget } from '../github';
import { elementAt, Report, show } from '../problem';

export type { Reports } from './containers';
export * from './legacy';

/** Checks that a pool's pod, which Kubernetes takes, can also start and run a job. */
export function checkPodStarts(spec: k8s.PodSpec, maxRunners: number | undefined, reports: Reports): void {
  const containers = placedIn(spec);
  const runner = containers.find(({ container }) => container === runnerOf(spec));
  if (runner) checkRunnerStarts(runner, containers, reports);
  for (const placed of containers) checkTokenFolder(placed, reports.refuse);
  if (runner) checkHookTemplate(runner, reports.warn);
  checkDockerStarts(runner, containers, reports);
  if ((maxRunners ?? Infinity) > 1) for (const placed of containers) checkDockerStorage(placed, reports.warn);
  if (runner?.image === 'garo') {
    const message = `(${show(runner.container.image)}) has not been updated since 2023`;
    const fix = "use GitHub's, which a GaroRunnerPool has by default";
    reports.warn([...runner.path, 'image'], 'abandoned-image', message, fix, 'it gets no security fixes');
  }
}

/** Kubernetes mounts the account's token below /var/run, and has to make a folder there for it. */
function checkTokenFolder(placed: Placed, refuse: Report): void {
  const mount = mountOver(placed, realPath('/var/run/secrets/kubernetes.io/serviceaccount'));
  if (
    mount?.folder !== '/run' ||
    !isReadOnly(mount) ||
    mount.volume?.hostPath ||
    placed.pod.automountServiceAccountToken === false
  ) {
    return;
  }
  const consequence = "the container cannot start, since there is no place for the service account's token";
  refuse(
    mount.path,
    'blocking-mount',
    'makes /var/run read-only',
    mount.given.readOnly ? 'remove readOnly' : 'mount it elsewhere',
    consequence,
  );
}

/** Only GitHub's image is judged, since another image or the legacy controller may set the hook's variable. */
function checkHookTemplate({ container, image, path }: Placed, warn: Report): void {
  const template = variableIn(container, HOOK_TEMPLATE);
  if (!template || image !== 'github' || container.envFrom?.length || variableIn(container, HOOK_VARIABLE)) return;
  const at = [...path, 'env', elementAt(template, container.env!.indexOf(template))];
  warn(
    at,
    'unused-hook-template',
    `is set without ${HOOK_VARIABLE}`,
    'use a Kubernetes container mode, or remove it',
    'the template is never read',
  );
}

/** For a scale set that has labels beside its name. */
export function checkServerLabels({ serverUrl }: GitHubTarget, warn: Report): void {
  if (serverUrl === GITHUB_COM || serverUrl.endsWith('.ghe.com')) return;
  const consequence =
    'before release 3.21 it ignores them unless an administrator has turned them on, and jobs that ask for one wait';
  warn(
    [],
    'server-labels',
    'go to a GitHub Enterprise Server',
    "see that it has them, or use only the pool's name in runs-on",
    consequence,
  );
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
