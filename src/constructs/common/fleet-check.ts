// Runs the rules on a fleet over an app's own objects, when cdk8s validates the app.
import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { clusterOf } from './cluster-chart';
import { warn } from './warn';
import { BUILT_IN, CLUSTER_ISSUER, CRD, DEPLOYMENT, ISSUER, RUNNER_KINDS, SECRET } from '../../fleet/kinds';
import { identityOf, KubeObject } from '../../fleet/objects';
import { SECRET_MAKERS } from '../../fleet/secret-makers';
import { getOrAdd, groupBy } from '../../manifests/values';
import { ADMISSION_KINDS } from '../../rules/fleet/admission';
import { checkManifests } from '../../rules/fleet/manifests';

/** The objects in whose construct's name a finding is reported. */
const REPORTING = new Set([...RUNNER_KINDS, DEPLOYMENT].map(({ kind }) => kind));
const JUDGED = new Set(
  [...BUILT_IN, ...RUNNER_KINDS, ...SECRET_MAKERS, ISSUER, CLUSTER_ISSUER]
    .filter((kind) => kind !== CRD && kind !== SECRET)
    .map(({ kind }) => kind)
    .concat(ADMISSION_KINDS),
);

/** By app, the errors of each object, and the objects that have given theirs. */
const RESULTS = new WeakMap<IConstruct, { errors: Map<ApiObject, string[]>; given: Set<ApiObject> }>();
/** How to read each of this library's objects, which is faster than its `toJson`. */
const READERS = new WeakMap<ApiObject, () => KubeObject>();
const CONTROLLER_CHARTS = new WeakMap<ApiObject, Chart>();

/** Every object of this library calls this. */
export function joinFleet(object: ApiObject, read: () => KubeObject): void {
  READERS.set(object, read);
  fleetChanged(object);
  if (REPORTING.has(object.kind)) object.node.scope!.node.addValidation({ validate: () => errorsOf(object) });
}

/** cdk8s validates the whole app again for each chart, so the result is kept until an object changes. */
export function fleetChanged(object: ApiObject): void {
  RESULTS.delete(object.node.root);
}

/** A pool's chart goes to the cluster of its controller's. */
export function sharesCluster(pool: ApiObject, controller: Chart): void {
  CONTROLLER_CHARTS.set(pool, controller);
}

function errorsOf(object: ApiObject): string[] {
  const { root } = object.node;
  // The user may have mended the app since, in a way that nothing here sees.
  if (RESULTS.get(root)?.given.has(object) || !RESULTS.has(root)) {
    RESULTS.set(root, { errors: checkApp(root), given: new Set() });
  }
  const { errors, given } = RESULTS.get(root)!;
  if (errors.has(object)) given.add(object);
  return errors.get(object) ?? [];
}

function checkApp(root: IConstruct): Map<ApiObject, string[]> {
  const errors = new Map<ApiObject, string[]>();
  const all = root.node.findAll().filter((one): one is ApiObject => ApiObject.isApiObject(one) && JUDGED.has(one.kind));
  for (const members of byCluster(all)) {
    const objects = members.map((member): KubeObject => READERS.get(member)?.() ?? member.toJson());
    const findings = checkManifests(objects);
    const sources = new Map(
      findings.length ? objects.map((object, index) => [identityOf(object), members[index]]) : [],
    );
    for (const { code, severity, objects: concerned = [], subject, message, fix } of findings) {
      const source = concerned
        .map((object) => sources.get(identityOf(object)))
        .find((one) => one && READERS.has(one) && REPORTING.has(one.kind));
      if (!source) continue;
      const text = `${subject}: ${message} ${fix} [${code}]`;
      if (severity === 'error') getOrAdd(errors, source, () => []).push(text);
      else warn(source.node.scope!, text);
    }
  }
  return errors;
}

/** Outside a `ClusterChart`, charts may be for different clusters, unless a pool in one has its controller in another. */
function byCluster(objects: ApiObject[]): Iterable<ApiObject[]> {
  const byChart = groupBy(objects, ({ chart }) => chart);
  const leaders = new Map<IConstruct, IConstruct>();
  const leaderOf = (chart: IConstruct): IConstruct => (leaders.has(chart) ? leaderOf(leaders.get(chart)!) : chart);
  for (const [chart, own] of byChart) {
    const cluster = clusterOf(chart);
    for (const other of new Set(cluster ? [cluster] : own.flatMap((one) => CONTROLLER_CHARTS.get(one) ?? []))) {
      if (leaderOf(chart) !== leaderOf(other)) leaders.set(leaderOf(chart), leaderOf(other));
    }
  }
  return groupBy(objects, ({ chart }) => leaderOf(chart)).values();
}
