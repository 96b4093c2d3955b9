import { ifReadable } from '../manifests';
import { textOf } from '../manifests/read';
import { groupBy } from '../manifests/values';
import { fixForCode, isCode } from '../rules/codes';
import { PlacedFinding } from '../rules/finding';
import { show } from '../rules/problem';
import { atLine } from '../sources/findings';

/** A reason may follow the ids, after ` -- `. */
const COMMENT = /(?:^|\s)#\s*actions-runners:\s*ignore(-file)?(?=\s|$)(.*)/i;

interface Silence {
  readonly codes: string[];
  readonly line: number;
  /** The line that it is meant for; none for the whole file. */
  readonly target?: number;
}

/** The findings that no comment in their file silences, with a warning for each comment that names no rule. */
export function withoutSilenced(findings: PlacedFinding[]): PlacedFinding[] {
  return [...groupBy(findings, ({ file }) => file)].flatMap(([file, own]) => {
    const silences = silencesIn(file);
    const codesByLine = new Map(
      [...groupBy(silences, ({ target }) => target)].map(([at, all]) => [
        at,
        new Set(all.flatMap(({ codes }) => codes)),
      ]),
    );
    return [...own, ...silences.flatMap((silence) => unknownRules(file, silence))].filter(
      ({ code, line }) => ![undefined, line].some((at) => codesByLine.get(at)?.has(code)),
    );
  });
}

function silencesIn(file: string): Silence[] {
  const lines = linesOf(file);
  const silences: Silence[] = [];
  // From the end, so that a comment on a line of its own knows the next line with content.
  for (let line = lines.length, target = line; line > 0; line--) {
    if (/^\s*[^\s#]/.test(lines[line - 1])) target = line;
    const [comment, isForFile, rest] = COMMENT.exec(lines[line - 1]) ?? [];
    if (!comment) continue;
    const codes = rest
      .split(/\s(?:--|#)/)[0]
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [''];
    silences.push({ codes, line, target: isForFile ? undefined : target });
  }
  return silences;
}

function linesOf(file: string): string[] {
  // Its finding says why it cannot be read.
  return ifReadable(() => textOf(file))?.split(/\r\n?|\n/) ?? [];
}

function unknownRules(file: string, { codes, line }: Silence): PlacedFinding[] {
  return codes
    .filter((id) => !isCode(id))
    .map((id) => {
      const message = id ? `the comment names ${show(id)}, which is no rule` : 'the comment names no rule';
      const consequence = 'that silences nothing';
      return atLine('warning', file, line, { code: 'unknown-rule', message, consequence, fix: fixForCode(id) });
    });
}
