import * as k8s from '../../k8s';
import { Wording } from '../../rules/finding';
import { Path, show } from '../../rules/problem';
import { Job } from '../../sources/workflows/jobs';
import { allContainers, knownImageOf, runnerOf, variableIn } from '../../upstream';
import { HOOK_TEMPLATE, HOOK_VARIABLE, requiresJobContainer } from '../../upstream/scale-set';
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

/** The pools that may get a job, with those that cannot run containers, that require one, and that have no Docker. */
export type Candidates = Record<'pools' | 'unable' | 'demanding' | 'daemonless', Pool[]>;

export function candidatesOf(pools: Pool[]): Candidates {
  const unable = pools.filter((pool) => !hasHooks(pool) && !mayHaveDaemon(pool));
  return { pools, unable, demanding: pools.filter(requiresContainer), daemonless: pools.filter(lacksDaemon) };
}

/** Checks a job's containers, or their lack. */
export function checkContainers(job: Job, { pools, unable, demanding, daemonless }: Candidates): JobProblem[] {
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
  if (!job.lacksContainer || !demanding.length) {
    const builderless = daemonless.filter((pool) => !hasVariable(pool, 'BUILDX_BUILDER', 'BUILDKIT_HOST'));
    const isBuild = !!job.docker.build && builderless.length > 0;
    const [use, failing] = isBuild ? [job.docker.build, builderless] : [job.docker.daemon, daemonless];
    if (problems.length || !use || !failing.length) return problems;
    const message = `needs a Docker daemon${isBuild ? ' or a builder' : ''}, which ${titleOf(failing[0])} lacks`;
    const fix = `give the pool the container mode dind${isBuild ? ', or give the job a remote builder' : ''}`;
    const wording = { code: 'no-container-mode', message, consequence: failure(failing), fix } as const;
    return [{ path: use.path, wording, isCertain: isCertain(failing) && !use.isConditional }];
  }
  const wording: Wording = {
    code: 'job-container-required',
    message: `leads to ${titleOf(demanding[0])}, which requires a job container`,
    consequence: failure(demanding),
    fix: 'give the job a container, or use another pool',
  };
  return [...problems, { path: ['runs-on'], wording, isCertain: isCertain(demanding) }];
}

function hasVariable({ template }: Pool, ...names: string[]): boolean {
  return names.some((name) => variableIn(runnerOf(template.spec), name));
}

function hasHooks(pool: Pool): boolean {
  return pool.hasAddedHooks || hasVariable(pool, HOOK_VARIABLE);
}

/** Another image may start a daemon of its own, and so may a job pod's template or a hook that runs before the job. */
function lacksDaemon(pool: Pool): boolean {
  const { image, envFrom } = runnerOf(pool.template.spec) ?? {};
  const isKnown = !image || ['github', 'legacy'].includes(knownImageOf(image)!);
  return (
    isKnown &&
    !envFrom?.length &&
    !mayHaveDaemon(pool) &&
    !hasVariable(pool, HOOK_TEMPLATE, 'ACTIONS_RUNNER_HOOK_JOB_STARTED')
  );
}

/** Pools get a daemon in many ways beside a container mode, so any sign of one counts. */
function mayHaveDaemon(pool: Pool): boolean {
  const { template } = pool;
  const runner = runnerOf(template.spec);
  const isDaemon = ({ name, image = '', securityContext }: k8s.Container): boolean =>
    !!securityContext?.privileged || DAEMON.test(`${name} ${image.split('/').at(-1)}`);
  return Boolean(
    hasVariable(pool, 'DOCKER_HOST', 'CONTAINER_HOST') ||
    runner?.volumeMounts?.some(({ mountPath }) => SOCKET.test(mountPath)) ||
    allContainers(template.spec).some(isDaemon) ||
    /sysbox/.test(template.spec?.runtimeClassName ?? ''),
  );
}

function requiresContainer({ template, hasAddedHooks }: Pool): boolean {
  return hasAddedHooks || requiresJobContainer(runnerOf(template.spec));
}
