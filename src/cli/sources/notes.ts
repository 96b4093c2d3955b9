import { formatFinding } from './findings';
import { groupBy } from '../../manifests/values';
import { PlacedFinding } from '../../rules/finding';
import { formatPath } from '../../rules/problem';

/** One line for each thing that there is to say, at the first place of which it is true. */
export function formatOnce(findings: PlacedFinding[]): string {
  const groups = [...groupBy(findings, topicOf).values()];
  const lines = groups.map(
    ([first, ...others]) => `${formatFinding(first, process.stderr).trimEnd()}${mention(others)}\n`,
  );
  const hidesPlaces = groups.some(([, second]) => second?.severity === 'note');
  return lines.join('') + (hidesPlaces ? '--verbose lists every place.\n' : '');
}

/** A warning may be all that tells of a pool which is left out, so its places are named. */
function mention(others: PlacedFinding[]): string {
  if (!others.length) return '';
  if (others[0].severity === 'note') return ` (and ${others.length} more like it)`;
  return ` (likewise ${others.map(({ file, line }) => `${file}:${line}`).join(', ')})`;
}

function topicOf(finding: PlacedFinding): unknown {
  const { severity, path, consequence, fix } = finding;
  // An error stops the import, and the user has to go to each.
  if (severity === 'error') return finding;
  // Each of these may be a pool that the app lacks.
  if (finding.code === 'not-read') return `${finding.file} ${consequence}`;
  const setting = formatPath(path).replace(/^.*\.|\[[^\]]*]/g, '');
  return JSON.stringify([severity, setting, consequence, fix]);
}
