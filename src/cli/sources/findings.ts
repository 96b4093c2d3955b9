import { PlacedFinding } from '../../rules/finding';
import { formatPath } from '../../rules/problem';
/** One line in the style of a compiler, which editors and CI systems link to the file. */
export function formatFinding(finding: PlacedFinding): string {
  const { file, line, severity, code } = finding;
  const rule = severity === 'note' ? '' : ` [${code}]`;
  return `${file}${line ? `:${line}` : ''}: ${severity}: ${describeFinding(finding)}${rule}\n`;
}

export function describeFinding({ path, message, consequence = '', fix }: PlacedFinding): string {
  return (
    [formatPath(path), message].filter(Boolean).join(' ') +
    (consequence && `; ${consequence}`) +
    (fix && `. Fix: ${fix}`)
  );
}
