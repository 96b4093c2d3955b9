import { Comparison, objectOf } from './comparison';
import { Outcome, Pair } from './model';
import { isRenamed, reasonsOf } from './pool-reasons';
import { unique } from '../../../fleet/collections';
import { drainsFirst, flag } from '../../../fleet/controllers';
import { allows, Rule } from '../../../fleet/grants';
import { familyOf, ROLE, SCALE_SET } from '../../../fleet/kinds';
import { isA, KubeObject, titleOf, withoutNulls } from '../../../fleet/objects';
import { labelOf } from '../../../fleet/owners';
import { runnerPod } from '../../../fleet/pods/templates';
import { runsOnOf } from '../../../fleet/scale-sets';
import { redact } from '../../../rules/redact';
import {
  ChangedPool,
  ChangeRules,
  Effect,
  EFFECTS,
  FACTS,
  JobFate,
  releaseOfTag,
  waitsForJob,
} from '../../../upstream';
import { deletesPool, READ_AT_CREATION, VERSION_LABEL } from '../../../upstream/scale-set';

type ForJobs = Pick<Outcome, 'jobs' | 'disruption'>;

const ON_REPLACING: Record<JobFate, ForJobs> = {
  finish: { jobs: 'Running jobs finish on their old runners.' },
  'finish-first': { jobs: 'Running jobs finish, and no new runner starts until the old ones have gone.' },
  cancelled: {
    jobs: 'Running jobs are cancelled once the new runners are up. Apply this when none runs.',
    disruption: 'cancels',
  },
};
const ON_LOSING_JOB_PODS: ForJobs = {
  jobs: 'Running jobs fail, since their runners lose the right to job pods. Apply this when none runs.',
  disruption: 'cancels',
};
const STALL_NOTE =
  'With updateStrategy "eventual", the controller makes the new listener only once the idle runners have gone, and they never do. ' +
  'After applying, run "actions-runners roll", which removes them.';
const OLD_SET_NOTE =
  'Old idle runners stay beside the new ones. ' +
  "After applying, delete the EphemeralRunnerSet whose name is the pool's with a suffix; that spares busy runners. " +
  'Once it has no runner, remove its finalizer.';
const RUNS_JOB_PODS = { group: '', resource: 'pods/exec', verb: 'create' };

export function poolOutcome(comparison: Comparison, pair: Pair): Outcome {
  const { before, after } = pair;
  const object = objectOf(pair);
  const { CHANGES: rules, DEFAULT_VERSION } = FACTS[familyOf(object)!];
  if (!before || !after) {
    return {
      effect: after ? 'create' : 'delete',
      reasons: isA(object, SCALE_SET) ? [`runsOn: ${redact(runsOnOf(object))}`] : [],
      jobs: after ? undefined : jobsOnDeleting(rules, object),
      notes: after ? versionNotes(comparison, pair) : [],
      parts: partsGoingWith(comparison, pair).map((part) => titleOf(objectOf(part))),
    };
  }

  const controller = comparison.controllerOf(after, 'after');
  const versionOf = (side: KubeObject): string => {
    const label = isA(side, SCALE_SET) ? labelOf(side, VERSION_LABEL) : undefined;
    return releaseOfTag(String(label ?? controller?.version)) ?? DEFAULT_VERSION;
  };
  const pool: ChangedPool = { kind: after.kind, spec: after.spec ?? {}, version: versionOf(after) };
  const reasons = reasonsOf(comparison, { ...pair, before, after }, pool, rules).sort(
    (a, b) => EFFECTS.indexOf(b.effect) - EFFECTS.indexOf(a.effect),
  );
  if (!reasons.length) return { effect: 'none', notes: versionNotes(comparison, pair) };

  const [{ effect }] = reasons;
  const texts = unique(reasons.flatMap(({ text }) => text ?? []));
  const fate = rules.jobsOnReplacing?.(pool, (name) => controller && flag(controller.container, name));
  const [hadOneSet, hasOneSet] = [before, after].map((side) => rules.keepsOneSet?.(versionOf(side)));
  const stalls = effect === 'listener' && !!controller && drainsFirst(controller) && keepsIdleRunners(comparison, pair);
  const changes = (field?: string): boolean =>
    comparison.differencesOf(pair).some(({ path }) => path[0] === 'spec' && path[1] === field);
  return {
    effect,
    reasons: texts.length ? texts : ["the hash of its credentials, its configuration or its controller's image"],
    disruption: stalls ? 'stalls' : undefined,
    ...jobsOnChanging(
      effect,
      fate === 'cancelled' && podsWait(before) ? 'finish' : fate,
      losesJobPods(comparison, pair),
    ),
    notes: [
      ...(stalls ? [STALL_NOTE] : []),
      ...(hasOneSet && !hadOneSet ? [OLD_SET_NOTE] : []),
      ...(rules.newPodsOnly && changes(rules.newPodsOnly)
        ? ['Its pods keep the old template until you run "actions-runners roll".']
        : []),
      ...(changes(READ_AT_CREATION) ? ['GitHub takes runnerLabels only when the scale set is created.'] : []),
      ...(isRenamed(before, after) ? ['Workflows must name the new runsOn.'] : []),
      ...versionNotes(comparison, pair),
    ],
  };
}

