import { afterReferences } from './env-order';
import { mergeTemplates } from './merge';
import { unlessEmpty } from './plain';
import { PodProps, PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { checkLabels, checkText, checkTexts, ENV_NAME, IMAGE, keysSet, OBJECT_NAME } from '../../rules/formats';
import { containersOf } from '../../rules/pod-rules';
import { elementAt, formatPath, Path, Report } from '../../rules/problem';

/** The flat props and the template as one template, in which `container` names the main container. */
export function templateOf(props: PodProps, container: string): PodTemplate {
  const { image, imagePullPolicy, resources, nodeSelector, tolerations } = props;
  const spec = {
    containers: [{ name: container, image, imagePullPolicy, resources, env: props.env && envOf(props.env) }],
    imagePullSecrets: props.imagePullSecrets?.map((name) => ({ name })),
    nodeSelector,
    tolerations,
  };
  return mergeTemplates({ spec }, props.template);
}

/** What the props say of the main container. */
export function mainContainerOf(props: PodProps, container: string): k8s.Container {
  return templateOf(props, container).spec!.containers![0];
}

/** Sorted, since Go and Pulumi give a map's keys in any order and a changed order would replace the pods. */
export function envOf(variables: NonNullable<PodProps['env']>): k8s.EnvVar[] {
  const variableOf = (name: string): k8s.EnvVar => {
    const value = variables[name];
    return typeof value === 'object' ? { name, valueFrom: value } : { name, value };
  };
  return afterReferences(Object.keys(variables).sort().map(variableOf));
}

/** Checks the flat props, and that the template does not set the same things again. */
export function checkPodProps(props: PodProps, container: string, report: Report): void {
  checkText(props.image, IMAGE, ['image'], report);
  checkLabels(props.nodeSelector, ['nodeSelector'], report);
  checkTexts(props.imagePullSecrets, OBJECT_NAME, ['imagePullSecrets'], report);
  Object.keys(props.env ?? {}).forEach((name) => checkText(name, ENV_NAME, ['env'], report));

  const spec = props.template?.spec ?? {};
  if (process.env.JSII_AGENT?.startsWith('Python')) checkVolumesArrived(spec.volumes, report);
  const compare = (flat: any, nested: any, path: Path, place: Path): void => {
    if (flat === undefined || flat === null || nested === undefined || nested === null) return;
    if (typeof flat === 'object' && typeof nested === 'object') {
      for (const key of Object.keys(flat)) compare(flat[key], nested[key], [...path, key], place);
    } else if (flat !== nested) {
      const message = `is set differently in ${formatPath(['template', 'spec', ...place])}`;
      report(path, 'conflict', message, 'keep one of the two');
    }
  };
  compare(props.nodeSelector, spec.nodeSelector, ['nodeSelector'], ['nodeSelector']);
  for (const [main, place] of containersOf(spec).filter(([{ name }]) => name === container)) {
    for (const key of ['image', 'imagePullPolicy', 'resources'] as const) compare(props[key], main[key], [key], place);
    const env = Object.fromEntries(
      (main.env ?? []).map(({ name, value, valueFrom }) => [name, valueFrom ?? value ?? '']),
    );
    compare(props.env, env, ['env'], place);
  }
}

/** Kubernetes takes a volume with no source for an emptyDir. From Python it is more likely a dict that lost its keys. */
function checkVolumesArrived(volumes: k8s.Volume[] = [], report: Report): void {
  volumes.forEach((volume, index) => {
    const fix = 'write it as k8s.Volume(…), with empty_dir={} if that is meant';
    const path = ['template', 'spec', 'volumes', elementAt(volume, index)];
    if (keysSet(volume).length === 1) report(path, 'required', 'has no source', fix);
  });
}

/** Keeps a pod on nodes of a system and an architecture. `others` are more taints to tolerate. */
export function platformPlacement(
  { os, arch }: { os?: string; arch?: string },
  others: k8s.Toleration[] = [],
): PodTemplate {
  const nodeSelector = { ...(os && { 'kubernetes.io/os': os }), ...(arch && { 'kubernetes.io/arch': arch }) };
  // Managed clusters taint these nodes, to keep other pods off them.
  const arm =
    arch === 'arm64' ? [{ key: 'kubernetes.io/arch', operator: 'Equal', value: arch, effect: 'NoSchedule' }] : [];
  return { spec: { nodeSelector: unlessEmpty(nodeSelector), tolerations: unlessEmpty([...arm, ...others]) } };
}
