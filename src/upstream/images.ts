import * as k8s from '../k8s';

/** GitHub refuses a runner that is a few weeks old, so this is not pinned. */
export const GITHUB_RUNNER_IMAGE = 'ghcr.io/actions/actions-runner:latest';

/** The Docker daemon that runs beside a runner of any of the controllers. */
export const DIND_IMAGE = 'docker:dind';
export const ROOTLESS_DIND_IMAGE = 'docker:dind-rootless';
/** The account to which the rootless image gives subordinate ids. */
export const ROOTLESS_ACCOUNT = 'rootless';
export const DOCKER_STORAGE = '/var/lib/docker';
export const DOCKER_SOCKET = 'unix:///var/run/docker.sock';

/** The daemon of a BuildCache. */
export const BUILDKIT_IMAGE = 'moby/buildkit:v0.32.2-rootless';

/** The user of GitHub's and garo's runner images. It has a name there, which the kubelet cannot tell from root. */
export const RUNNER_USER = 1001;
export const RUNNER_HOME = '/home/runner';
export const WORK_FOLDER = `${RUNNER_HOME}/_work`;
/** The runner's builds of Node, which it mounts by this path in a job's containers. */
export const EXTERNALS_FOLDER = `${RUNNER_HOME}/externals`;

/** The images of which we know the inside, under any tag and in any registry that keeps their names. */
const KNOWN_IMAGES = {
  github: /(^|\/)actions\/actions-runner([:@]|$)/,
  legacy: /(^|\/)(summerwind|actions-runner-controller)\/actions-runner([:@]|$)/,
  garo: /(^|\/)evryfs\/github-actions-runner([:@]|$)/,
  rootless: /(^|\/)docker:([\w.-]+-)?dind-rootless(@|$)/,
  dind: /(^|\/)docker:([\w.-]+-)?dind(-alpine[\d.]+)?(@|$)/,
};

export type KnownImage = keyof typeof KNOWN_IMAGES;

export function knownImageOf(image = ''): KnownImage | undefined {
  return (Object.keys(KNOWN_IMAGES) as KnownImage[]).find((name) => KNOWN_IMAGES[name].test(image));
}

/**
 * github.com registers no runner before the first of these. It gives no job to one that has been out of date for 30 days,
 * as all before the second have been since August 2026.
 */
export const OLDEST_RUNNER = { registering: '2.329.0', takingJobs: '2.336.0' };

/** The runner's release, where an image's tag starts with one. A tag of your own counts only if it cannot be much else. */
export function runnerVersionOf(image = ''): string | undefined {
  const version = /:v?(2\.[2-9]\d\d\.\d+)(?:[-_][\w.-]*)?(?:@|$)/.exec(image)?.[1];
  return /runner/.test(image) ? version : undefined;
}

/** The legacy images' user has had two numbers, so theirs is not certain. */
export function numericUserOf(image: string | undefined): number | undefined {
  const known = knownImageOf(image);
  return known === 'github' || known === 'garo' ? RUNNER_USER : undefined;
}

/** Where a container's `dockerd` listens, if its arguments say so in full. Given flags alone, the image adds more. */
export function socketsOf({ command = [], args = [] }: k8s.Container): string[] | undefined {
  const words = [...command, ...args];
  const sockets = words.flatMap((word, index) =>
    /^(-H|--host)$/.test(words[index - 1]) ? word : (/^(?:-H=?|--host=)(.+)/.exec(word)?.[1] ?? []),
  );
  return words[0] === 'dockerd' && sockets.length && !sockets.join().includes('$(') ? sockets : undefined;
}
