import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterOptions, Kubectl } from './kubectl';
import { showProgress } from './progress';
import { isRefusal, Reason, Refusal, refusalsOf } from './refusals';
import { getOrAdd, groupBy } from '../../fleet/collections';
import { BUILT_IN, NAMESPACE, SECRET } from '../../fleet/kinds';
import {
  identityOf,
  isA,
  isCustom,
  KubeObject,
  namespacesOf,
  ObjectType,
  reference,
  referenceTo,
  target,
} from '../../fleet/objects';
import { FIELD_MANAGER } from '../../fleet/owners';
import { Kind } from '../../upstream';

const FIRST_CONTACT_SECONDS = 45;
/** The API server notices within a second that a policy, or a pool that a policy waits for, has gone. */
const POLICY_DELAY_SECONDS = 5;
const PAGE_SIZE = 10_000;
/** Up to this many namespaces are asked one by one, since the whole cluster may hold far more than they do. */
export const FEW_NAMESPACES = 3;
/** From this many objects of a kind, one list costs less than a request for each. */
const MANY_OBJECTS = 25;
/** Helm keeps whole releases in Secrets, which no runner uses. */
const NO_RELEASES = { fieldSelector: 'type!=helm.sh/release.v1' };

export interface ListOptions {
  /** Without it, all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

/** Receives each line of progress. */
export type Log = (line: string) => void;

/** A wait has reached its limit. */
export class Timeout extends Error {}

/** Reads and changes a cluster, many objects to a kubectl call. */
export class Cluster {
  public static async connect(options: ClusterOptions): Promise<Cluster> {
    const kubectl = new Kubectl(options);
    const timeout = Math.min(kubectl.patience, FIRST_CONTACT_SECONDS);
    const { groups } = parseReply(await kubectl.run(['get', '--raw', '/apis'], { timeout }));
    if (!Array.isArray(groups)) throw new Error('the server of this kubectl context is not a Kubernetes API server');
    const versions: { groupVersion: string }[] = groups.flatMap((group) => group.versions);
    return new Cluster(kubectl, new Set(['v1', ...versions.map(({ groupVersion }) => groupVersion)]));
  }

  private readonly kindsByApi = new Map<string, Promise<Kind[]>>();

  private constructor(
    public readonly kubectl: Kubectl,
    private readonly apis: ReadonlySet<string>,
  ) {}

  /** How the cluster served this type when we connected, if it did. */
  public async served({ apiVersion, kind }: ObjectType): Promise<Kind | undefined> {
    if (!this.apis.has(apiVersion)) return undefined;
    const builtIn = BUILT_IN.find((known) => known.apiVersion === apiVersion && known.kind === kind);
    if (builtIn) return builtIn;
    const kinds = await getOrAdd(this.kindsByApi, apiVersion, () => this.discover(apiVersion));
    return kinds.find((served) => served.kind === kind);
  }

  /** A raw request, since kubectl would spend far longer on decoding and printing the objects than on getting them. */
  public async list(type: Kind, { namespace, ...selectors }: ListOptions = {}): Promise<KubeObject[]> {
    const { apiVersion, kind, plural, namespaced } = type;
    const scope = namespace && namespaced ? `/namespaces/${encodeURIComponent(namespace)}` : '';
    const query = new URLSearchParams({
      ...(kind === SECRET.kind && NO_RELEASES),
      ...selectors,
      limit: String(PAGE_SIZE),
    });
    const objects: KubeObject[] = [];
    do {
      const page = await this.raw(`${apiPath(apiVersion)}${scope}/${plural}?${query}`);
      for (const item of page.items ?? []) objects.push({ apiVersion, kind, ...item });
      query.set('continue', page.metadata.continue ?? '');
    } while (query.get('continue'));
    return objects;
  }

  /** Lists at least the given namespaces, or the cluster for a kind that has none. */
  public async listWithin(type: Kind, namespaces: readonly string[], options: ListOptions = {}): Promise<KubeObject[]> {
    if (!type.namespaced) return this.list(type, options);
    const everywhere = namespaces.length > FEW_NAMESPACES && (await unlessForbidden(this.list(type, options)));
    const each = (): Promise<KubeObject[]>[] =>
      namespaces.map((namespace) => this.list(type, { ...options, namespace }));
    return everywhere || (await Promise.all(each())).flat();
  }

