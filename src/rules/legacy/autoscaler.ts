import { configOf, LegacyAutoscaler, LegacyPool } from './objects';
import { checkOverride } from './schedule';
import * as legacy from '../../apis/legacy';
import { checkDuration } from '../duration';
import { checkRange, keysSet } from '../formats';
import { Report, show, within } from '../problem';

export const PERCENTAGE_BUSY = 'PercentageRunnersBusy';
export const QUEUED_RUNS = 'TotalNumberOfQueuedAndInProgressWorkflowRuns';

const RANGES = {
  scaleUpThreshold: [(n: number) => n >= 0 && n <= 1, 'a share from 0 to 1, such as 0.8'],
  scaleDownThreshold: [(n: number) => n >= 0 && n <= 1, 'a share from 0 to 1, such as 0.3'],
  scaleUpFactor: [(n: number) => n > 1, 'a number above 1, such as 1.3'],
  scaleDownFactor: [(n: number) => n >= 0 && n <= 1, 'a number from 0 to 1, such as 0.7'],
} as const;

type Spec = legacy.HorizontalRunnerAutoscalerSpec;

/**
 * What the controller would refuse in a HorizontalRunnerAutoscaler that has passed `checkValue`; no webhook checks
 * one. `warn` gets the settings that have no effect.
 */
export function checkAutoscaler({ spec = {} }: LegacyAutoscaler, outer: Report, outerWarn = outer): void {
  const [report, warn] = [within(outer, 'spec'), within(outerWarn, 'spec')];
  checkLimits(spec, report);
  checkMetrics(spec.metrics ?? [], within(report, 'metrics'), within(warn, 'metrics'));
  checkTriggers(spec.scaleUpTriggers ?? [], within(report, 'scaleUpTriggers'), within(warn, 'scaleUpTriggers'));
  spec.scheduledOverrides?.forEach((override, index) =>
    checkOverride(override, spec.maxReplicas ?? Infinity, within(report, 'scheduledOverrides', index)),
  );
}

function checkLimits(spec: Spec, report: Report): void {
  if (!spec.scaleTargetRef?.name) report(['scaleTargetRef'], 'required', 'names no pool', 'set its kind and name');
  for (const name of ['minReplicas', 'maxReplicas'] as const) {
    if (typeof spec[name] !== 'number') report([name], 'required', 'is missing', 'set it', 'nothing is scaled');
  }
  for (const name of ['minReplicas', 'maxReplicas', 'scaleDownDelaySecondsAfterScaleOut'] as const) {
    checkRange(spec[name], 0, Infinity, [name], report);
  }
  if (spec.minReplicas! > (spec.maxReplicas ?? Infinity)) {
    const message = `(${spec.minReplicas}) exceeds the maximum (${spec.maxReplicas})`;
    report(['minReplicas'], 'min-above-max', message, 'lower the first or raise the second');
  }
}

function checkMetrics(metrics: legacy.MetricSpec[], report: Report, warn: Report): void {
  const types = metrics.map((metric) => metric.type);
  if (types.length > 1 && types.join() !== [PERCENTAGE_BUSY, QUEUED_RUNS].join()) {
    const fix = `use one metric, or ${PERCENTAGE_BUSY} followed by ${QUEUED_RUNS}`;
    report([], 'scaling-metrics', 'cannot be combined in this way', fix);
  }
  for (const [index, metric] of metrics.entries()) {
    if (!metric.type) {
      report([index, 'type'], 'required', 'is missing', `use ${PERCENTAGE_BUSY} or ${QUEUED_RUNS}`);
      continue;
    }
    const isPercentage = metric.type === PERCENTAGE_BUSY;
    if (isPercentage) checkTuning(metric, within(report, index));
    for (const name of keysSet(metric).filter((key) => key.startsWith(isPercentage ? 'repository' : 'scale'))) {
      warn([index, name], 'no-effect', `has no effect on ${metric.type}`, 'remove it');
    }
  }
}

function checkTuning(metric: legacy.MetricSpec, report: Report): void {
  for (const [name, [isInRange, wanted]] of Object.entries(RANGES)) {
    const text = metric[name as keyof typeof RANGES];
    if (text && !(/^[\d.e+-]+$/i.test(text) && isInRange(Number(text)))) {
      report([name], 'out-of-range', `(${show(text)}) cannot scale the pool`, `use ${wanted}`);
    }
  }
  const [up, down] = [Number(metric.scaleUpThreshold || 0.8), Number(metric.scaleDownThreshold || 0.3)];
  if (down > up) {
    const name = metric.scaleDownThreshold ? 'scaleDownThreshold' : 'scaleUpThreshold';
    const message = `makes the pool shrink below ${down} busy but grow from ${up}`;
    report([name], 'scaling-metrics', message, 'keep scaleDownThreshold below scaleUpThreshold');
  }
  for (const way of ['Up', 'Down'] as const) {
    const name = `scale${way}Adjustment` as const;
    checkRange(metric[name], 0, Infinity, [name], report);
    if (metric[name] && metric[`scale${way}Factor`]) {
      report([name], 'conflict', `(${metric[name]}) cannot be combined with scale${way}Factor`, 'remove one of them');
    }
  }
}

