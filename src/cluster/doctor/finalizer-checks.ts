import { isOrphan } from './garo-checks';
import { Survey } from './survey';
import { legacyWebhooksOf } from './webhooks';
import { groupBy } from '../../fleet/collections';
import { isReady } from '../../fleet/controllers';
import { releasedWith, runnerFinalizersOf } from '../../fleet/finalizers';
import * as kinds from '../../fleet/kinds';
import {
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  reference,
  secondsSince,
  target,
  titlesOf,
} from '../../fleet/objects';
import { mayHaveJob } from '../../fleet/runners';
import { Finding } from '../../rules/finding';
import { isRunnerFinalizer } from '../../upstream';
import { GARO_FINALIZER } from '../../upstream/garo';
import { CLEANUP_FINALIZER } from '../../upstream/scale-set';
import { releaseArguments } from '../client/cluster';

/** Runners and their pods come and go all day; only one that lingers is news. */
const SECONDS_TO_FINALIZE = 600;
/** The controller looks at a runner that had a job only twice a minute. */
const SECONDS_TO_DELETE_POOL = 90;

const LEAKS = 'the runners then stay registered in GitHub';

const DIAGNOSES = {
  unclaimed: {
    cause: 'no pool names it in a cleanup annotation, so no controller will ever release it',
    fix: 'Remove the finalizer:',
  },
  inUse: {
    cause: 'its pool still exists, and the controller releases it only when that pool is deleted',
    fix: "Remove the finalizer, then apply the pool's manifests at once to create it again:",
  },
  replaced: {
    cause: 'its pool still exists, but has moved to other credentials, and no runner uses these any more',
    fix: 'Remove the finalizer:',
  },
  noController: {
    cause: 'no ready controller watches it',
    fix: `Bring the controller back, and it finishes the deletion. Failing that, remove the finalizer; ${LEAKS}:`,
  },
  slow: {
    cause: 'the controller has not finished with it, though no job runs. It needs its credentials and RBAC',
    fix: `Mend the other findings. As a last resort, remove the finalizer; ${LEAKS}:`,
  },
};

const HOLDERS = [kinds.SECRET, kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING, kinds.POD];

export function* checkFinalizers(survey: Survey): Generator<Finding> {
  const claimants = new Map(
    survey.fleet
      .all(kinds.SCALE_SET)
      .flatMap((pool) => releasedWith(pool).map((held) => [identityOf(held), pool] as const)),
  );
  const stuck = survey
    .inScope(...kinds.RUNNER_KINDS, ...HOLDERS)
    .filter((object) => isTerminating(object) && runnerFinalizersOf(object).length)
    .flatMap((object) => {
      const diagnosis = diagnose(survey, object, claimants.get(identityOf(object)));
      return diagnosis ? { object, diagnosis } : [];
    });

  const busy = survey.pools.filter((pool) => isTerminating(pool) && survey.hasJobs(pool));
  if (busy.length) {
    const message = 'It is being deleted, and waits for running jobs.';
    const fix = 'Let them end; "actions-runners status" shows them.';
    yield { code: 'waiting-for-jobs', severity: 'note', subject: titlesOf(busy), message, fix };
  }

  for (const group of groupBy(stuck, ({ object, diagnosis }) => `${object.metadata.namespace} ${diagnosis}`).values()) {
    const objects = group.map(({ object }) => object);
    const { cause, fix } = DIAGNOSES[group[0].diagnosis];
    const isAbandoned = group[0].diagnosis === 'noController';
    const parts = isAbandoned
      ? [...removingWebhooks(survey, objects), ...objects.flatMap((pool) => removingParts(survey, pool))]
      : [];
    yield {
      code: 'stuck-on-finalizer',
      severity: 'error',
      subject: titlesOf(objects),
      message: `Deleted at ${objects[0].metadata.deletionTimestamp}, but held by the finalizer ${runnerFinalizersOf(objects[0])[0]}: ${cause}.`,
      fix,
      commands: [...parts, ...objects.map(releasing)].map((args) => survey.kubectl.command(...args)),
    };
  }
}

