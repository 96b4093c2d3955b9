import { keysOf, pathOf, pathOfText, valueAt, Where } from './data';
import { markerIn } from './markers';
import { partOf, Source } from './source';
import { isMapping } from '../manifests/values';
import { Place, PlacedFinding, Severity, Wording } from '../rules/finding';
import { formatPath, Report, show } from '../rules/problem';
import { isNamedCredential } from '../rules/redact';

export interface ReporterOptions {
  /** Whether a GitOps tool may replace markers before anything reads the values. */
  readonly substitutes?: boolean;
  /** Whether the inputs hold all the values that there are. */
  readonly isComplete?: boolean;
  /** Whether another finding already says that some of them are not seen. */
  readonly isPartial?: boolean;
}

/** Records findings at paths in one source. */
export class Reporter {
  constructor(
    private readonly findings: PlacedFinding[],
    private readonly source: Source,
    private readonly options: ReporterOptions = {},
    /** The paths that have an error, and whether `import` repairs it. */
    private readonly failed = new Map<string, boolean>(),
  ) {}

  public get isFound(): boolean {
    return !!this.source.isFound;
  }

  public get secrets(): ReadonlySet<string> {
    return this.source.secrets ?? new Set();
  }

  /** A reporter for another source, into the same list. */
  public on(source: Source, options = this.options): Reporter {
    return new Reporter(this.findings, source, options);
  }

  /** The same reporter, for a source that has taken in the values of a Secret. */
  public withSecrets(secrets: ReadonlySet<string>): Reporter {
    return new Reporter(this.findings, { ...this.source, secrets }, this.options, this.failed);
  }

  public within(where: Where): Reporter {
    return new Reporter(this.findings, partOf(this.source, ...pathOf(where)), this.options, this.failed);
  }

  /** Only the first error at a path counts, since later ones follow from it, unless it has a repair and they have none. */
  public error(where: Where, wording: Wording): void {
    const key = this.keyOf(where);
    if (this.failed.has(key) && (wording.repair || !this.failed.get(key))) return;
    this.failed.set(key, !!wording.repair);
    const value = valueAt(this.source.value, where);
    // In a template, of two fields that exclude each other one may come out empty.
    const suspects = wording.code === 'conflict' && this.isFound && isMapping(value) ? Object.values(value) : [value];
    const marker = wording.code === 'unknown-field' ? undefined : suspects.map(markerIn).find(Boolean);
    if (!marker) return this.add('error', where, wording, !wording.repair);
    const [severity, consequence] =
      this.options.substitutes || this.isFound
        ? (['warning', 'it cannot be checked before it is substituted'] as const)
        : (['error', `as it stands, ${wording.consequence}`] as const);
    this.add(severity, where, unresolved(marker.shown, consequence), true);
  }

  public warning(where: Where, wording: Wording): void {
    this.add('warning', where, wording, false);
  }

  /** The source may be right, but nothing can be said of it or made from it. */
  public unread(wording: Wording): void {
    this.add('warning', [], wording, true);
  }

  /** Something is missing that `--set` or a file which is not among the inputs may give. */
  public gap(where: Where, wording: Wording): void {
    if (this.options.isComplete) return this.error(where, wording);
    if (this.hasFailed(where)) return;
    const consequence = `unless it is given elsewhere, ${wording.consequence}`;
    this.add('warning', where, { ...wording, consequence, isSymptom: this.options.isPartial }, !wording.repair);
  }

  /** An error that knows no path in the source. It is put where the source has one of the refused texts, if anywhere. */
  public refusal(wording: Wording, refused: unknown[]): void {
    const path = pathOfText(this.source.value, (text) => refused.includes(text)) ?? [];
    const marker = markerIn(valueAt(this.source.value, path));
    if (marker) return this.add('error', path, unresolved(marker.shown, wording.consequence), true);
    const message = `${path.length ? 'becomes a prop that is refused: ' : ''}${wording.message}`;
    this.add('error', path, { ...wording, message }, true);
  }

  public note(where: Where, message: string, consequence: string, fix = ''): void {
    this.add('note', where, { code: 'not-imported', message, consequence, fix }, false);
  }

  public has(where: Where): boolean {
    return valueAt(this.source.value, where) !== undefined;
  }

  public hasFailed(where: Where): boolean {
    return this.failed.size > 0 && this.failed.has(this.keyOf(where));
  }

  /** For the rules that the constructs use too. `consequence` is for those that have none of their own. */
  public rules(where: Where, consequence: string, severity: 'error' | 'warning' = 'error', repair?: string): Report {
    // A file does not say which feature gates its cluster has.
    return (path, code, message, fix, own = consequence) => {
      const wording = { code, message, consequence: own, fix, repair };
      this[code === 'feature-gate' ? 'warning' : severity]([...pathOf(where), ...path], wording);
    };
  }

  public locate(where: Where): Place {
    return this.source.locate(pathOf(where));
  }

  /** Records a finding as it is worded. */
  public add(severity: Severity, where: Where, wording: Wording, blocks = false): void {
    const { file, line, path } = this.locate(where);
    const message = this.withoutCredential(where, wording.message);
    this.findings.push({ severity, file, line, path, ...wording, message, blocks });
  }

  private keyOf(where: Where): string {
    return JSON.stringify(keysOf(this.locate(where).path));
  }

  /** A rule sees only the value, and so may quote one that only its name marks as a credential. */
  private withoutCredential(where: Where, message: string): string {
    const keys = keysOf(where);
    const value = valueAt(this.source.value, keys);
    const name = keys.at(-1) === 'value' ? valueAt(this.source.value, [...keys.slice(0, -1), 'name']) : keys.at(-1);
    const isSecret = typeof value === 'string' && (isNamedCredential(String(name), value) || this.secrets.has(value));
    const own = isSecret ? message.replaceAll(show(value), '"***"') : message;
    // A short value may also be an ordinary word of the message, so it is hidden only where it is quoted.
    return [...this.secrets].reduce((rest, secret) => (secret.length < 8 ? rest : rest.replaceAll(secret, '***')), own);
  }
}

export function unresolved(marker: string, consequence: string): Wording {
  const message = `holds the unresolved template or substitution marker ${marker}`;
  return { code: 'unresolved-marker', message, consequence, fix: 'render the file first, or write the value' };
}

/** A finding about a line of a file, and no value in it. An error stops `import`. */
export function atLine(severity: Severity, file: string, line: number, wording: Wording): PlacedFinding {
  return { severity, file, line, path: [], ...wording, blocks: severity === 'error' };
}

/** In the order of their files and lines, without repeats. */
export function inOrder(findings: readonly PlacedFinding[], files: readonly string[]): PlacedFinding[] {
  const rank = new Map(files.map((file, index) => [file, index]));
  const distinct = new Map(
    findings.map((one) => [`${one.file}:${one.line}:${formatPath(one.path)}:${one.message}`, one]),
  );
  return [...distinct.values()].sort((a, b) => rank.get(a.file)! - rank.get(b.file)! || a.line - b.line);
}
