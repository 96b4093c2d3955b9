import * as legacy from '../../apis/legacy';
import { Path, Report, show } from '../problem';

const DAY = 24 * 3600 * 1000;
/** The controller fails in any month or year that is shorter than the period. */
const SHORTEST_DAYS = { Daily: 1, Weekly: 7, Monthly: 28, Yearly: 365 };
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

export function checkOverride(override: legacy.ScheduledOverride, maximum: number, report: Report): void {
  /** Go reads only the strict form, and a time that it cannot read stops the controller from listing autoscalers. */
  function instantOf(time: string, path: Path): number {
    const [, day] = RFC_3339.exec(time) ?? [];
    const instant = day && new Date(day).toJSON()?.startsWith(day) ? Date.parse(time) : NaN;
    if (Number.isNaN(instant)) {
      report(path, 'invalid', `(${show(time)}) is not an RFC 3339 time`, 'write it like "2026-01-05T08:00:00+01:00"');
    }
    return instant;
  }

  const { startTime, endTime, minReplicas = 0, recurrenceRule: { frequency, untilTime } = {} } = override;
  const start = instantOf(startTime, ['startTime']);
  const length = instantOf(endTime, ['endTime']) - start;
  if (length <= 0) {
    report(['endTime'], 'schedule', `(${show(endTime)}) is not after startTime (${show(startTime)})`, 'end it later');
  }
  if (frequency && length > SHORTEST_DAYS[frequency] * DAY) {
    const message = `(${show(endTime)}) makes the period too long to repeat ${frequency}, which stops all scaling`;
    report(['endTime'], 'schedule', message, 'give the end of the first period; untilTime ends the repetition');
  }
  if (untilTime !== undefined) {
    const path = ['recurrenceRule', 'untilTime'];
    if (!frequency) report(path, 'no-effect', 'has no effect without a frequency', 'set one');
    if (instantOf(untilTime, path) < start) {
      report(path, 'schedule', `(${show(untilTime)}) is before the first period`, 'use a later time');
    }
  }
  if (minReplicas > maximum) {
    const message = `(${minReplicas}) exceeds the maximum (${maximum})`;
    report(['minReplicas'], 'min-above-max', message, 'lower the first or raise the second');
  }
}