  /** The live versions of those objects that exist, in their order. */
  public async get(objects: readonly KubeObject[]): Promise<KubeObject[]> {
    const listed: KubeObject[][] = [];
    const unlisted: KubeObject[][] = [];
    const reads = [...groupBy(objects, ({ apiVersion, kind }) => `${apiVersion} ${kind}`).values()].map(
      async (alike) => {
        const kind = alike.length >= MANY_OBJECTS && (await this.served(alike[0]));
        const found = kind && (await unlessForbidden(this.listWithin(kind, namespacesOf(alike))));
        if (found) listed.push(found);
        else unlisted.push(alike);
      },
    );
    await Promise.all(reads);
    const all = [...listed.flat(), ...(await this.getByName(unlisted.flat()))];
    const live = new Map(all.map((object) => [identityOf(object), object]));
    return objects.flatMap((object) => live.get(identityOf(object)) ?? []);
  }

  /** Client-side, unless the flags say otherwise. */
  public async apply(objects: readonly KubeObject[], ...flags: string[]): Promise<void> {
    for (const call of applyCalls(objects)) await this.send(['apply', ...flags], call.objects, call.flags);
  }

  /** Why the server would refuse to apply the objects. */
  public async tryApplying(objects: readonly KubeObject[]): Promise<Reason[]> {
    const tries = applyCalls(objects).map((call) =>
      refusalsOf(this.send(['apply', '--dry-run=server'], call.objects, call.flags)),
    );
    return (await Promise.all(tries)).flat();
  }

  public async create(objects: readonly KubeObject[]): Promise<void> {
    await this.send(['create'], objects);
  }

  /** Why the server would refuse to create the objects. As for a controller, it drops unknown fields. */
  public tryCreating(objects: readonly KubeObject[]): Promise<readonly Reason[]> {
    return refusalsOf(this.send(['create', '--dry-run=server', '--validate=false'], objects));
  }

  /** The server's answer to each access review of this kind: "true" or "false". */
  public async review(kind: string, specs: readonly object[]): Promise<string[]> {
    const objects = specs.map((spec) => ({ ...reference({ apiVersion: 'authorization.k8s.io/v1', kind }, ''), spec }));
    return (await this.send(['create', '--validate=false', '-o', 'jsonpath={.status.allowed} '], objects)).split(' ');
  }

  /** Starts the deletion, and does not wait for finalizers. */
  public async delete(objects: readonly KubeObject[]): Promise<void> {
    const deadline = Date.now() + POLICY_DELAY_SECONDS * 1000;
    for (;;) {
      try {
        await this.send(['delete', '--ignore-not-found', '--wait=false'], objects.map(referenceTo));
        return;
      } catch (error) {
        if (!isRefusal(error, 'denied-by-policy') || Date.now() > deadline) throw error;
        await sleep(500);
      }
    }
  }

  /** Passes over objects that have gone. */
  public async merge(objects: readonly KubeObject[], patch: object, manager?: string): Promise<void> {
    const args = [
      'patch',
      '--type=merge',
      '-p',
      JSON.stringify(patch),
      ...(manager ? [`--field-manager=${manager}`] : []),
    ];
    await this.send(args, objects.map(referenceTo)).catch((error) => {
      if (!isRefusal(error, 'not-found')) throw error;
    });
  }

  /** Takes finalizers off live objects, which a controller or another run may be releasing too. */
  public async release(objects: readonly KubeObject[], drops: Drops): Promise<void> {
    for (const [patch, alike] of groupBy(objects, (object) => releasePatch(object, drops))) {
      try {
        await this.send(['patch', '--type=json', '-p', patch], alike.map(referenceTo));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const held = (await this.get(alike)).filter(({ metadata }) => metadata.finalizers?.some(drops));
        if (held.some((object) => releasePatch(object, drops) === patch)) throw error;
        await this.release(held, drops);
      }
    }
  }

