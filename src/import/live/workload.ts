// Reads a running Deployment back into the values from which its chart would render it.
import { flag, isOn, wordsOfFlag } from '../../fleet/controllers';
import { KubeObject } from '../../fleet/objects';
import { labelOf } from '../../fleet/owners';
import { Container, EnvVar } from '../../k8s';
import { Mapping } from '../../manifests/values';
import { compact } from '../../sources/data';
import { tagOf, variableIn } from '../../upstream';
import { ownMetadata } from '../common/metadata';
import { without } from '../common/pod';

/** What the charts or the library put on a controller and its pods. */
const GENERATED_KEYS =
  /^(app\.kubernetes\.io\/|kubectl\.kubernetes\.io\/|deployment\.kubernetes\.io\/|cdk8s-actions-runners\/)/;
const INSTANCE = 'app.kubernetes.io/instance';
const POD_KEYS = [
  'imagePullSecrets',
  'nodeSelector',
  'tolerations',
  'affinity',
  'priorityClassName',
  'topologySpreadConstraints',
];
/** Fields of a pod that are never there unless someone has set them, and for which no chart has a key. */
const FOREIGN_FIELDS = ['initContainers', 'hostAliases', 'dnsConfig', 'runtimeClassName'];

/** One container of a Deployment. It remembers which flags and variables were asked for, so that the rest can be named. */
export class LiveWorkload {
  private readonly takenFlags = new Set<string>();
  private readonly takenVariables = new Set<string>();

  constructor(
    public readonly deployment: KubeObject,
    public readonly container: Container,
  ) {}

  public get pod(): any {
    return this.deployment.spec.template.spec;
  }

  public get selector(): Record<string, string> {
    return this.deployment.spec.selector.matchLabels ?? {};
  }

  /** Helm's name for the installation, or what can stand for it. */
  public get release(): string {
    return this.selector[INSTANCE] ?? this.deployment.metadata.name;
  }

  public flag(name: string): string | undefined {
    this.takenFlags.add(name);
    return flag(this.container, name) || undefined;
  }

  public number(name: string): number | undefined {
    return Number(this.flag(name)) || undefined;
  }

  /** Each value of a flag that may be repeated. */
  public flags(name: string): string[] {
    this.takenFlags.add(name);
    return wordsOfFlag(this.container, name).map((word) => word.slice(word.indexOf('=') + 1));
  }

  public isOn(name: string): boolean {
    this.takenFlags.add(name);
    return isOn(this.container, name);
  }

  public variable(name: string): EnvVar | undefined {
    this.takenVariables.add(name);
    return variableIn(this.container, name);
  }

  public get otherVariables(): EnvVar[] {
    return this.container.env?.filter(({ name }) => !this.takenVariables.has(name)) ?? [];
  }

  public get image(): Mapping {
    const { image = '', imagePullPolicy: pullPolicy } = this.container;
    const at = tagOf(image) ? image.split('@')[0].lastIndexOf(':') : image.lastIndexOf(':');
    const hasTag = !!tagOf(image) || image.includes('@');
    return {
      repository: hasTag ? image.slice(0, at) : image,
      tag: hasTag ? image.slice(at + 1) : 'latest',
      pullPolicy,
    };
  }

  public get labels(): Mapping | undefined {
    return this.own(this.deployment.metadata).labels;
  }

  /** The keys that every Deployment of the charts has. `account` is its live ServiceAccount. */
  public values(account?: KubeObject): Mapping {
    const { labels: podLabels, annotations: podAnnotations } = this.own(this.deployment.spec.template.metadata);
    const name = this.pod.serviceAccountName ?? 'default';
    // An account that came with the Deployment has its instance label. Any other is someone else's to keep.
    const instance = labelOf(this.deployment, INSTANCE);
    const create =
      name === this.deployment.metadata.name || (!!account && !!instance && labelOf(account, INSTANCE) === instance);
    return {
      fullnameOverride: this.deployment.metadata.name,
      serviceAccount: { create, name, annotations: create ? this.own(account?.metadata).annotations : undefined },
      ...Object.fromEntries(POD_KEYS.map((key) => [key, this.pod[key]])),
      ...{ podLabels, podAnnotations },
      podSecurityContext: compact(this.pod.securityContext ?? {}),
      securityContext: this.container.securityContext,
      resources: compact(this.container.resources ?? {}),
    };
  }

  /** The volumes and the mounts other than those of these names. */
  public volumesBeside(...generated: string[]): [volumes: unknown[], mounts: unknown[]] {
    const isOwn = ({ name }: { name: string }): boolean => !generated.includes(name);
    return [this.pod.volumes?.filter(isOwn) ?? [], this.container.volumeMounts?.filter(isOwn) ?? []];
  }

  /** What was not asked for, and so is not in the values. `sidecars` are the containers that they do have. */
  public leftOut(...sidecars: string[]): string[] {
    const flags = (this.container.args ?? []).flatMap((word) => /^--?([^=]+)/.exec(word)?.[1] ?? []);
    const others = (this.pod.containers as Container[]).filter(
      ({ name }) => name !== this.container.name && !sidecars.includes(name),
    );
    return [
      ...flags.filter((name) => !this.takenFlags.has(name)).map((name) => `the flag --${name}`),
      ...others.map(({ name }) => `the container ${name}`),
      ...FOREIGN_FIELDS.filter((field) => this.pod[field]),
    ];
  }

  private own(metadata: unknown): ReturnType<typeof ownMetadata> {
    const { labels, annotations } = ownMetadata(metadata);
    const isGenerated = (key: string): boolean => GENERATED_KEYS.test(key) || key in this.selector;
    return { labels: without(labels, { test: isGenerated }), annotations: without(annotations, GENERATED_KEYS) };
  }
}
