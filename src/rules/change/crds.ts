import { isDeepStrictEqual } from 'node:util';
import { errorOn, FleetChange } from './change';
import { skewsDuring, upgradesIn } from './versions';
import { Crd, versionsOf } from '../../crd-gen/crd';
import { CrdChange } from '../../crd-gen/diff/change';
import { diffCrds } from '../../crd-gen/diff/crds';
import { PRESERVE_UNKNOWN, RESOURCE_FIELDS, Schema } from '../../crd-gen/schema';
import { joinField } from '../../crd-gen/walk';
import { groupBy, someOf, unique } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { CRD } from '../../fleet/kinds';
import { isA, KubeObject, qualifiedName, titleOf } from '../../fleet/objects';
import { isMapping } from '../../manifests/values';
import { Kind } from '../../upstream';
import { GROUP } from '../../upstream/scale-set';
import { Finding } from '../finding';

/** The fields of a stored value that the API server would drop under `schema`, such as `spec.ports[].name`. */
export function prunedFields(value: unknown, schema: Schema = {}, path = '', inheritsKeeping = false): string[] {
  const keepsUnknown = inheritsKeeping || schema[PRESERVE_UNKNOWN] === true;
  if (Array.isArray(value)) return value.flatMap((item) => prunedFields(item, schema.items, `${path}[]`, keepsUnknown));
  if (!isMapping(value)) return [];
  const { properties = {}, additionalProperties } = schema;
  const isResource = !path || schema['x-kubernetes-embedded-resource'] === true;
  return Object.entries(value).flatMap(([key, child]) => {
    const field = joinField(path, key);
    if (isResource && Object.hasOwn(RESOURCE_FIELDS, key)) return [];
    if (Object.hasOwn(properties, key)) return prunedFields(child, properties[key], field);
    if (additionalProperties) {
      return prunedFields(child, additionalProperties === true ? {} : additionalProperties, field);
    }
    // ARC 0.13 stores an empty status.state, which says nothing and which 0.14 has dropped.
    return keepsUnknown || (path === 'status' && child === '') ? [] : [field];
  });
}

function schemasOf(crd: KubeObject): Record<string, Schema | undefined> {
  const versions = crd.spec ? versionsOf(crd as unknown as Crd) : [];
  return Object.fromEntries(versions.map(({ name, schema }) => [name, schema?.openAPIV3Schema]));
}

function schemaDiffers(live: KubeObject, wanted: KubeObject): boolean {
  return !isDeepStrictEqual(schemasOf(live), schemasOf(wanted));
}

/** The live versions of the CRDs among `manifests` that get another schema. */
export function changedCrds(
  fleet: Fleet,
  manifests: readonly KubeObject[],
): { live: KubeObject; wanted: KubeObject }[] {
  return manifests.flatMap((wanted) => {
    const live = isA(wanted, CRD) && fleet.find(wanted);
    return live && schemaDiffers(live, wanted) ? { live, wanted } : [];
  });
}

/** The kind in the version in which a CRD's objects are best read. Nothing if it serves none. */
export function storedKindOf({ spec: { group, names, scope, versions } }: KubeObject): Kind | undefined {
  const served: { name: string; storage: boolean }[] = versions.filter((one: { served: boolean }) => one.served);
  const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
  const namespaced = scope !== 'Cluster';
  return version
    ? { apiVersion: `${group}/${version}`, kind: names.kind, plural: names.plural, namespaced }
    : undefined;
}

export function* checkCrdFields(change: FleetChange): Generator<Finding> {
  const { before, changed } = change;
  for (const { live, wanted } of changedCrds(before, changed)) {
    // A controller of another release writes the status anew.
    const isRewritten = wanted.spec?.group === GROUP && upgradesIn(change).length + skewsDuring(change).length > 0;
    const matters = (field: string): boolean => !(isRewritten && /^status\b/.test(field));
    const kind = storedKindOf(live);
    if (kind && before.sees(kind)) yield* checkStoredFields(wanted, kind, before.all(kind), matters);
    else if (kind) yield* checkDeclaredFields(live, wanted, matters);
  }
}

type Matters = (field: string) => boolean;

function* checkStoredFields(
  crd: KubeObject,
  kind: Kind,
  stored: readonly KubeObject[],
  matters: Matters,
): Generator<Finding> {
  const schema = schemasOf(crd)[kind.apiVersion.split('/')[1]];
  const losses = stored.flatMap((object) =>
    unique(prunedFields(object, schema))
      .filter(matters)
      .map((field) => ({ field, object })),
  );
  if (!losses.length) return;
  const lost = [...groupBy(losses, ({ field }) => field)].map(
    ([field, holders]) => `${field} (in ${someOf(holders.map(({ object }) => qualifiedName(object)))})`,
  );
  yield errorOn(
    [crd, ...losses.map(({ object }) => object)],
    'crd-drops-field',
    `The new CRD ${crd.metadata.name} would prune stored fields: ${someOf(lost, 5)}.`,
    'Use a CRD that has them, or remove them from those objects first.',
  );
}

/** With the stored objects out of sight, any field that a CRD loses may be in use. */
function* checkDeclaredFields(live: KubeObject, wanted: KubeObject, matters: Matters): Generator<Finding> {
  const lost = crdChanges(live, wanted)
    .filter(({ kind }) => kind === 'field-removed' || kind === 'version-removed')
    .map(({ path, version }) => path || `version ${version}`)
    .filter(matters);
  if (!lost.length) return;
  yield errorOn(
    [wanted],
    'crd-drops-field',
    `The new CRD ${wanted.metadata.name} lacks ${someOf(unique(lost), 5)}, which would be pruned from stored objects.`,
    'Use a CRD that has them. Or plan against the cluster, with the right to list them, which tells whether any object does.',
  );
}

export function crdChanges(before: KubeObject, after: KubeObject): CrdChange[] {
  try {
    return diffCrds([before as unknown as Crd], [after as unknown as Crd]);
  } catch {
    throw new Error(`${titleOf(after)} is malformed on one side; "actions-runners crd check" shows where`);
  }
}
