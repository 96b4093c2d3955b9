import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { addCache, cacheEmitter, CachePlace, checkCacheProps, checkPlace, placeOf } from './cache';
import { RegistryCacheAttributes, RegistryCacheProps } from './registry-cache-props';
import { CONTAINER, registryConfig, registryContainer, STORAGE_PATH } from './registry-process';
import { CACHE_TYPES } from './types';
import { checkText, checkTexts, DNS_LABEL, HTTP_URL, OBJECT_NAME } from '../../rules/formats';
import { Report, show } from '../../rules/problem';
import { markAs } from '../../rules/schema';
import { validate, validateProps } from '../common/checks';
import { Emitter } from '../common/emitter';
import { NAMESPACE_NAME } from '../common/network-policy';
import { REGISTRY_CACHE_PORT, registryCacheClients, registryCachePods } from '../common/registry-cache';
import { IRegistryCache } from '../common/registry-cache-reference';

const POLICY_ID = 'NetworkPolicy';

/** A pull-through cache of Docker Hub for pools' Docker daemons and builders: the distribution registry, with a volume. */
export class RegistryCache extends Construct implements IRegistryCache {
  /** Refers to a cache that another app installs. It emits nothing. */
  public static fromAttributes(scope: Construct, id: string, attributes: RegistryCacheAttributes): IRegistryCache {
    return new RegistryCacheReference(scope, id, attributes);
  }

  /** For a pool that must not take the cache of `poolDefaults`. */
  public static none(): IRegistryCache {
    return new NoRegistryCache();
  }

  public readonly name: string;
  public readonly namespace: string;
  public readonly url: string;
  /** The Deployment, for JSON patches. */
  public readonly apiObject: ApiObject;

  private readonly emitter: Emitter;
  /** Unset without a login. */
  private readonly admitted?: Set<string>;

  constructor(scope: Construct, id: string, props: RegistryCacheProps = {}) {
    super(scope, id);
    markAs(this, 'IRegistryCache');
    props = validateProps(this, props, 'RegistryCacheProps', CACHE_TYPES);
    const place = placeOf(this, props);
    validate(this, (report) => {
      checkCacheProps(props, place, CONTAINER, report);
      checkUpstream(props, report);
    });
    this.name = place.name;
    this.namespace = place.namespace;
    this.url = urlOf(place);

    const workload = {
      ...{ ...place, selector: registryCachePods(this.name), port: REGISTRY_CACHE_PORT, storagePath: STORAGE_PATH },
      container: registryContainer(props),
      templates: [registryConfig(props)],
    };
    this.emitter = cacheEmitter(this, { createNamespace: true, ...props }, workload);
    if (props.loginSecretName) {
      this.admitted = new Set([this.namespace, ...(props.poolNamespaces ?? [])]);
      this.emitter.add(POLICY_ID, 'networking.k8s.io/v1/NetworkPolicy', this.name, this.policy());
    }
    this.apiObject = addCache(this.emitter, props, workload);
  }

  /** @internal */
  public _admit(client: IConstruct, namespace: string, report: Report): void {
    if (!this.admitted || this.admitted.has(namespace)) return;
    // Another app's cache may have been written already.
    if (client.node.root !== this.node.root) return reportShutOut(this, namespace, report);
    this.admitted.add(namespace);
    this.emitter.update(POLICY_ID, this.policy());
  }

  /** Whoever can create a pod can give it any label, so the namespaces are listed too. */
  private policy(): object {
    const clients = {
      namespaceSelector: {
        matchExpressions: [{ key: NAMESPACE_NAME, operator: 'In', values: [...this.admitted!].sort() }],
      },
      podSelector: { matchLabels: registryCacheClients(this) },
    };
    const ingress = [{ from: [clients], ports: [{ port: REGISTRY_CACHE_PORT, protocol: 'TCP' }] }];
    return { spec: { podSelector: { matchLabels: registryCachePods(this.name) }, policyTypes: ['Ingress'], ingress } };
  }
}

class RegistryCacheReference extends Construct implements IRegistryCache {
  public readonly name: string;
  public readonly namespace: string;
  public readonly url: string;
  private readonly poolNamespaces?: string[];

  constructor(scope: Construct, id: string, attributes: RegistryCacheAttributes) {
    super(scope, id);
    markAs(this, 'IRegistryCache');
    attributes = validateProps(this, attributes, 'RegistryCacheAttributes', CACHE_TYPES);
    validate(this, (report) => {
      checkPlace(attributes, report);
      checkTexts(attributes.poolNamespaces, DNS_LABEL, ['poolNamespaces'], report);
    });
    this.name = attributes.name;
    this.namespace = attributes.namespace;
    this.url = urlOf(attributes);
    this.poolNamespaces = attributes.poolNamespaces;
  }

  public _admit(_client: IConstruct, namespace: string, report: Report): void {
    const isAdmitted = namespace === this.namespace || (this.poolNamespaces?.includes(namespace) ?? true);
    if (!isAdmitted) reportShutOut(this, namespace, report);
  }
}

class NoRegistryCache extends Construct implements IRegistryCache {
  public readonly name = '';
  public readonly namespace = '';
  public readonly url = '';

  constructor() {
    super(undefined as never, '');
    markAs(this, 'IRegistryCache');
  }
}

function urlOf({ name, namespace }: CachePlace): string {
  return `http://${name}.${namespace}.svc:${REGISTRY_CACHE_PORT}`;
}

function reportShutOut(cache: IConstruct, namespace: string, report: Report): void {
  const message = `(${cache.node.path}) has a login, and does not admit the namespace ${show(namespace)}`;
  report(['registryCache'], 'cut-off', message, "add that to the cache's poolNamespaces");
}

function checkUpstream({ upstreamUrl, loginSecretName, poolNamespaces }: RegistryCacheProps, report: Report): void {
  checkText(loginSecretName, OBJECT_NAME, ['loginSecretName'], report);
  checkTexts(poolNamespaces, DNS_LABEL, ['poolNamespaces'], report);
  if (poolNamespaces && !loginSecretName) {
    report(['poolNamespaces'], 'no-effect', 'does nothing, since a cache without a login admits any pod', 'remove it');
  }
  if (upstreamUrl === undefined) return;
  checkText(upstreamUrl, HTTP_URL, ['upstreamUrl'], report);
  if (HTTP_URL.test(upstreamUrl) && /\/\/[^/]+\/./.test(upstreamUrl)) {
    const message = `(${show(upstreamUrl)}) has a path, which the registry cannot follow`;
    report(['upstreamUrl'], 'invalid', message, 'give only the scheme and the host');
  }
}
