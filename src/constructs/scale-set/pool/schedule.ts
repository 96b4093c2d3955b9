import { getOrAdd } from '../../../manifests/values';
import { checkText, IMAGE } from '../../../rules/formats';
import { Report, show } from '../../../rules/problem';
import { TIME_ZONE } from '../../../rules/time-zone';

/** Hours of the week with a minimum of their own. */
export interface ScheduleWindow {
  /**
   * The days on which the window opens, from `Mon`, `Tue`, `Wed`, `Thu`, `Fri`, `Sat` and `Sun`.
   * @default - every day
   */
  readonly days?: ('Mon' | 'Tue' | 'Wed' | 'Thu' | 'Fri' | 'Sat' | 'Sun')[];
  /**
   * When it opens, such as `08:00`.
   * @default '00:00'
   */
  readonly start?: string;
  /**
   * When it closes. A time that is not after `start` falls on the next day.
   * @default '24:00'
   */
  readonly end?: string;
  /**
   * Idle runners to keep ready in the window.
   * @integer int32
   * @minimum 0
   */
  readonly minRunners: number;
}

/** A weekly schedule for a pool's minimum, kept by CronJobs. */
export interface MinRunnersSchedule {
  /** The IANA time zone of the windows, such as `Europe/Berlin` or `UTC`. */
  readonly timeZone: string;
  /**
   * The windows. Where two overlap, the first holds.
   * @minItems 1
   * @maxItems 20
   */
  readonly windows: ScheduleWindow[];
  /**
   * An image whose entry point is `kubectl`.
   * @default - registry.k8s.io/kubectl, of `kubernetesVersion` or else 1.34
   */
  readonly image?: string;
}

/** A cron expression and the minimum that holds whenever it fires. */
export interface Tick {
  readonly cron: string;
  readonly minRunners: number;
}

const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const DAY = 24 * 60;
const WEEK = 7 * DAY;

export function checkSchedule({ timeZone, windows, image }: MinRunnersSchedule, report: Report): void {
  checkText(image, IMAGE, ['image'], report);
  checkText(timeZone, TIME_ZONE, ['timeZone'], report);
  windows.forEach((window, index) => {
    if (window.days?.length === 0) {
      report(['windows', index, 'days'], 'required', 'is empty', 'leave it out for every day');
    }
    for (const key of ['start', 'end'] as const) {
      const time = window[key] ?? '00:00';
      if (!/^([01]?\d|2[0-3]):[0-5]\d$/.test(time) && !(key === 'end' && time === '24:00')) {
        const message = `(${show(time)}) is not a time of day`;
        report(['windows', index, key], 'invalid', message, 'write it like 08:00 or 17:30');
      }
    }
  });
}

/**
 * The minimum is set at each change and again on every full hour. So a new pool, a missed run or a change of the
 * clocks is put right within an hour, and setting the value that already holds does nothing.
 */
export function ticksOf({ windows }: MinRunnersSchedule, otherwise: number): Tick[] {
  const week = new Array<number>(WEEK).fill(otherwise);
  for (const { days, start, end, minRunners } of [...windows].reverse()) {
    const [from, to] = [minutesOf(start ?? '00:00'), minutesOf(end ?? '24:00')];
    for (const day of days ?? DAYS) {
      const midnight = DAYS.indexOf(day) * DAY;
      for (let minute = from; minute < (to > from ? to : to + DAY); minute++) {
        week[(midnight + minute) % WEEK] = minRunners;
      }
    }
  }

  const hours = new Map<string, number[]>();
  week.forEach((minRunners, at) => {
    if (at % 60 && minRunners === week[at - 1]) return;
    getOrAdd(hours, `${minRunners} ${at % 60} ${Math.floor(at / DAY)}`, () => []).push(Math.floor((at % DAY) / 60));
  });
  const days = new Map<string, number[]>();
  for (const [key, list] of hours) {
    const [minRunners, minute, day] = key.split(' ');
    getOrAdd(days, `${minRunners} ${minute} ${rangesOf(list)}`, () => []).push(Number(day));
  }
  return [...days].map(([key, list]) => {
    const [minRunners, minute, hour] = key.split(' ');
    return { cron: `${minute} ${hour} * * ${rangesOf(list)}`, minRunners: Number(minRunners) };
  });
}

function minutesOf(time: string): number {
  const [hours, minutes] = time.split(':').map(Number);
  return hours * 60 + minutes;
}

/** Rising numbers as cron writes them: `0-7,18-23`. */
function rangesOf(numbers: number[]): string {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join(',');
}
