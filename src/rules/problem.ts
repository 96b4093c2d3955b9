import { dirname, sep } from 'node:path';
import { Code } from './codes';
import { FindingWith, Path, PathSegment } from './finding';
import { redact } from './redact';

export type { Path, PathSegment };

/** Records a problem at a path relative to the value that is being checked. */
export type Report = (
  path: Path,
  code: Code,
  message: string,
  fix: string,
  consequence?: string,
  options?: readonly unknown[],
) => void;

/** Runs checks and gives what they reported. */
export function problemsOf(check: (report: Report) => void): FindingWith<'path'>[] {
  const problems: FindingWith<'path'>[] = [];
  check((path, code, message, fix, consequence, options) =>
    problems.push({ severity: 'error', path, code, message, fix, consequence, options }),
  );
  return problems;
}

/** Runs checks, and tells whether they had nothing to report. */
export function passes(report: Report, check: (report: Report) => void): boolean {
  let hasPassed = true;
  check((...problem) => {
    hasPassed = false;
    report(...problem);
  });
  return hasPassed;
}

/** A report for a part of the value. */
export function within(report: Report, ...prefix: Path): Report {
  return (path, ...problem) => report([...prefix, ...path], ...problem);
}

/** Sends the problems of one code to `special`, and the rest to `usual`. */
export function byCode(wanted: Code, special: Report, usual: Report): Report {
  return (path, code, ...rest) => (code === wanted ? special : usual)(path, code, ...rest);
}

/** The path segment of a list element: its name where it has one, since merging moves elements. */
export function elementAt(element: unknown, index: number): PathSegment {
  const name = (element as { name?: unknown } | undefined)?.name;
  return typeof name === 'string' && /^[$\w.-]{1,63}$/.test(name) ? { name, index } : index;
}

export function formatPath(path: Path): string {
  const parts = path.map((segment) => {
    if (typeof segment === 'number') return `[${segment}]`;
    if (typeof segment === 'object') return `[${redact(segment.name)}]`;
    return /^[$a-z_]\w{0,62}$/i.test(segment) ? `.${redact(segment)}` : `[${show(segment)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

/** `<path> <message>, so <consequence>`. */
export function describeProblem({ path, message, consequence }: FindingWith<'path'>): string {
  return `${formatPath(path) || 'props'} ${message}${consequence ? `, so ${consequence}` : ''}`;
}

export function formatProblem(problem: FindingWith<'path'>): string {
  return `${describeProblem(problem)}; ${problem.fix}`;
}

const LONGEST_SHOWN = 100;

/** A value as an error may quote it: short, on one line, and without anything that looks like a credential. */
export function show(value: unknown): string {
  if (typeof value === 'string') {
    const text = redact(value.slice(0, 50 * LONGEST_SHOWN));
    const quoted = JSON.stringify(text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);
    return quoted.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (character) => `\\u${hex(character)}`);
  }
  return typeof value === 'object' || typeof value === 'function' ? kindOf(value) : String(value);
}

/** What a value is, for where the value itself may be a secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function hex(character: string): string {
  return character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
}

const LIBRARY = dirname(__dirname) + sep;

/** The frames of the program that called the library. The library's own would only bury them. */
function callersFrames(): string[] {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 100;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = limit;
  const isCallers = (frame: string): boolean =>
    /:\d+\)?$/.test(frame) && !frame.includes(LIBRARY) && !/[ (]node:/.test(frame);
  return stack.split('\n').filter(isCallers).slice(0, limit);
}

/**
 * What a construct throws for bad props. Python and Go get its message in an error of their own.
 * @jsii ignore
 */
export class ValidationError extends Error {
  constructor(
    /** The path of the construct. */
    public readonly construct: string,
    public readonly problems: readonly FindingWith<'path'>[],
  ) {
    super(problems.map((problem) => `${construct}: ${formatProblem(problem)}`).join('\n'));
    this.name = 'ValidationError';
    this.stack = [`${this.name}: ${this.message}`, ...callersFrames()].join('\n');
    // Node prints an uncaught error's enumerable fields, which would repeat the message.
    const hidden = { enumerable: false };
    Object.defineProperties(this, { name: hidden, construct: hidden, problems: hidden });
  }
}