function releasing(object: KubeObject): string[] {
  return releaseArguments(object, isRunnerFinalizer);
}

/** The webhooks of a legacy controller that is gone refuse every edit of its objects, a finalizer's removal too. */
function removingWebhooks(survey: Survey, objects: readonly KubeObject[]): string[][] {
  if (!objects.some((object) => kinds.familyOf(object) === 'legacy')) return [];
  const served = survey.fleet.controllers.filter((one) => one.family === 'legacy' && isReady(one));
  const isDead = ({ clientConfig: { service } }: ReturnType<typeof legacyWebhooksOf>[0]): boolean =>
    !!service && !served.some(({ namespace }) => namespace === service.namespace);
  return survey.fleet
    .all(...kinds.WEBHOOK_CONFIGURATIONS)
    .filter((configuration) => legacyWebhooksOf(configuration).some(isDead))
    .map((configuration) => ['delete', ...target(configuration), '--ignore-not-found']);
}

/**
 * The kubectl arguments that do what the controller would for a deleted scale set, but for GitHub's side. Each part
 * is released before its owner is deleted. A part that is being deleted has its own command.
 */
function removingParts(survey: Survey, pool: KubeObject): string[][] {
  if (!isA(pool, kinds.SCALE_SET)) return [];
  const made = survey.fleet
    .all(kinds.EPHEMERAL_RUNNER, kinds.EPHEMERAL_RUNNER_SET, kinds.LISTENER)
    .filter((part) => survey.poolOf(part) === pool && !isTerminating(part));
  // A listener's rights are in the pool's namespace, so it cannot own them.
  const rights = made
    .filter((part) => isA(part, kinds.LISTENER))
    .flatMap(({ metadata }) =>
      [kinds.ROLE_BINDING, kinds.ROLE].map((kind) => reference(kind, metadata.name, pool.metadata.namespace)),
    );
  const held = releasedWith(pool).flatMap((part) => survey.fleet.find(part) ?? []);
  return [
    ...[...made, ...held].filter((part) => runnerFinalizersOf(part).length).map(releasing),
    ...[...made, ...rights].map((part) => ['delete', ...target(part), '--ignore-not-found', '--wait=false']),
  ];
}

function diagnose(survey: Survey, object: KubeObject, claimant?: KubeObject): keyof typeof DIAGNOSES | undefined {
  const { namespace, deletionTimestamp } = object.metadata;
  const finalizers = runnerFinalizersOf(object);
  if (finalizers.includes(CLEANUP_FINALIZER)) {
    if (!claimant) return survey.fleet.sees(kinds.SCALE_SET, namespace) ? 'unclaimed' : undefined;
    // A pool that is itself on its way out has its own finding.
    if (isTerminating(claimant)) return undefined;
    const uses = ({ spec }: KubeObject): boolean => spec?.githubConfigSecret === object.metadata.name;
    if (!isA(object, kinds.SECRET) || uses(claimant)) return 'inUse';
    // Each runner is unregistered with the credentials that it was made with.
    const runners = survey.fleet.all(kinds.EPHEMERAL_RUNNER).filter(({ metadata }) => metadata.namespace === namespace);
    return runners.some(uses) ? undefined : 'replaced';
  }
  if (isA(object, kinds.POD) && isOrphan(survey, object)) return undefined;

  const podOwner = finalizers.includes(GARO_FINALIZER) ? kinds.GARO_POOL : kinds.RUNNER;
  const watched = isA(object, kinds.POD) ? reference(podOwner, '', namespace) : object;
  if (survey.fleet.sees(kinds.DEPLOYMENT) && !survey.fleet.watchersOf(watched).some(isReady)) return 'noController';
  const pool = survey.poolOf(object);
  if (mayHaveJob(object) || (pool && survey.hasJobs(pool))) return undefined;
  const isAtWork = survey.fleet.watchersOf(watched).some((one) => survey.runs(one));
  const limit = isA(object, ...kinds.POOL_KINDS) ? Number(isAtWork) * SECONDS_TO_DELETE_POOL : SECONDS_TO_FINALIZE;
  return secondsSince(deletionTimestamp) >= limit ? 'slow' : undefined;
}
