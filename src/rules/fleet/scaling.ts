import { groupBy } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { AUTOSCALER, RUNNER_DEPLOYMENT, RUNNER_SET, SCALE_SET, scaleTargetOf } from '../../fleet/kinds';
import { identityOf, isA, isTerminating, target, titleOf, titlesOf } from '../../fleet/objects';
import { Finding, KubectlLine } from '../finding';

const SCALABLE = [RUNNER_DEPLOYMENT, RUNNER_SET];

/** Each autoscaler needs a pool, and one of its own. */
export function* checkAutoscalers(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const autoscalers of groupBy(fleet.all(AUTOSCALER), (one) => identityOf(scaleTargetOf(one))).values()) {
    const wanted = scaleTargetOf(autoscalers[0]);
    const about = { severity: 'error', objects: autoscalers, subject: titlesOf(autoscalers) } as const;
    if (!isA(wanted, ...SCALABLE) || fleet.lacks(wanted)) {
      const meant = SCALABLE.map(({ kind }) => fleet.find({ ...wanted, kind })).find(Boolean);
      const patch = JSON.stringify({ spec: { scaleTargetRef: { kind: meant?.kind } } });
      yield {
        code: 'missing-reference',
        ...about,
        message: `Its target, ${titleOf(wanted)}, does not exist, and the controller ignores it without a word.`,
        fix: meant
          ? `The pool of that name is a ${meant.kind}.`
          : 'Correct scaleTargetRef or, if the pool is gone for good, delete the autoscaler.',
        commands: [
          meant
            ? kubectl('patch', ...target(...autoscalers), '--type=merge', '-p', patch)
            : kubectl('delete', ...target(...autoscalers)),
        ],
      };
    } else if (autoscalers.length > 1) {
      yield {
        code: 'rival-autoscalers',
        ...about,
        message: `They all scale ${titleOf(wanted)}, and undo each other's work.`,
        fix: 'Keep one autoscaler for each pool.',
      };
    }
  }
}

export function* checkMinimums(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const pool of fleet.pools) {
    const { minRunners, maxRunners } = pool.spec ?? {};
    if (isTerminating(pool) || !(minRunners > (maxRunners ?? Infinity))) continue;
    // An apply leaves alone the minimum that a schedule has set on a live pool.
    const mayBeScheduled = isA(pool, SCALE_SET) && !!pool.metadata.uid;
    yield {
      code: 'min-above-max',
      severity: 'error',
      objects: [pool],
      subject: titleOf(pool),
      message: `Its minRunners (${minRunners}) exceeds its maxRunners (${maxRunners}), so it never scales.`,
      fix: `Lower the first or raise the second.${mayBeScheduled ? ' If a schedule left that minimum on the pool, lower it there first:' : ''}`,
      commands: mayBeScheduled
        ? [kubectl('patch', ...target(pool), '--type=merge', '-p', '{"spec":{"minRunners":0}}')]
        : undefined,
    };
  }
}
