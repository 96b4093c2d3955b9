import { resolve, sep } from 'node:path';
import { Repository } from './repository';
import { getOrAdd, groupBy } from '../../manifests/values';
import { Source } from '../source';

/** Finds the objects that others refer to by kind and name. */
export class Lookup {
  /** What `find` has given. */
  public readonly used = new Set<Source>();
  private readonly deployed = new Map<string, Source[]>();
  private readonly stored = new Map<string, Source[]>();
  /** For each kind, how many of the repository's files `stored` covers. */
  private readonly searched = new Map<string, number>();

  constructor(private readonly repository: Repository) {}

  /** Objects as they are deployed. They go before those that stand in files which nothing else needs parsed. */
  public add(objects: Source[]): void {
    index(objects, this.deployed);
  }

  /** Of several, the nearest is meant. Where two are equally near, none is given. */
  public find(kind: unknown, name: unknown, from: Source): Source | undefined {
    const key = `${kind}/${name}`;
    const namespace = from.value.metadata?.namespace;
    const candidates = this.deployed.get(key) ?? this.ofKind(String(kind)).get(key) ?? [];
    const ranks = groupBy(
      candidates,
      (one) =>
        1e6 * Number(one.entry === from.entry) +
        1e5 * Number(one.value.metadata.namespace === namespace) +
        300 * sharedDepth(one.entry ?? one.file, from.entry ?? from.file) +
        sharedDepth(one.file, from.file),
    );
    const [nearest, rival] = ranks.get(Math.max(...ranks.keys())) ?? [];
    if (!nearest || (rival && rival.file !== nearest.file)) return undefined;
    this.used.add(nearest);
    return nearest;
  }

  private ofKind(kind: string): Map<string, Source[]> {
    const { files } = this.repository;
    for (const file of files.slice(this.searched.get(kind) ?? 0)) {
      if (file.type !== 'yaml' || file.templateOf || !file.hints.kinds.has(kind)) continue;
      index(
        file.objects.filter(({ value }) => value.kind === kind),
        this.stored,
      );
    }
    this.searched.set(kind, files.length);
    return this.stored;
  }
}

function index(objects: Source[], byName: Map<string, Source[]>): void {
  for (const object of objects.filter(({ value }) => value.metadata?.name)) {
    getOrAdd(byName, `${object.value.kind}/${object.value.metadata.name}`, () => []).push(object);
  }
}

/** How many leading parts two paths share. */
export function sharedDepth(one: string, other: string): number {
  const [a, b] = [one, other].map((path) => resolve(path).split(sep));
  const depth = a.findIndex((part, at) => part !== b[at]);
  return depth < 0 ? a.length : depth;
}