  /** The namespace in which kubectl puts an object that names none. */
  public async defaultNamespace(): Promise<string> {
    return (await this.kubectl.run(['config', 'view', '--minify', '-o', 'jsonpath={..namespace}'])) || 'default';
  }

  public async contextName(): Promise<string> {
    const name = await this.kubectl
      .run(['config', 'view', '--minify', '-o', 'jsonpath={.current-context}'])
      .catch(() => '');
    return name ? `context ${name}` : 'the cluster';
  }

  /** Polls until `obstacle` gives nothing. At the time limit, its last answer becomes the error. */
  public async waitFor(what: string, obstacle: () => Promise<string | undefined>, atMost = Infinity): Promise<void> {
    const timeout = Math.min(this.kubectl.timeout, atMost);
    const deadline = Date.now() + timeout * 1000;
    let reason: string | undefined;
    const endProgress = showProgress(
      (seconds) => `${seconds}s of ${timeout}s: waiting for ${what}${reason ? `: ${reason}` : ''}`,
    );
    try {
      for (let pause = 250; (reason = await obstacle()); pause = Math.min(pause * 1.5, 5000)) {
        if (Date.now() >= deadline) throw new Timeout(`timed out after ${timeout}s waiting for ${what}: ${reason}`);
        await sleep(Math.min(pause, deadline - Date.now()));
      }
    } finally {
      endProgress();
    }
  }

  private async getByName(objects: readonly KubeObject[]): Promise<KubeObject[]> {
    const args = ['get', '--ignore-not-found', '--show-managed-fields', '-o', 'json'];
    const output = await this.send(args, objects.map(referenceTo));
    if (!output.trim()) return [];
    const found = parseReply(output);
    return found.kind === 'List' ? found.items : [found];
  }

  private async send(
    args: readonly string[],
    objects: readonly KubeObject[],
    flags: readonly string[] = [],
  ): Promise<string> {
    return objects.length ? this.kubectl.run([...args, '-f', '-', ...flags], { objects }) : '';
  }

  private async discover(apiVersion: string): Promise<Kind[]> {
    const resources: { name: string; kind: string; namespaced: boolean }[] = (await this.raw(apiPath(apiVersion)))
      .resources;
    return resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
  }

  private async raw(path: string): Promise<any> {
    return parseReply(await this.kubectl.run(['get', '--raw', path]));
  }
}

export async function unlessForbidden<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error, 'lacks-right', 'forbidden')) return undefined;
    throw error;
  }
}

/**
 * kubectl parses the cluster's schemas anew for each object that it patches, which is most of its work. It needs them
 * only for a built-in `spec`, which may have fields that are newer than kubectl.
 */
function applyCalls(objects: readonly KubeObject[]): { flags: string[]; objects: readonly KubeObject[] }[] {
  const needsSchema = (object: KubeObject): boolean => !!object.spec && !isCustom(object) && !isA(object, NAMESPACE);
  const [plain, rest] = [objects.filter((object) => !needsSchema(object)), objects.filter(needsSchema)];
  const flags = [`--field-manager=${FIELD_MANAGER}`];
  if (rest.length && plain.length < MANY_OBJECTS) return [{ flags, objects }];
  return [
    { flags: [...flags, '--openapi-patch=false'], objects: plain },
    { flags, objects: rest },
  ];
}

type Drops = (finalizer: string) => boolean;

/** The kubectl arguments that take finalizers off an object. */
export function releaseArguments(object: KubeObject, drops: Drops): string[] {
  return ['patch', ...target(object), '--type=json', '-p', releasePatch(object, drops)];
}

/** It fails if the object's finalizers have changed since. */
function releasePatch({ metadata }: KubeObject, drops: Drops): string {
  const [path, present] = ['/metadata/finalizers', metadata.finalizers ?? []];
  return JSON.stringify([
    { op: 'test', path, value: present },
    { op: 'replace', path, value: present.filter((finalizer) => !drops(finalizer)) },
  ]);
}

function apiPath(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

/** The parser's own message would quote the reply, which may hold Secrets. */
function parseReply(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('the reply to kubectl is not JSON; check that the context points at a Kubernetes API server');
  }
}
