import * as legacy from '../../apis/legacy';
import { CheckedObject } from '../../check/checked';
import { PERCENTAGE_BUSY, QUEUED_RUNS } from '../../rules/legacy';
import { compact, unless } from '../../sources/data';
import { ownMetadata } from '../common/metadata';
import { TrackedValues } from '../common/tracked-values';
import { Call } from '../program/expression';

/** An autoscaler's spec, less what only says which pool it is for and what the webhook server writes. */
export function autoscalerSettings({ object, reporter }: CheckedObject): TrackedValues {
  const settings = new TrackedValues(object.spec, reporter.within('spec'));
  ['scaleTargetRef', 'capacityReservations'].forEach((key) => settings.take(key));
  for (const [kind, own] of Object.entries(ownMetadata(object.metadata))) {
    if (own) reporter.note(['metadata', kind], 'is not carried over', `an autoscaler gets the ${kind} of its pool`);
  }
  return settings;
}

/** The `scaling` prop of a legacy pool. `secret` holds the pool's own credentials. */
export function scalingOf(
  name: string,
  pool: TrackedValues,
  autoscaler: CheckedObject | undefined,
  secret?: string,
): Call | undefined {
  const replicas = pool.take('replicas') ?? 1;
  if (!autoscaler) return replicas === 1 ? undefined : new Call('RunnerScaling.fixed', replicas);

  const settings = autoscalerSettings(autoscaler);
  const metrics: legacy.MetricSpec[] = settings.take('metrics') ?? [];
  const [busy, queued] = [PERCENTAGE_BUSY, QUEUED_RUNS].map((type) => metrics.find((metric) => metric.type === type));
  const triggers: legacy.ScaleUpTrigger[] = settings.take('scaleUpTriggers') ?? [];
  const trigger = triggers.find(({ githubEvent }) => githubEvent?.workflowJob) ?? triggers[0];
  const delay = settings.take('scaleDownDelaySecondsAfterScaleOut');
  const credentials = 'githubAPICredentialsFrom.secretRef.name';
  if (settings.take(credentials) !== secret) settings.leave(credentials, "an autoscaler uses its pool's credentials");

  const ways = {
    percentageBusy: busy && tuningOf(busy),
    queuedRuns: queued && {
      repositoryNames:
        pool.peek('template.spec.repository') || pool.peek('repository') ? undefined : queued.repositoryNames,
    },
    webhook: trigger && { duration: unless(trigger.duration) },
    scheduledOverrides: settings.take('scheduledOverrides')?.map(overrideOf),
  };
  const minRunners = settings.take('minReplicas');
  const isIdle = !Object.values(ways).some(Boolean);
  if (isIdle) {
    settings.leave(
      'maxReplicas',
      'the autoscaler has no metric, trigger or schedule, so the pool stays at its minimum',
    );
  }
  const options = {
    name: unless(autoscaler.object.metadata.name, name),
    minRunners,
    maxRunners: isIdle ? minRunners : settings.take('maxReplicas'),
    ...ways,
    scaleDownDelay: delay === undefined ? undefined : delay && delay % 60 === 0 ? `${delay / 60}m` : `${delay}s`,
  };
  settings.leaveRest('the controller does not use it');
  return new Call('RunnerScaling.auto', options);
}

/** The CRD holds fractions as text, and takes "" and 0 for unset. */
function tuningOf(metric: legacy.MetricSpec): object {
  const numbers = Object.entries(metric).filter(([key, value]) => key.startsWith('scale') && value);
  return Object.fromEntries(numbers.map(([key, value]) => [key, Number(value)]));
}

function overrideOf({ startTime, endTime, minReplicas, recurrenceRule }: legacy.ScheduledOverride): object {
  return { startTime, endTime, ...compact({ minRunners: minReplicas, ...recurrenceRule }) };
}
