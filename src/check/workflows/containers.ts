import * as k8s from '../../k8s';
import { Wording } from '../../rules/finding';
import { Path, show } from '../../rules/problem';
import { Job } from '../../sources/workflows/jobs';
import { allContainers, runnerOf, variableIn } from '../../upstream';
import { HOOK_VARIABLE, requiresJobContainer } from '../../upstream/scale-set';
import { Pool } from '../pools';

export interface JobProblem {
  /** In the job. */
  readonly path: Path;
  readonly wording: Wording;
  readonly isCertain: boolean;
}

const DAEMON = /dind|docker|podman/;
/** Where a daemon's socket is, or the folder that holds it. */
const SOCKET = /(docker|podman)(\.sock)?\/?$|^(\/var)?\/run\/?$/;

/** The pools that may get a job, with those that cannot run containers and those that require one. */
export type Candidates = Record<'pools' | 'unable' | 'demanding', Pool[]>;

export function candidatesOf(pools: Pool[]): Candidates {
  return { pools, unable: pools.filter((pool) => !runsContainers(pool)), demanding: pools.filter(requiresContainer) };
}

/** Checks a job's containers, or their lack. */
export function checkContainers(job: Job, { pools, unable, demanding }: Candidates): JobProblem[] {
  const isCertain = (failing: Pool[]): boolean =>
    failing.length === pools.length && !failing.some((pool) => pool.isPartial);
  const titleOf = ({ runsOn, name, origin }: Pool): string => `the pool ${show(runsOn?.value ?? name ?? origin.file)}`;
  const failure = (failing: Pool[]): string =>
    `the job fails${failing.length < pools.length ? ' when it lands there' : ''}`;

  const problems = (unable.length ? job.containers : []).map(({ path, isConditional }): JobProblem => {
    const message = `needs Docker or a container mode, which ${titleOf(unable[0])} lacks`;
    const fix = 'give the pool a container mode, such as dind, or use another pool';
    const wording = { code: 'no-container-mode', message, consequence: failure(unable), fix } as const;
    return { path, wording, isCertain: isCertain(unable) && !isConditional };
  });
  if (!job.lacksContainer || !demanding.length) return problems;
  const wording: Wording = {
    code: 'job-container-required',
    message: `leads to ${titleOf(demanding[0])}, which requires a job container`,
    consequence: failure(demanding),
    fix: 'give the job a container, or use another pool',
  };
  return [...problems, { path: ['runs-on'], wording, isCertain: isCertain(demanding) }];
}

/** Pools get their containers in many ways beside a container mode, so any sign of one counts. */
function runsContainers({ template, hasAddedHooks }: Pool): boolean {
  const runner = runnerOf(template.spec);
  const isDaemon = ({ name, image = '', securityContext }: k8s.Container): boolean =>
    !!securityContext?.privileged || DAEMON.test(`${name} ${image.split('/').at(-1)}`);
  return Boolean(
    hasAddedHooks ||
    [HOOK_VARIABLE, 'DOCKER_HOST', 'CONTAINER_HOST'].some((name) => variableIn(runner, name)) ||
    runner?.volumeMounts?.some(({ mountPath }) => SOCKET.test(mountPath)) ||
    allContainers(template.spec).some(isDaemon) ||
    /sysbox/.test(template.spec?.runtimeClassName ?? ''),
  );
}

function requiresContainer({ template, hasAddedHooks }: Pool): boolean {
  return hasAddedHooks || requiresJobContainer(runnerOf(template.spec));
}
