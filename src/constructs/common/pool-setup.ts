import { Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { checkSameCluster } from './cluster-chart';
import { ModeKind } from './container-mode';
import { Emitter, emitterFor } from './emitter';
import { addNamespace } from './namespace';
import { checkIsolation } from './network-needs';
import { checkPodProps } from './pod-props';
import { PoolProps } from './props';
import * as k8s from '../../k8s';
import { checkMetadata, checkText, DNS_LABEL, OBJECT_NAME } from '../../rules/formats';
import { Path, PathSegment, Report, show, within } from '../../rules/problem';

/** Where a controller of any kind is, and what it is confined to. */
export interface ControllerPlace {
  readonly namespace: string;
  readonly watchNamespace?: string;
  readonly watchNamespaces?: string[];
}

/** The namespaces that a controller watches; none means all. */
export function watchedBy({ watchNamespace, watchNamespaces = [] }: ControllerPlace): string[] {
  return watchNamespace ? [watchNamespace] : watchNamespaces;
}

export function poolNamespaceOf(pool: Construct, props: PoolProps & { controller: ControllerPlace }): string {
  return props.namespace ?? Chart.of(pool).namespace ?? watchedBy(props.controller)[0] ?? props.controller.namespace;
}

/** For a pool in a Kubernetes container mode, whose runners may read every Secret in their namespace. */
export function checkApartFromController(namespace: string, controller: ControllerPlace, report: Report): void {
  if (namespace !== controller.namespace) return;
  const message = `(${show(namespace)}) is the controller's, where runners in a Kubernetes mode could read its credentials`;
  const fix = controller.watchNamespace
    ? 'move the controller to a namespace of its own, and keep its watchNamespace'
    : 'give the pool a namespace of its own';
  report(['namespace'], 'exposed-credentials', message, fix);
}

export function checkWindows(mode: ModeKind = 'none', runner: k8s.Container, report: Report): void {
  if (mode !== 'none') {
    report(['containerMode'], 'unsupported', `(${mode}) needs Linux`, 'use ContainerMode.none() on Windows');
  }
  if (!runner.image) report(['image'], 'required', 'is missing, and upstream has none for Windows', 'name your own');
}

/** Checks what legacy and garo pools share. */
export function checkPoolProps(
  pool: Construct,
  props: PoolProps & { controller: ControllerPlace & IConstruct },
  report: Report,
): void {
  const [namespace, watched] = [poolNamespaceOf(pool, props), watchedBy(props.controller)];
  checkMetadata(props, report);
  checkPodProps(props, 'runner', report);
  if (props.networkIsolation) checkIsolation(props.networkIsolation, within(report, 'networkIsolation'));
  checkText(props.name, OBJECT_NAME, ['name'], report);
  checkText(namespace, DNS_LABEL, ['namespace'], report);
  if (watched.length && !watched.includes(namespace)) {
    const message = `(${show(namespace)}) is not watched by the controller`;
    report(['namespace'], 'unwatched-namespace', message, `use ${watched.join(' or ')}`);
  }
  checkSameCluster(pool, props.controller, report);
}

/** Adds the Namespace if the props ask for it, and gives an emitter for the pool's objects. */
export function poolEmitter(pool: Construct, props: PoolProps, namespace: string): Emitter {
  if (props.createNamespace) addNamespace(pool, namespace);
  return emitterFor(pool, namespace, props);
}

/** What selects runners that have labels but no scale set. */
export function selfHosted({ runnerLabels = [] }: PoolProps): string[] {
  return [...new Set(['self-hosted', ...runnerLabels])];
}

/** A report for the rules on wire objects that names props instead. The first entry whose dotted prefix fits wins. */
export function asProps(report: Report, props: Record<string, string>): Report {
  const pathOf = (dotted: string): PathSegment[] => (dotted ? dotted.split('.') : []);
  const fits = (prefix: Path, path: Path): boolean => prefix.every((key, index) => key === String(path[index]));
  return (path, ...problem) => {
    const [wire, prop] = Object.entries(props).find(([prefix]) => fits(pathOf(prefix), path)) ?? ['', ''];
    report([...pathOf(prop), ...path.slice(pathOf(wire).length)], ...problem);
  };
}
