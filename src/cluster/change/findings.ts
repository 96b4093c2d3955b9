import { firstOf } from '../../fleet/collections';
import { identityOf } from '../../fleet/objects';
import { isError } from '../../rules/change';
import { Code } from '../../rules/codes';
import { Finding } from '../../rules/finding';
import { redact } from '../../rules/redact';

/** What the user has accepted of a change. */
export interface Acceptance {
  /** Codes whose findings do not stop it. */
  readonly allow?: readonly Code[];
  /** Whether to take over what is someone else's. */
  readonly adopt?: boolean;
}

const FINDINGS_SHOWN = 20;

/** Turns the errors that the user has accepted into warnings. */
export function accepting({ allow = [], adopt }: Acceptance, findings: readonly Finding[]): Finding[] {
  const taken = adopt ? findings.filter(({ code }) => code === 'owned-elsewhere') : [];
  const adopted = new Set(taken.flatMap(({ objects = [] }) => objects.map(identityOf)));
  // Another team's scale set has another scope, so adopting it is also an edit of its `github`.
  const isAdopted = (finding: Finding): boolean =>
    taken.includes(finding) || (finding.code === 'scale-set-edited' && adopted.has(identityOf(finding.objects![0])));
  return findings.map((finding) => {
    const flag = allow.includes(finding.code) ? '--allow accepts it.' : isAdopted(finding) && '--adopt takes it over.';
    return flag && isError(finding) ? { ...finding, severity: 'warning', fix: flag, commands: undefined } : finding;
  });
}

export function problemOf({ subject, message }: Finding): string {
  return redact(subject ? `${subject}: ${message}` : message);
}

export function remedyOf({ fix, commands = [] }: Finding): string {
  return redact(commands.length ? `${fix.replace(/\.$/, ':')} ${commands.join(' && ')}` : fix);
}

export function lineOf(finding: Finding): string {
  return `[${finding.code}] ${problemOf(finding)} ${remedyOf(finding)}`.trimEnd();
}

/** Throws every error among the findings, as one. */
export function refuseOnErrors(findings: readonly Finding[], outcome: string): void {
  const errors = findings.filter(isError);
  if (!errors.length) return;
  throw new Error([`${outcome}, because:`, ...firstOf(errors.map(lineOf), FINDINGS_SHOWN)].join('\n  - '));
}
