import { quoting } from './quote';
import { isRunning, poolNamedBy } from './runners';
import { legacyWebhooksOf } from './webhooks';
import { groupBy, unique } from '../../fleet/collections';
import { Controller, runsPod } from '../../fleet/controllers';
import { isSynced } from '../../fleet/external-secrets';
import { Fleet } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { ancestry, isA, isTerminating, KubeObject, namespacesOf, reference, titleOf } from '../../fleet/objects';
import { isFromLibrary } from '../../fleet/owners';
import { mayHaveJob } from '../../fleet/runners';
import { FACTS, FAMILIES, Family, Kind } from '../../upstream';
import { Cluster } from '../client/cluster';
import { Kubectl } from '../client/kubectl';
import { Lister, listSecretMakers, readNeeds, readRights } from '../client/read-fleet';
import { Snapshot } from '../client/snapshot';

/** What the user asked about. With neither, the whole cluster. */
interface Scope {
  readonly namespace?: string;
  readonly pools?: readonly KubeObject[];
}

/** A live fleet, the part of it that the user asked about, and what its controllers have made for each pool. */
export class Survey {
  /** One list for each kind, or for each kind and namespace; never a request for each pool. */
  public static async take(cluster: Cluster, scope: Scope): Promise<Survey> {
    const pools = await Survey.ofPools(cluster, scope);
    await Promise.all([pools.readPods(), pools.readSurroundings()]);
    return new Survey(pools.snapshot, scope);
  }

  /** Only what shows whether these pools run: controllers, runners, listeners and pods. */
  public static async ofRunners(cluster: Cluster, pools: readonly KubeObject[]): Promise<Survey> {
    const namespaces = namespacesOf(pools);
    const scope = { namespace: namespaces.length === 1 ? namespaces[0] : undefined, pools };
    const survey = await Survey.ofPools(cluster, scope);
    await survey.readPods();
    return new Survey(survey.snapshot, scope);
  }

  private static async ofPools(cluster: Cluster, scope: Scope): Promise<Survey> {
    const snapshot = new Snapshot(cluster);
    const namespaces = scope.namespace ? [scope.namespace] : namespacesOf(scope.pools ?? []);
    const parts = familiesIn(scope).flatMap((family) => FACTS[family].KINDS);
    await Promise.all([
      snapshot.listEverywhere(kinds.DEPLOYMENT, namespaces),
      ...parts.filter((kind) => kind !== kinds.LISTENER).map((kind) => listerFor(snapshot, scope)(kind, namespaces)),
    ]);
    return new Survey(snapshot, scope);
  }

  public readonly kubectl: Kubectl;
  public readonly namespace?: string;
  /** All that was read, including the controllers of other namespaces. */
  public readonly fleet: Fleet;
  /** The controllers whose kinds were read. */
  public readonly families: readonly Family[];
  public readonly controllers: readonly Controller[];
  public readonly pools: readonly KubeObject[];
  /** The controllers' Deployments, and this library's other workloads, that concern the scope. */
  public readonly workloads: readonly KubeObject[];
  /** Nearest first. */
  public readonly ownersOf: (object: KubeObject) => KubeObject[];
  private readonly list: Lister;
  private readonly podsByPool: Map<KubeObject | undefined, KubeObject[]>;
  private readonly partsByPool: Map<KubeObject | undefined, KubeObject[]>;
  private readonly podsByOwner: Map<KubeObject | undefined, KubeObject[]>;
  private readonly autoscalers: Map<string, KubeObject>;
  private quoter?: (text: string) => string;

