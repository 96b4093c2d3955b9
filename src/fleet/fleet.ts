import { getOrAdd, groupBy } from './collections';
import { Controller, controllersAmong, watches } from './controllers';
import { concernsPools, Grant, grantsTo, letsDelete } from './grants';
import * as kinds from './kinds';
import { Need, needsOf } from './needs';
import { groupOf, identityOf, isTerminating, KubeObject, ObjectType } from './objects';
import { PlannedPod, plannedPods } from './pods/templates';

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
  private readonly pods = new Map<KubeObject, PlannedPod[]>();
  private knownNeeds?: readonly Need[];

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

  /** What the controllers, pools and autoscalers cannot work without. */
  public get needs(): readonly Need[] {
    const deployments = this.controllers.map(({ deployment }) => deployment);
    return (this.knownNeeds ??= [...deployments, ...this.pools, ...this.all(kinds.AUTOSCALER)].flatMap(needsOf));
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

  public watchersOf(object: KubeObject): Controller[] {
    return this.controllers.filter((controller) => watches(controller, object));
  }

  /** The runner, job and listener pods that the controller makes for a pool. */
  public podsOf(pool: KubeObject): PlannedPod[] {
    return getOrAdd(this.pods, pool, () => plannedPods(pool, this.controllers, (wanted) => this.find(wanted)));
  }

  public grantsTo(controller: Controller): Grant[] {
    return getOrAdd(this.grants, `${controller.namespace}/${controller.account}`, () =>
      grantsTo(controller, this.all(kinds.CLUSTER_ROLE_BINDING, kinds.ROLE_BINDING), (role) => this.find(role)),
    );
  }

  /** Whether we saw every role and binding that holds in the namespace or, without one, cluster-wide. */
  public seesGrants(namespace?: string): boolean {
    const local = namespace ? [kinds.ROLE, kinds.ROLE_BINDING] : [];
    return [kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING, ...local].every((kind) => this.sees(kind, namespace));
  }

  /** Gives a test of whether the roles in sight let a scale-set controller delete a pool. */
  public letsDelete(controller: Controller): (pool: KubeObject) => boolean {
    const grants = this.grantsTo(controller).filter((grant) => concernsPools(grant, 'delete'));
    return (pool) => grants.some((grant) => letsDelete(grant, pool));
  }

  /** The fleet with some objects written and others gone. Pools that are already being deleted are gone too. */
  public after(written: readonly KubeObject[], deleted: readonly KubeObject[] = []): Fleet {
    const gone = new Set([...deleted, ...this.pools.filter(isTerminating)].map(identityOf));
    const objects = [...this.objects.filter((object) => !gone.has(identityOf(object))), ...written];
    return new Fleet(objects, this.sees);
  }
}

export function typeKeyOf(type: ObjectType): string {
  return `${groupOf(type)} ${type.kind}`;
}
