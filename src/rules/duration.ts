import { Path, Report, show } from './problem';

const SECONDS: Record<string, number> = { ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;
/** Go counts nanoseconds in 64 bits. */
const LONGEST = 2 ** 63 / 1e9;

/** The length of a duration in Go's notation, such as `1h30m`, or undefined if it is none or is negative. */
export function secondsOf(duration: string): number | undefined {
  const terms = [...duration.matchAll(TERM)];
  const isWhole = duration === '0' || (terms.length > 0 && terms.map(([text]) => text).join('') === duration);
  const seconds = terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS[unit], 0);
  return isWhole && seconds < LONGEST ? seconds : undefined;
}

/** CRDs take any text for a duration, but one that Go cannot read stops the controller from listing the whole kind. */
export function checkDuration(
  duration: string | undefined,
  path: Path,
  report: Report,
  { positive = false } = {},
): void {
  if (duration === undefined) return;
  const seconds = secondsOf(duration);
  if (seconds === undefined) {
    const fix = 'write hours, minutes and seconds, such as "90s" or "1h30m"';
    report(path, 'invalid', `(${show(duration)}) is not a duration`, fix);
  } else if (positive && !seconds) {
    report(path, 'out-of-range', `(${show(duration)}) is no time at all`, 'use a longer duration');
  }
}
