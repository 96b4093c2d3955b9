import { QUALIFIED_NAME } from './formats';
import { Report, show } from './problem';
import { amountOf, STANDARD_RESOURCES } from './resources';
import { suggest } from './suggest';
import * as k8s from '../k8s';

/** The `hard` limits of a ResourceQuota. */
export type Quota = Record<string, string | number>;
/** Amounts by the names that a quota has for them. */
export type Usage = Record<string, number>;

const AMOUNTS = [
  ...STANDARD_RESOURCES.flatMap((name) => [name, `requests.${name}`, `limits.${name}`]),
  'requests.storage',
];
const COUNTS = [
  ...['pods', 'configmaps', 'persistentvolumeclaims', 'replicationcontrollers', 'resourcequotas', 'secrets'],
  ...['services', 'services.loadbalancers', 'services.nodeports'],
];
const LISTS = ['requests', 'limits'] as const;

export function checkQuota(quota: Quota, report: Report): void {
  if (!Object.keys(quota).length) report([], 'required', 'is empty', 'leave it out');
  for (const [name, amount] of Object.entries(quota)) {
    const isAmount = AMOUNTS.includes(name) || /^(requests\.)?hugepages-|\/requests\.storage$/.test(name);
    if (!QUALIFIED_NAME.test(name) || !(isAmount || COUNTS.includes(name) || name.includes('/'))) {
      const likely = suggest(name, [...AMOUNTS, ...COUNTS]);
      const fix = likely
        ? `did you mean ${likely}?`
        : 'use a name such as pods, requests.cpu or requests.nvidia.com/gpu';
      report([name], 'invalid', 'is not a resource of a quota', fix);
    } else if (/^limits\..*\/|^(?!requests\.).*\/gpu$/.test(name)) {
      report([name], 'no-effect', 'limits nothing', `write requests.${name.replace(/^limits\./, '')}`);
    } else if (!isAmount && !Number.isInteger(amountOf(amount))) {
      report([name], 'invalid', `(${show(amount)}) is not a count`, 'use a whole number');
    }
  }
}

/** A container's resources as admission completes them: a request from its own limit first, then a LimitRange's. */
export function withDefaults(
  own: k8s.ResourceRequirements = {},
  defaults: k8s.ResourceRequirements = {},
): k8s.ResourceRequirements {
  return {
    requests: { ...defaults.limits, ...defaults.requests, ...own.limits, ...own.requests },
    limits: { ...defaults.limits, ...own.limits },
  };
}

/** The quota's names for which it demands an amount of every container, and these resources state none. */
export function unstated(resources: k8s.ResourceRequirements, quota: Quota): string[] {
  return Object.keys(quota).filter((key) => {
    const [, list = 'requests', name] = /^(?:(requests|limits)\.)?(cpu|memory)$/.exec(key) ?? [];
    return name && resources[list as 'requests' | 'limits']?.[name] === undefined;
  });
}

export function sum(usages: Usage[]): Usage {
  return combine(usages, (a, b) => a + b);
}

function combine(usages: Usage[], join: (a: number, b: number) => number): Usage {
  const total: Usage = {};
  for (const [key, amount] of usages.flatMap(Object.entries)) total[key] = join(total[key] ?? 0, amount);
  return total;
}

function amountsOf(resources: k8s.ResourceRequirements = {}): Usage {
  const entries = LISTS.flatMap((list) =>
    Object.entries(resources[list] ?? {}).flatMap(([name, quantity]) =>
      [`${list}.${name}`, ...(list === 'requests' && !name.includes('/') ? [name] : [])].map((key) => [
        key,
        amountOf(quantity),
      ]),
    ),
  );
  return Object.fromEntries(entries);
}

function claimUsage({ resources, storageClassName }: k8s.PersistentVolumeClaimSpec): Usage {
  const amounts = { persistentvolumeclaims: 1, 'requests.storage': amountOf(resources?.requests?.storage ?? 0) };
  const ofClass = Object.entries(storageClassName ? amounts : {}).map(([key, amount]) => [
    `${storageClassName}.storageclass.storage.k8s.io/${key}`,
    amount,
  ]);
  return { ...amounts, 'count/persistentvolumeclaims': 1, ...Object.fromEntries(ofClass) };
}

/** What a pod and the claims of its ephemeral volumes take of a quota. */
export function usageOf(pod: Partial<k8s.PodSpec>, defaults?: k8s.ResourceRequirements): Usage {
  const of = (container: k8s.Container): Usage => amountsOf(withDefaults(container.resources, defaults));
  // An init container runs beside the sidecars that started before it, and those stay for the pod's life.
  const [sidecars, peaks]: Usage[][] = [[], []];
  for (const container of pod.initContainers ?? []) {
    if (container.restartPolicy === 'Always') sidecars.push(of(container));
    else peaks.push(sum([...sidecars, of(container)]));
  }
  const containers = combine([...peaks, sum([...sidecars, ...(pod.containers ?? []).map(of)])], Math.max);
  const claims = (pod.volumes ?? []).flatMap(({ ephemeral }) => ephemeral?.volumeClaimTemplate?.spec ?? []);
  return sum([{ ...containers, ...amountsOf(pod.resources) }, { pods: 1, 'count/pods': 1 }, ...claims.map(claimUsage)]);
}

/** How many times a usage fits in a quota, and the name of the limit that allows the fewest. */
export function roomFor(usage: Usage, quota: Quota): { count: number; limit?: string } {
  const rooms = Object.entries(quota)
    .filter(([limit]) => usage[limit])
    // Thousandths of a CPU do not add up exactly in binary.
    .map(([limit, hard]) => ({ limit, count: Math.floor(amountOf(hard) / usage[limit] + 1e-9) }));
  return rooms.sort((a, b) => a.count - b.count)[0] ?? { count: Infinity };
}
