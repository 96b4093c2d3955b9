import { quoting } from './quote';
import { poolNamedBy } from './runners';
import { readSecretSources, SecretSources } from './secret-sources';
import { legacyWebhooksOf } from './webhooks';
import { groupBy, unique } from '../../fleet/collections';
import { Controller, controllersAmong, watches } from '../../fleet/controllers';
import { isSynced } from '../../fleet/external-secrets';
import { Grant, grantsTo } from '../../fleet/grants';
import * as kinds from '../../fleet/kinds';
import { Need, needsOf } from '../../fleet/needs';
import {
  ancestry,
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  namespacesOf,
  reference,
  titleOf,
} from '../../fleet/objects';
import { isFromLibrary } from '../../fleet/owners';
import { FACTS, FAMILIES, Family, GUARD_LABEL, Kind } from '../../upstream';
import { Cluster, unlessForbidden } from '../client/cluster';
import { Kubectl } from '../client/kubectl';

const EVERYWHERE = '';
const FEW_NAMESPACES = 3;
// Helm keeps whole releases in Secrets, and no runner uses them or account tokens.
const RELEVANT_SECRETS = 'type!=helm.sh/release.v1,type!=kubernetes.io/service-account-token';

/** What doctor saw, and what it was not allowed to see. The checks read nothing else. */
export class Survey {
  /** One list for each kind, or for each kind and namespace; never a request for each pool. */
  public static async take(cluster: Cluster, namespace?: string, onlyPools?: readonly KubeObject[]): Promise<Survey> {
    const survey = new Survey(cluster, namespace);
    await survey.readFleet(namespace ? [namespace] : [], onlyPools);
    await Promise.all([survey.readPods(), survey.readSurroundings()]);
    return survey;
  }

  /** Only what shows whether these pools run: controllers, runners, listeners and pods. */
  public static async glance(cluster: Cluster, pools: readonly KubeObject[]): Promise<Survey> {
    const namespaces = namespacesOf(pools);
    const survey = new Survey(cluster, namespaces.length === 1 ? namespaces[0] : undefined);
    await survey.readFleet(namespaces, pools);
    await survey.readPods();
    return survey;
  }

  public readonly kubectl: Kubectl;
  /** The refused reads. The namespace is empty for a cluster-wide one. */
  public readonly unseen: { kind: Kind; namespace: string }[] = [];
  /** All that were found, including those that have nothing to do with `namespace`. */
  public allControllers: Controller[] = [];
  public controllers: Controller[] = [];
  public pools: KubeObject[] = [];
  /** The controllers whose kinds were read. */
  public families: Family[] = [];
  public needs: Need[] = [];
  public secretSources!: SecretSources;
  /** The admission policies and bindings of this library. Unset if the user may not list them. */
  public guards?: KubeObject[];
  private owners = ancestry([]);
  private podsByPool = new Map<KubeObject | undefined, KubeObject[]>();
  private partsByPool = new Map<KubeObject | undefined, KubeObject[]>();
  private podsByOwner = new Map<KubeObject | undefined, KubeObject[]>();
  private autoscalers = new Map<string, KubeObject>();
  private quoter?: (text: string) => string;
  private readonly objects = new Map<string, KubeObject>();
  private readonly byKind = new Map<string, KubeObject[]>();
  private readonly seen = new Set<string>();
  private readonly unserved = new Set<Kind>();

  private constructor(
    private readonly cluster: Cluster,
    public readonly namespace?: string,
  ) {
    this.kubectl = cluster.kubectl;
  }

  public all(...wanted: readonly Kind[]): KubeObject[] {
    return wanted.flatMap(({ kind }) => this.byKind.get(kind) ?? []);
  }

  /** Like `all`, but only those in the namespace that the user asked about. */
  public inScope(...wanted: readonly Kind[]): KubeObject[] {
    return this.all(...wanted).filter(
      ({ metadata, spec }) =>
        !this.namespace || (spec?.autoscalingRunnerSetNamespace ?? metadata.namespace) === this.namespace,
    );
  }

  public find(object: KubeObject): KubeObject | undefined {
    return this.objects.get(identityOf(object));
  }

  public sees({ kind }: { kind: string }, namespace = EVERYWHERE): boolean {
    return this.seen.has(`${kind} ${EVERYWHERE}`) || this.seen.has(`${kind} ${namespace}`);
  }

  /** True only if we looked, and it is not there. */
  public lacks(object: KubeObject): boolean {
    return this.sees(object, object.metadata.namespace) && !this.find(object);
  }

