import { PlacedFinding } from '../../rules/finding';
import { formatPath } from '../../rules/problem';
/** One line in the style of a compiler, which editors and CI systems link to the file. */
export function formatFinding(finding: PlacedFinding, stream: NodeJS.WriteStream): string {
  const { file, line, severity, code } = finding;
  const rule = severity === 'note' ? '' : ` [${code}]`;
  return `${file}${line ? `:${line}` : ''}: ${coloured(severity, severity, stream)}: ${describeFinding(finding)}${rule}\n`;
}
import { coloured } from '../terminal';

export function describeFinding({ path, message, consequence = '', fix }: PlacedFinding): string {
  return (
    [formatPath(path), message].filter(Boolean).join(' ') +
    (consequence && `; ${consequence}`) +
    (fix && `. Fix: ${fix}`)
  );
}
