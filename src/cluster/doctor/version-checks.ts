import { ClusterFinding } from './finding';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { Controller, watches } from '../../fleet/controllers';
import { concernsPools, letsDelete } from '../../fleet/grants';
import { LISTENER, SCALE_SET } from '../../fleet/kinds';
import { isTerminating, KubeObject, qualifiedName, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { minorOf, variableIn } from '../../upstream';
import { IMAGE_VARIABLE, VERSION_LABEL } from '../../upstream/scale-set';
import { skewsOf } from '../change/apply/handover';

export function skewedPools(survey: Survey, controller: Controller): KubeObject[] {
  if (controller.family !== 'scale-set') return [];
  const present = survey.pools.filter((pool) => !isTerminating(pool));
  return skewsOf([controller], present).map(({ pool }) => pool);
}

/** Whether the controller may delete a pool. Roles that we could not see count as yes. */
export function isDoomed(survey: Survey, controller: Controller): (pool: KubeObject) => boolean {
  const grants = survey.grantsTo(controller);
  return (pool) => !survey.seesGrants(pool.metadata.namespace) || grants.some((grant) => letsDelete(grant, pool));
}

export function* checkVersions(survey: Survey): Generator<ClusterFinding> {
  for (const controller of survey.controllers.filter(({ family }) => family === 'scale-set')) {
    const { version, deployment } = controller;
    const labelOf = (pool: KubeObject): string => pool.metadata.labels?.[VERSION_LABEL] ?? 'missing';
    const [skewed, doomed] = [skewedPools(survey, controller), isDoomed(survey, controller)];
    const groups = groupBy(skewed, (pool) => `${pool.metadata.namespace} ${labelOf(pool)} ${doomed(pool)}`);
    for (const pools of groups.values()) {
      const subject = titlesOf(pools);
      const skew = `The label ${VERSION_LABEL} is ${labelOf(pools[0])}, but ${titleOf(deployment)} runs ${version}`;
      const fix = 'Give the pools and the controller one version in your source, and apply it.';
      const doubt = survey.seesGrants(pools[0].metadata.namespace) ? '' : ', if the roles that you cannot read let it';
      yield doomed(pools[0])
        ? {
            code: 'version-skew',
            subject,
            cause: `${skew} and deletes every pool that is not labelled ${minorOf(version)}.x${doubt}.`,
            fix: `${fix} To keep the controller's version:`,
            commands: [
              survey.kubectl.command('label', ...target(...pools), '--overwrite', `${VERSION_LABEL}=${version}`),
            ],
          }
        : {
            code: 'version-waiting',
            subject,
            cause: `${skew}. It may not delete pools, so each is waiting: a listener that exists goes on serving jobs, but no change takes effect.`,
            fix,
          };
    }
    yield* checkDeletionRight(survey, controller);
    yield* checkListeners(survey, controller, new Set(skewed));
  }
}

/** Helm's chart grants the verb in the controller's own role. It is news only where that role withholds it. */
function* checkDeletionRight(survey: Survey, controller: Controller): Generator<ClusterFinding> {
  const grants = survey.grantsTo(controller);
  if (!grants.some((grant) => concernsPools(grant, 'update') && !concernsPools(grant, 'delete'))) return;
  for (const { binding } of grants.filter((grant) => concernsPools(grant, 'delete'))) {
    const { namespace } = binding.metadata;
    if (namespace && !watches(controller, reference(SCALE_SET, '', namespace))) continue;
    yield {
      code: 'may-delete-pools',
      subject: titleOf(binding),
      cause: `Through ${binding.roleRef.kind} ${binding.roleRef.name}, it lets ${titleOf(controller.deployment)} delete pools, which its own role withholds. An upgrade by anything but "actions-runners apply" would delete them.`,
      fix: `Take the account ${controller.namespace}/${controller.account} out of the binding, or "delete" on ${SCALE_SET.plural} out of the role.`,
    };
  }
}

/** The controller never replaces a listener merely because its own image has changed. */
function* checkListeners(
  survey: Survey,
  { container, namespace, deployment }: Controller,
  skewed: ReadonlySet<KubeObject>,
): Generator<ClusterFinding> {
  const image = variableIn(container, IMAGE_VARIABLE)?.value;
  const stale = survey.inScope(LISTENER).filter((listener) => {
    const pool = survey.poolOf(listener);
    // A pool of another version would get no new listener.
    const isOurs =
      pool && !skewed.has(pool) && survey.watchersOf(pool).some((watcher) => watcher.deployment === deployment);
    return (
      isOurs && listener.metadata.namespace === namespace && !isTerminating(listener) && listener.spec.image !== image
    );
  });
  if (!image || !stale.length) return;
  yield {
    code: 'listener-stale',
    subject: `${count(stale.length, 'listener')}: ${someOf(stale.map(qualifiedName))}`,
    cause: `The image is ${stale[0].spec.image}, but ${titleOf(deployment)} now uses ${image}.`,
    fix: 'Delete the listeners. The controller makes new ones, and running jobs go on.',
    commands: [survey.kubectl.command('delete', ...target(...stale))],
  };
}
