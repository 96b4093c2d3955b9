import { Step } from '../../cluster/change/step';
import { clearProgress } from '../../cluster/client/progress';
import { titleOf } from '../../fleet/objects';

/** Text from the cluster must not be able to steer the terminal. */
function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

export function print(line: string): void {
  clearProgress();
  process.stdout.write(`${plain(line)}\n`);
}

export function report(line: string): void {
  clearProgress();
  process.stderr.write(`${plain(line)}\n`);
}

export function printSteps(steps: readonly Step[]): void {
  for (const [index, { title, objects = [] }] of steps.entries()) {
    print([`${index + 1}. ${title}`, ...objects.map(titleOf)].join('\n     '));
  }
}

export function table(header: readonly string[], rows: readonly (string | number | undefined)[][]): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => String(cell ?? '-')));
  const widths = header.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
