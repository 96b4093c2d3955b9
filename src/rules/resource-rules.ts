import { REPEATED_KEY } from './container-rules';
import { DNS_LABEL, OBJECT_NAME, QUALIFIED_NAME } from './formats';
import { elementAt, Report, show, within } from './problem';
import { amountOf, STANDARD_RESOURCES } from './resources';
import { exactlyOne, orElse, ruleFor, uniqueBy, unlessBlank } from './rule-table';
import { Rule } from './schema';
import { suggest } from './suggest';
import * as k8s from '../k8s';
import { allContainers } from '../upstream';

const COMPUTE = ['cpu', 'memory'];
const HUGE_PAGES = 'hugepages-';

/** The server rounds every amount up to thousandths, and compares those. */
function thousandthsOf(quantity: string | number = 0): number {
  return Math.ceil(Number((amountOf(quantity) * 1000).toPrecision(15)));
}

function isDevice(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}

function isHugePages(name: string): boolean {
  return name.startsWith(HUGE_PAGES);
}

export function checkAmounts(amounts: Record<string, string | number>, report: Report): void {
  for (const [name, quantity] of Object.entries(amounts)) {
    if (STANDARD_RESOURCES.includes(name)) continue;
    const isPossible = isDevice(name) ? !name.startsWith('requests.') : name.includes('/') || isHugePages(name);
    if (!isPossible || !QUALIFIED_NAME.test(name)) {
      const likely = suggest(name, STANDARD_RESOURCES);
      const fix = likely
        ? `did you mean ${likely}?`
        : `use ${STANDARD_RESOURCES.join(', ')} or a name like nvidia.com/gpu`;
      report([name], 'invalid', 'is not a resource of a container', fix);
    } else if (isDevice(name) && thousandthsOf(quantity) % 1000) {
      report([name], 'invalid', `(${show(quantity)}) is part of a device`, 'use a whole number');
    } else if (isHugePages(name) && Math.ceil(amountOf(quantity)) % amountOf(name.slice(HUGE_PAGES.length)) !== 0) {
      const fix = 'use a multiple of the size in the name, such as 4Mi of hugepages-2Mi';
      report([name], 'invalid', `(${show(quantity)}) is not a whole number of pages`, fix);
    }
  }
}

function checkRequests({ requests, limits }: k8s.ResourceRequirements, report: Report): void {
  for (const [name, request] of Object.entries(requests ?? {})) {
    const limit = limits?.[name];
    const excess = limit === undefined ? NaN : thousandthsOf(request) - thousandthsOf(limit);
    // Devices and huge pages cannot be overcommitted.
    if ((isDevice(name) || isHugePages(name)) && excess !== 0) {
      const message = `(${show(request)}) needs an equal limit`;
      report(['requests', name], 'request-limit', message, `set limits["${name}"] to the same`);
    } else if (excess > 0) {
      const message = `(${show(request)}) exceeds its limit (${show(limit)})`;
      report(['requests', name], 'request-limit', message, 'lower the request or raise the limit');
    }
  }
}

function namesIn(resources: k8s.ResourceRequirements | undefined): string[] {
  return [...Object.keys(resources?.requests ?? {}), ...Object.keys(resources?.limits ?? {})];
}

/** For resources that are merged already. `implied` are names that the server adds. */
export function checkHugePages(resources: k8s.ResourceRequirements, report: Report, implied: string[] = []): void {
  const names = [...namesIn(resources), ...implied];
  if (names.some(isHugePages) && !names.some((name) => COMPUTE.includes(name))) {
    report([], 'required', 'have huge pages without cpu or memory', 'add a request or a limit for one of those');
  }
}

/** The most that a pod's containers ask for at one time. A limit stands for a missing request. */
function peakRequestOf({ containers, initContainers }: k8s.PodSpec, name: string): number {
  const requestOf = ({ resources }: k8s.Container): number =>
    thousandthsOf(resources?.requests?.[name] ?? resources?.limits?.[name]);
  let [sidecars, peak] = [0, 0];
  for (const container of initContainers ?? []) {
    peak = Math.max(peak, sidecars + requestOf(container));
    if (container.restartPolicy === 'Always') sidecars += requestOf(container);
  }
  return Math.max(
    peak,
    containers.map(requestOf).reduce((sum, request) => sum + request, sidecars),
  );
}

/** The resources of a pod as a whole, which have to cover those of its containers. */
export function checkPodResources(spec: k8s.PodSpec, report: Report): void {
  if (!spec.resources) return;
  const { requests, limits, claims } = spec.resources;
  if (claims) report(['resources', 'claims'], 'forbidden', 'cannot be set for a whole pod', 'move them to a container');
  const implied = Object.keys(limits ?? {}).length ? allContainers(spec).flatMap((one) => namesIn(one.resources)) : [];
  checkHugePages(spec.resources, within(report, 'resources'), implied);

  for (const name of new Set(namesIn(spec.resources))) {
    const [list, amount] = requests?.[name] === undefined ? ['limits', limits![name]] : ['requests', requests[name]];
    if (!COMPUTE.includes(name) && !isHugePages(name)) {
      report(['resources', list, name], 'forbidden', 'cannot be set for a whole pod', 'move it to a container');
    } else if (peakRequestOf(spec, name) > thousandthsOf(amount)) {
      const message = `(${show(amount)}) is less than the containers ask for together`;
      report(['resources', list, name], 'request-limit', message, 'raise it, or lower theirs');
    }
    spec.containers.forEach((container, index) => {
      const limit = container.resources?.limits?.[name];
      if (limits?.[name] === undefined || thousandthsOf(limit) <= thousandthsOf(limits[name])) return;
      const path = ['containers', elementAt(container, index), 'resources', 'limits', name];
      report(path, 'request-limit', `(${show(limit)}) exceeds the pod's (${show(limits[name])})`, 'lower it');
    });
  }
}

/** What the API server demands of requests, limits and claims of devices. */
// prettier-ignore
export const RESOURCE_RULES: Record<string, Rule> = {
  'k8s.ResourceRequirements': ruleFor<k8s.ResourceRequirements>(
    { requests: checkAmounts, limits: checkAmounts, claims: orElse(REPEATED_KEY, uniqueBy('name')) },
    checkRequests),
  'k8s.ResourceClaim': ruleFor<k8s.ResourceClaim>({ request: unlessBlank(DNS_LABEL) }),
  'k8s.PodResourceClaim': ruleFor<k8s.PodResourceClaim>(
    { name: DNS_LABEL, resourceClaimName: OBJECT_NAME, resourceClaimTemplateName: OBJECT_NAME },
    exactlyOne('resourceClaimName', 'resourceClaimTemplateName')),
};
