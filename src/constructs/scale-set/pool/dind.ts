import { dindStartOf } from './dind-start';
import { Pool, RUNNER } from './pool';
import { bundleOf, trustInContainers } from './trust';
import * as k8s from '../../../k8s';
import { allContainers, DOCKER_SOCKET, named, socketsOf } from '../../../upstream';
import { DIND, WORK_MOUNT, SOCKET_MOUNT, modeAdditions } from '../../../upstream/scale-set';
import { dockerClientTemplate } from '../../common/docker-client';
import { daemonChanges, daemonFlags, daemonImageOf, ROOTLESS_SOCKET, runnerUserOf } from '../../common/docker-daemon';
import { daemonOptionsOf } from '../../common/mirrors';
import { PodTemplate } from '../../common/pod-template';
import { proxyEnv } from '../../common/proxy';

const NAMES = { container: DIND.name, workVolume: WORK_MOUNT.name, socketVolume: SOCKET_MOUNT.name };

/** A Docker daemon beside the runner. */
export function dindOf(pool: Pool): { templates: (PodTemplate | undefined)[]; lines: string[] } {
  const { env, volumeMounts, volumes } = modeAdditions('dind', pool.image);
  const wiring = { spec: { containers: [{ name: RUNNER, env, volumeMounts }], volumes } };
  const { template, lines, copiesExternals } = dindStartOf(pool, daemon(pool), NAMES);
  const changes = daemonChanges(pool.modeOptions, NAMES, runnerUserOf(pool.template));
  const trust = { containerFlags: trustInContainers(pool), caFile: bundleOf(pool) };
  const client = dockerClientTemplate(pool, { copiesExternals, ...trust });
  return { templates: [template, wiring, changes, client], lines };
}

function daemon(pool: Pool): k8s.Container {
  const { fleet, jobProxy, template } = pool;
  const options = daemonOptionsOf(pool);
  // Where the user's arguments move the socket, the docker command that asks the daemon has to follow.
  const given = named(allContainers(template.spec), DIND.name);
  const sockets = (given && socketsOf(given)) ?? [DOCKER_SOCKET];
  const moved = sockets.includes(DOCKER_SOCKET) ? [] : [{ name: 'DOCKER_HOST', value: sockets[0] }];
  const [program, host, group] = DIND.args;
  return {
    ...DIND,
    image: daemonImageOf(options, fleet.imageRegistry),
    args: [program, host, ...(options.rootless ? [`--host=${ROOTLESS_SOCKET}`] : []), group, ...daemonFlags(options)],
    env: [...DIND.env, ...moved, ...(jobProxy ? proxyEnv(jobProxy) : [])],
    resources: options.resources,
  };
}
