import { posix } from 'node:path';
import { isReadOnly, mountOver, Placed, realPath, Reports, reportsWith, settingOf } from './containers';
import * as k8s from '../../k8s';
import { DOCKER_SOCKET, DOCKER_STORAGE, RUNNER_HOME, socketsOf, variableIn } from '../../upstream';
import { passes, Report, show } from '../problem';

const NO_DOCKER = 'Docker never answers';
const UNIX = 'unix://';

/** Checks that a pod's Docker daemon can start, and its runner reach it. */
export function checkDockerStarts(runner: Placed | undefined, containers: Placed[], reports: Reports): void {
  const reportIf = reportsWith(reports, NO_DOCKER, `${NO_DOCKER} if its image works like Docker's own`);
  const daemons = containers.filter(isDaemon);
  for (const daemon of daemons) {
    const { container, image } = daemon;
    const isStock = !!image && !container.command?.length;
    const user = settingOf(daemon, 'runAsUser');
    if (!container.image!.includes('rootless')) {
      if (image || !user.isOwn) checkIsRoot(daemon, reportIf(isStock));
    } else if (user.value !== 0) {
      checkRootlessSocket(daemon, reportIf(isStock && !user.isOwn));
    }
    const storage = mountOver(daemon, DOCKER_STORAGE);
    if (storage && isReadOnly(storage) && !container.args?.some((arg) => arg.startsWith('--data-root'))) {
      const fix = 'mount a volume that can be written';
      reportIf(isStock && image === 'dind')(storage.path, 'blocking-mount', "makes Docker's storage read-only", fix);
    }
    if (runner && runner !== daemon && daemons.length === 1) {
      const isShared = passes(reportIf(isStock), (report) => checkSocketShared(runner, daemon, report));
      if (isShared) checkUsualSocket(daemon, reports.warn);
    }
    checkOwnNetwork(daemon, reports.warn);
  }
  if (runner && (daemons.length || variableIn(runner.container, 'DOCKER_HOST'))) {
    checkDockerConfig(runner, reports.warn);
  }
  if (runner && daemons.length === 1) checkBothSized(runner, daemons[0], reports.warn);
}

/** A job's steps run in the runner's container, and the containers that it starts in the daemon's. */
function checkBothSized(runner: Placed, daemon: Placed, warn: Report): void {
  const isSized = ({ requests, limits }: k8s.ResourceRequirements = {}): boolean =>
    !!(requests?.cpu ?? requests?.memory ?? limits?.cpu ?? limits?.memory);
  const [ofRunner, ofDaemon] = [runner, daemon].map(({ container }) => isSized(container.resources));
  if (ofRunner === ofDaemon || isSized(runner.pod.resources)) return;
  const [sized, other, users] = ofRunner
    ? [runner, 'its Docker daemon', 'builds and the containers of jobs']
    : [daemon, 'the runner', "jobs' steps"];
  const fix =
    'set resources for both: on the pool and in ContainerMode.dind(…), or with Helm by writing out the whole pod';
  const consequence = `${users} get the namespace's default size, or no share of the node`;
  warn([...sized.path, 'resources'], 'half-sized', `are set, but ${other} has none`, fix, consequence);
}

function isDaemon({ container: { name, image: given, command, args }, image }: Placed): boolean {
  if (image) return (image === 'dind' || image === 'rootless') && /^-|dockerd/.test(command?.[0] ?? args?.[0] ?? '-');
  return !!given && (name === 'dind' || name === 'docker');
}

function checkIsRoot(daemon: Placed, report: Report): void {
  const user = settingOf(daemon, 'runAsUser');
  const { value, path } = user.value === undefined ? settingOf(daemon, 'runAsNonRoot') : user;
  if (!value) return;
  const message = `(${value}) holds for the Docker daemon ${show(daemon.container.name)}, whose image needs root`;
  report(path, 'docker-user', message, "set it on the runner's container alone, or use rootless Docker and its image");
}