  public serves(kind: Kind): boolean {
    return !this.unserved.has(kind);
  }

  public watchersOf(object: KubeObject): Controller[] {
    return this.allControllers.filter((controller) => watches(controller, object));
  }

  public grantsTo(controller: Controller): Grant[] {
    return grantsTo(controller, this.all(kinds.CLUSTER_ROLE_BINDING, kinds.ROLE_BINDING), (role) => this.find(role));
  }

  /** Whether we saw every role and binding that holds in the namespace or, without one, cluster-wide. */
  public seesGrants(namespace = EVERYWHERE): boolean {
    const local = namespace ? [kinds.ROLE, kinds.ROLE_BINDING] : [];
    return [kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING, ...local].every((kind) => this.sees(kind, namespace));
  }

  /** Nearest first. */
  public ownersOf(object: KubeObject): KubeObject[] {
    return this.owners(object);
  }

  /** The pool that a pod, runner or listener belongs to. */
  public poolOf(object: KubeObject): KubeObject | undefined {
    const top = this.ownersOf(object).at(-1) ?? object;
    if (!isA(top, kinds.LISTENER)) return kinds.isPool(top) ? top : undefined;
    return this.find(poolNamedBy(top));
  }

  /** A scale set's listener is among them. */
  public podsOf(pool: KubeObject): KubeObject[] {
    return this.podsByPool.get(pool) ?? [];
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

  /** Text from the cluster or from GitHub, as a finding may show it. */
  public quote(text = ''): string {
    const secrets = (): KubeObject[] =>
      this.needs.flatMap(({ needed }) => (isA(needed, kinds.SECRET) && this.find(needed)) || []);
    return (this.quoter ??= quoting(unique(secrets())))(String(text));
  }

  public runnerPodsOf(pool: KubeObject): KubeObject[] {
    return this.podsOf(pool).filter((pod) => !this.ownersOf(pod).some((owner) => isA(owner, kinds.LISTENER)));
  }

  /** `namespaces` are for a user who may not list all. */
  private async readFleet(namespaces: string[], onlyPools?: readonly KubeObject[]): Promise<void> {
    this.families = unique(onlyPools?.map((pool) => kinds.familyOf(pool)!) ?? FAMILIES);
    const parts = this.families.flatMap((family) => FACTS[family].KINDS).filter((kind) => kind !== kinds.LISTENER);
    await Promise.all([
      this.readEverywhere(kinds.DEPLOYMENT, namespaces),
      ...parts.map((kind) => this.readInScope(kind, namespaces)),
    ]);
    this.pools = onlyPools?.flatMap((pool) => this.find(pool) ?? []) ?? this.all(...parts).filter(kinds.isPool);
    this.allControllers = controllersAmong(this.all(kinds.DEPLOYMENT));
    this.controllers = this.allControllers
      .filter(({ family }) => this.families.includes(family))
      .filter(
        ({ namespace, watched }) => !this.namespace || !watched || [namespace, ...watched].includes(this.namespace),
      );
    const deployments = this.controllers.map(({ deployment }) => deployment);
    const autoscalers = this.all(kinds.AUTOSCALER);
    this.needs = [...deployments, ...this.pools, ...autoscalers].flatMap(needsOf);
    this.autoscalers = new Map(autoscalers.map((autoscaler) => [titleOf(kinds.scaleTargetOf(autoscaler)), autoscaler]));
  }

  private get homes(): string[] {
    return this.controllers.map(({ namespace }) => namespace);
  }

  private get involved(): string[] {
    return [...(this.namespace ? [this.namespace] : namespacesOf(this.pools)), ...this.homes];
  }

  private async readPods(): Promise<void> {
    await Promise.all([
      this.readInScope(kinds.POD, this.involved),
      this.readInScope(kinds.LISTENER, this.homes),
      this.readIn(kinds.STATEFUL_SET, namespacesOf(this.all(kinds.RUNNER_SET))),
    ]);
    const parts = this.all(...kinds.RUNNER_KINDS, kinds.STATEFUL_SET);
    this.owners = ancestry(parts);
    this.partsByPool = groupBy(parts, (part) => this.poolOf(part));
    this.podsByPool = groupBy(this.all(kinds.POD), (pod) => this.poolOf(pod));
    this.podsByOwner = groupBy(this.all(kinds.POD), (pod) => this.ownersOf(pod)[0]);
  }

  private async readSurroundings(): Promise<void> {
    const { involved } = this;
    const watched = this.controllers.flatMap((controller) => controller.watched ?? []);
    const configMaps = this.needs.map(({ needed }) => needed).filter((needed) => isA(needed, kinds.CONFIG_MAP));
    const clusterRbac = this.controllers.length ? [kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING] : [];
    await Promise.all([
      ...[kinds.SECRET, kinds.SERVICE_ACCOUNT].map((kind) => this.readInScope(kind, involved)),
      ...[kinds.ROLE, kinds.ROLE_BINDING].map((kind) => this.readInScope(kind, [...involved, ...watched])),
      ...clusterRbac.map((kind) => this.read(kind)),
      this.readIn(kinds.CONFIG_MAP, namespacesOf(configMaps)),
      this.readCrds(),
      this.readWebhooks(),
      this.readGuards(),
    ]);
    const missing = this.needs.map(({ needed }) => needed).filter((one) => isA(one, kinds.SECRET) && this.lacks(one));
    const synced = this.all(kinds.SECRET).filter(isSynced);
    this.secretSources = await readSecretSources(this.cluster, namespacesOf([...missing, ...synced]));
  }

  private async readCrds(): Promise<void> {
    const inUse = unique(this.controllers.flatMap(({ family }) => FACTS[family].KINDS));
    const crds = await unlessForbidden(
      this.cluster.get(inUse.map((kind) => reference(kinds.CRD, kinds.resourceOf(kind)))),
    );
    this.record(kinds.CRD, EVERYWHERE, crds);
  }

  /** They only lead to a note, so a refusal is not among `unseen`. */
  private async readGuards(): Promise<void> {
    if (!this.controllers.some(({ deployment }) => isFromLibrary(deployment))) return;
    const lists = kinds.GUARD_KINDS.map(async (kind) =>
      (await this.cluster.served(kind)) ? this.cluster.list(kind, { labelSelector: GUARD_LABEL }) : [],
    );
    this.guards = (await unlessForbidden(Promise.all(lists)))?.flat();
  }

  private async readWebhooks(): Promise<void> {
    const homes = this.controllers.filter(({ family }) => family === 'legacy').map(({ namespace }) => namespace);
    if (!homes.length && (!this.serves(kinds.RUNNER) || !this.families.includes('legacy'))) return;
    await Promise.all(kinds.WEBHOOK_CONFIGURATIONS.map((kind) => this.read(kind)));
    const served = this.all(...kinds.WEBHOOK_CONFIGURATIONS)
      .flatMap(legacyWebhooksOf)
      .flatMap(({ clientConfig }) => clientConfig.service?.namespace ?? []);
    await Promise.all([kinds.ENDPOINT_SLICE, kinds.CERTIFICATE].map((kind) => this.readIn(kind, served)));
  }

  private readInScope(kind: Kind, namespaces: string[]): Promise<void> {
    return this.namespace ? this.readIn(kind, namespaces) : this.readEverywhere(kind, namespaces);
  }

  private async readEverywhere(kind: Kind, otherwise: string[]): Promise<void> {
    if (await this.read(kind)) return;
    await Promise.all(unique(otherwise).map((namespace) => this.read(kind, namespace)));
  }

  private async readIn(kind: Kind, namespaces: string[]): Promise<void> {
    if (!(await this.cluster.served(kind))) this.unserved.add(kind);
    if (unique(namespaces).length > FEW_NAMESPACES) return this.readEverywhere(kind, namespaces);
    await Promise.all(unique(namespaces).map((namespace) => this.read(kind, namespace)));
  }

  private async read(kind: Kind, namespace = EVERYWHERE): Promise<boolean> {
    if (!(await this.cluster.served(kind))) {
      this.unserved.add(kind);
      return this.record(kind, EVERYWHERE, []);
    }
    const filter = kind === kinds.SECRET ? { fieldSelector: RELEVANT_SECRETS } : {};
    return this.record(kind, namespace, await unlessForbidden(this.cluster.list(kind, { namespace, ...filter })));
  }

  private record(kind: Kind, namespace: string, objects: KubeObject[] | undefined): boolean {
    if (!objects) {
      this.unseen.push({ kind, namespace });
      return false;
    }
    this.seen.add(`${kind.kind} ${namespace}`);
    this.byKind.set(kind.kind, [...this.all(kind), ...objects]);
    for (const object of objects) this.objects.set(identityOf(object), object);
    return true;
  }
}
