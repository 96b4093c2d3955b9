import { isTeam } from './access-checks';
import { ClusterFinding } from './finding';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { runnerFinalizersOf } from '../../fleet/finalizers';
import * as kinds from '../../fleet/kinds';
import { conditionOf, isA, isTerminating, KubeObject, secondsSince, target, titleOf } from '../../fleet/objects';
import { isRegistered } from '../../fleet/scale-sets';
import { LabelSelector } from '../../k8s';
import { selects } from '../../upstream';
import { GARO_POOL_LABEL } from '../../upstream/garo';
import { VERSION_LABEL } from '../../upstream/scale-set';

const SECONDS_TO_REGISTER = 60;

export function* checkAutoscalers(survey: Survey): Generator<ClusterFinding> {
  for (const autoscaler of survey.all(kinds.AUTOSCALER)) {
    const wanted = kinds.scaleTargetOf(autoscaler);
    const isPool = isA(wanted, kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET);
    if (isPool && !survey.lacks(wanted)) continue;
    const namesakes = [kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET].map(({ kind }) => survey.find({ ...wanted, kind }));
    const meant = namesakes.find(Boolean);
    const patch = JSON.stringify({ spec: { scaleTargetRef: { kind: meant?.kind } } });
    yield {
      code: 'autoscaler-no-target',
      subject: titleOf(autoscaler),
      cause: `Its target, ${titleOf(wanted)}, does not exist, and the controller ignores it without a word.`,
      fix: meant
        ? `The pool of that name is a ${meant.kind}:`
        : 'Correct scaleTargetRef or, if the pool is gone for good, delete the autoscaler:',
      commands: [
        meant
          ? survey.kubectl.command('patch', ...target(autoscaler), '--type=merge', '-p', patch)
          : survey.kubectl.command('delete', ...target(autoscaler)),
      ],
    };
  }
}

