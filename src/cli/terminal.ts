import { bundled } from '../bundled';
import { Severity } from '../rules/finding';

export interface Line {
  readonly text: string;
  /** Gives it a colour on a terminal. */
  readonly severity?: Severity;
}

const COLOURS = { error: 31, warning: 33, note: 36 };
const GAP = '  ';
const NARROWEST_COLUMN = 12;

/** `hasColors` honours NO_COLOR and TERM=dumb. */
export function coloured(text: string, severity: Severity | undefined, stream: NodeJS.WriteStream): string {
  return severity && stream.isTTY && stream.hasColors() ? `\x1b[${COLOURS[severity]}m${text}\x1b[39m` : text;
}

export interface TableOptions {
  /** The columns to leave out, in this order, until the table fits. */
  readonly spare?: readonly string[];
  /** Whether to show every cell whole, however wide. */
  readonly verbose?: boolean;
  readonly width?: number;
}

/** On a terminal it fits the width: first without its spare columns, and then with its longest cells cut in the middle. */
export function table(
  header: readonly string[],
  rows: readonly (string | number | undefined)[][],
  { spare = [], verbose, width = (!verbose && process.stdout.columns) || Infinity }: TableOptions = {},
): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => String(cell ?? '-')));
  let columns = header.map((title, at) => ({
    title,
    at,
    size: cells.reduce((widest, row) => Math.max(widest, widthOf(row[at])), 0),
  }));
  const excess = (): number => columns.reduce((sum, { size }) => sum + size + GAP.length, -GAP.length) - width;
  const hidden: string[] = [];
  for (const title of spare) {
    if (excess() <= 0) break;
    hidden.push(title);
    columns = columns.filter((column) => column.title !== title);
  }
  while (excess() > 0) {
    const widest = columns.reduce((one, other) => (other.size > one.size ? other : one));
    if (widest.size <= NARROWEST_COLUMN) break;
    widest.size--;
  }
  const lines = cells.map((row) =>
    columns
      .map(({ at, size }) => padded(cut(row[at], size), size))
      .join(GAP)
      .trimEnd(),
  );
  return [...lines, ...(hidden.length ? [`(--verbose adds ${hidden.join(', ')})`] : [])].join('\n');
}

/** Names and images differ most at their ends. */
function cut(text: string, size: number): string {
  if (widthOf(text) <= size) return text;
  const half = Math.floor(size / 2);
  const start = fitting([...text], size - half - 1);
  const end = fitting([...text].reverse(), half).reverse();
  return [...start, '…', ...end].join('');
}

function fitting(characters: readonly string[], size: number): string[] {
  let used = 0;
  return characters.filter((character) => (used += widthOf(character)) <= size);
}

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : bundled('string-width')(text);
}

function padded(text: string, size: number): string {
  return text + ' '.repeat(Math.max(0, size - widthOf(text)));
}
