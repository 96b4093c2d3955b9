import { ifChanged, Pod, withContainer, withoutVariables } from './pod';
import * as k8s from '../../k8s';
import { compact, unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { allContainers, DIND_IMAGE, named, ROOTLESS_DIND_IMAGE, variableIn } from '../../upstream';
import { DIND } from '../../upstream/scale-set';

const PROGRAM = /(^|\/)dockerd(-entrypoint\.sh)?$/;

/** What decides where the daemon listens and who may reach it. */
const SOCKET_FLAG = /^(-[HG]|--(host|group|tls\w*)(=|$))/;
export const SOCKET_VARIABLE = /^DOCKER_(HOST|TLS_\w+|CERT_PATH|GROUP_GID)$/;
const SOCKET_FOLDER = /^(\/var)?\/run\/?$/;
const LOCAL_HOST = /^(unix:|tcp:\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0)(:|$))/;

/** The flags of a daemon's container, each joined to its value; `undefined` if it runs another program, such as a shell. */
export function daemonFlags({ command = [], args = [] }: k8s.Container): string[] | undefined {
  const words = [...command, ...args];
  const start = words.findIndex((word) => !PROGRAM.test(word));
  const given = start < 0 ? [] : words.slice(start);
  const isFlag = (word = '-'): boolean => word.startsWith('-');
  if (!isFlag(given[0])) return undefined;
  return given.flatMap((word, index) => {
    if (!isFlag(word)) return [];
    return isFlag(given[index + 1]) ? word : `${word}=${given[index + 1]}`;
  });
}

/** The options of `ContainerMode.dind` for a daemon, without its socket. */
export function dindOptions(daemon: k8s.Container, { keepsMtuFlags = false } = {}): object | undefined {
  const flags = (daemonFlags(daemon) ?? []).filter((flag) => !SOCKET_FLAG.test(flag));
  const valuesOf = (name: string): string[] =>
    flags.filter((flag) => flag.startsWith(`--${name}=`)).map((flag) => flag.slice(name.length + 3));
  const mtu = keepsMtuFlags ? undefined : Number(valuesOf('mtu').at(-1)) || undefined;
  const isSaid = (flag: string): boolean =>
    flag.startsWith('--registry-mirror=') || flag === `--mtu=${mtu}` || flag.endsWith(`.network.driver.mtu=${mtu}`);
  return compact({
    image: unless(daemon.image, DIND_IMAGE, ROOTLESS_DIND_IMAGE),
    rootless: daemon.image?.includes('rootless') || undefined,
    mtu,
    registryMirrors: valuesOf('registry-mirror'),
    extraArgs: flags.filter((flag) => !isSaid(flag)),
    resources: compact(daemon.resources),
  });
}

/**
 * Puts the library's daemon in the place of a pod's `dind` container. The library's pod waits for Docker at its own
 * socket, so whatever would move that, in the daemon or in the runner, is left out and reported.
 */
export function withLibraryDaemon(pod: Pod, reporter: Reporter): [options: object | undefined, Pod] {
  const { containers, volumes } = pod.spec!;
  const daemon = named(allContainers(pod.spec), DIND.name);
  if (!daemon) return [undefined, pod];

  const { name, image, resources, command, args, imagePullPolicy, env, envFrom, volumeMounts = [], ...others } = daemon;
  const [work, socket, externals] = DIND.volumeMounts;
  const hidesSocket = (mount: k8s.VolumeMount): boolean =>
    mount.name === socket.name || SOCKET_FOLDER.test(mount.mountPath);
  const hasWorkFolder = volumeMounts.some(({ mountPath }) => mountPath === work.mountPath);
  const fits = (mount: k8s.VolumeMount): boolean =>
    mount.name === work.name
      ? hasWorkFolder
      : !hidesSocket(mount) && mount.name !== externals.name && !!named(volumes, mount.name);
  const kept = { name, imagePullPolicy, env, envFrom, volumeMounts: volumeMounts.filter(fits) };

  const runner = named(containers, 'runner');
  const isRemote = !LOCAL_HOST.test(variableIn(runner, 'DOCKER_HOST')?.value ?? 'unix:');
  const rewire = (own: k8s.Container): k8s.Container => ({
    ...withoutVariables(own, SOCKET_VARIABLE),
    volumeMounts: own.volumeMounts?.filter((mount) => !hidesSocket(mount)),
  });
  const wiringOf = (own?: k8s.Container, isLost = hidesSocket): string[] => [
    ...(own?.env ?? []).map((variable) => variable.name).filter((one) => SOCKET_VARIABLE.test(one)),
    ...(own?.volumeMounts ?? []).filter(isLost).map(({ mountPath }) => `the mount at ${mountPath}`),
  ];
  const flags = daemonFlags(daemon);
  const lost = [
    ...(flags?.filter((flag) => SOCKET_FLAG.test(flag) && !DIND.args.includes(flag)) ?? ['the command']),
    ...Object.keys(compact(others) ?? {}),
    ...wiringOf(daemon, (mount) => !fits(mount)),
    ...(isRemote ? [] : wiringOf(runner)),
  ];
  if (lost.length) {
    const consequence = `the app uses the library's socket, and leaves out ${[...new Set(lost)].join(', ')}`;
    reporter.note([], 'sets Docker up in a way of its own', consequence);
  }
  const rest = withContainer(pod, name, () => ifChanged(withoutVariables(kept, SOCKET_VARIABLE)));
  return [dindOptions(daemon), isRemote ? rest : withContainer(rest, 'runner', rewire)];
}
