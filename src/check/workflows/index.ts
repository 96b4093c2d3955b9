import { Candidates, candidatesOf, checkContainers, JobProblem } from './containers';
import { explainUnserved, mayServe, serves, Target, targetOf } from './labels';
import { getOrAdd } from '../../manifests/values';
import { PlacedFinding, Wording } from '../../rules/finding';
import { formatPath } from '../../rules/problem';
import { Reporter } from '../../sources/findings';
import { Job } from '../../sources/workflows/jobs';
import { Pool } from '../pools';

/** Where the jobs with one `runs-on` go. */
interface Route {
  readonly candidates: Candidates;
  readonly unserved?: Wording;
  /** If no pool is known to serve them: those that may, under a name that the files do not show. */
  readonly unnamed: Pool[];
}

/** Checks that each job finds a pool, and that the pool can run it. */
export function checkJobs(jobs: Job[], pools: Pool[], findings: PlacedFinding[]): void {
  const targets = pools.map(targetOf);
  const routes = new Map<string, Route>();
  const reported = new Set<string>();

  // What a job gets wrong by itself is reported there, and not again at each call.
  for (const job of [...jobs.filter(({ caller }) => !caller), ...jobs.filter(({ caller }) => caller)]) {
    const key = JSON.stringify([job.labels, job.group]);
    const { candidates, unserved } = getOrAdd(routes, key, () => routeOf(job, targets));
    const problems: JobProblem[] = unserved
      ? [{ path: ['runs-on'], wording: unserved, isCertain: unserved.code !== 'runs-on-unknown' }]
      : checkContainers(job, candidates);
    for (const problem of problems) report(job, problem, reported, findings);
  }
  reportUnnamed([...new Set([...routes.values()].flatMap(({ unnamed }) => unnamed))]);
}

function routeOf(job: Job, targets: Target[]): Route {
  const those = (test: typeof serves): Pool[] => targets.filter((one) => test(one, job)).map(({ pool }) => pool);
  const serving = those(serves);
  const unserved = serving.length ? undefined : explainUnserved(job, targets);
  const unnamed = unserved?.code === 'runs-on-unknown' ? those(mayServe) : [];
  return { candidates: candidatesOf(serving), unserved: unnamed.length ? undefined : unserved, unnamed };
}

function report({ source, caller }: Job, problem: JobProblem, reported: Set<string>, findings: PlacedFinding[]): void {
  const { path, wording, isCertain } = problem;
  const place = source.locate(path);
  const where = `${formatPath(place.path)} in ${place.file}:${place.line}`;
  const key = `${where} ${wording.message}`;
  if (reported.has(key)) return;
  if (!caller) reported.add(key);
  // Not `error`, which takes `${{ }}` for a marker and lets only one label of a matrix be wrong.
  const message = caller ? `calls a job for which ${where} ${wording.message}` : wording.message;
  new Reporter(findings, caller ?? source).add(isCertain ? 'error' : 'warning', caller ? ['uses'] : path, {
    ...wording,
    message,
  });
}

function reportUnnamed([first, ...others]: Pool[]): void {
  first?.reporter.on(first.origin).warning([], {
    code: 'unnamed-pool',
    message: `the files do not show the runs-on name of this pool${others.length ? `, or of ${others.length} more` : ''}`,
    consequence: 'jobs with unknown labels are taken to run there, and are not checked',
    fix: 'write it out, for a scale set in runnerScaleSetName',
  });
}
