import { dindStartOf } from './dind-start';
import { Pool, RUNNER } from './pool';
import * as k8s from '../../../k8s';
import { DOCKER_SOCKET, socketsOf, WORK_FOLDER } from '../../../upstream';
import { containersOf } from '../../../validation/pod-rules';
import {
  daemonChanges,
  daemonFlags,
  daemonImageOf,
  EXTERNALS_MOUNT,
  ROOTLESS_SOCKET,
  runnerUserOf,
} from '../../common/docker-daemon';
import { PodTemplate } from '../../common/pod-template';
import { proxyEnv } from '../../common/proxy';

export const DIND = 'dind';
export const WORK_MOUNT = { name: 'work', mountPath: WORK_FOLDER };

const SOCKET_MOUNT = { name: 'dind-sock', mountPath: '/var/run' };
const NAMES = { container: DIND, workVolume: WORK_MOUNT.name, socketVolume: SOCKET_MOUNT.name };
/** The runner image's `docker` group. */
const SOCKET_GROUP = '123';

/** A Docker daemon beside the runner. */
export function dindOf(pool: Pool): { templates: (PodTemplate | undefined)[]; lines: string[] } {
  const runner = {
    name: RUNNER,
    env: [
      { name: 'DOCKER_HOST', value: DOCKER_SOCKET },
      { name: 'RUNNER_WAIT_FOR_DOCKER_IN_SECONDS', value: '120' },
    ],
    volumeMounts: [WORK_MOUNT, SOCKET_MOUNT],
  };
  const volumes = [SOCKET_MOUNT, EXTERNALS_MOUNT, WORK_MOUNT].map(({ name }) => ({ name, emptyDir: {} }));
  const { template, lines } = dindStartOf(pool, daemon(pool), NAMES);
  const changes = daemonChanges(pool.modeOptions, NAMES, runnerUserOf(pool.template));
  return { templates: [template, { spec: { containers: [runner], volumes } }, changes], lines };
}

function daemon({ modeOptions: options, fleet, proxy, template }: Pool): k8s.Container {
  // Where the user's arguments move the socket, the docker command that asks the daemon has to follow.
  const [given] = containersOf(template.spec!).find(([{ name }]) => name === DIND) ?? [];
  const sockets = (given && socketsOf(given)) ?? [DOCKER_SOCKET];
  const moved = sockets.includes(DOCKER_SOCKET) ? [] : [{ name: 'DOCKER_HOST', value: sockets[0] }];
  return {
    name: DIND,
    image: daemonImageOf(options, fleet.imageRegistry),
    args: [
      'dockerd',
      `--host=${DOCKER_SOCKET}`,
      ...(options.rootless ? [`--host=${ROOTLESS_SOCKET}`] : []),
      '--group=$(DOCKER_GROUP_GID)',
      ...daemonFlags(options),
    ],
    env: [{ name: 'DOCKER_GROUP_GID', value: SOCKET_GROUP }, ...moved, ...(proxy ? proxyEnv(proxy) : [])],
    resources: options.resources,
    securityContext: { privileged: true },
    volumeMounts: [WORK_MOUNT, SOCKET_MOUNT, EXTERNALS_MOUNT],
  };
}