function checkTriggers(triggers: legacy.ScaleUpTrigger[], report: Report, warn: Report): void {
  const fix = 'keep one trigger, with githubEvent: {workflowJob: {}}';
  if (triggers.length > 1) {
    report([], 'dead-trigger', 'has several entries', fix, 'the webhook server skips this autoscaler');
  }
  for (const [index, { githubEvent, duration, amount }] of triggers.entries()) {
    if (!githubEvent?.workflowJob) {
      report([index, 'githubEvent'], 'dead-trigger', 'never fires, because only workflowJob events scale a pool', fix);
    } else {
      for (const name of keysSet(githubEvent).filter((event) => event !== 'workflowJob')) {
        warn([index, 'githubEvent', name], 'no-effect', 'never fires', 'remove it');
      }
    }
    if (amount && amount !== 1) {
      warn([index, 'amount'], 'no-effect', 'has no effect, because a job adds one runner', 'remove it');
    }
    checkDuration(duration, [index, 'duration'], report);
  }
}

/** Whether an autoscaler compares the labels of jobs with those that its pool lists. */
export function matchesJobLabels({ scaleUpTriggers, metrics }: Spec): boolean {
  return !!scaleUpTriggers?.length || !!metrics?.some((metric) => metric.type === QUEUED_RUNS);
}

/** Checks an autoscaler, given the pool that it targets. Paths are in the autoscaler. */
export function checkAutoscalerTarget(
  { spec = {} }: LegacyAutoscaler,
  pool: LegacyPool,
  report: Report,
  warn = report,
): void {
  const { config } = configOf(pool);
  for (const [index, { type, repositoryNames }] of (spec.metrics ?? []).entries()) {
    const path = ['spec', 'metrics', index];
    if (type !== QUEUED_RUNS) continue;
    if (config.enterprise) {
      report(path, 'unsupported', "cannot be counted for an enterprise's pool", 'scale by webhook or by busy runners');
    } else if (config.organization && !repositoryNames?.length) {
      const fix = 'list the repositories whose runs count';
      report([...path, 'repositoryNames'], 'required', "is needed for an organization's pool", fix);
    } else if (config.repository && repositoryNames?.length) {
      warn([...path, 'repositoryNames'], 'no-effect', "has no effect on a repository's pool", 'remove it');
    } else {
      repositoryNames?.forEach((name, at) => {
        if (/^[\w.-]+$/.test(name)) return;
        const message = `(${show(name)}) is not a repository's name`;
        report([...path, 'repositoryNames', at], 'invalid', message, 'give it without its owner');
      });
    }
  }
  const [own, pools] = [spec, config].map((holder) => holder.githubAPICredentialsFrom?.secretRef?.name);
  if (pools && !own && spec.metrics?.length) {
    const consequence = "GitHub is polled with the controller's credentials and not the pool's";
    const fix = `name the Secret ${show(pools)} here too`;
    warn(['spec', 'githubAPICredentialsFrom'], 'autoscaler-credentials', 'is missing', fix, consequence);
  }
}

export const SYSTEM_LABEL = /^(linux|windows)$/i;

/** Checks a pool, given an autoscaler that targets it. Paths are in the pool. */
export function checkAutoscaledPool(
  pool: LegacyPool,
  { metadata, spec = {} }: LegacyAutoscaler,
  report: Report,
  warn = report,
): void {
  const { config, path } = configOf(pool);
  if (typeof pool.spec.replicas === 'number') {
    const message = `(${pool.spec.replicas}) is also set by the autoscaler ${show(metadata.name)}`;
    report(['spec', 'replicas'], 'fixed-replicas', message, 'remove it', 'each apply resizes the pool');
  }
  if (matchesJobLabels(spec) && !config.labels?.some((label) => SYSTEM_LABEL.test(label))) {
    const message = 'lacks the operating system, so a job that asks for "linux" never adds a runner';
    warn([...path, 'labels'], 'os-label', message, 'list it and the architecture, such as linux and x64');
  }
}
