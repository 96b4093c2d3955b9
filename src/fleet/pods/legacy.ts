// The pod that the legacy controller makes: `newPod` and `newRunnerPodWithContainerMode` of 0.27.6. The variables and
// mounts that it adds to the containers are left out, and so is its order of containers.
import type { RunnerConfig, RunnerSetSpec, RunnerSpec } from '../../apis/legacy';
import type { Container, PodSpec } from '../../k8s';
import { DIND_IMAGE, named } from '../../upstream';
import { DEFAULT_WORK_DIR, FLAGS, hasDockerSidecar, RUNNER_IMAGE } from '../../upstream/legacy';
import { Controller, flag } from '../controllers';
import { nameLabelOf, RUNNER, RUNNER_SET } from '../kinds';
import { isA, KubeObject, Template } from '../objects';

/** The fields of a Runner that the controller copies to its pod as they are. */
const POD_FIELDS = new Set([
  ...['affinity', 'automountServiceAccountToken', 'dnsConfig', 'dnsPolicy', 'enableServiceLinks', 'hostAliases'],
  ...['imagePullSecrets', 'initContainers', 'nodeSelector', 'priorityClassName', 'runtimeClassName', 'securityContext'],
  ...['serviceAccountName', 'terminationGracePeriodSeconds', 'tolerations', 'topologySpreadConstraints', 'volumes'],
  'ephemeralContainers',
]);

/** The fields of a RunnerSpec that stand for fields of its two special containers. */
export const SHORTHANDS = {
  runner: {
    env: 'env',
    envFrom: 'envFrom',
    imagePullPolicy: 'imagePullPolicy',
    resources: 'resources',
    volumeMounts: 'volumeMounts',
  },
  docker: { env: 'dockerEnv', resources: 'dockerdContainerResources', volumeMounts: 'dockerVolumeMounts' },
} as const;

/** The images that a controller gives the pools that name none. */
export interface DefaultImages {
  readonly runner?: string;
  readonly docker?: string;
}

/** It lacks the label on which the controller's webhook would ask GitHub for a registration token. */
export function legacyPod(pool: KubeObject, controller?: Controller): Template | undefined {
  const template = isA(pool, RUNNER)
    ? { metadata: { labels: pool.metadata.labels }, spec: pool.spec }
    : pool.spec.template;
  const isSet = isA(pool, RUNNER_SET);
  const config = isSet ? pool.spec : template?.spec;
  if (!config) return undefined;
  const images = controller && {
    runner: flag(controller.container, FLAGS.runnerImage),
    docker: flag(controller.container, FLAGS.dockerImage),
  };
  const claims = (pool.spec.volumeClaimTemplates ?? []).flatMap(({ metadata }: KubeObject) => metadata?.name ?? []);
  return {
    metadata: {
      ...template?.metadata,
      labels: { ...template?.metadata?.labels, [nameLabelOf(pool)]: pool.metadata.name },
    },
    spec: {
      ...completeLegacyPod(isSet ? podOfSet(config) : podOfRunner(config), config, images, claims),
      ...(isSet && config.containerMode === 'kubernetes' && { serviceAccountName: config.serviceAccountName }),
    },
  };
}

/** The listed containers, and after them those that the controller adds, still empty. */
export function mainContainersOf(listed: Container[] = [], config: RunnerConfig): Container[] {
  const implied = ['runner', ...(hasDockerSidecar(config) ? ['docker'] : [])];
  return [...listed, ...implied.filter((name) => !named(listed, name)).map((name) => ({ name }))];
}

/** The pod that a RunnerSet states. */
export function podOfSet(spec: RunnerSetSpec): PodSpec {
  return { ...spec.template?.spec, containers: mainContainersOf(spec.template?.spec?.containers, spec) };
}

