import { Symptom } from './evidence';
import { scaleSetGone } from './listener-checks';
import { troubleOf } from './pod-checks';
import { Recheck, SECONDS_TO_MAKE_POD } from './recheck';
import { hasEnded, isRunning, setNamedBy } from './runners';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { EPHEMERAL_RUNNER, LISTENER } from '../../fleet/kinds';
import { KubeObject, qualifiedName, secondsSince, target, titleOf, titlesOf } from '../../fleet/objects';
import { releaseOfTag } from '../../upstream';
import { has, SCALE_SET_NOT_FOUND } from '../../upstream/scale-set';

function failuresOf({ status }: KubeObject): unknown[] {
  return Object.values(status?.failures ?? {});
}

function namesOf(objects: readonly KubeObject[]): string {
  return someOf(objects.map(qualifiedName));
}

/** The controller deletes a failed pod at once, and notes the failure on its runner. */
export function* checkExitingRunners(survey: Survey): Generator<Symptom> {
  for (const pool of survey.pools) {
    const exiting = survey.partsOf(pool, EPHEMERAL_RUNNER).filter((runner) => {
      const pod = survey.podOf(runner);
      if (runner.status?.phase === 'Failed' || (pod ? isRunning(pod) : runner.status?.ready)) return false;
      // One failure may be a lost node, if the next pod is on its way.
      return failuresOf(runner).length > (pod && !hasEnded(pod) ? 1 : 0);
    });
    if (!exiting.length) continue;
    const { reason, message } = exiting[0].status;
    const said = [reason, message].filter(Boolean).join(': ');
    const times = count(exiting.flatMap(failuresOf).length, 'time');
    yield {
      code: 'runner-exits',
      severity: 'error',
      subject: titleOf(pool),
      message: `The pods of ${count(exiting.length, 'runner')} (${namesOf(exiting)}) have failed ${times} before taking a job. The controller deletes each, and tries again.${said && ` ${survey.quote(said)}`}`,
      fix: "Check the image, the command, the init containers and the memory limit, and apply the pool again. To read a pod's log, run this as one starts:",
      commands: [survey.kubectl.command('logs', '-f', ...target(exiting[0]).slice(1), '--all-containers')],
      evidenceFrom: exiting,
    };
  }
}

export function* checkUnreadableRunners(survey: Survey): Generator<Symptom> {
  const old = survey.inScope(EPHEMERAL_RUNNER).filter((runner) => failuresOf(runner).includes(true));
  for (const [controller, runners] of groupBy(old, (runner) => survey.fleet.watchersOf(runner)[0])) {
    const release = releaseOfTag(controller?.version);
    if (!release || !has(release, 'timesFailures')) continue;
    const patch = ['--subresource=status', '--type=merge', '-p', JSON.stringify({ status: { failures: null } })];
    yield {
      code: 'runner-unreadable',
      severity: 'error',
      subject: titlesOf(runners),
      message: `An older controller noted its failures as booleans. ${titleOf(controller.deployment)} (${release}) cannot read those, and so serves no pool.`,
      fix: 'Remove the failures:',
      commands: runners.map((runner) => survey.kubectl.command('patch', ...target(runner), ...patch)),
    };
  }
}

export function* checkMissingPods(survey: Survey, { missingPods }: Recheck): Generator<Symptom> {
  for (const { pool, role, podless, refusal } of missingPods) {
    const namespace = podless[0].metadata.namespace!;
    const commands = [
      survey.kubectl.command('describe', 'resourcequota,limitrange', '-n', namespace),
      survey.kubectl.command('get', 'namespace', namespace, '--show-labels'),
    ];
    const overdue = podless.filter((part) => role === 'runner' && isOverdue(part));
    if (refusal) {
      yield {
        code: refusal.cause === 'pod-security' ? 'pod-security' : 'pod-refused',
        severity: 'error',
        objects: [pool],
        subject: titleOf(pool),
        message: `The API server refuses its ${role} pods, so ${namesOf(podless)} has none: ${survey.quote(refusal.detail)}`,
        fix: `Change the pool's pods to fit, or the quota, Pod Security level or policy of namespace ${namespace}. It is tried again after a pause, which may have grown to a quarter of an hour.`,
        commands,
        evidenceFrom: podless,
      };
    } else if (overdue.length) {
      yield {
        code: 'pod-missing',
        severity: 'error',
        subject: titleOf(pool),
        message: `The controller has made no pod for ${namesOf(overdue)}.`,
        fix: "GitHub may refuse to register the runner, or a quota or Pod Security level may refuse its pod. The controller's log tells which.",
        commands,
        evidenceFrom: overdue,
      };
    }
  }
}

/** A runner that has run may just have finished, and one that has failed waits before it gets another pod. */
function isOverdue(part: KubeObject): boolean {
  const hasStarted = part.status?.phase === 'Running' || failuresOf(part).length > 0;
  return !hasStarted && secondsSince(part.metadata.creationTimestamp) > SECONDS_TO_MAKE_POD;
}

export function* checkListenerHealth(survey: Survey, { dangling, restarting }: Recheck): Generator<Symptom> {
  const about = (listener: KubeObject): Pick<Symptom, 'subject' | 'evidenceFrom'> => ({
    subject: titleOf(survey.poolOf(listener)!),
    evidenceFrom: [listener],
  });
  for (const listener of dangling) {
    yield {
      code: 'listener-dangling',
      severity: 'error',
      ...about(listener),
      message: `Its listener, ${qualifiedName(listener)}, names ${titleOf(setNamedBy(listener)!)}, which is deleted. It crashes for ever, so no job gets a runner.`,
      fix: `Delete the ${LISTENER.kind}. The controller makes a new one, and running jobs go on.`,
      commands: [survey.kubectl.command('delete', ...target(listener))],
    };
  }
  for (const listener of restarting) {
    const pod = survey.podOf(listener);
    if (pod && troubleOf(pod)) continue;
    yield {
      code: 'pod-failing',
      severity: 'error',
      ...about(listener),
      message: `Its listener, ${qualifiedName(listener)}, has no pod that stays up, so no job gets a runner.`,
      fix: 'Check the credentials, and that the listener can reach GitHub. "actions-runners doctor --github" tries the credentials.',
      commands: [survey.kubectl.command('logs', '-f', ...target(listener).slice(1))],
      refine: (evidence) =>
        evidence.some((line) => SCALE_SET_NOT_FOUND.test(line))
          ? scaleSetGone(survey, survey.poolOf(listener)!)
          : undefined,
    };
  }
}
