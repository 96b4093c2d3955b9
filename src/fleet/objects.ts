import { someOf, unique } from './collections';
import { type PodSpec } from '../k8s';
import { isMapping, Mapping, setKey } from '../manifests/values';
import { groupOf } from '../upstream';

export { groupOf };

export type Labels = Readonly<Record<string, string>>;

/** A pod's template. */
export interface Template {
  readonly metadata?: { readonly labels?: Labels; readonly annotations?: Labels };
  readonly spec?: Partial<PodSpec>;
}

export interface OwnerReference {
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
}

/** The fields of a live object that one program has written, and when it last changed one. */
export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsV1?: any;
}

/** An object from a manifest or from the cluster. Its body stays untyped: any tool and version may have written it. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly generation?: number;
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly labels?: Labels;
    readonly annotations?: Labels;
    readonly finalizers?: readonly string[];
    readonly ownerReferences?: readonly OwnerReference[];
    readonly managedFields?: readonly ManagedFields[];
    readonly creationTimestamp?: string;
    readonly deletionTimestamp?: string;
  };
  readonly [field: string]: any;
}

/** `withoutNulls` for one who only reads the value, which is therefore not copied unless it has a null. */
export function readable<T>(value: T): T {
  return hasNulls(value) ? withoutNulls(value) : value;
}

function hasNulls(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value === 'bigint';
  for (const key in value) if (hasNulls(value[key as keyof object])) return true;
  return value === null;
}

/** Helm writes `env: null` for an empty list, which Kubernetes reads as no field at all. */
export function withoutNulls<T>(value: T): T {
  if (typeof value === 'bigint') return Number(value) as T;
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isMapping(value)) return value;
  const copy: Mapping = {};
  for (const key of Object.keys(value)) {
    if (value[key] !== null && value[key] !== undefined) setKey(copy, key, withoutNulls(value[key]));
  }
  return copy as T;
}

export function qualifiedName({ metadata: { namespace, name } }: KubeObject): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** How messages name an object: `Secret ci/github`. */
export function titleOf(object: KubeObject): string {
  return `${object.kind} ${qualifiedName(object)}`;
}

export function titlesOf(objects: readonly KubeObject[], shown?: number): string {
  return someOf(objects.map(titleOf), shown);
}

export function namespacesOf(objects: readonly KubeObject[]): string[] {
  return unique(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
}

/** Equal for a manifest and its live object. */
export function identityOf(object: KubeObject): string {
  return `${groupOf(object)} ${titleOf(object)}`;
}

/** Enough of an object to get or delete it. */
export function reference({ apiVersion, kind }: ObjectType, name: string, namespace?: string): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace } };
}

export function referenceTo(object: KubeObject): KubeObject {
  return reference(object, object.metadata.name, object.metadata.namespace);
}

export interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

/** Whether a CRD defines the type. Kubernetes keeps the groups without a dot, and those under k8s.io, for itself. */
export function isCustom(type: ObjectType): boolean {
  return groupOf(type).includes('.') && !groupOf(type).endsWith('.k8s.io');
}

export function isA(object: KubeObject, ...types: readonly ObjectType[]): boolean {
  return types.some((type) => object.kind === type.kind && groupOf(object) === groupOf(type));
}

/** The arguments that name objects of one kind and namespace to kubectl. */
export function target(...objects: KubeObject[]): string[] {
  const [first] = objects;
  const type = [first.kind.toLowerCase(), groupOf(first)].filter(Boolean).join('.');
  const { namespace } = first.metadata;
  return [type, ...objects.map(({ metadata }) => metadata.name), ...(namespace ? ['-n', namespace] : [])];
}

export function isTerminating(object: KubeObject): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}

export function secondsSince(timestamp: string | undefined): number {
  return timestamp ? (Date.now() - Date.parse(timestamp)) / 1000 : 0;
}

/** Since anyone last changed a live object, its status aside. */
export function secondsSinceWritten({ metadata }: KubeObject): number {
  const times = (metadata.managedFields ?? []).flatMap(({ time, subresource }) => (time && !subresource ? time : []));
  return Math.min(...[metadata.creationTimestamp, ...times].map(secondsSince));
}

export function conditionOf(
  object: KubeObject,
  type: string,
): { status: string; reason?: string; message?: string; lastTransitionTime?: string } | undefined {
  return object.status?.conditions?.find((condition: { type: string }) => condition.type === type);
}

/** Gives a function that lists an object's owners among `objects`, nearest first. */
export function ancestry(objects: readonly KubeObject[]): (object: KubeObject) => KubeObject[] {
  const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  return (object) => {
    const owners = new Set([object]);
    for (const owned of owners) {
      const owner = owned.metadata.ownerReferences?.map(({ uid }) => byUid.get(uid)).find(Boolean);
      if (owner) owners.add(owner);
    }
    return [...owners].slice(1);
  };
}