/** The parts that a pool's own line speaks for. Those that outlast a pool, or were there before it, get their own. */
export function partsGoingWith(comparison: Comparison, pool: Pair): Pair[] {
  const isOnBoth = pool.before && pool.after;
  return comparison.partsOf(pool).filter((part) => isOnBoth || (pool.after ? !part.before : !part.after));
}

/** Whether the pods that the pool has made wait for their jobs when they are deleted. */
function podsWait(pool: KubeObject): boolean {
  return !!pool.spec && waitsForJob(runnerPod(withoutNulls(pool))?.spec);
}

function jobsOnDeleting({ deletesGently }: ChangeRules, pool: KubeObject): string {
  return deletesGently || podsWait(pool)
    ? 'Running jobs finish first.'
    : 'Running jobs finish first with "apply --prune". Other tools cancel them.';
}

function jobsOnChanging(effect: Effect, fate: JobFate | undefined, losesRights: boolean): ForJobs {
  if (losesRights) return ON_LOSING_JOB_PODS;
  if (effect === 'runners' && fate) return ON_REPLACING[fate];
  return {
    jobs: effect === 'listener' ? 'Running jobs go on. New ones wait for the listener.' : 'Running jobs go on.',
  };
}

/** A schedule counts, since the change may be applied within one of its windows. */
function keepsIdleRunners(comparison: Comparison, pool: Pair): boolean {
  return pool.before!.spec?.minRunners > 0 || comparison.partsOf(pool).some(({ before }) => before?.kind === 'CronJob');
}

/** Old runners keep their account, whose Role changes at once. */
function losesJobPods(comparison: Comparison, pool: Pair): boolean {
  const lets = (role?: KubeObject): boolean =>
    Array.isArray(role?.rules) && role.rules.some((rule: Rule) => allows(rule, RUNS_JOB_PODS));
  return comparison.partsOf(pool).some((part) => isA(objectOf(part), ROLE) && lets(part.before) && !lets(part.after));
}

function versionNotes(comparison: Comparison, { before, after }: Pair): string[] {
  if (!isA(after!, SCALE_SET)) return [];
  const label = labelOf(after!, VERSION_LABEL);
  const controller = comparison.controllerOf(after!, 'after');
  if (controller) {
    const waits = `Its controller is version ${controller.version}, and acts on it only once the versions agree.`;
    return deletesPool(controller.version, label) ? [waits] : [];
  }
  const isMoved = before && deletesPool(String(labelOf(before, VERSION_LABEL)), label);
  return isMoved ? ['Its controller was not seen. One of another version deletes it, if it has the right.'] : [];
}
