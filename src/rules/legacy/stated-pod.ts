import * as legacy from '../../apis/legacy';
import { isEmpty, mainContainersOf, podOfRunner, podOfSet, shorthandsOf } from '../../fleet/pods/legacy';
import * as k8s from '../../k8s';
import { Path, PathSegment, Report } from '../problem';

/** A pod as a pool states it, with the containers that the controller adds still empty. */
export interface StatedPod {
  readonly spec: k8s.PodSpec;
  /** The containers that the pool itself lists. */
  readonly listed: k8s.Container[];
  /** Reports a path in the pod where the pool states that field. */
  readonly report: Report;
}

export function statedPodOfSet(spec: legacy.RunnerSetSpec, report: Report): StatedPod {
  return {
    spec: podOfSet(spec),
    listed: spec.template.spec?.containers ?? [],
    report: (path, ...problem) => report(['template', 'spec', ...pathInSet(spec, path)], ...problem),
  };
}

export function statedPodOfRunner(spec: legacy.RunnerSpec, report: Report): StatedPod {
  return {
    spec: podOfRunner(spec),
    listed: spec.containers ?? [],
    report: (path, ...problem) => report(pathInRunner(spec, path), ...problem),
  };
}

/** Where the spec of a RunnerSet's template states a field of its pod. */
export function pathInSet(spec: legacy.RunnerSetSpec, path: Path): Path {
  const [list, element, ...rest] = path;
  if (list !== 'containers' || element === undefined) return path;
  return [list, asStated(podOfSet(spec).containers, element), ...rest];
}

/** Where a Runner's spec states a field of its pod. */
export function pathInRunner(spec: legacy.RunnerSpec, path: Path): Path {
  const [list, given, field, item, ...rest] = path;
  if (list !== 'containers' || given === undefined) return path;
  const main = mainContainersOf(spec.containers, spec);
  const element = asStated([...main, ...(spec.sidecarContainers ?? [])], given);
  const index = indexOf(element);
  if (index >= main.length) return ['sidecarContainers', index - main.length, ...path.slice(2)];
  const shorthand = shorthandsOf(main[index])[field as string];
  const own = main[index][field as keyof k8s.Container];
  const isFilledIn = isEmpty(field === 'resources' && item ? main[index].resources?.[item as 'limits'] : own);
  if (shorthand && isFilledIn) return [shorthand, ...path.slice(3)];
  if (shorthand && Array.isArray(own) && indexOf(item) >= own.length) {
    return [shorthand, indexOf(item) - own.length, ...rest];
  }
  return [list, element, ...path.slice(2)];
}

/** A container of the completed pod has moved up if the controller removes one before it. */
function asStated(containers: k8s.Container[], element: PathSegment): PathSegment {
  if (typeof element !== 'object') return element;
  const index = containers.findIndex(({ name }, at) => at >= element.index && name === element.name);
  return index < 0 ? element : { ...element, index };
}

function indexOf(segment: PathSegment | undefined): number {
  return typeof segment === 'object' ? segment.index : Number(segment);
}
