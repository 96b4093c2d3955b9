import { Survey } from './survey';
import { count, someOf } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { LISTENER } from '../../fleet/kinds';
import { isTerminating, qualifiedName, target, titleOf } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { poolsOfOtherVersion } from '../../rules/fleet/versions';
import { variableIn } from '../../upstream';
import { IMAGE_VARIABLE } from '../../upstream/scale-set';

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
