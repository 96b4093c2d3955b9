import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../../../fleet/collections';
import { NAMESPACE, PRIORITY_CLASS, RUNTIME_CLASS, SERVICE_ACCOUNT } from '../../../fleet/kinds';
import { identityOf, reference, titlesOf } from '../../../fleet/objects';
import { labelOf } from '../../../fleet/owners';
import { PlannedPod } from '../../../fleet/pods/templates';
import { isError } from '../../../rules/change';
import { errorOn, FleetChange, warningOn } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';
import { Cluster, Log, unlessForbidden } from '../../client/cluster';
import { dryRun, isVerdict, PodRefusal } from '../../client/pod-dry-run';
import { Acceptance, accepting, lineOf, refuseOnErrors } from '../findings';
import { Step } from '../step';

const POD_SECURITY = ['enforce', 'enforce-version'].map((name) => `pod-security.kubernetes.io/${name}`);

/**
 * Has the API server judge each pod that the change makes new or different. It cannot judge the `later` ones until the
 * namespaces, accounts and classes of the manifests are applied.
 */
export async function tryPods(
  cluster: Cluster,
  { before, after }: FleetChange,
  refused: ReadonlySet<string>,
): Promise<{ findings: Finding[]; later: PlannedPod[] }> {
  const isUnsettled = ({ namespace }: PlannedPod): boolean => {
    const [old, now] = [before, after].map((fleet) => fleet.find(reference(NAMESPACE, namespace)));
    return !!now && (!old || POD_SECURITY.some((key) => labelOf(old, key) !== labelOf(now, key)));
  };
  const pods = after.pools
    .filter((pool) => !refused.has(identityOf(pool)))
    .flatMap((pool) => {
      const old = before.find(pool);
      const isNew = ({ role, metadata, spec }: PlannedPod): boolean =>
        !old ||
        !before
          .podsOf(old)
          .some((pod) => pod.role === role && isDeepStrictEqual([pod.metadata, pod.spec], [metadata, spec]));
      return after.podsOf(pool).filter((pod) => isUnsettled(pod) || isNew(pod));
    });

  const refusals = await refusalsOf(
    cluster,
    pods.filter((pod) => !isUnsettled(pod)),
  );
  const bringsClass = ({ spec }: PlannedPod): boolean =>
    [
      reference(PRIORITY_CLASS, spec?.priorityClassName ?? ''),
      reference(RUNTIME_CLASS, spec?.runtimeClassName ?? ''),
    ].some((one) => after.find(one) && !before.find(one));
  const isPremature = ({ cause, pod }: PodRefusal): boolean =>
    cause === 'no-account' || (cause === 'missing-class' && bringsClass(pod));
  return {
    findings: findingsOf(refusals.filter((refusal) => !isPremature(refusal))),
    later: [...pods.filter(isUnsettled), ...refusals.filter(isPremature).map(({ pod }) => pod)],
  };
}

/** Stops the run, before any pool is applied, if the server refuses one of the pods that `tryPods` left for later. */
export function checkingPods(
  cluster: Cluster,
  pods: readonly PlannedPod[],
  options: Acceptance & { report: Log },
): Step[] {
  const run = async (): Promise<void> => {
    const findings = accepting(options, findingsOf(await refusalsOf(cluster, pods)));
    for (const warning of findings.filter((finding) => !isError(finding))) {
      options.report(`warning: ${lineOf(warning)}`);
    }
    refuseOnErrors(findings, 'no pool was applied');
  };
  return pods.length ? [{ title: 'Check the pods in the new namespaces and classes', run }] : [];
}

/** The dry run fails if the pod's ServiceAccount does not exist yet, so it uses one that does. */
async function refusalsOf(cluster: Cluster, pods: readonly PlannedPod[]): Promise<PodRefusal[]> {
  const namespaces = unique(pods.map(({ namespace }) => namespace));
  const listed = await unlessForbidden(cluster.listWithin(SERVICE_ACCOUNT, namespaces));
  const accounts = new Map(
    [...groupBy(listed ?? [], ({ metadata }) => metadata.namespace)].map(([namespace, here]) => [
      namespace,
      new Set(here.map(({ metadata }) => metadata.name)),
    ]),
  );
  const probes = new Map<PlannedPod, PlannedPod>();
  const unasked: PodRefusal[] = [];
  for (const pod of pods) {
    const here = listed ? (accounts.get(pod.namespace) ?? new Set()) : new Set(['default']);
    const [any] = here;
    const serviceAccountName = [pod.spec?.serviceAccountName, 'default', any].find((name) => name && here.has(name));
    if (serviceAccountName) probes.set({ ...pod, spec: { ...pod.spec, serviceAccountName } }, pod);
    else unasked.push({ pod, cause: 'no-account', detail: `namespace ${pod.namespace} has no service account` });
  }
  const refusals = await dryRun(cluster, [...probes.keys()]);
  return [...unasked, ...refusals.map((refusal) => ({ ...refusal, pod: probes.get(refusal.pod)! }))];
}

function findingsOf(refusals: readonly PodRefusal[]): Finding[] {
  return [...groupBy(refusals, ({ pod, detail }) => `${pod.role} ${detail}`).values()].map((group) => {
    const [{ pod, cause, detail }] = group;
    const pools = group.map((refusal) => refusal.pod.pool);
    const pods = `${pod.role} pods of ${titlesOf(pools)}`;
    if (cause === 'lacks-right') {
      return warningOn(
        pools,
        'unchecked',
        `You may not create pods in namespace ${pod.namespace}, so the ${pods} were not checked.`,
      );
    }
    if (!isVerdict(group[0]) || cause === 'webhook-down') {
      return warningOn(pools, 'unchecked', `The ${pods} were not checked: ${detail}`);
    }
    if (cause === 'quota-full') {
      return warningOn(pools, 'quota', `A quota has no room for the ${pods} at the moment: ${detail}`);
    }
    return errorOn(pools, 'pod-refused', `The cluster would refuse the ${pods}: ${detail}`, '');
  });
}
