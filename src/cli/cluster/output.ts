import { Step } from '../../cluster/change/step';
import { clearProgress } from '../../cluster/client/progress';
import { titleOf } from '../../fleet/objects';
import { Severity } from '../../rules/finding';
import { coloured, Line } from '../terminal';

/** Text from the cluster must not be able to steer the terminal. */
function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

export function print(line: string): void {
  clearProgress();
  process.stdout.write(`${plain(line)}\n`);
}

export function printLines(lines: readonly Line[]): void {
  clearProgress();
  process.stdout.write(
    lines.map(({ text, severity }) => `${coloured(plain(text), severity, process.stdout)}\n`).join(''),
  );
}

export function report(line: string, severity?: Severity): void {
  clearProgress();
  process.stderr.write(`${coloured(plain(line), severity, process.stderr)}\n`);
}

export function printSteps(steps: readonly Step[]): void {
  for (const [index, { title, objects = [] }] of steps.entries()) {
    print([`${index + 1}. ${title}`, ...objects.map(titleOf)].join('\n     '));
  }
}
