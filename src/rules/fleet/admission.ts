// Rules for manifests alone. In a cluster, a dry run or a failed job shows the same faults.
import { groupBy } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { legacySettingsOf } from '../../fleet/kinds';
import { KubeObject, titleOf } from '../../fleet/objects';
import { isFromLibrary } from '../../fleet/owners';
import { PlannedPod } from '../../fleet/pods/templates';
import * as k8s from '../../k8s';
import { allContainers, runnerOf, variableIn } from '../../upstream';
import { HOOK_VARIABLE, SCHEDULER_VARIABLE } from '../../upstream/scale-set';
import { Finding } from '../finding';
import { roomFor, usageOf, withDefaults } from '../quota';
import { amountOf } from '../resources';

/** These decide whether a namespace takes a pod. */
export const ADMISSION_KINDS = ['LimitRange', 'ResourceQuota'];

type Amounts = Record<string, string | number>;
interface Range {
  readonly min?: Amounts;
  readonly max?: Amounts;
  readonly maxLimitRequestRatio?: Amounts;
  readonly default?: Amounts;
  readonly defaultRequest?: Amounts;
}

/** Checks pods against the user's own limits. The constructs check those that they make for a team. */
export function* checkLimits(fleet: Fleet): Generator<Finding> {
  const all = fleet.all(...ADMISSION_KINDS.map((kind) => ({ apiVersion: 'v1', kind })));
  const byNamespace = groupBy(all, ({ metadata }) => metadata.namespace);
  for (const pod of all.length ? fleet.pools.flatMap((pool) => fleet.podsOf(pool)) : []) {
    const here = (pod.namespace && byNamespace.get(pod.namespace)) || [];
    const defaults = defaultsOf(here.flatMap(rangesOf));
    for (const limits of here.filter((object) => !isFromLibrary(object))) {
      const [reason] =
        limits.kind === 'LimitRange' ? outOfRange(pod, limits, defaults) : pastQuota(pod, limits, defaults);
      if (!reason) continue;
      yield {
        code: 'quota',
        severity: 'error',
        objects: [pod.pool, limits],
        subject: titleOf(pod.pool),
        message: `${titleOf(limits)} refuses its ${pod.role} pods: ${reason}.`,
        fix: `Change the pod's resources, or the ${limits.kind}.`,
      };
    }
  }
}

function rangesOf({ spec }: KubeObject): Range[] {
  return spec?.limits?.filter(({ type }: { type: string }) => type === 'Container') ?? [];
}

/** The API server takes a range's maximum as its default limit, and that or else its minimum as its default request. */
function defaultsOf(ranges: Range[]): k8s.ResourceRequirements {
  return {
    limits: Object.assign({}, ...ranges.flatMap((range) => [range.max, range.default])),
    requests: Object.assign(
      {},
      ...ranges.flatMap((range) => [range.min, range.max, range.default, range.defaultRequest]),
    ),
  };
}

function* outOfRange(pod: PlannedPod, limitRange: KubeObject, defaults: k8s.ResourceRequirements): Generator<string> {
  for (const { name, resources } of allContainers(pod.spec)) {
    const { requests = {}, limits = {} } = withDefaults(resources, defaults);
    for (const { min = {}, max = {}, maxLimitRequestRatio: ratios = {} } of rangesOf(limitRange)) {
      for (const [resource, request] of Object.entries(requests)) {
        const [asked, limit] = [request, limits[resource] ?? NaN].map(amountOf);
        const start = `container ${name} has a ${resource}`;
        if (limit > amountOf(max[resource] ?? NaN)) {
          yield `${start} limit of ${limits[resource]}, above ${max[resource]}`;
        }
        if (asked < amountOf(min[resource] ?? NaN)) yield `${start} request of ${request}, below ${min[resource]}`;
        if (asked > limit) yield `${start} request of ${request}, above its limit of ${limits[resource]}`;
        if (limit / asked > amountOf(ratios[resource] ?? NaN)) {
          yield `${start} limit of more than ${ratios[resource]} times its request`;
        }
      }
    }
  }
}

/** A quota with scopes may not count the pod. */
function* pastQuota(pod: PlannedPod, { spec = {} }: KubeObject, defaults: k8s.ResourceRequirements): Generator<string> {
  const { count, limit } = roomFor(usageOf(pod.spec ?? {}, defaults), spec.hard ?? {});
  if (!count && !spec.scopes && !spec.scopeSelector) {
    yield `one of them takes more than its ${limit} of ${spec.hard[limit!]}`;
  }
}

/** This library's pools are left out, since their jobs wait for room. */
export function* checkJobPodScheduling(fleet: Fleet): Generator<Finding> {
  for (const pool of fleet.pools.filter((one) => !isFromLibrary(one))) {
    const [runner, job] = ['runner', 'job'].map((role) => fleet.podsOf(pool).find((pod) => pod.role === role)?.spec);
    const valueOf = (name: string): string | undefined => variableIn(runnerOf(runner), name)?.value;
    const hook = valueOf(HOOK_VARIABLE) ?? legacySettingsOf(pool)?.containerMode;
    if (!job || !hook || hook.includes('novolume') || valueOf(SCHEDULER_VARIABLE) === 'true') continue;
    if (!allContainers(job).some(({ resources }) => resources?.requests ?? resources?.limits)) continue;
    yield {
      code: 'job-pod-unscheduled',
      severity: 'warning',
      objects: [pool],
      subject: titleOf(pool),
      message:
        "Its job pods ask for resources, and go to their runner's node with no scheduler. On a full node a job fails with OutOfcpu or the like, where it could wait.",
      fix: `Set ${SCHEDULER_VARIABLE} to "true" on the runner, with a work volume that is ReadWriteMany or else an affinity to the runner's node.`,
    };
  }
}
