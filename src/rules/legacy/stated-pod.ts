import * as legacy from '../../apis/legacy';
import * as k8s from '../../k8s';
import { named } from '../../upstream';
import { Path, PathSegment, Report, within } from '../problem';
import { hasDockerSidecar } from './objects';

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

/** A pod as a pool states it, with the containers that the controller adds still empty. */
export interface StatedPod {
  readonly spec: k8s.PodSpec;
  /** The containers that the pool itself lists. */
  readonly listed: k8s.Container[];
  /** Reports a path in the pod where the pool states that field. */
  readonly report: Report;
}

function withImplied(listed: k8s.Container[], config: legacy.RunnerConfig): k8s.Container[] {
  const implied = ['runner', ...(hasDockerSidecar(config) ? ['docker'] : [])];
  return [...listed, ...implied.filter((name) => !named(listed, name)).map((name) => ({ name }))];
}

export function statedPodOfSet(spec: legacy.RunnerSetSpec, report: Report): StatedPod {
  const listed = spec.template.spec?.containers ?? [];
  const pod = { ...spec.template.spec, containers: withImplied(listed, spec) };
  return { spec: pod, listed, report: within(report, 'template', 'spec') };
}

function shorthandsOf({ name }: k8s.Container): Record<string, keyof legacy.RunnerSpec> {
  return name === 'runner' || name === 'docker' ? SHORTHANDS[name] : {};
}

/** What a RunnerSpec's shorthands say of one of its containers. */
export function shorthandFields(container: k8s.Container, spec: legacy.RunnerSpec): Partial<k8s.Container> {
  return Object.fromEntries(Object.entries(shorthandsOf(container)).map(([field, key]) => [field, spec[key]]));
}

function indexOf(segment: PathSegment | undefined): number {
  return typeof segment === 'object' ? segment.index : Number(segment);
}

/** Gathers a RunnerSpec's containers and shorthands into a pod. Fields that a pod lacks come along unread. */
export function statedPodOfRunner(spec: legacy.RunnerSpec, report: Report): StatedPod {
  const listed = spec.containers ?? [];
  const main = withImplied(listed, spec);
  const containers = main.map((container) => {
    const filled = { ...shorthandFields(container, spec), ...container };
    // Mounts are the one shorthand that is added to the runner's own instead of giving way to them.
    const both = container.name === 'runner' && container.volumeMounts && spec.volumeMounts;
    return both ? { ...filled, volumeMounts: [...container.volumeMounts!, ...spec.volumeMounts!] } : filled;
  });

  function locate(path: Path): Path {
    const [list, element, field, item, ...rest] = path;
    if (list !== 'containers' || element === undefined) return path;
    const index = indexOf(element);
    if (index >= main.length) return ['sidecarContainers', index - main.length, ...path.slice(2)];
    const shorthand = shorthandsOf(main[index])[field as string];
    const own = main[index][field as keyof k8s.Container];
    if (shorthand && !own) return [shorthand, ...path.slice(3)];
    if (shorthand && Array.isArray(own) && indexOf(item) >= own.length) {
      return [shorthand, indexOf(item) - own.length, ...rest];
    }
    return path;
  }

  const { resources: _ofTheRunner, ...pod } = spec;
  return {
    spec: { ...pod, containers: [...containers, ...(spec.sidecarContainers ?? [])] },
    listed,
    report: (path, ...problem) => report(locate(path), ...problem),
  };
}
