import { Symptom } from './evidence';
import { Recheck } from './recheck';
import { Survey } from './survey';
import { count, someOf } from '../../fleet/collections';
import { Controller, drainsFirst } from '../../fleet/controllers';
import { valuesOf } from '../../fleet/credentials';
import { releasedWith } from '../../fleet/finalizers';
import { EPHEMERAL_RUNNER, EPHEMERAL_RUNNER_SET, LISTENER, SECRET } from '../../fleet/kinds';
import {
  identityOf,
  isTerminating,
  KubeObject,
  qualifiedName,
  reference,
  secondsSinceWritten,
  target,
  titleOf,
} from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { poolsOfOtherVersion } from '../../rules/fleet/versions';
import { APP_KEY, TOKEN_KEY, variableIn } from '../../upstream';
import { IMAGE_VARIABLE, listenerConfigOf, SCALE_SET_ID_ANNOTATION } from '../../upstream/scale-set';

/** New inline credentials are applied some steps before the pool whose listener they restart. */
const SECONDS_TO_APPLY = 120;

/** The controller never replaces a listener merely because its own image has changed. */
export function* checkListenerImages(survey: Survey): Generator<Finding> {
  for (const controller of survey.controllers) {
    if (controller.family === 'scale-set') yield* staleListeners(survey, controller);
  }
}

function* staleListeners(survey: Survey, controller: Controller): Generator<Finding> {
  const { container, namespace, deployment } = controller;
  const skewed = new Set(poolsOfOtherVersion(survey.fleet, controller));
  const image = variableIn(container, IMAGE_VARIABLE)?.value;
  const stale = survey.inScope(LISTENER).filter((listener) => {
    const pool = survey.poolOf(listener);
    // A pool of another version would get no new listener.
    const isOurs =
      pool && !skewed.has(pool) && survey.fleet.watchersOf(pool).some((watcher) => watcher.deployment === deployment);
    return (
      isOurs && listener.metadata.namespace === namespace && !isTerminating(listener) && listener.spec.image !== image
    );
  });
  if (!image || !stale.length) return;
  yield {
    code: 'listener-stale',
    severity: 'error',
    subject: `${count(stale.length, 'listener')}: ${someOf(stale.map(qualifiedName))}`,
    message: `The image is ${stale[0].spec.image}, but ${titleOf(deployment)} now uses ${image}.`,
    fix: 'Delete the listeners. The controller makes new ones, and running jobs go on.',
    commands: [survey.kubectl.command('delete', ...target(...stale))],
  };
}

export function* checkMissingListeners(survey: Survey, { deaf }: Recheck): Generator<Symptom> {
  for (const pool of deaf) {
    const [controller] = survey.fleet.watchersOf(pool);
    const about = { code: 'listener-missing', severity: 'error', subject: titleOf(pool) } as const;
    const isDraining = drainsFirst(controller) && survey.partsOf(pool, EPHEMERAL_RUNNER).length > 0;
    const keepsIdle =
      survey.partsOf(pool, EPHEMERAL_RUNNER_SET).some(({ spec }) => spec.replicas) && pool.spec.minRunners;
    if (isDraining && survey.hasJobs(pool) && !keepsIdle) {
      yield {
        ...about,
        code: 'waiting-for-jobs',
        severity: 'note',
        message:
          'It has changed, and under the update strategy "eventual" it takes no new job until those that run have ended.',
        fix: 'Wait for them.',
      };
    } else if (isDraining) {
      yield {
        ...about,
        message:
          'It has no listener, so it takes no new jobs. Under the update strategy "eventual", the controller waits for idle runners that never go.',
        fix: 'Have the idle runners removed, and then take updateStrategy off the controller in your source.',
        commands: [survey.rollCommand(pool)],
      };
    } else {
      const [type, name, ...namespace] = target(controller.deployment);
      yield {
        ...about,
        message: 'It has no listener, so it takes no new jobs.',
        fix: "The controller's log says what stops it. It tries again after a pause that grows, so once that is mended, have it try at once:",
        commands: [
          survey.kubectl.command('logs', `${type}/${name}`, ...namespace, '--tail=200'),
          survey.rollCommand(pool),
        ],
        evidenceFrom: [pool],
      };
    }
  }
}

/** The controller copies the credentials for each listener, and does not watch the Secret. */
export function* checkListenerCredentials(survey: Survey): Generator<Finding> {
  const { fleet } = survey;
  for (const pool of survey.pools) {
    for (const { metadata, spec } of survey.partsOf(pool, LISTENER)) {
      const { name, key } = listenerConfigOf(metadata.name);
      const copy = fleet.find(reference(SECRET, name, metadata.namespace));
      const secret = fleet.find(reference(SECRET, spec.githubConfigSecret, pool.metadata.namespace));
      if (!copy || !secret || spec.vaultConfig?.type || !differs(valuesOf(copy)[key], secret)) continue;
      const isInline =
        releasedWith(pool).some((part) => identityOf(part) === identityOf(secret)) && !!secret.metadata.finalizers;
      if (isInline && secondsSinceWritten(secret) < SECONDS_TO_APPLY) continue;
      yield {
        code: 'listener-credentials',
        severity: 'error',
        subject: titleOf(pool),
        message: `Its listener holds the credentials that ${titleOf(secret)} had before. Once those are revoked, the pool takes no jobs.`,
        fix: 'Replace the listener. Running jobs go on.',
        commands: [survey.rollCommand(pool)],
      };
    }
  }
}

function differs(configuration: string, secret: KubeObject): boolean {
  const values = valuesOf(secret);
  try {
    const held = JSON.parse(configuration);
    return [TOKEN_KEY, APP_KEY.privateKey].some((key) => held[key] && held[key] !== values[key]);
  } catch {
    return false;
  }
}

/** The controller registers a pool that has no id, and gives new runners and a new listener the id that it gets. */
export function scaleSetGone(survey: Survey, pool: KubeObject): Finding {
  return {
    code: 'scale-set-gone',
    severity: 'error',
    subject: titleOf(pool),
    message:
      "GitHub no longer has its scale set, which someone has deleted there or through another cluster's pool. The controller never registers it again.",
    fix: 'Have it registered anew:',
    commands: [
      survey.kubectl.command('annotate', ...target(pool), `${SCALE_SET_ID_ANNOTATION}-`),
      survey.rollCommand(pool),
    ],
  };
}
