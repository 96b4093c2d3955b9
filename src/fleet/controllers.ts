import { posix } from 'node:path';
import { DEPLOYMENT, familyOf } from './kinds';
import { isA, isTerminating, KubeObject, withoutNulls } from './objects';
import type { Container } from '../k8s';
import { Family, named, releaseOfImage, selects, tagOf, variableIn } from '../upstream';
import * as garo from '../upstream/garo';
import * as legacy from '../upstream/legacy';
import * as scaleSet from '../upstream/scale-set';

/** A controller's Deployment, however it was installed. */
export interface Controller {
  readonly family: Family;
  readonly deployment: KubeObject;
  readonly container: Container;
  readonly namespace: string;
  readonly account: string;
  readonly version?: string;
  /** Absent when it watches all namespaces. */
  readonly watched?: readonly string[];
}

export function controllersAmong(objects: readonly KubeObject[]): Controller[] {
  return objects
    .filter((object) => isA(object, DEPLOYMENT) && !isTerminating(object))
    .flatMap((deployment) => {
      const pod = withoutNulls(deployment.spec?.template?.spec);
      const container = (pod?.containers as Container[] | undefined)?.find(recognise);
      const family = container && recognise(container);
      if (!family) return [];
      const namespace = deployment.metadata.namespace!;
      return {
        family,
        deployment,
        container,
        namespace,
        account: pod.serviceAccountName ?? 'default',
        version: versionOfImage(container.image) ?? deployment.metadata.labels?.[scaleSet.VERSION_LABEL],
        watched: watchedNamespaces(family, container, namespace),
      };
    });
}

/** The release or the canary build that the tag names. */
export function versionOfImage(image?: string): string | undefined {
  return scaleSet.isCanary(tagOf(image)) ? tagOf(image) : releaseOfImage(image);
}

/** A mirror may rename the image, so flags and variables count as well. */
function recognise(container: Container): Family | undefined {
  const [program = ''] = wordsOf(container);
  const { name, image = '', env } = container;
  if (isOn(container, scaleSet.FLAGS.scaleSetsOnly.name)) return 'scale-set';
  // The webhook and metrics servers share the legacy controller's image.
  if (Object.values(legacy.SERVERS).some((server) => program.endsWith(server))) return undefined;
  if (new RegExp(`${posix.basename(legacy.REPOSITORY)}(?:[:@]|$)`).test(image)) return 'legacy';
  const { runnerImage, dockerImage, scaleDownDelay } = legacy.FLAGS;
  const hasLegacyFlag = [runnerImage, dockerImage, scaleDownDelay].some((known) => flag(container, known));
  if (hasLegacyFlag && program === '/manager') return 'legacy';
  return named(env, garo.VARIABLES.deleteEvictedPods) || `${name} ${image}`.includes(garo.CONTAINER)
    ? 'garo'
    : undefined;
}

/** Whether a flag that takes no value is set. */
export function isOn(container: Container, name: string): boolean {
  return ![undefined, 'false'].includes(flag(container, name));
}

function wordsOf({ command = [], args = [] }: Container): string[] {
  return [...command, ...args].map(String);
}

/** Reads a flag as Go does: one dash or two, `=` or a space, and the last one wins. */
export function flag(container: Container, name: string): string | undefined {
  return occurrences(container, name)
    .map(({ value, next = '' }) => value ?? next)
    .at(-1);
}

/** Each use of a flag, with its value. */
export function wordsOfFlag(container: Container, name: string): string[] {
  return occurrences(container, name).map(({ value, next = '-' }) =>
    value === undefined && next.startsWith('-') ? `--${name}` : `--${name}=${value ?? next}`,
  );
}

function occurrences(container: Container, name: string): { value?: string; next?: string }[] {
  const words = wordsOf(container);
  return words.flatMap((word, index) => {
    const [, found, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    return found === name ? { value, next: words[index + 1] } : [];
  });
}

function watchedNamespaces(family: Family, container: Container, own: string): string[] | undefined {
  const variable = (name: string): string | undefined => {
    const entry = variableIn(container, name);
    return entry?.valueFrom?.fieldRef?.fieldPath === 'metadata.namespace' ? own : entry?.value;
  };
  const setting =
    family === 'garo'
      ? variable(garo.VARIABLES.watchNamespaces)
      : flag(container, family === 'legacy' ? legacy.FLAGS.watchNamespace : scaleSet.FLAGS.watchNamespace.name);
  const watched = setting?.replace(/\$\((\w+)\)/g, (text, name) => variable(name) ?? text);
  if (!watched) return undefined;
  // The scale-set controller also caches its own namespace, for the listeners, and acts on pools that it finds there.
  return [...new Set([...watched.split(','), ...(family === 'scale-set' ? [own] : [])])];
}

export function watches({ family, watched }: Controller, object: KubeObject): boolean {
  return family === familyOf(object) && (!watched || watched.includes(object.metadata.namespace!));
}

/** Whether a scale-set controller makes nothing new for a changed pool until its old runners have gone. */
export function drainsFirst({ container }: Controller): boolean {
  return flag(container, scaleSet.FLAGS.updateStrategy.name) === 'eventual';
}

export function isStopped({ deployment }: Controller): boolean {
  return deployment.spec.replicas === 0;
}

export function isReady(controller: Controller): boolean {
  return !isStopped(controller) && controller.deployment.status?.readyReplicas > 0;
}

export function runsPod({ deployment, namespace }: Controller, pod: KubeObject): boolean {
  return pod.metadata.namespace === namespace && selects(deployment.spec.selector, pod.metadata.labels);
}