/** The pod that a Runner's spec states. A shorthand counts where its container leaves that field empty. */
export function podOfRunner(spec: RunnerSpec): PodSpec {
  const containers = mainContainersOf(spec.containers, spec).map((container) => {
    const filled: Record<string, any> = { ...container };
    for (const [field, key] of Object.entries(shorthandsOf(container))) {
      const [own, short]: any[] = [filled[field], spec[key]];
      if (short === undefined) continue;
      if (isEmpty(own)) filled[field] = short;
      // Requests and limits give way separately, and the runner gets both lists of mounts.
      else if (field === 'resources') filled[field] = { ...short, ...withoutEmpty(own) };
      else if (field === 'volumeMounts' && container.name === 'runner') filled[field] = [...own, ...short];
    }
    return filled as Container;
  });
  const fields = Object.fromEntries(Object.entries(spec).filter(([field]) => POD_FIELDS.has(field)));
  return { ...fields, containers: [...containers, ...(spec.sidecarContainers ?? [])] };
}

export function shorthandsOf({ name }: Container): Record<string, keyof RunnerSpec> {
  return name === 'runner' || name === 'docker' ? SHORTHANDS[name] : {};
}

/** As Go sees a field that is unset. */
export function isEmpty(value: unknown): boolean {
  return !value || !Object.keys(value).length;
}

function withoutEmpty(value: object): object {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => !isEmpty(field)));
}

/** A size limit of zero leaves out the volume at `/runner`. */
export function hasRunnerVolume({ volumeSizeLimit }: RunnerConfig): boolean {
  return parseFloat(String(volumeSizeLimit ?? 1)) !== 0;
}

/** The volumes that the controller adds, each with where it mounts it in the runner and the Docker sidecar. */
export function controllerVolumes(config: RunnerConfig): Record<string, string> {
  const work = config.workDir || DEFAULT_WORK_DIR;
  return {
    ...(hasRunnerVolume(config) && { runner: '/runner' }),
    ...(config.containerMode === 'kubernetes' && { work }),
    ...(hasDockerSidecar(config) && { work, 'var-run': '/run' }),
  };
}

/** A stated pod with what the controller fills in. `claims` are the volumes that a StatefulSet adds. */
export function completeLegacyPod(
  pod: PodSpec,
  config: RunnerConfig,
  images: DefaultImages = {},
  claims: readonly string[] = [],
): PodSpec {
  const usesHooks = config.containerMode === 'kubernetes';
  // A pod with SELinux options gets no privileges.
  const { seLinuxOptions } = pod.securityContext ?? {};
  const containers = pod.containers.flatMap((own): Container | [] => {
    if (own.name === 'runner') {
      const isPrivileged = config.dockerdWithinRunnerContainer && !usesHooks && !seLinuxOptions;
      return {
        ...own,
        image: config.image || own.image || images.runner || RUNNER_IMAGE,
        imagePullPolicy: own.imagePullPolicy || 'Always',
        ...(isPrivileged && { securityContext: { ...own.securityContext, privileged: true } }),
      };
    }
    if (own.name === 'docker' && usesHooks) return [];
    if (own.name !== 'docker' || !hasDockerSidecar(config)) return own;
    return {
      ...own,
      image: own.image || images.docker || DIND_IMAGE,
      args: ['dockerd', '--host=unix:///run/docker.sock', ...(own.args ?? [])],
      securityContext: own.securityContext ?? (seLinuxOptions ? { seLinuxOptions } : { privileged: true }),
    };
  });

  const claimed = new Set([...claims, ...(usesHooks ? ['work'] : [])]);
  const added = [...new Set([...Object.keys(controllerVolumes(config)), ...claims])]
    .filter((name) => !named(pod.volumes, name))
    .map((name) => ({ name, emptyDir: {} }));
  const volumes = [...(pod.volumes ?? []), ...added].map((volume) =>
    claimed.has(volume.name) ? { name: volume.name, persistentVolumeClaim: { claimName: volume.name } } : volume,
  );
  return { ...pod, containers, volumes };
}
