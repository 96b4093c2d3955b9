import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';

/** The pod with its container or init container of that name changed, or removed if `change` gives nothing. */
export function withContainer<Pod extends PodTemplate>(
  pod: Pod,
  name: string,
  change: (old: k8s.Container) => k8s.Container | undefined,
): Pod {
  const changed = (list: k8s.Container[] | undefined): k8s.Container[] | undefined =>
    list?.flatMap((container) => (container.name === name ? (change(container) ?? []) : container));
  const { containers, initContainers } = pod.spec ?? {};
  return { ...pod, spec: { ...pod.spec, initContainers: changed(initContainers), containers: changed(containers) } };
}