function checkRootlessSocket({ container, path }: Placed, report: Report): void {
  const isHidden = (socket: string): boolean => posix.dirname(fileOf(socket) ?? '') === '/run';
  if (!socketsOf(container)?.every(isHidden)) return;
  const message = `(${show(container.image)}) has a /run of its own, in which the runner cannot see the socket`;
  const fix = 'use ContainerMode.dind({ rootless: true }), or the plain image';
  report([...path, 'image'], 'docker-socket', message, fix);
}

function checkSocketShared(runner: Placed, daemon: Placed, report: Report): void {
  const host = variableIn(runner.container, 'DOCKER_HOST')?.value;
  const wanted = host && !host.includes('$(') && fileOf(host);
  const served = socketsOf(daemon.container)?.map(fileOf);
  if (!wanted || !served || mountOver(runner, wanted)?.volume?.hostPath) return;
  const place = placeInVolume(runner, wanted);
  if (place && served.some((file) => file && placeInVolume(daemon, file) === place)) return;
  const message = `has DOCKER_HOST ${show(host)}, where no volume shows it a socket of ${show(daemon.container.name)}`;
  report(runner.path, 'docker-socket', message, "make DOCKER_HOST, the daemon's --host and their mounts agree");
}

/** The runner mounts the usual socket into each job's container, and the daemon looks that path up in its own files. */
function checkUsualSocket({ container, path }: Placed, warn: Report): void {
  const sockets = socketsOf(container);
  if (
    !sockets ||
    container.image!.includes('rootless') ||
    sockets.some((one) => fileOf(one) === fileOf(DOCKER_SOCKET))
  ) {
    return;
  }
  const consequence = "docker commands in a job's container find no daemon";
  warn([...path, 'args'], 'docker-socket', `lack ${DOCKER_SOCKET}`, `add --host=${DOCKER_SOCKET}`, consequence);
}

function checkOwnNetwork({ container: { args = [] }, pod }: Placed, warn: Report): void {
  if (!pod.hostNetwork || args.includes('--bridge=none')) return;
  const consequence = 'the daemons on one node fight over its docker0 bridge and iptables rules';
  warn(
    ['hostNetwork'],
    'docker-host-network',
    "(true) puts the Docker daemon on the node's network",
    'remove it',
    consequence,
  );
}

/** If only config.json is mounted, its folder belongs to root, and the runner cannot write there either. */
function checkDockerConfig(runner: Placed, warn: Report): void {
  if (['DOCKER_CONFIG', 'BUILDX_CONFIG'].some((name) => variableIn(runner.container, name))) return;
  const folder = `${RUNNER_HOME}/.docker`;
  const mount = mountOver(runner, `${folder}/config.json`);
  if (!mount || !mount.folder.startsWith(folder) || !isReadOnly(mount)) return;
  const over = mountOver(runner, folder);
  const canBuild = over && !isReadOnly(over);
  const consequence = `docker login cannot save${canBuild ? '' : ', and docker build cannot make its buildx folder'}`;
  const fix = 'mount it elsewhere, and copy it there before the job';
  warn(mount.path, 'blocking-mount', `keeps Docker from writing to ${folder}`, fix, consequence);
}

function placeInVolume(placed: Placed, file: string): string | undefined {
  const mount = mountOver(placed, file);
  return mount && posix.join(mount.given.name, mount.given.subPath ?? '', file.slice(mount.folder.length));
}

function fileOf(socket: string): string | undefined {
  return socket.startsWith(UNIX) ? realPath(socket.slice(UNIX.length)) : undefined;
}

/** For a pool that can have more than one runner. */
export function checkDockerStorage({ mounts }: Placed, warn: Report): void {
  const mount = mounts.find(({ folder }) => folder === DOCKER_STORAGE);
  const volume = mount?.volume;
  if (!volume || mount.given.subPathExpr || !(volume.persistentVolumeClaim || volume.hostPath || volume.nfs)) return;
  const fix = 'give each runner a volume of its own, such as an ephemeral one';
  const consequence = 'daemons that run at once refuse to start, or corrupt it';
  warn(mount.path, 'shared-docker-storage', "is Docker's storage for all of the pool's runners", fix, consequence);
}
