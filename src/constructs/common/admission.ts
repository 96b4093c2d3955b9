import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { validate } from './checks';
import { Records, recordsOf } from './claims';
import { clusterOf } from './cluster-chart';
import { NamespaceLimits, namespaceLabelsOf } from './namespace-limits';
import { PodTemplate } from './pod-template';
import { warn } from './warn';
import * as k8s from '../../k8s';
import { containersOf } from '../../rules/pod-rules';
import { checkPodSecurity } from '../../rules/pod-security';
import { formatPath, Path, Report, show } from '../../rules/problem';
import { roomFor, sum, unstated, usageOf, withDefaults } from '../../rules/quota';
import { amountOf } from '../../rules/resources';

// Holds pods to the limits of their namespace, whichever of the two the app declares first.

/** A job's pod as the hook makes it when it has no template. */
export const PLAIN_JOB_POD: PodTemplate = { spec: { containers: [{ name: 'job' }] } };

export interface Tenant {
  /** The construct that has the pods. */
  readonly owner: IConstruct;
  /** Its controller, if that is declared here and so tells which cluster it is in. */
  readonly controller?: IConstruct;
  /** The pods that one job takes, by their role. */
  readonly perJob?: Record<string, PodTemplate | undefined>;
  /** Pods of which there is no more than a few. */
  readonly others?: Record<string, PodTemplate | undefined>;
  /** The most jobs at once, and the prop that says so. */
  readonly most?: [prop: Path, count: number | undefined];
  /** What makes these pods meet the "restricted" level, if the pool has such a prop. */
  readonly restrictedFix?: string;
  readonly createsNamespace?: boolean;
}

interface Team {
  readonly owner: IConstruct;
  readonly limits: NamespaceLimits;
}

function recordsIn<T extends { owner: IConstruct }>(kind: string, namespace: string, near: IConstruct): Records<T> {
  return recordsOf<T>(clusterOf(near) ?? near.node.root, `${kind} in ${namespace}`);
}

export function limitNamespace(owner: IConstruct, namespace: string, limits: NamespaceLimits): void {
  for (const tenant of recordsIn<Tenant>('pods', namespace, owner).all()) admit(tenant, { owner, limits }, namespace);
  recordsIn<Team>('limits', namespace, owner).add({ owner, limits });
}

export function admitPods(namespace: string, tenant: Tenant): void {
  for (const team of recordsIn<Team>('limits', namespace, tenant.owner).all()) admit(tenant, team, namespace);
  recordsIn<Tenant>('pods', namespace, tenant.owner).add(tenant);
}

function admit(tenant: Tenant, team: Team, namespace: string): void {
  const { owner, controller = team.owner, perJob = {}, most } = tenant;
  if (controller !== team.owner && !clusterOf(owner)) return;
  const { quota = {}, defaultResources } = team.limits;
  const refuseIn =
    (report: Report): Refuse =>
    (code, reason, fix) =>
      report(['namespace'], code, `(${show(namespace)}) has limits from ${team.owner.node.path}, and ${reason}`, fix);

  const pods = Object.entries({ ...perJob, ...tenant.others }).filter(([, pod]) => pod) as [string, PodTemplate][];
  validate(owner, (report) => {
    for (const [role, pod] of pods) checkPod(role, pod, team.limits, tenant, refuseIn(report));
    const hasLabels = Object.keys(namespaceLabelsOf(team.limits)).length;
    if (tenant.createsNamespace && hasLabels && Chart.of(owner) !== Chart.of(team.owner)) {
      const message = `would emit the Namespace again, without the labels that ${team.owner.node.path} gives it`;
      report(['createNamespace'], 'conflict', message, 'remove it');
    }
  });
  if (!most) return;

  const usage = sum(Object.values(perJob).flatMap((pod) => (pod ? [usageOf(pod.spec!, defaultResources)] : [])));
  const { count, limit } = roomFor(usage, quota);
  if (!limit) return;
  const quoted = `its quota's ${limit} (${quota[limit]})`;
  validate(owner, (report) => {
    if (!count) refuseIn(report)('quota', `one job takes more than ${quoted}`, 'ask for less, or raise the quota');
  });
  const [prop, wanted = Infinity] = most;
  if (wanted <= count) return;
  const given = wanted === Infinity ? 'is not set' : `is ${wanted}`;
  const room = `in namespace ${namespace} ${quoted} has room for ${count}`;
  warn(owner, `${formatPath(prop)} ${given}, but ${room}; set it to that, or raise the quota`);
}

type Refuse = (code: 'quota' | 'pod-security', reason: string, fix: string) => void;

function checkPod(role: string, pod: PodTemplate, limits: NamespaceLimits, tenant: Tenant, refuse: Refuse): void {
  const { podSecurity = 'privileged', quota = {}, defaultResources } = limits;
  const breaches: Path[] = [];
  checkPodSecurity(podSecurity, pod as k8s.PodTemplateSpec, (path) => breaches.push(path));
  if (breaches.length) {
    const fix = (podSecurity === 'restricted' && tenant.restrictedFix) || 'change that';
    const reason = `its level "${podSecurity}" refuses the ${role} pod's ${breaches.map(formatPath).join(', ')}`;
    refuse('pod-security', reason, `${fix}, or lower the team's podSecurity`);
  }

  for (const [{ name, resources }] of containersOf(pod.spec!)) {
    const { requests = {}, limits: ceilings = {} } = withDefaults(resources, defaultResources);
    const container = `the ${role} pod's container ${name}`;
    // A pod that has resources as a whole need not state them for each container.
    const missing = pod.spec!.resources ? [] : unstated({ requests, limits: ceilings }, quota);
    if (missing.length) {
      const reason = `its quota refuses ${container}, which has no ${missing.join(' or ')}`;
      refuse('quota', reason, "set the team's defaultResources");
    }
    for (const [resource, ceiling] of Object.entries(ceilings)) {
      if (amountOf(requests[resource]) <= amountOf(ceiling)) continue;
      const reason = `${container} requests more ${resource} (${requests[resource]}) than its default limit (${ceiling})`;
      refuse('quota', reason, 'give the container a limit of its own');
    }
  }
}
