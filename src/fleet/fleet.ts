import { getOrAdd, groupBy, unique } from './collections';
import { Controller, controllersAmong, watches } from './controllers';
import { Account, concernsPools, Grant, letsDelete, roleOf, subjectsFor, subjectsOf } from './grants';
import * as kinds from './kinds';
import { Need, needsOf, podNeeds } from './needs';
import { groupOf, identityOf, isTerminating, KubeObject, ObjectType } from './objects';
import { isFromLibrary } from './owners';
import { PlannedPod, plannedPods } from './pods/templates';
import { providerNeedOf, SECRET_MAKERS, secretMadeBy } from './secret-makers';

/** Whether all objects of a type are known: those of a name, those of a namespace or, with neither, all there are. */
export type Sight = (type: ObjectType, namespace?: string, name?: string) => boolean;

/**
 * Pools and controllers among the objects around them, wherever those came from. Any of them may be out of sight, so a
 * rule asks `lacks` before it calls one missing.
 */
export class Fleet {
  /** Those that are being deleted are among them. */
  public readonly pools: readonly KubeObject[];
  public readonly controllers: readonly Controller[];
  private readonly byIdentity: ReadonlyMap<string, KubeObject>;
  private readonly byType: ReadonlyMap<string, KubeObject[]>;
  private readonly grants = new Map<string, Grant[]>();
  private readonly grantsToDelete = new Map<Grant[], Grant[]>();
  private readonly pods = new Map<KubeObject, PlannedPod[]>();
  private readonly watchers = new Map<string, Controller[]>();
  private readonly faults = new Map<KubeObject, Error>();
  private knownNeeds?: readonly Need[];
  private bindings?: ReadonlyMap<string, { binding: KubeObject }[]>;
  private watched?: ReadonlyMap<Controller, KubeObject[]>;
  private makers?: ReadonlyMap<string, KubeObject>;

  /** Of two objects with one identity, the later counts. */
  constructor(
    objects: readonly KubeObject[],
    public readonly sees: Sight = () => false,
  ) {
    this.byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
    this.byType = groupBy(this.byIdentity.values(), typeKeyOf);
    this.pools = this.all(...kinds.RUNNER_KINDS).filter(kinds.isPool);
    this.controllers = controllersAmong(this.all(kinds.DEPLOYMENT));
  }

  public get objects(): KubeObject[] {
    return [...this.byIdentity.values()];
  }

  /** The controllers' Deployments, and this library's other workloads, such as webhook servers and caches. */
  public get workloads(): KubeObject[] {
    const others = this.all(kinds.DEPLOYMENT, kinds.STATEFUL_SET).filter(
      (object) => isFromLibrary(object) && !isTerminating(object) && !object.metadata.ownerReferences?.length,
    );
    return unique([...this.controllers.map(({ deployment }) => deployment), ...others]);
  }

  /** What the workloads, pools and autoscalers cannot work without, and what the makers of their Secrets need. */
  public get needs(): readonly Need[] {
    if (this.knownNeeds) return this.knownNeeds;
    const direct = [...this.workloads, ...this.pools, ...this.all(kinds.AUTOSCALER)].flatMap((object) =>
      this.unlessMalformed(object, () => [
        ...needsOf(object),
        ...this.podsOf(object).flatMap((pod) =>
          pod.role === 'runner' ? [] : podNeeds(object, pod.spec, pod.namespace),
        ),
      ]),
    );
    const makers = unique([
      ...direct.flatMap(({ needed }) => this.makerOf(needed) ?? []),
      ...this.all(...SECRET_MAKERS).filter(isFromLibrary),
    ]);
    return (this.knownNeeds = [...direct, ...makers.flatMap(providerNeedOf)]);
  }

  /** The objects whose pods or needs cannot be worked out, each with the reason. The fleet knows none for them. */
  public get malformed(): ReadonlyMap<KubeObject, Error> {
    void this.needs;
    return this.faults;
  }

  public all(...types: readonly ObjectType[]): KubeObject[] {
    return types.flatMap((type) => this.byType.get(typeKeyOf(type)) ?? []);
  }

