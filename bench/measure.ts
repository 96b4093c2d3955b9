import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Result {
  /** The median, children included. */
  readonly cpuSeconds: number;
  /** The median. */
  readonly wallSeconds: number;
  /** The peak of the largest process. */
  readonly megabytes: number;
}

export interface MeasureOptions {
  readonly rounds: number;
  /** Exit statuses that do not mean that a command failed, provided that it printed something. */
  readonly statuses?: number[];
  readonly env?: NodeJS.ProcessEnv;
}

/** A folder that lasts as long as the benchmark. */
export const SCRATCH = mkdtempSync(join(tmpdir(), 'actions-runners-bench-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true }));

/** Times whole processes with GNU time, and prints the results. They take turns, so a busy machine slows all alike. */
export function measure<Name extends string>(
  commands: Record<Name, string[]>,
  options: MeasureOptions,
): Record<Name, Result> {
  const entries = Object.entries<string[]>(commands);
  const rounds = Array.from({ length: options.rounds }, () => entries.map(([, command]) => run(command, options)));
  return summarise(Object.keys(commands) as Name[], rounds);
}

/** Prints and gives each name's figures, from rounds that have a result for each name. */
export function summarise<Name extends string>(names: Name[], rounds: Result[][]): Record<Name, Result> {
  console.log(' CPU s  wall s    MB');
  const results = names.map((name, index) => {
    const sorted = (key: keyof Result) => rounds.map((round) => round[index][key]).sort((a, b) => a - b);
    const [cpuSeconds, wallSeconds] = [sorted('cpuSeconds'), sorted('wallSeconds')].map(
      (all) => all[Math.floor(all.length / 2)],
    );
    const megabytes = sorted('megabytes').pop()!;
    console.log(
      `${cpuSeconds.toFixed(2).padStart(6)} ${wallSeconds.toFixed(2).padStart(7)} ${megabytes.toFixed(0).padStart(5)}  ${name}`,
    );
    return [name, { cpuSeconds, wallSeconds, megabytes }];
  });
  return Object.fromEntries(results);
}

/** Prints the ratio of the CPU times of two of the results, if both were measured. */
export function printRatio(results: Partial<Record<string, Result>>, one: string, other: string): void {
  const [a, b] = [results[one], results[other]];
  if (a && b) console.log(`${(a.cpuSeconds / b.cpuSeconds).toFixed(2).padStart(6)}  ${one} / ${other}`);
}

export function run(command: string[], { statuses = [0], env }: Omit<MeasureOptions, 'rounds'>): Result {
  const report = join(SCRATCH, 'time');
  const output = openSync(join(SCRATCH, 'output'), 'w');
  const args = ['-qo', report, '-f', '%U %S %e %M', ...command];
  const { error, status, stderr } = spawnSync('time', args, {
    env,
    stdio: ['ignore', output, 'pipe'],
    maxBuffer: Infinity,
  });
  closeSync(output);
  if (error || !statuses.includes(status!) || (status && !statSync(join(SCRATCH, 'output')).size)) {
    throw new Error(`${command.join(' ')} failed: ${error ?? stderr}`);
  }
  const [user, system, wallSeconds, kibibytes] = readFileSync(report, 'utf8').split(' ').map(Number);
  return { cpuSeconds: user + system, wallSeconds, megabytes: (kibibytes * 1024) / 1e6 };
}