  private constructor(
    public readonly snapshot: Snapshot,
    scope: Scope,
  ) {
    const fleet = (this.fleet = snapshot.fleet());
    const asked = (this.namespace = scope.namespace);
    this.kubectl = snapshot.cluster.kubectl;
    this.list = listerFor(snapshot, scope);
    this.families = familiesIn(scope);
    this.pools = scope.pools?.flatMap((pool) => fleet.find(pool) ?? []) ?? fleet.pools;
    this.controllers = fleet.controllers
      .filter(({ family }) => this.families.includes(family))
      .filter(({ namespace, watched }) => !asked || !watched || [namespace, ...watched].includes(asked));
    const ofControllers = fleet.controllers.map(({ deployment }) => deployment);
    const others = scope.pools ? [] : fleet.workloads.filter((workload) => !ofControllers.includes(workload));
    this.workloads = [
      ...this.controllers.map(({ deployment }) => deployment),
      ...others.filter(({ metadata }) => !asked || this.namespaces.includes(metadata.namespace!)),
    ];

    const parts = fleet.all(...kinds.RUNNER_KINDS, kinds.STATEFUL_SET);
    this.ownersOf = ancestry(parts);
    this.partsByPool = groupBy(parts, (part) => this.poolOf(part));
    this.podsByPool = groupBy(fleet.all(kinds.POD), (pod) => this.poolOf(pod));
    this.podsByOwner = groupBy(fleet.all(kinds.POD), (pod) => this.ownersOf(pod)[0]);
    this.autoscalers = new Map(fleet.all(kinds.AUTOSCALER).map((one) => [titleOf(kinds.scaleTargetOf(one)), one]));
  }

  /** The objects of these kinds in the namespace that the user asked about. */
  public inScope(...wanted: readonly Kind[]): KubeObject[] {
    return this.fleet
      .all(...wanted)
      .filter(
        ({ metadata, spec }) =>
          !this.namespace || (spec?.autoscalingRunnerSetNamespace ?? metadata.namespace) === this.namespace,
      );
  }

  /** The pool that a pod, runner or listener belongs to. */
  public poolOf(object: KubeObject): KubeObject | undefined {
    const top = this.ownersOf(object).at(-1) ?? object;
    if (!isA(top, kinds.LISTENER)) return kinds.isPool(top) ? top : undefined;
    return this.fleet.find(poolNamedBy(top));
  }

  /** A scale set's listener is among them. */
  public podsOf(pool: KubeObject): KubeObject[] {
    return this.podsByPool.get(pool) ?? [];
  }

  public runnerPodsOf(pool: KubeObject): KubeObject[] {
    return this.podsOf(pool).filter((pod) => !this.ownersOf(pod).some((owner) => isA(owner, kinds.LISTENER)));
  }

  /** Those that are not being deleted, of a pool that is not. */
  public partsOf(pool: KubeObject, ...wanted: readonly Kind[]): KubeObject[] {
    const parts = isTerminating(pool) ? undefined : this.partsByPool.get(pool);
    return parts?.filter((part) => isA(part, ...wanted) && !isTerminating(part)) ?? [];
  }

  /** The pod of a runner, listener or StatefulSet. */
  public podOf(owner: KubeObject): KubeObject | undefined {
    return this.podsByOwner.get(owner)?.[0];
  }

  public autoscalerOf(pool: KubeObject): KubeObject | undefined {
    return this.autoscalers.get(titleOf(pool));
  }

  /** Whether a pod of the controller is seen to run. */
  public runs(controller: Controller): boolean {
    return this.fleet.all(kinds.POD).some((pod) => runsPod(controller, pod) && isRunning(pod));
  }

  public rollCommand(pool: KubeObject): string {
    const isAmbiguous = kinds.POOL_KINDS.some((kind) => !isA(pool, kind) && this.fleet.find({ ...pool, ...kind }));
    return this.kubectl.rollCommand(pool, isAmbiguous);
  }

  /** Whether a runner of the pool has a job, or may have one. Those that are being deleted count. */
  public hasJobs(pool: KubeObject): boolean {
    const members = isA(pool, kinds.SCALE_SET) ? this.partsByPool : this.podsByPool;
    return members.get(pool)?.some(mayHaveJob) ?? false;
  }

