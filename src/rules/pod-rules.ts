import { checkLabels, checkUnique, DNS_LABEL, IP_ADDRESS, OBJECT_NAME, QUALIFIED_NAME, TextFormat } from './formats';
import { elementAt, Path } from './problem';
import { checkAmounts } from './resource-rules';
import { atMost, each, FILLED, needs, oneOf, range, ruleFor, uniqueBy, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

const NAME = unlessBlank(OBJECT_NAME);
const SEARCH_DOMAIN: TextFormat = {
  what: 'search domain',
  test: (text) =>
    text === '.' ||
    OBJECT_NAME.test(
      text
        .replace(/\.$/, '')
        .replace(/(?<=^|\.)_/g, 'a')
        .replace(/_/g, '-'),
    ),
  fix: 'write it like corp.example.com, in lower case',
};

/** A pod's containers, init containers first, each with its path in the pod's spec. */
export function containersOf(spec: Partial<k8s.PodSpec>): [k8s.Container, Path][] {
  const placed: [k8s.Container, Path][] = [];
  for (const list of ['initContainers', 'containers'] as const) {
    spec[list]?.forEach((container, index) => placed.push([container, [list, elementAt(container, index)]]));
  }
  return placed;
}

/** What can be said of a pod's spec before it is merged with anything. */
// prettier-ignore
export const checkPodSettings = ruleFor<Partial<k8s.PodSpec>>(
  {
    serviceAccountName: NAME, priorityClassName: NAME, nodeName: NAME, runtimeClassName: OBJECT_NAME,
    hostname: unlessBlank(DNS_LABEL), subdomain: unlessBlank(DNS_LABEL),
    activeDeadlineSeconds: range(1, 2 ** 31 - 1), preemptionPolicy: FILLED, overhead: checkAmounts,
    volumes: uniqueBy('name'), schedulingGates: uniqueBy('name'), resourceClaims: uniqueBy('name'),
    nodeSelector: (labels, report) => checkLabels(labels, [], report),
    topologySpreadConstraints: (list: k8s.TopologySpreadConstraint[], report) =>
      checkUnique(list, (constraint) => `${constraint.topologyKey}, ${constraint.whenUnsatisfiable}`, [], report),
    ephemeralContainers: when<unknown[]>((list) => list.length,
      '', 'forbidden', 'cannot be set on a new pod', 'use containers'),
  },
  (spec, report) => checkUnique(containersOf(spec), ([container]) => container.name, ['containers'], report),
);

/** What the API server demands of the smaller settings of a pod, and a CRD does not. */
// prettier-ignore
export const POD_RULES: Record<string, Rule> = {
  'props.PartialPodSpec': checkPodSettings,
  'k8s.PodOS': ruleFor<k8s.PodOS>({ name: oneOf('linux', 'windows') }),
  'k8s.HostAlias': ruleFor<k8s.HostAlias>({ ip: IP_ADDRESS, hostnames: each(OBJECT_NAME) }),
  'k8s.PodDNSConfig': ruleFor<k8s.PodDNSConfig>(
    { nameservers: [atMost(3), each(IP_ADDRESS)], searches: [atMost(32), each(SEARCH_DOMAIN)] },
    when(({ searches }) => searches && searches.join(' ').length > 2048,
      'searches', 'too-long', 'pass 2048 characters together', 'remove some')),
  'k8s.PodDNSConfigOption': needs<k8s.PodDNSConfigOption>('name'),
  'k8s.PodReadinessGate': ruleFor<k8s.PodReadinessGate>({ conditionType: QUALIFIED_NAME }),
  'k8s.PodSchedulingGate': ruleFor<k8s.PodSchedulingGate>({ name: QUALIFIED_NAME }),
};
