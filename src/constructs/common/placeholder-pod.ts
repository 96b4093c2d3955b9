// A pod that holds the room of other pods on a node, and has that node pull their images.
import { inRegistry } from './names';
import { unlessEmpty } from './plain';
import { PartialPodSpec, PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { sum, usageOf } from '../../rules/quota';
import { quantityOf } from '../../rules/resources';
import { allContainers, knownImageOf, osOf, selects } from '../../upstream';

const PAUSE_IMAGE = 'registry.k8s.io/pause:3.10';
/** Its programs are static, and so run in any image. */
const BUSYBOX_IMAGE = 'busybox:stable-musl';
const TOOLS = { name: 'tools', mountPath: '/mnt/placeholder' };
const NOBODY = 65534;

/** A quota on these refuses a container that does not state them. */
const NOTHING = { cpu: '0', memory: '0' };

export interface Placeholder {
  /** The pods that go to one node. The first decides which. */
  readonly pods: PodTemplate[];
  /** The runner's image, which has a shell. */
  readonly runnerImage?: string;
  /** Their namespace, and the requests that it gives containers that state none. */
  readonly namespace: string;
  readonly defaultResources?: k8s.ResourceRequirements;
  /** The labels that the first has once its controller has made it. */
  readonly podLabels: Record<string, string>;
  /** The placeholder's own labels. */
  readonly selector: Record<string, string>;
  readonly priorityClassName: string;
  readonly imageRegistry?: string;
}

/** What the scheduler must find for these pods, by resource. */
export function requestsOf(pods: PodTemplate[], defaults?: k8s.ResourceRequirements): Record<string, string> {
  const usage = sum(pods.map(({ spec }) => usageOf({ ...spec, volumes: undefined }, defaults)));
  const requests = Object.entries(usage).filter(([key, amount]) => key.startsWith('requests.') && amount > 0);
  return Object.fromEntries(requests.map(([key, amount]) => [key.slice('requests.'.length), quantityOf(amount)]));
}

/** It passes Pod Security "restricted", whatever the pods that it stands for need. */
export function placeholderPodOf(placeholder: Placeholder): PodTemplate {
  const { pods, selector, priorityClassName, imageRegistry } = placeholder;
  const model = pods[0].spec!;
  const isWindows = osOf(model) === 'windows';
  const requests = requestsOf(pods, placeholder.defaultResources);
  // Devices and huge pages must have a limit too.
  const limits = unlessEmpty(
    Object.fromEntries(Object.entries(requests).filter(([key]) => /\/|^hugepages-/.test(key))),
  );
  const confined = isWindows ? undefined : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  const pullers = pullersOf(placeholder, isWindows);
  const pause = { name: 'placeholder', image: inRegistry(PAUSE_IMAGE, imageRegistry) };
  const spec = {
    ...placementOf(placeholder),
    priorityClassName,
    terminationGracePeriodSeconds: 0,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    imagePullSecrets: model.imagePullSecrets,
    os: isWindows ? { name: 'windows' } : undefined,
    securityContext: isWindows
      ? { runAsNonRoot: true, windowsOptions: { runAsUserName: 'ContainerUser' } }
      : { runAsNonRoot: true, runAsUser: NOBODY, seccompProfile: { type: 'RuntimeDefault' } },
    initContainers: pullers.map((one) => ({ ...one, resources: { requests: NOTHING }, securityContext: confined })),
    containers: [{ ...pause, resources: { requests: { ...NOTHING, ...requests }, limits }, securityContext: confined }],
    volumes: pullers.some(({ volumeMounts }) => volumeMounts) ? [{ name: TOOLS.name, emptyDir: {} }] : undefined,
  };
  // Cluster Autoscaler would keep a node for the sake of an emptyDir.
  const annotations = { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' };
  return {
    metadata: { labels: selector, annotations },
    spec: { ...spec, initContainers: unlessEmpty(spec.initContainers) },
  };
}

/** An init container for each image, which ends at once. A sidecar's image may have no shell, so it is lent a program. */
function pullersOf({ pods, runnerImage, imageRegistry }: Placeholder, isWindows: boolean): k8s.Container[] {
  const containers = pods.flatMap(({ spec }) => allContainers(spec)).filter(({ image }) => image);
  const policies = new Map(containers.map(({ image, imagePullPolicy }) => [image!, imagePullPolicy]));
  const pullers = [...policies].map(([image, imagePullPolicy], index): k8s.Container => {
    const puller = { name: `pull-${index + 1}`, image, imagePullPolicy };
    if (isWindows) return { ...puller, command: ['cmd', '/c', 'exit'] };
    if (image === runnerImage || knownImageOf(image)) return { ...puller, command: ['sh', '-c', 'exit'] };
    return { ...puller, command: [`${TOOLS.mountPath}/true`], volumeMounts: [TOOLS] };
  });
  if (!pullers.some(({ volumeMounts }) => volumeMounts)) return pullers;
  const lender = { name: 'tools', image: inRegistry(BUSYBOX_IMAGE, imageRegistry), volumeMounts: [TOOLS] };
  return [{ ...lender, command: ['cp', '/bin/true', TOOLS.mountPath] }, ...pullers];
}

/** Where the pods keep apart from their like, or spread, placeholders do so among themselves. */
function placementOf({ pods: [{ spec }], namespace, podLabels, selector }: Placeholder): PartialPodSpec {
  const { nodeSelector, tolerations, runtimeClassName, schedulerName, affinity, topologySpreadConstraints } = spec!;
  const ofPlaceholders = { labelSelector: { matchLabels: selector }, matchLabelKeys: undefined };
  const isOwn = (term: k8s.PodAffinityTerm): boolean => !!term.labelSelector && selects(term.labelSelector, podLabels);
  // A term that names no namespace means the pod's own.
  const moved = (term: k8s.PodAffinityTerm): k8s.PodAffinityTerm =>
    term.namespaces?.length || term.namespaceSelector ? term : { ...term, namespaces: [namespace] };
  const together = mapTerms(affinity?.podAffinity, (term) => (isOwn(term) ? [] : [moved(term)]));
  const apart = mapTerms(affinity?.podAntiAffinity, (term) => [
    moved(term),
    ...(isOwn(term) ? [{ topologyKey: term.topologyKey, ...ofPlaceholders }] : []),
  ]);
  return {
    ...{ nodeSelector, tolerations, runtimeClassName, schedulerName },
    affinity: affinity && { ...affinity, podAffinity: together, podAntiAffinity: apart },
    topologySpreadConstraints: topologySpreadConstraints?.map((spread) => ({ ...spread, ...ofPlaceholders })),
  };
}

function mapTerms(
  terms: k8s.PodAffinity | undefined,
  change: (term: k8s.PodAffinityTerm) => k8s.PodAffinityTerm[],
): k8s.PodAffinity | undefined {
  if (!terms) return undefined;
  const preferred = terms.preferredDuringSchedulingIgnoredDuringExecution?.flatMap(({ weight, podAffinityTerm }) =>
    change(podAffinityTerm).map((term) => ({ weight, podAffinityTerm: term })),
  );
  const required = terms.requiredDuringSchedulingIgnoredDuringExecution?.flatMap(change);
  return {
    preferredDuringSchedulingIgnoredDuringExecution: unlessEmpty(preferred),
    requiredDuringSchedulingIgnoredDuringExecution: unlessEmpty(required),
  };
}
