import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { stalePods } from '../../fleet/garo-pods';
import { GARO_POOL, POD } from '../../fleet/kinds';
import { KubeObject, qualifiedName, target, titleOf, titlesOf } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { GARO_FINALIZER, GARO_POOL_LABEL } from '../../upstream/garo';
import { releaseArguments } from '../client/cluster';

export function* checkStalePods(survey: Survey): Generator<Finding> {
  for (const pool of survey.fleet.all(GARO_POOL)) {
    const stale = stalePods(pool, survey.podsOf(pool));
    if (!stale.length) continue;
    yield {
      code: 'pod-stale',
      severity: 'error',
      subject: titleOf(pool),
      message: `The template has changed, or a roll is unfinished, and garo never replaces pods by itself. Stale: ${count(stale.length, 'pod')} (${someOf(stale.map(qualifiedName))}).`,
      fix: 'Replace the idle ones; repeat when the busy ones have finished.',
      commands: [survey.rollCommand(pool)],
    };
  }
}

/** A pod whose pool was deleted, even if one of the same name exists again. */
export function isOrphan(survey: Survey, pod: KubeObject): boolean {
  const { labels, finalizers, ownerReferences, namespace } = pod.metadata;
  const isGaros = finalizers?.includes(GARO_FINALIZER) || ownerReferences?.some(({ kind }) => kind === GARO_POOL.kind);
  return (
    Boolean(isGaros || labels?.[GARO_POOL_LABEL]) && survey.fleet.sees(GARO_POOL, namespace) && !survey.poolOf(pod)
  );
}

export function* checkOrphans(survey: Survey): Generator<Finding> {
  const orphans = survey.inScope(POD).filter((pod) => isOrphan(survey, pod));
  const formerPool = ({ metadata }: KubeObject): string =>
    `${metadata.namespace}/${metadata.labels?.[GARO_POOL_LABEL] ?? '?'}`;
  for (const [pool, pods] of groupBy(orphans, formerPool)) {
    const held = pods.filter(({ metadata }) => metadata.finalizers?.includes(GARO_FINALIZER));
    yield {
      code: 'pod-orphaned',
      severity: 'error',
      subject: titlesOf(pods),
      message: `Left by the deleted pool ${pool}. The operator will never release such pods, and their runners stall any new pool of that name.`,
      fix: "Remove the runners of the same names in GitHub's settings, and delete the pods:",
      commands: [
        ...held.map((pod) => survey.kubectl.command(...releaseArguments(pod, (name) => name === GARO_FINALIZER))),
        survey.kubectl.command('delete', ...target(...pods), '--ignore-not-found'),
      ],
    };
  }
}
