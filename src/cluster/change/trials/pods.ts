import { groupBy, someOf, unique } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { CONFIG_MAP, isPool, NAMESPACE, SERVICE_ACCOUNT } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, reference, titleOf } from '../../../fleet/objects';
import { LAST_APPLIED } from '../../../fleet/owners';
import { PlannedPod, plannedPods } from '../../../fleet/pods/templates';
import { Cluster, Log, unlessForbidden } from '../../client/cluster';
import { liveControllers } from '../../client/live';
import { dryRun, PodRefusal } from '../../client/pod-dry-run';
import { refusedFor, Verdict } from '../apply/verdict';

const POD_SECURITY = ['enforce', 'enforce-version'].map((name) => `pod-security.kubernetes.io/${name}`);
const CLASSES = [
  ['PriorityClass', 'priorityClassName'],
  ['RuntimeClass', 'runtimeClassName'],
] as const;

/**
 * Has the API server judge a pod of each template. Gives the pods that it cannot judge in full until the namespaces,
 * accounts and classes of the manifests are applied.
 */
export async function checkPods(
  cluster: Cluster,
  objects: readonly KubeObject[],
  verdict: Verdict,
): Promise<PlannedPod[]> {
  const pods = await podsFor(cluster, objects);
  if (!pods.length) return [];
  const unsettled = await unsettledNamespaces(cluster, objects, pods);
  const classes = new Set(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
  const ownClasses = ({ spec }: PlannedPod): string[] =>
    CLASSES.filter(([kind, field]) => classes.has(`${kind} ${spec?.[field]}`)).map(([, field]) => field);

  const refusals = await refusalsOf(
    cluster,
    pods.filter(({ namespace }) => !unsettled.has(namespace)),
  );
  const isPremature = (refusal: PodRefusal): boolean =>
    lacksAccount(refusal) || (refusal.cause === 'missing-class' && ownClasses(refusal.pod).length > 0);
  const later = [
    ...pods.filter(({ namespace }) => unsettled.has(namespace)),
    ...refusals.filter(isPremature).map(({ pod }) => pod),
  ];

  // Part of the answer can be had at once, without the manifests' own classes and in a namespace that exists.
  const elsewhere = unsettled.size ? await cluster.defaultNamespace() : '';
  const standIns = later
    .filter(({ spec }) => CLASSES.some(([, field]) => spec?.[field]))
    .map((pod) => ({
      ...pod,
      namespace: unsettled.has(pod.namespace) ? elsewhere : pod.namespace,
      spec: { ...pod.spec, ...Object.fromEntries(ownClasses(pod).map((field) => [field, undefined])) },
    }));
  const certain = (await refusalsOf(cluster, standIns)).filter(
    ({ pod, cause }) => cause === 'missing-class' || (cause === 'pod-security' && pod.namespace !== elsewhere),
  );
  judge([...refusals.filter((refusal) => !isPremature(refusal)), ...certain], verdict);
  return later;
}

/** Throws if the server refuses one of the pods that `checkPods` left for later. */
export async function checkPodsAgain(cluster: Cluster, pods: readonly PlannedPod[], report: Log): Promise<void> {
  const verdict: Verdict = { problems: [], warnings: [] };
  judge(await refusalsOf(cluster, pods), verdict);
  for (const warning of verdict.warnings) report(`warning: ${warning}`);
  if (verdict.problems.length) throw refusedFor(verdict.problems, 'no pool was applied');
}

async function podsFor(cluster: Cluster, objects: readonly KubeObject[]): Promise<PlannedPod[]> {
  const pools = objects.filter(isPool);
  if (!pools.length) return [];
  const controllers = [...controllersAmong(objects), ...((await liveControllers(cluster)) ?? [])];
  const configMaps = new Map(objects.filter((object) => isA(object, CONFIG_MAP)).map((map) => [identityOf(map), map]));
  const outside = new Map<string, KubeObject>();
  const find = (wanted: KubeObject): KubeObject | undefined => {
    if (!configMaps.has(identityOf(wanted))) outside.set(identityOf(wanted), wanted);
    return configMaps.get(identityOf(wanted));
  };
  const plan = (): PlannedPod[] =>
    pools.flatMap((pool) => {
      try {
        return plannedPods(pool, controllers, find);
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
        throw new Error(`a pod template of ${titleOf(pool)} has a field of the wrong type, such as a map for a list`);
      }
    });
  const pods = plan();
  if (!outside.size) return pods;
  for (const map of (await unlessForbidden(cluster.get([...outside.values()]))) ?? []) {
    configMaps.set(identityOf(map), map);
  }
  return plan();
}

/** Those that do not exist yet, or whose Pod Security level the manifests change. */
async function unsettledNamespaces(
  cluster: Cluster,
  objects: readonly KubeObject[],
  pods: readonly PlannedPod[],
): Promise<Set<string>> {
  const names = unique(pods.map(({ namespace }) => namespace));
  const live = await unlessForbidden(cluster.get(names.map((name) => reference(NAMESPACE, name))));
  const wanted = new Map(
    objects.filter((object) => isA(object, NAMESPACE)).map(({ metadata }) => [metadata.name, metadata]),
  );
  const unsettled = new Set(live ? names : []);
  for (const { metadata } of live ?? []) {
    const manifest = wanted.get(metadata.name);
    const changes = (key: string): boolean => {
      const isRemoved = metadata.annotations?.[LAST_APPLIED]?.includes(JSON.stringify(key));
      return (manifest?.labels?.[key] ?? (isRemoved ? undefined : metadata.labels?.[key])) !== metadata.labels?.[key];
    };
    if (!manifest || !POD_SECURITY.some(changes)) unsettled.delete(metadata.name);
  }
  return unsettled;
}

/** Admission stops at an account that does not exist yet, and dwells on a missing `default`, so another stands in. */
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

function lacksAccount({ cause }: PodRefusal): boolean {
  return cause === 'no-account';
}

function judge(refusals: readonly PodRefusal[], verdict: Verdict): void {
  for (const group of groupBy(refusals, ({ pod, detail }) => `${pod.role} ${detail}`).values()) {
    const [{ pod, cause, detail: reason }] = group;
    const pods = `the ${pod.role} pods of ${someOf(group.map((refusal) => titleOf(refusal.pod.pool)))}`;
    if (cause === 'lacks-right') {
      verdict.warnings.push(`you may not create pods in namespace ${pod.namespace}, so ${pods} were not checked.`);
    } else if (lacksAccount(group[0]) || cause === 'no-dry-run' || cause === 'webhook-down') {
      verdict.warnings.push(`${pods} were not checked: ${reason}`);
    } else if (cause === 'quota-full') {
      verdict.warnings.push(`a quota has no room for ${pods} at the moment: ${reason}`);
    } else {
      verdict.problems.push(`the cluster would refuse ${pods}: ${reason}`);
    }
  }
}