  /** Text from the cluster or from GitHub, as a finding may show it. */
  public quote(text = ''): string {
    const secrets = (): KubeObject[] =>
      this.fleet.needs.flatMap(({ needed }) => (isA(needed, kinds.SECRET) && this.fleet.find(needed)) || []);
    return (this.quoter ??= quoting(unique(secrets())))(String(text));
  }

  private get controllerNamespaces(): string[] {
    return this.controllers.map(({ namespace }) => namespace);
  }

  /** Those of the pools and of their controllers. */
  private get namespaces(): string[] {
    return [...(this.namespace ? [this.namespace] : namespacesOf(this.pools)), ...this.controllerNamespaces];
  }

  private async readPods(): Promise<void> {
    await Promise.all([
      this.list(kinds.POD, this.namespaces),
      this.list(kinds.LISTENER, this.controllerNamespaces),
      this.snapshot.listIn(kinds.STATEFUL_SET, namespacesOf(this.fleet.all(kinds.RUNNER_SET))),
    ]);
  }

  private async readSurroundings(): Promise<void> {
    const { snapshot, namespaces } = this;
    const asked = this.fleetInScope();
    const configMaps = asked.needs.map(({ needed }) => needed).filter((needed) => isA(needed, kinds.CONFIG_MAP));
    const inUse = unique(this.controllers.flatMap(({ family }) => FACTS[family].KINDS));
    const hasGuards = this.controllers.some(({ deployment }) => isFromLibrary(deployment));
    await Promise.all([
      ...[kinds.SECRET, kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING].map((kind) =>
        this.list(kind, namespaces),
      ),
      readRights(snapshot, asked, this.list),
      snapshot.listIn(kinds.CONFIG_MAP, namespacesOf(configMaps)),
      snapshot.get(inUse.map((kind) => reference(kinds.CRD, kinds.resourceOf(kind)))),
      ...[kinds.NAMESPACE, ...(hasGuards ? kinds.GUARD_KINDS : [])].map((kind) => snapshot.listEverywhere(kind)),
      this.readWebhooks(),
    ]);
    await listSecretMakers(snapshot, namespacesOf(snapshot.fleet().all(kinds.SECRET).filter(isSynced)));
    await readNeeds(snapshot, () => this.fleetInScope());
  }

  /** Without the workloads that the user did not ask about, whose needs are therefore not read. */
  private fleetInScope(): Fleet {
    const fleet = this.snapshot.fleet();
    const others = new Set(fleet.workloads.filter((workload) => !this.workloads.includes(workload)));
    return others.size
      ? new Fleet(
          fleet.objects.filter((object) => !others.has(object)),
          fleet.sees,
        )
      : fleet;
  }

  private async readWebhooks(): Promise<void> {
    const { snapshot } = this;
    const mayHaveWebhooks = this.families.includes('legacy') && snapshot.serves(kinds.RUNNER);
    if (!mayHaveWebhooks && !this.controllers.some(({ family }) => family === 'legacy')) return;
    await Promise.all(kinds.WEBHOOK_CONFIGURATIONS.map((kind) => snapshot.listEverywhere(kind)));
    const served = snapshot
      .fleet()
      .all(...kinds.WEBHOOK_CONFIGURATIONS)
      .flatMap(legacyWebhooksOf)
      .flatMap(({ clientConfig }) => clientConfig.service?.namespace ?? []);
    await Promise.all([kinds.ENDPOINT_SLICE, kinds.CERTIFICATE].map((kind) => snapshot.listIn(kind, served)));
  }
}

function familiesIn({ pools }: Scope): Family[] {
  return unique(pools?.map((pool) => kinds.familyOf(pool)!) ?? FAMILIES);
}

function listerFor(snapshot: Snapshot, { namespace }: Scope): Lister {
  return (kind, namespaces) =>
    namespace ? snapshot.listIn(kind, namespaces) : snapshot.listEverywhere(kind, namespaces);
}
