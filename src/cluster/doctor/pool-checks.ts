import { isTeam } from './access-checks';
import { Symptom } from './evidence';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { runnerFinalizersOf } from '../../fleet/finalizers';
import * as kinds from '../../fleet/kinds';
import { conditionOf, isA, isTerminating, KubeObject, secondsSince, target, titleOf } from '../../fleet/objects';
import { isRegistered } from '../../fleet/scale-sets';
import { LabelSelector } from '../../k8s';
import { Finding } from '../../rules/finding';
import { missesOwnRunners } from '../../rules/fleet/pods';
import { selects } from '../../upstream';
import { GARO_POOL_LABEL } from '../../upstream/garo';
import { VERSION_LABEL } from '../../upstream/scale-set';

const SECONDS_TO_REGISTER = 60;

/** Runners and pods that have been relabelled. A pool whose own selector is wrong has a finding of its own. */
export function* checkStrayRunners(survey: Survey): Generator<Finding> {
  const strays = survey.inScope(kinds.POD, kinds.RUNNER).flatMap((object) => {
    const owners = survey.ownersOf(object);
    const owner = owners.find(selectorOf);
    if (!owner || isTerminating(object) || missesOwnRunners(owners.at(-1)!) || !survey.poolOf(object)) return [];
    return selects(selectorOf(owner)!, object.metadata.labels) ? [] : { object, owner };
  });
  for (const [owner, group] of groupBy(strays, (stray) => stray.owner)) {
    const labels = Object.entries(selectorOf(owner)!.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    yield {
      code: 'selector-mismatch',
      severity: 'error',
      subject: someOf(group.map(({ object }) => titleOf(object))),
      message: `The labels no longer match the selector of the owner, ${titleOf(owner)}, which therefore miscounts its runners.`,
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
export function* checkPoolStatus(survey: Survey): Generator<Symptom> {
  const failed = survey.fleet.all(kinds.EPHEMERAL_RUNNER).filter(({ status }) => status?.phase === 'Failed');
  const failedByPool = groupBy(failed, (runner) => survey.poolOf(runner));
  for (const pool of survey.pools.filter((candidate) => !isTerminating(candidate))) {
    const fault = faultOf(survey, pool, failedByPool.get(pool));
    if (fault) yield { code: 'pool-failing', severity: 'error', subject: titleOf(pool), ...fault };
  }
}

type Fault = Pick<Symptom, 'message' | 'fix' | 'commands' | 'evidenceFrom'>;

function faultOf(survey: Survey, pool: KubeObject, failed?: KubeObject[]): Fault | undefined {
  // Such a pool gets nowhere, and has a finding of its own.
  if (pool.spec?.minRunners > pool.spec?.maxRunners) return undefined;
  if (isA(pool, kinds.SCALE_SET)) return scaleSetFault(survey, pool, failed);
  return isA(pool, kinds.GARO_POOL) ? garoFault(survey, pool) : undefined;
}

function scaleSetFault(survey: Survey, pool: KubeObject, failed?: KubeObject[]): Fault | undefined {
  const { metadata, status } = pool;
  if (status?.phase === 'Outdated') {
    return {
      message: 'GitHub no longer accepts the version of the runner in its image, so the controller has shut it down.',
      fix: 'Apply the pool with a newer runner image. If its tag has moved on since, as latest does, start it again:',
      commands: [survey.rollCommand(pool)],
    };
  }
  if (failed) {
    return {
      message: `${count(failed.length, 'runner')} failed for good, and still count against the pool: ${survey.quote(failed[0].status.message ?? failed[0].status.reason)}`,
      fix: 'Mend that cause, then delete the failed runners:',
      commands: [survey.kubectl.command('delete', ...target(...failed))],
    };
  }
  if (secondsSince(metadata.creationTimestamp) < SECONDS_TO_REGISTER) return undefined;
  const [controller] = survey.fleet.watchersOf(pool);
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
    message: `The controller has taken it on, but has not managed to register it with ${survey.quote(pool.spec.githubConfigUrl)}.`,
    fix: 'Check the URL, the runner group and the credentials. "actions-runners doctor --github" asks GitHub about them.',
    evidenceFrom: [pool],
  };
}

/** What a pool's own namespace shows of a controller and a listener that the user cannot see. */
function faultSeenByTeam(survey: Survey, pool: KubeObject): Fault | undefined {
  if (!isRegistered(pool)) {
    if (runnerFinalizersOf(pool).length) return unregistered(survey, pool);
    return {
      message: 'No controller has taken it on.',
      fix: `Ask whoever runs the controller whether it is up, watches this namespace, and has the pool's version (${pool.metadata.labels?.[VERSION_LABEL]}).`,
    };
  }
  const sets = survey.partsOf(pool, kinds.EPHEMERAL_RUNNER_SET);
  const isIdle = ({ metadata, spec }: KubeObject): boolean =>
    !spec.replicas && secondsSince(metadata.creationTimestamp) > SECONDS_TO_REGISTER;
  if (!pool.spec.minRunners || !sets.length || !sets.every(isIdle)) return undefined;
  return {
    message: `Its minimum is ${pool.spec.minRunners}, but its listener has asked for no runner.`,
    fix: 'Try the credentials with "actions-runners doctor --github". Then ask whoever runs the controller to run doctor.',
  };
}

function garoFault(survey: Survey, pool: KubeObject): Fault | undefined {
  const error = garoErrorOf(pool);
  if (!error) return undefined;
  return {
    message: `The operator's last attempt failed: ${survey.quote(error.message)}`,
    fix: "Check the organization, the repository, the credentials' permissions and the pod template.",
  };
}

/** The operator never removes either condition, so the later one is the state. */
export function garoErrorOf(pool: KubeObject): { message?: string } | undefined {
  const [error, success] = [conditionOf(pool, 'ReconcileError'), conditionOf(pool, 'ReconcileSuccess')];
  return (success?.lastTransitionTime ?? '') >= (error?.lastTransitionTime ?? '') ? undefined : error;
}
