import { isDeepStrictEqual } from 'node:util';
import { Crd, versionsOf } from '../../../crd-gen/crd';
import { PRESERVE_UNKNOWN, RESOURCE_FIELDS, Schema } from '../../../crd-gen/schema';
import { joinField } from '../../../crd-gen/walk';
import { groupBy, someOf } from '../../../fleet/collections';
import { KubeObject, qualifiedName } from '../../../fleet/objects';
import { isMapping } from '../../../manifests/values';
import { Cluster } from '../../client/cluster';
import { Hazard } from '../hazard';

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

export function schemaDiffers(live: KubeObject, wanted: KubeObject): boolean {
  return !isDeepStrictEqual(schemasOf(live), schemasOf(wanted));
}

/** With `statusIsRewritten`, another release of the controller is about to take over, and will write its own status. */
export async function pruningHazards(
  cluster: Cluster,
  live: KubeObject,
  wanted: KubeObject,
  statusIsRewritten: boolean,
): Promise<Hazard[]> {
  const { group, names, scope, versions } = live.spec;
  const served: { name: string; storage: boolean }[] = versions.filter(
    (version: { served: boolean }) => version.served,
  );
  const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
  if (!version) return [];
  const kind = {
    apiVersion: `${group}/${version}`,
    kind: names.kind,
    plural: names.plural,
    namespaced: scope !== 'Cluster',
  };
  const schema = schemasOf(wanted)[version];
  const losses = (await cluster.list(kind))
    .flatMap((object) => [...new Set(prunedFields(object, schema))].map((field) => ({ field, object })))
    .filter(({ field }) => !(statusIsRewritten && /^status\b/.test(field)));
  if (!losses.length) return [];
  const lost = [...groupBy(losses, ({ field }) => field)].map(
    ([field, holders]) => `${field} (in ${someOf(holders.map(({ object }) => qualifiedName(object)))})`,
  );
  return [
    {
      objects: [wanted, ...losses.map(({ object }) => object)],
      problem: `the new CRD ${live.metadata.name} would prune stored fields: ${someOf(lost, 5)}.`,
      safeWay: 'Use a CRD that has them, or remove them from those objects first.',
    },
  ];
}
