import { Cluster, FEW_NAMESPACES, unlessForbidden } from './cluster';
import { getOrAdd, groupBy, unique } from '../../fleet/collections';
import { Fleet, Sight, typeKeyOf } from '../../fleet/fleet';
import { identityOf, KubeObject, ObjectType } from '../../fleet/objects';
import { Kind } from '../../upstream';

/** What one command has read of a cluster, and what it was not allowed to read. Nothing is read twice. */
export class Snapshot {
  /** The refused reads. A cluster-wide one has no namespace. */
  public readonly refused: { type: ObjectType; namespace?: string }[] = [];
  private readonly objects = new Map<string, KubeObject>();
  private readonly seen = new Set<string>();
  private readonly asked = new Set<string>();
  private readonly unserved = new Set<string>();
  private readonly lists = new Map<string, Promise<boolean>>();

  constructor(public readonly cluster: Cluster) {}

  public readonly sees: Sight = (type, namespace, name) =>
    [keyOf(type), keyOf(type, namespace), keyOf(type, namespace, name)].some((key) => this.seen.has(key));

  /** The fleet among all that has been read so far. */
  public fleet(): Fleet {
    return new Fleet([...this.objects.values()], this.sees);
  }

  public find(object: KubeObject): KubeObject | undefined {
    return this.objects.get(identityOf(object));
  }

  /** False only for a kind that was asked for. */
  public serves(type: ObjectType): boolean {
    return !this.unserved.has(typeKeyOf(type));
  }

  /** Reads all namespaces or, for a user who may not, those of `otherwise`. */
  public async listEverywhere(kind: Kind, otherwise: readonly string[] = []): Promise<void> {
    if ((await this.list(kind)) || !kind.namespaced) return;
    await Promise.all(unique(otherwise).map((namespace) => this.list(kind, namespace)));
  }

  /** Reads at least these namespaces. */
  public async listIn(kind: Kind, namespaces: readonly string[]): Promise<void> {
    if (unique(namespaces).length > FEW_NAMESPACES) return this.listEverywhere(kind, namespaces);
    await Promise.all(unique(namespaces).map((namespace) => this.list(kind, namespace)));
  }

  /** Reads those of the objects that no earlier read has covered, or was refused. */
  public async get(references: readonly KubeObject[]): Promise<void> {
    const wanted = new Map<string, KubeObject>();
    for (const object of references) {
      const { namespace, name } = object.metadata;
      if (this.sees(object, namespace, name) || this.asked.has(identityOf(object))) continue;
      this.asked.add(identityOf(object));
      if (await this.cluster.served(object)) wanted.set(identityOf(object), object);
      else this.seen.add(keyOf(object, namespace, name));
    }
    await this.getOrSplit([...wanted.values()]);
  }

  /** One refusal fails a whole call, so a refused one is repeated for each kind, and then for each namespace. */
  private async getOrSplit(wanted: KubeObject[]): Promise<void> {
    const found = await unlessForbidden(this.cluster.get(wanted));
    if (found) {
      for (const object of wanted) this.seen.add(keyOf(object, object.metadata.namespace, object.metadata.name));
      return this.add(found);
    }
    const splits = [groupBy(wanted, typeKeyOf), groupBy(wanted, ({ metadata }) => metadata.namespace)];
    const groups = splits.find(({ size }) => size > 1);
    if (groups) await Promise.all([...groups.values()].map((group) => this.getOrSplit(group)));
    else this.refused.push({ type: wanted[0], namespace: wanted[0].metadata.namespace });
  }

  private async list(kind: Kind, namespace?: string): Promise<boolean> {
    if (!(await this.cluster.served(kind))) {
      this.unserved.add(typeKeyOf(kind));
      this.seen.add(keyOf(kind));
    }
    if (this.sees(kind, namespace)) return true;
    return getOrAdd(this.lists, keyOf(kind, namespace), async () => {
      const found = await unlessForbidden(this.cluster.list(kind, { namespace }));
      if (found) this.seen.add(keyOf(kind, namespace));
      else this.refused.push({ type: kind, namespace });
      this.add(found ?? []);
      return found !== undefined;
    });
  }

  /** An object that was read before stays as it was then, so that all who hold it agree. */
  private add(objects: readonly KubeObject[]): void {
    for (const object of objects) getOrAdd(this.objects, identityOf(object), () => object);
  }
}

function keyOf(type: ObjectType, namespace = '', name = ''): string {
  return `${typeKeyOf(type)} ${namespace}/${name}`;
}
