import { hasDockerSidecar } from './objects';
import { StatedPod } from './stated-pod';
import * as legacy from '../../apis/legacy';
import { completeLegacyPod, controllerVolumes } from '../../fleet/pods/legacy';
import * as k8s from '../../k8s';
import { KUBERNETES_RULES } from '../kubernetes-rules';
import { elementAt, Report, show, within } from '../problem';

/** The controller appends these to the runner's environment, where the last of a name wins. */
const OVERRIDDEN = {
  always: [
    ...['RUNNER_ORG', 'RUNNER_REPO', 'RUNNER_ENTERPRISE', 'RUNNER_LABELS', 'RUNNER_GROUP', 'RUNNER_WORKDIR'],
    ...['RUNNER_EPHEMERAL', 'RUNNER_STATUS_UPDATE_HOOK', 'DOCKER_ENABLED', 'DOCKERD_IN_RUNNER', 'GITHUB_URL'],
  ],
  withSidecar: ['DOCKER_HOST'],
  kubernetes: ['CONTAINER_HOOKS', 'REQUIRE_JOB_CONTAINER', 'POD_NAME', 'JOB_NAMESPACE', 'REQUIRE_SAME_NODE'].map(
    (name) => `ACTIONS_RUNNER_${name}`,
  ),
};

function isCompleted({ name }: k8s.Container, config: legacy.RunnerConfig): boolean {
  return name === 'runner' || (name === 'docker' && (hasDockerSidecar(config) || !!config.containerMode));
}

/** Checks the pod that the controller would make, and gives it. `claims` are volumes that a StatefulSet adds. */
export function checkLegacyPod(pod: StatedPod, config: legacy.RunnerConfig, claims: string[] = []): k8s.PodSpec {
  const { spec, listed, report } = pod;
  const added = controllerVolumes(config);
  const isKubernetes = config.containerMode === 'kubernetes';

  spec.volumes?.forEach((volume, index) => {
    if (!Object.hasOwn(added, volume.name) || (volume.name === 'work' && !isKubernetes)) return;
    const fix = volume.name === 'work' ? 'describe it as the work volume claim' : 'use another name';
    const message = 'is a volume that the controller adds itself';
    report(['volumes', elementAt(volume, index)], 'reserved-volume', message, fix);
  });
  // With no `docker` container to remove, the controller miscounts and overwrites the one before the runner.
  if (isKubernetes && listed.length && listed[0].name !== 'runner') {
    const message = `start with ${show(listed[0].name)}, which container mode kubernetes mishandles`;
    report(['containers'], 'runner-container', message, 'list the runner first');
  }
  spec.containers.forEach((container, index) => {
    if (isCompleted(container, config)) {
      checkMounts(container, added, isKubernetes, within(report, 'containers', elementAt(container, index)));
    }
  });

  // A pool's own `image` is checked where it stands.
  const completed = completeLegacyPod(spec, { ...config, image: 'default' }, {}, claims);
  KUBERNETES_RULES['k8s.PodSpec'](completed, report);
  return completed;
}

function checkMounts(
  container: k8s.Container,
  added: Record<string, string>,
  isKubernetes: boolean,
  report: Report,
): void {
  const mounts = container.volumeMounts ?? [];
  const replaced = isKubernetes ? [] : ['work', 'var-run'].filter((name) => mounts.some((own) => own.name === name));
  mounts.forEach((mount, index) => {
    const path = ['volumeMounts', elementAt(mount, index)];
    const taken = Object.keys(added).find((name) => added[name] === mount.mountPath && !replaced.includes(name));
    if (isKubernetes && mount.name === 'work') {
      const fix = 'remove it, and set workDir to move the work volume';
      report(path, 'reserved-volume', 'is refused in container mode kubernetes', fix);
    } else if (taken) {
      const fix = taken === 'work' && !isKubernetes ? 'call the volume "work"' : 'mount it elsewhere';
      const message = `(${show(mount.mountPath)}) is where the controller mounts "${taken}"`;
      report([...path, 'mountPath'], 'reserved-volume', message, fix);
    }
  });
}

/** Reports what the controller would overwrite or remove in a pod. */
export function checkOverwritten({ spec, report }: StatedPod, config: legacy.RunnerConfig): void {
  const isKubernetes = config.containerMode === 'kubernetes';
  const overridden = [
    ...OVERRIDDEN.always,
    ...(hasDockerSidecar(config) ? OVERRIDDEN.withSidecar : []),
    ...(isKubernetes ? OVERRIDDEN.kubernetes : []),
  ];
  for (const [index, container] of spec.containers.entries()) {
    const path = ['containers', elementAt(container, index)];
    if (container.name === 'runner') {
      container.env?.forEach((variable, at) => {
        if (!overridden.includes(variable.name)) return;
        const fix = "remove it, and use the pool's own setting";
        report([...path, 'env', elementAt(variable, at)], 'overridden', 'is overridden by the controller', fix);
      });
    } else if (container.name === 'docker' && isKubernetes) {
      report(path, 'overridden', 'is removed in container mode kubernetes', 'remove or rename it');
    } else if (container.name === 'docker' && hasDockerSidecar(config)) {
      if (container.lifecycle) {
        report([...path, 'lifecycle'], 'overridden', 'is replaced by the controller', 'remove it');
      }
      if (container.securityContext && container.securityContext.privileged === undefined) {
        const message = "replaces the controller's, which makes the Docker daemon privileged";
        const fix = 'set privileged in it, to false only if the daemon can do without';
        report([...path, 'securityContext'], 'needs-privilege', message, fix);
      }
    }
  }
}
