/** What a check before applying found. Any problem stops the run before its first change. */
export interface Verdict {
  readonly problems: string[];
  readonly warnings: string[];
}

const PROBLEMS_SHOWN = 20;

export function refusedFor(problems: readonly string[], outcome = 'nothing was changed'): Error {
  const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
  return new Error([`${outcome}, because:`, ...problems.slice(0, PROBLEMS_SHOWN), ...more].join('\n  - '));
}