export function* checkSelectors(survey: Survey): Generator<ClusterFinding> {
  const broken = new Set<KubeObject>();
  for (const pool of survey.all(kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET)) {
    const { selector, template } = pool.spec ?? {};
    const labels = { ...template?.metadata?.labels, [kinds.nameLabelOf(pool)]: pool.metadata.name };
    if (!selector || selects(selector, labels)) continue;
    broken.add(pool);
    const patch = JSON.stringify({ spec: { template: { metadata: { labels: selector.matchLabels } } } });
    yield {
      code: 'selector-mismatch',
      subject: titleOf(pool),
      cause:
        "Its selector does not match its template's labels, so the controller never sees the runners that it makes.",
      fix: 'Give the template the labels that the selector asks for.',
      commands: selector.matchLabels && [survey.kubectl.command('patch', ...target(pool), '--type=merge', '-p', patch)],
    };
  }

  const strays = survey.inScope(kinds.POD, kinds.RUNNER).flatMap((object) => {
    const owners = survey.ownersOf(object);
    const owner = owners.find(selectorOf);
    if (!owner || isTerminating(object) || broken.has(owners.at(-1)!) || !survey.poolOf(object)) return [];
    return selects(selectorOf(owner)!, object.metadata.labels) ? [] : { object, owner };
  });
  for (const [owner, group] of groupBy(strays, (stray) => stray.owner)) {
    const labels = Object.entries(selectorOf(owner)!.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    yield {
      code: 'selector-mismatch',
      subject: someOf(group.map(({ object }) => titleOf(object))),
      cause: `The labels no longer match the selector of the owner, ${titleOf(owner)}, which therefore miscounts its runners.`,
      fix: 'Restore the labels.',
      commands: labels.length
        ? group.map(({ object }) => survey.kubectl.command('label', ...target(object), '--overwrite', ...labels))
        : undefined,
    };
  }
}

function selectorOf(owner: KubeObject): LabelSelector | undefined {
  if (isA(owner, kinds.GARO_POOL)) return { matchLabels: { [GARO_POOL_LABEL]: owner.metadata.name } };
  return owner.spec?.selector ?? undefined;
}

/** What a running controller itself shows to be wrong with a pool. */
export function* checkPoolStatus(survey: Survey): Generator<ClusterFinding> {
  const failed = survey.all(kinds.EPHEMERAL_RUNNER).filter(({ status }) => status?.phase === 'Failed');
  const failedByPool = groupBy(failed, (runner) => survey.poolOf(runner));
  for (const pool of survey.pools.filter((candidate) => !isTerminating(candidate))) {
    const fault = faultOf(survey, pool, failedByPool.get(pool));
    if (fault) yield { code: 'pool-failing', subject: titleOf(pool), ...fault };
  }
}

type Fault = Pick<ClusterFinding, 'cause' | 'fix' | 'commands' | 'witnesses'>;

function faultOf(survey: Survey, pool: KubeObject, failed?: KubeObject[]): Fault | undefined {
  if (pool.spec?.minRunners > pool.spec?.maxRunners) return MINIMUM_TOO_HIGH;
  if (isA(pool, kinds.SCALE_SET)) return scaleSetFault(survey, pool, failed);
  return isA(pool, kinds.GARO_POOL) ? garoFault(survey, pool) : undefined;
}

function scaleSetFault(survey: Survey, pool: KubeObject, failed?: KubeObject[]): Fault | undefined {
  const { metadata, status } = pool;
  if (status?.phase === 'Outdated') {
    return {
      cause: 'GitHub no longer accepts the version of the runner in its image, so the controller has shut it down.',
      fix: 'Apply the pool with a newer runner image.',
    };
  }
  if (failed) {
    return {
      cause: `${count(failed.length, 'runner')} failed for good, and still count against the pool: ${survey.quote(failed[0].status.message ?? failed[0].status.reason)}`,
      fix: 'Mend that cause, then delete the failed runners:',
      commands: [survey.kubectl.command('delete', ...target(...failed))],
    };
  }
  if (secondsSince(metadata.creationTimestamp) < SECONDS_TO_REGISTER) return undefined;
  const [controller] = survey.watchersOf(pool);
  if (!controller) return isTeam(survey) ? faultSeenByTeam(survey, pool) : undefined;
  if (!runnerFinalizersOf(pool).length || isRegistered(pool)) return undefined;
  const [type, name, ...namespace] = target(controller.deployment);
  return {
    ...unregistered(survey, pool),
    commands: [survey.kubectl.command('logs', `${type}/${name}`, ...namespace, '--tail=200')],
  };
}

function unregistered(survey: Survey, pool: KubeObject): Fault {
  return {
    cause: `The controller has taken it on, but has not managed to register it with ${survey.quote(pool.spec.githubConfigUrl)}.`,
    fix: 'Check the URL, the runner group and the credentials. "actions-runners doctor --github" asks GitHub about them.',
    witnesses: [pool],
  };
}

/** What a pool's own namespace shows of a controller and a listener that the user cannot see. */
function faultSeenByTeam(survey: Survey, pool: KubeObject): Fault | undefined {
  if (!isRegistered(pool)) {
    if (runnerFinalizersOf(pool).length) return unregistered(survey, pool);
    return {
      cause: 'No controller has taken it on.',
      fix: `Ask whoever runs the controller whether it is up, watches this namespace, and has the pool's version (${pool.metadata.labels?.[VERSION_LABEL]}).`,
    };
  }
  const sets = survey.partsOf(pool, kinds.EPHEMERAL_RUNNER_SET);
  const isIdle = ({ metadata, spec }: KubeObject): boolean =>
    !spec.replicas && secondsSince(metadata.creationTimestamp) > SECONDS_TO_REGISTER;
  if (!pool.spec.minRunners || !sets.length || !sets.every(isIdle)) return undefined;
  return {
    cause: `Its minimum is ${pool.spec.minRunners}, but its listener has asked for no runner.`,
    fix: 'Try the credentials with "actions-runners doctor --github". Then ask whoever runs the controller to run doctor.',
  };
}

const MINIMUM_TOO_HIGH: Fault = {
  cause: 'minRunners exceeds maxRunners, so it never scales.',
  fix: 'Lower the first or raise the second, and apply the pool again.',
};

function garoFault(survey: Survey, pool: KubeObject): Fault | undefined {
  const error = garoErrorOf(pool);
  if (!error) return undefined;
  return {
    cause: `The operator's last attempt failed: ${survey.quote(error.message)}`,
    fix: "Check the organization, the repository, the credentials' permissions and the pod template.",
  };
}

/** The operator never removes either condition, so the later one is the state. */
export function garoErrorOf(pool: KubeObject): { message?: string } | undefined {
  const [error, success] = [conditionOf(pool, 'ReconcileError'), conditionOf(pool, 'ReconcileSuccess')];
  return (success?.lastTransitionTime ?? '') >= (error?.lastTransitionTime ?? '') ? undefined : error;
}
