// The controller knows no container modes. The chart and the constructs expand them into the runner's pod.
import { posix } from 'node:path';
import { HOOK_VARIABLE } from './programs';
import * as k8s from '../../k8s';
import { DIND_IMAGE, DOCKER_SOCKET, RUNNER_HOME, WORK_FOLDER } from '../images';
import { allContainers, EXTERNALS_MOUNT, externalsCopier, named, variableIn } from '../pods';

/** What the chart adds to a runner's pod. The user's own variables, mounts and work volume come first. */
export interface Additions {
  readonly env: k8s.EnvVar[];
  readonly volumeMounts: k8s.VolumeMount[];
  readonly volumes: k8s.Volume[];
  readonly initContainers: k8s.Container[];
}

/** The name by which a job pod's template means the job's own container. */
export const JOB_CONTAINER = '$job';
export const TLS_VOLUME = 'github-server-tls-cert';
export const WORK_MOUNT = { name: 'work', mountPath: WORK_FOLDER };
export const SOCKET_MOUNT = { name: 'dind-sock', mountPath: '/var/run' };
/** Volumes that the container hook adds to each job's pod. */
export const HOOK_VOLUMES = { kubernetes: ['work'], 'kubernetes-novolume': ['work', 'externals', 'github'] };
/** The init container that the hook adds where there is no volume. It states no resources. */
export const HOOK_INIT_CONTAINER = 'fs-init';
/** A folder that any user of a job's container can write to. The runner asks for such a home, and the hooks drop that. */
export const JOB_HOMES = { kubernetes: '/github/home', 'kubernetes-novolume': '/github' };
export const REQUIRE_CONTAINER_VARIABLE = 'ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER';
const NOTHING: Additions = { env: [], volumeMounts: [], volumes: [], initContainers: [] };

export const DIND = {
  name: 'dind',
  image: DIND_IMAGE,
  args: ['dockerd', `--host=${DOCKER_SOCKET}`, '--group=$(DOCKER_GROUP_GID)'],
  // The runner image's `docker` group.
  env: [{ name: 'DOCKER_GROUP_GID', value: '123' }],
  securityContext: { privileged: true },
  volumeMounts: [WORK_MOUNT, SOCKET_MOUNT, EXTERNALS_MOUNT],
};
/** What makes the chart's daemon a native sidecar. */
export const AS_SIDECAR = {
  restartPolicy: 'Always',
  startupProbe: {
    exec: { command: ['docker', 'info'] },
    initialDelaySeconds: 0,
    failureThreshold: 24,
    periodSeconds: 5,
  },
};

export function modeAdditions(mode: string | undefined, image: string, claim: object = {}): Additions {
  if (mode === 'dind') {
    return {
      env: [
        { name: 'DOCKER_HOST', value: DOCKER_SOCKET },
        { name: 'RUNNER_WAIT_FOR_DOCKER_IN_SECONDS', value: '120' },
      ],
      volumeMounts: [WORK_MOUNT, SOCKET_MOUNT],
      volumes: [SOCKET_MOUNT, EXTERNALS_MOUNT, WORK_MOUNT].map(({ name }) => ({ name, emptyDir: {} })),
      initContainers: [externalsCopier(image), { ...DIND, ...AS_SIDECAR }],
    };
  }
  if (mode === 'kubernetes') {
    const volumes = [{ name: WORK_MOUNT.name, ephemeral: { volumeClaimTemplate: { spec: claim } } }];
    return { ...NOTHING, env: hookEnv('k8s'), volumeMounts: [WORK_MOUNT], volumes };
  }
  if (mode !== 'kubernetes-novolume') return NOTHING;
  return { ...NOTHING, env: [...hookEnv('k8s-novolume'), { name: 'ACTIONS_RUNNER_IMAGE', value: image }] };
}

/** A container as the chart renders it, but with the chart's mounts last. Only the runner gets any. */
export function withAddedMounts(container: k8s.Container, { volumeMounts }: Additions): k8s.Container {
  if (container.name !== 'runner') return container;
  const own = container.volumeMounts ?? [];
  return { ...container, volumeMounts: [...own, ...volumeMounts.filter(({ name }) => !named(own, name))] };
}

function hookEnv(folder: string): k8s.EnvVar[] {
  return [
    { name: HOOK_VARIABLE, value: `${RUNNER_HOME}/${folder}/index.js` },
    { name: 'ACTIONS_RUNNER_POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
    { name: REQUIRE_CONTAINER_VARIABLE, value: 'true' },
  ];
}

/** Which mode has been expanded into a pod. */
export function containerModeOf(pod: Partial<k8s.PodSpec> | undefined): string {
  const containers = allContainers(pod);
  const hook = containers.map(({ env }) => named(env, HOOK_VARIABLE)).find(Boolean);
  if (hook) return hook.value?.includes('novolume') ? 'kubernetes-novolume' : 'kubernetes';
  return named(containers, DIND.name) ? 'dind' : 'none';
}

/** Whether a runner fails the jobs that name no container. */
export function requiresJobContainer(runner: k8s.Container | undefined): boolean {
  return /^(true|1)$/i.test(variableIn(runner, REQUIRE_CONTAINER_VARIABLE)?.value ?? '');
}

/** `tls` is the chart's `githubServerTLS`. */
export function tlsAdditions(tls: any): Additions {
  const { name, key } = tls?.certificateFrom?.configMapKeyRef ?? {};
  if (!tls?.runnerMountPath || !key) return NOTHING;
  const mountPath = posix.join(tls.runnerMountPath, key);
  return {
    ...NOTHING,
    env: [
      { name: 'NODE_EXTRA_CA_CERTS', value: mountPath },
      { name: 'RUNNER_UPDATE_CA_CERTS', value: '1' },
    ],
    volumeMounts: [{ name: TLS_VOLUME, mountPath, subPath: key }],
    volumes: [{ name: TLS_VOLUME, configMap: { name, items: [{ key, path: key }] } }],
  };
}
