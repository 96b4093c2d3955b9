// Turns the objects of a running fleet into the inputs of an import. None of them is a Secret.
import { ImportOptions, importInputs, ImportResult } from '..';
import { garoOperatorValues, LiveValues, scaleSetControllerValues } from './controllers';
import { legacyControllerValues } from './legacy';
import { LiveWorkload } from './workload';
import { Controller } from '../../fleet/controllers';
import { releasedWith } from '../../fleet/finalizers';
import { Fleet } from '../../fleet/fleet';
import { AUTOSCALER, POOL_KINDS, scaleTargetOf } from '../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, titleOf } from '../../fleet/objects';
import { isFromLibrary } from '../../fleet/owners';
import { isMapping } from '../../manifests/values';
import { PlacedFinding } from '../../rules/finding';
import { GARO_OPERATOR } from '../../sources/charts/garo-operator';
import { LEGACY_CONTROLLER } from '../../sources/charts/legacy-controller';
import { SCALE_SET_CONTROLLER } from '../../sources/charts/scale-set-controller';
import { Reporter } from '../../sources/findings';
import { Release } from '../../sources/helm/release';
import { Source } from '../../sources/source';

const CHARTS = { 'scale-set': SCALE_SET_CONTROLLER, legacy: LEGACY_CONTROLLER, garo: GARO_OPERATOR };

/** With a namespace, the app has that namespace's pools and controllers, and only refers to other controllers. */
export function importFleet(fleet: Fleet, { namespace, ...options }: ImportOptions): ImportResult {
  const isAsked = (object: KubeObject): boolean =>
    !isTerminating(object) && (!namespace || object.metadata.namespace === namespace);
  const controllers = fleet.controllers.filter(({ deployment }) => isAsked(deployment));
  const pools = fleet.pools.filter(isAsked);
  if (!controllers.length && !pools.length) {
    throw new Error(`${namespace ? `namespace ${namespace}` : 'the cluster'} has no controller and no pool to import`);
  }

  const findings: PlacedFinding[] = [];
  for (const object of [...controllers.map(({ deployment }) => deployment), ...pools].filter(isFromLibrary)) {
    const message = 'comes from an app of this library already';
    const consequence = 'the new app lacks whatever that one has beside it, such as schedules, quotas and caches';
    warn(findings, object, message, consequence, 'go on with that app if you have it');
  }
  for (const pool of pools.filter((one) => !isA(one, ...POOL_KINDS))) {
    warn(
      findings,
      pool,
      'belongs to no RunnerDeployment',
      'the app makes one, and its runners come beside these',
      'delete it afterwards',
    );
  }
  const names = new Set(pools.map(identityOf));
  const autoscalers = fleet.all(AUTOSCALER).filter((one) => names.has(identityOf(scaleTargetOf(one))));
  const parts = pools.flatMap(releasedWith).flatMap((part) => fleet.find(part) ?? []);
  const objects = [...pools, ...autoscalers, ...parts].map(sourceOfLive);
  const releases = controllers.map((controller) => releaseOf(fleet, controller, findings));
  const files = [...releases.map(({ origin }) => origin), ...objects].map(({ file }) => file);
  const inputs = { files, releases, objects, passedOver: [], undecided: [], leftOut: [], workflows: [] };
  return importInputs(inputs, options, findings);
}

function warn(findings: PlacedFinding[], object: KubeObject, message: string, consequence: string, fix: string): void {
  new Reporter(findings, sourceOfLive(object)).warning([], { code: 'not-imported', message, consequence, fix });
}

function releaseOf(fleet: Fleet, controller: Controller, findings: PlacedFinding[]): Release {
  const { family, deployment, container, namespace, version, watched } = controller;
  const live = new LiveWorkload(deployment, container);
  const readers: Record<typeof family, () => LiveValues> = {
    'scale-set': () => scaleSetControllerValues(fleet, live),
    legacy: () => legacyControllerValues(fleet, live),
    garo: () => garoOperatorValues(fleet, live, watched),
  };
  const { values, leftOut } = readers[family]();
  for (const what of leftOut) {
    warn(findings, deployment, `has ${what}`, 'that is not imported', 'add it with template or a JSON patch');
  }
  const origin = sourceOf(deployment, withoutEmpty(values));
  return {
    ...{ chart: CHARTS[family], name: live.release, namespace, selector: live.selector, layers: [origin], origin },
    version: family === 'scale-set' && version ? { ...origin, value: version } : undefined,
  };
}

/** An empty list or an unset flag means the chart's default, as a key that is left out does. */
function withoutEmpty(values: Record<string, unknown>): Record<string, unknown> {
  const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && !value.length);
  const entries = Object.entries(values).filter(([, value]) => !isEmpty(value));
  return Object.fromEntries(entries.map(([key, value]) => [key, isMapping(value) ? withoutEmpty(value) : value]));
}

function sourceOfLive({ status: _status, ...object }: KubeObject): Source {
  const { name, namespace, labels, annotations } = object.metadata;
  return sourceOf(
    object as KubeObject,
    withoutEmpty({ ...object, metadata: { name, namespace, labels, annotations } }),
  );
}

/** A finding names the object where it would else name a file. */
function sourceOf(object: KubeObject, value: unknown): Source {
  const file = titleOf(object);
  return { value, file, locate: (path) => ({ file, line: 0, path }) };
}
