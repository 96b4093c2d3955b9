import { AutoscalingOptions } from './scaling';
import * as legacy from '../../apis/legacy';
import { secondsOf } from '../../rules/duration';
import {
  checkAutoscaler,
  checkAutoscalerTarget,
  LegacyAutoscaler,
  LegacyPool,
  PERCENTAGE_BUSY,
  QUEUED_RUNS,
} from '../../rules/legacy';
import { Path, Report } from '../../rules/problem';
import { unlessEmpty } from '../common/plain';
import { asProps } from '../common/pool-setup';

/** An autoscaler's spec, but for its target and credentials. */
export function autoscalerSpecOf(options: AutoscalingOptions): legacy.HorizontalRunnerAutoscalerSpec {
  const { percentageBusy, queuedRuns, webhook, scheduledOverrides, scaleDownDelay } = options;
  // The CRD has no fractions, so it takes thresholds and factors as text.
  const tuning = Object.entries(percentageBusy ?? {}).map(([key, n]) => [
    key,
    key.endsWith('Adjustment') ? n : String(n),
  ]);
  const metrics = [
    ...(percentageBusy ? [{ type: PERCENTAGE_BUSY, ...Object.fromEntries(tuning) }] : []),
    ...(queuedRuns ? [{ type: QUEUED_RUNS, ...queuedRuns }] : []),
  ];
  return {
    minReplicas: options.minRunners ?? (needsRunnerToGrow(options) ? 1 : 0),
    maxReplicas: options.maxRunners,
    scaleDownDelaySecondsAfterScaleOut: scaleDownDelay === undefined ? undefined : secondsOf(scaleDownDelay),
    metrics: unlessEmpty(metrics),
    scaleUpTriggers: webhook && [{ githubEvent: { workflowJob: {} }, ...webhook }],
    scheduledOverrides: scheduledOverrides?.map(({ minRunners, frequency, untilTime, ...period }) => ({
      ...period,
      minReplicas: minRunners,
      recurrenceRule: frequency || untilTime ? { frequency, untilTime } : undefined,
    })),
  };
}

/** With no runner, none is busy. */
function needsRunnerToGrow({ percentageBusy, queuedRuns, webhook }: AutoscalingOptions): boolean {
  return Boolean(percentageBusy && !queuedRuns && !webhook);
}

export function checkAsScaling(
  autoscaler: LegacyAutoscaler,
  pool: LegacyPool,
  options: AutoscalingOptions,
  outer: Report,
): void {
  const props: Record<string, string> = { minReplicas: 'minRunners', maxReplicas: 'maxRunners', recurrenceRule: '' };
  const inProps = (path: Path): Path => path.map((key) => props[key as string] ?? key).filter((key) => key !== '');
  const renamed: Report = (path, ...rest) => outer(inProps(path), ...rest);
  const report = asProps(renamed, {
    'spec.metrics.0': options.percentageBusy ? 'scaling.percentageBusy' : 'scaling.queuedRuns',
    'spec.metrics.1': 'scaling.queuedRuns',
    'spec.scaleUpTriggers.0': 'scaling.webhook',
    spec: 'scaling',
  });
  checkAutoscaler(autoscaler, report);
  checkAutoscalerTarget(autoscaler, pool, report);

  const { percentageBusy, queuedRuns, webhook, scheduledOverrides, minRunners, maxRunners } = options;
  const isScheduled = Boolean(scheduledOverrides?.length);
  if (minRunners === 0 && maxRunners > 0 && needsRunnerToGrow(options) && !isScheduled) {
    const fix = 'use 1, or add queuedRuns or webhook';
    const message = '(0) leaves no runner to be busy';
    outer(['scaling', 'minRunners'], 'never-scales', message, fix, 'the pool would never grow again');
  }
  if (!percentageBusy && !queuedRuns && !webhook && !isScheduled && (minRunners ?? 0) < maxRunners) {
    const fix = 'add percentageBusy, queuedRuns, webhook or scheduledOverrides';
    outer(['scaling'], 'required', 'has nothing to scale by', fix);
  }
}
