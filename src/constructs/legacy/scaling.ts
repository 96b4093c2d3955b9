import { LEGACY_TYPES } from './types';
import { secondsOf, checkDuration } from '../../rules/duration';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { Report, show, within } from '../../rules/problem';
import { checkValue, markAs } from '../../rules/schema';

/** Scaling by the share of runners that are busy, which the controller polls GitHub for. */
export interface PercentageBusyOptions {
  /**
   * The share from which the pool grows.
   * @default 0.8
   */
  readonly scaleUpThreshold?: number;
  /**
   * The share below which the pool shrinks.
   * @default 0.3
   */
  readonly scaleDownThreshold?: number;
  /**
   * What the pool is multiplied by to grow.
   * @default 1.3
   */
  readonly scaleUpFactor?: number;
  /**
   * What the pool is multiplied by to shrink.
   * @default 0.7
   */
  readonly scaleDownFactor?: number;
  /**
   * How many runners to add, instead of a factor.
   * @default - the factor applies
   * @integer
   */
  readonly scaleUpAdjustment?: number;
  /**
   * How many runners to remove, instead of a factor.
   * @default - the factor applies
   * @integer
   */
  readonly scaleDownAdjustment?: number;
}

/** Scaling by the jobs of queued and running workflow runs, which the controller polls GitHub for. */
export interface QueuedRunsOptions {
  /**
   * The repositories whose runs count, without their owner. An organization's pool needs them.
   * @default - the pool's repository
   */
  readonly repositoryNames?: string[];
}

/** Scaling by `workflow_job` events: each queued job adds a runner. */
export interface WebhookScalingOptions {
  /**
   * How long a runner stays reserved for a job that is never reported complete. Make it outlast waiting and running.
   * @default '10m'
   */
  readonly duration?: string;
}

/** A period with another minimum. */
export interface ScheduledOverride {
  /** The start of the first period, such as `2026-01-05T08:00:00+01:00`. */
  readonly startTime: string;
  /** The end of the first period. */
  readonly endTime: string;
  /**
   * The fewest runners during the period.
   * @default - the usual minimum, in spite of later overrides
   * @integer
   * @minimum 0
   */
  readonly minRunners?: number;
  /**
   * How the period repeats: `Daily`, `Weekly`, `Monthly` or `Yearly`.
   * @default - it happens once
   */
  readonly frequency?: 'Daily' | 'Weekly' | 'Monthly' | 'Yearly';
  /**
   * No period starts after this time.
   * @default - it repeats for ever
   */
  readonly untilTime?: string;
}

/** A HorizontalRunnerAutoscaler. */
export interface AutoscalingOptions {
  /**
   * The fewest runners.
   * @default - 1 when `percentageBusy` is the only way to scale, else 0
   * @integer
   */
  readonly minRunners?: number;
  /**
   * The most runners.
   * @integer
   */
  readonly maxRunners: number;
  /**
   * Scale by the share of busy runners. `{}` takes the defaults.
   * @default - off
   */
  readonly percentageBusy?: PercentageBusyOptions;
  /**
   * Scale by queued runs. Beside `percentageBusy`, it applies only while that asks for no runners.
   * @default - off
   */
  readonly queuedRuns?: QueuedRunsOptions;
  /**
   * Scale by `workflow_job` events, which needs the controller's `webhookServer`. `{}` takes the defaults.
   * @default - off
   */
  readonly webhook?: WebhookScalingOptions;
  /**
   * Periods with another minimum. The first that is active wins.
   * @default - none
   */
  readonly scheduledOverrides?: ScheduledOverride[];
  /**
   * How long after growing the pool must not shrink, in whole seconds, such as `5m`.
   * @default - the controller's
   */
  readonly scaleDownDelay?: string;
  /**
   * The name of the autoscaler.
   * @default - the pool's
   */
  readonly name?: string;
}

/**
 * How many runners a legacy pool has. A fixed number and an autoscaler would undo each other, so it is one or the other.
 * @madeBy RunnerScaling.fixed(…) or .auto({ … })
 */
export class RunnerScaling {
  /** Always this many runners. */
  public static fixed(replicas: number): RunnerScaling {
    return new RunnerScaling({ replicas });
  }

  /** As many as an autoscaler decides. */
  public static auto(options: AutoscalingOptions): RunnerScaling {
    return new RunnerScaling({ options });
  }

  /** @internal */
  public readonly _choice: { readonly replicas?: number; readonly options?: AutoscalingOptions };

  /** With no member in the published types, any value would pass for this class. */
  declare private readonly nominal: never;

  private constructor(choice: object) {
    this._choice = choice;
    markAs(this, 'RunnerScaling');
  }

  /** @internal */
  public _check(report: Report): void {
    const { replicas, options } = this._choice;
    const count = { type: 'integer', format: 'int32', minimum: 0 };
    if ('replicas' in this._choice) {
      checkValue(replicas, 'count', { definitions: { count }, rules: {} }, within(report, 'replicas'));
    } else {
      const rules = { 'props.AutoscalingOptions': checkAutoscaling };
      checkValue(options, 'props.AutoscalingOptions', { ...LEGACY_TYPES, rules }, report);
    }
  }
}

function checkAutoscaling({ name, scaleDownDelay }: AutoscalingOptions, report: Report): void {
  checkText(name, OBJECT_NAME, ['name'], report);
  checkDuration(scaleDownDelay ?? undefined, ['scaleDownDelay'], report);
  if (!Number.isInteger(secondsOf(scaleDownDelay ?? '0') ?? 0)) {
    report(['scaleDownDelay'], 'invalid', `(${show(scaleDownDelay)}) has part of a second`, 'use whole seconds');
  }
}
