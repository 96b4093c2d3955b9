import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeFinding, formatFinding } from './findings';
import { CODES } from '../../rules/codes';
import { PlacedFinding } from '../../rules/finding';
import { formatPath } from '../../rules/problem';

export interface Outcome {
  readonly files: number;
  readonly errors: number;
  readonly warnings: number;
  readonly findings: PlacedFinding[];
}

export const FORMATS = {
  text: ({ findings }: Outcome): string => findings.map((one) => formatFinding(one, process.stdout)).join(''),
  json: ({ findings, ...counts }: Outcome): string => toJson({ ...counts, findings: findings.map(asJson) }),
  github: ({ findings }: Outcome): string => findings.map(annotationOf).join(''),
  sarif: ({ findings }: Outcome): string => toJson(sarifOf(findings)),
};

function asJson({ code, severity, file, line, path, message, consequence = '', fix }: PlacedFinding): object {
  return { rule: code, severity, file, line, path: formatPath(path), message, consequence, fix };
}

function toJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** GitHub knows files by their path from the repository's root, whatever folder a step runs in. */
function pathInRepository(file: string): string {
  const path = relative(process.env.GITHUB_WORKSPACE ?? '.', file).split(sep);
  return path[0] === '..' ? file : path.join('/');
}

function uriOf(file: string): string {
  const path = pathInRepository(file);
  return isAbsolute(path) ? pathToFileURL(path).href : path.split('/').map(encodeURIComponent).join('/');
}

/** A workflow command of GitHub Actions. */
function annotationOf(finding: PlacedFinding): string {
  const { severity, file, line, code } = finding;
  const properties = Object.entries({ file: pathInRepository(file), line, title: code })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${severity} ${properties.join(',')}::${describeFinding(finding).replace(/[%\r\n]/g, encodeURIComponent)}\n`;
}

function sarifOf(findings: PlacedFinding[]): object {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const rules = codes.map((id) => ({ id, shortDescription: { text: CODES[id] } }));
  const results = findings.map((finding) => {
    const uri = uriOf(finding.file);
    return {
      ruleId: finding.code,
      ruleIndex: codes.indexOf(finding.code),
      level: finding.severity,
      message: { text: describeFinding(finding) },
      // GitHub wants a line even for what concerns a whole file.
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: finding.line || 1 } } }],
    };
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'actions-runners', rules } }, results }],
  };
}
