import * as pulumi from '@pulumi/pulumi';
import { hideablePaths } from './plain-text';
import { ObjectJson, Synthesis } from './synthesis';
import type { KeyPath } from '../manifests';

/** A field to make secret or unknown. Its path starts with `outputs`, or with `objects` and a construct path. */
export interface Mark {
  readonly path: KeyPath;
  readonly as: 'secret' | 'unknown';
}

export interface Marked {
  /** Each manifest by construct path, with a secret or unknown Output in the fields that call for one. */
  readonly manifests: Readonly<Record<string, ObjectJson>>;
  /** The construct paths of the objects that have a secret field. */
  readonly withSecrets: ReadonlySet<unknown>;
  /** The objects whose namespace is known. */
  readonly named: readonly ObjectJson[];
  readonly outputs: pulumi.Inputs;
}

/** Marks all of some objects that Pulumi can keep secret. */
export function markAllSecret({ objects }: Synthesis, keys: Iterable<string> = objects.keys()): Mark[] {
  return [...keys].flatMap((key) =>
    hideablePaths(objects.get(key)!.manifest).map((path): Mark => ({ path: ['objects', key, ...path], as: 'secret' })),
  );
}

export function applyMarks({ objects, outputs }: Synthesis, marks: readonly Mark[]): Marked {
  const document = { objects: Object.fromEntries([...objects].map(([key, { manifest }]) => [key, manifest])), outputs };
  // Pulumi sends every number as a double.
  const marked = JSON.parse(
    JSON.stringify(document, (_key, value) => (typeof value === 'bigint' ? Number(value) : value)),
  );
  // Deepest first, so that no path leads through an Output.
  for (const { path, as } of [...marks].sort((one, other) => other.path.length - one.path.length)) {
    const parent = path.slice(0, -1).reduce((value, key) => value[key], marked);
    const key = path[path.length - 1];
    if (as === 'unknown') parent[key] = pulumi.all([parent[key], pulumi.unknown]).apply(() => undefined);
    else if (parent[key] !== undefined) parent[key] = pulumi.secret(parent[key]);
  }
  return {
    manifests: marked.objects,
    withSecrets: new Set(marks.flatMap(({ path, as }) => (as === 'secret' && path[0] === 'objects' ? path[1] : []))),
    named: Object.values<ObjectJson>(marked.objects).filter(
      ({ metadata }) => ![metadata.name, metadata.namespace].some(pulumi.Output.isInstance),
    ),
    outputs: marked.outputs,
  };
}
