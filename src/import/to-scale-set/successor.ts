import { CheckedObject } from '../../check/checked';
import { nameFromId } from '../../constructs/common/names';
import { GitHubTarget } from '../../rules/github';
import { show } from '../../rules/problem';
import { unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { RUNNER_IMAGE, RUNNER_SCRIPT } from '../../upstream/scale-set';
import { AppBuilder, SHORTEST_NAME_LIMIT } from '../common/app-builder';
import { scopeOf, secretAuth } from '../common/github';
import { ownMetadata } from '../common/metadata';
import { Pod, podProps, withContainer } from '../common/pod';
import { Call, Declaration } from '../program/expression';
import { DEFAULT_POOL_NAMESPACE } from '../scale-set/pool';

export const NO_EQUIVALENT = 'scale sets have no equivalent';

/** Images that start their runner in a way of their own. */
const UPSTREAM_IMAGE = /(^|\/)(summerwind|actions-runner-controller|evryfs)\/(github-)?actions-runner[\w-]*([:@]|$)/;

/** Labels that other runners get by registering, and a scale set has only if it lists them. */
const IMPLICIT_LABELS = ['self-hosted', 'linux', 'x64', 'arm64'];

/** A legacy or garo pool in the terms that a scale set shares. */
export interface ScaleSetDraft {
  readonly target: GitHubTarget;
  /** A Secret with the keys that a scale set reads, or the credentials themselves. */
  readonly auth?: Call;
  readonly runnerLabels?: string[];
  readonly runnerGroup?: string;
  readonly limits: Record<string, unknown>;
  readonly containerMode?: Call;
  readonly pod: Pod;
}

/** Declares the scale set that takes the place of a pool, and says what that changes for its workflows. */
export function declareSuccessor(
  app: AppBuilder,
  { object: { metadata }, reporter }: CheckedObject,
  pool: ScaleSetDraft,
  { controller, namespace }: { controller: Declaration; namespace?: string },
): void {
  const name = nameFromId(metadata.name, SHORTEST_NAME_LIMIT);
  const runnerLabels = pool.runnerLabels?.filter((label) => label.toLowerCase() !== metadata.name);
  reportRunsOn(metadata.name, pool.runnerLabels ?? [], reporter);
  if (!pool.auth) {
    const consequence = 'a scale set needs its own, so the app names the Secret "github-auth"';
    const fix = "create it in the pool's namespace, with github_token or the three github_app keys";
    reporter.note([], 'the pool has no credentials that a scale set can use', consequence, fix);
  }
  const props = {
    controller,
    namespace: namespace ?? DEFAULT_POOL_NAMESPACE,
    runsOn: unless(metadata.name, name),
    runnerLabels: unless(runnerLabels),
    runnerGroup: pool.runnerGroup,
    github: scopeOf(pool.target),
    auth: pool.auth ?? secretAuth('github-auth'),
    ...pool.limits,
    containerMode: pool.containerMode,
    ...podProps(withStockRunner(pool.pod, reporter), 'runner'),
    ...ownMetadata(metadata),
  };
  app.declareNamed('RunnerScaleSet', name, props, reporter);
}

function reportRunsOn(name: string, labels: string[], reporter: Reporter): void {
  const own = labels.map((label) => label.toLowerCase());
  const lost = IMPLICIT_LABELS.filter((label) => !own.includes(label));
  const before = `runs-on: [${[...new Set(['self-hosted', ...labels])].map((label) => show(label).slice(1, -1)).join(', ')}]`;
  const consequence = `a scale set has only the labels that it lists, so each runs-on line that names ${lost.join(', ')} must change`;
  const fix = `change ${own.includes('self-hosted') ? 'such lines' : `lines such as "${before}"`} to "runs-on: ${name}"`;
  if (lost.length) reporter.note('metadata.name', 'becomes the name that workflows ask for', consequence, fix);
}

function withStockRunner(pod: Pod, reporter: Reporter): Pod {
  return withContainer(pod, 'runner', ({ image, command, args, ...runner }) => {
    if (command || args) {
      const consequence = `a scale set's runner starts with ${RUNNER_SCRIPT}`;
      reporter.note([], "the runner's command is not carried over", consequence);
    }
    const isOwn = image && !UPSTREAM_IMAGE.test(image);
    if (isOwn) {
      const fix = `rebuild it on ${RUNNER_IMAGE.split(':')[0]}`;
      const consequence = `that works in a scale set only if it has ${RUNNER_SCRIPT}`;
      reporter.note([], `the pool keeps its image ${show(image)}`, consequence, fix);
    } else {
      const message = `the pool gets GitHub's runner image in place of ${image ? show(image) : 'the default one'}`;
      reporter.note([], message, 'that has fewer tools installed', 'build on it if jobs need more');
    }
    return { ...runner, image: isOwn ? image : undefined };
  });
}