  public find(object: KubeObject): KubeObject | undefined {
    return this.byIdentity.get(identityOf(object));
  }

  /** True only if we looked, and it is not there. */
  public lacks(object: KubeObject): boolean {
    return !this.find(object) && this.sees(object, object.metadata.namespace, object.metadata.name);
  }

  /** The Certificate, ExternalSecret or SealedSecret from which another controller makes a Secret. */
  public makerOf(secret: KubeObject): KubeObject | undefined {
    this.makers ??= new Map(this.all(...SECRET_MAKERS).map((maker) => [identityOf(secretMadeBy(maker)), maker]));
    return this.makers.get(identityOf(secret));
  }

  public watchersOf(object: KubeObject): Controller[] {
    return getOrAdd(this.watchers, `${typeKeyOf(object)} ${object.metadata.namespace}`, () =>
      this.controllers.filter((controller) => watches(controller, object)),
    );
  }

  /** The pools that a controller watches. */
  public poolsOf(controller: Controller): KubeObject[] {
    if (!this.watched) {
      this.watched = new Map(this.controllers.map((one) => [one, []]));
      for (const pool of this.pools) for (const watcher of this.watchersOf(pool)) this.watched.get(watcher)!.push(pool);
    }
    return this.watched.get(controller) ?? [];
  }

  /** The runner, job and listener pods that the controller makes for a pool. */
  public podsOf(pool: KubeObject): PlannedPod[] {
    return getOrAdd(this.pods, pool, () =>
      this.unlessMalformed(pool, () => plannedPods(pool, this.watchersOf(pool), (wanted) => this.find(wanted))),
    );
  }

  public grantsTo(account: Account): Grant[] {
    return getOrAdd(this.grants, `${account.namespace}/${account.account}`, () => {
      this.bindings ??= groupBy(
        this.all(kinds.CLUSTER_ROLE_BINDING, kinds.ROLE_BINDING).flatMap((binding) =>
          this.unlessMalformed(binding, () => subjectsOf(binding)).map((subject) => ({ subject, binding })),
        ),
        ({ subject }) => subject,
      );
      const named = subjectsFor(account).flatMap((subject) => this.bindings!.get(subject) ?? []);
      return unique(named.map(({ binding }) => binding)).map((binding) => ({
        binding,
        rules: this.find(roleOf(binding))?.rules ?? [],
      }));
    });
  }

  /** Whether we saw every role and binding that holds in the namespace or, without one, cluster-wide. */
  public seesGrants(namespace?: string): boolean {
    const local = namespace ? [kinds.ROLE, kinds.ROLE_BINDING] : [];
    return [kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING, ...local].every((kind) => this.sees(kind, namespace));
  }

  /** Gives a test of whether the roles in sight let a scale-set controller delete a pool. */
  public letsDelete(controller: Controller): (pool: KubeObject) => boolean {
    const all = this.grantsTo(controller);
    const grants = getOrAdd(this.grantsToDelete, all, () => all.filter((grant) => concernsPools(grant, 'delete')));
    return (pool) => grants.some((grant) => letsDelete(grant, pool));
  }

  /** The fleet with some objects written and others gone. Pools that are already being deleted are gone too. */
  public after(written: readonly KubeObject[], deleted: readonly KubeObject[] = []): Fleet {
    const gone = new Set([...deleted, ...this.pools.filter(isTerminating)].map(identityOf));
    const objects = [...this.objects.filter((object) => !gone.has(identityOf(object))), ...written];
    return new Fleet(objects, this.sees);
  }

  /**
   * Reads an object, and gives nothing if that throws. No schema has vouched for a manifest, or for a job pod's template
   * in a ConfigMap, and one team's mistake must not stop the others.
   */
  public unlessMalformed<T>(object: KubeObject, read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      this.faults.set(object, error as Error);
      return [];
    }
  }
}

export function typeKeyOf(type: ObjectType): string {
  return `${groupOf(type)} ${type.kind}`;
}
