import * as pulumi from '@pulumi/pulumi';
import { App } from 'cdk8s';
import { Construct } from 'constructs';
import { DeepInput, Inputs } from './args';
import { Component } from './component';
import { chartOf, ControllerKind, definitionOf, Named } from './fleet';
import { Deferred, deferred } from './inputs';
import { DeploymentArgs } from './resources';
import * as constructs from '../constructs/caches';
import { IBuildCache, IRegistryCache } from '../constructs/common';

export interface RegistryCacheArgs extends Inputs<constructs.RegistryCacheProps>, DeploymentArgs {}
export interface BuildCacheArgs extends Inputs<constructs.BuildCacheProps>, DeploymentArgs {}

interface CacheKind<Made, Attributes, Reference> extends ControllerKind<Made, Attributes> {
  readonly fromAttributes: (scope: Construct, id: string, attributes: Attributes) => Reference;
}

/** A pool's app may meet one cache several times, and several caches. */
function once<Made>(scope: Construct, id: string, declare: (scope: Construct, id: string) => Made): Made {
  return (scope.node.tryFindChild(id) as Made | undefined) ?? declare(scope, id);
}

function referToCache<Attributes, Reference>(
  { kind, fromAttributes }: CacheKind<any, Attributes, Reference>,
  attributes: DeepInput<Attributes>,
): Deferred<Reference> {
  return deferred((app, values) => {
    const id = `${values?.name}.${values?.namespace}`;
    return once(chartOf(app, kind), id, (scope) => fromAttributes(scope, id, values));
  }, attributes);
}

/** A pool does not wait for its cache, since its jobs run without it. It cannot change the cache's objects either. */
export abstract class CacheComponent<Made extends Named, Attributes, Reference>
  extends Component
  implements Deferred<Reference>
{
  /** The name of the cache's Service. */
  public readonly name: pulumi.Output<string> = this.output('name');
  /** The cache's namespace. */
  public readonly namespace: pulumi.Output<string> = this.output('namespace');
  /** What `fromAttributes` needs in another stack: export this. */
  public readonly attributes: pulumi.Output<Attributes> = this.output('attributes');
  public readonly __build: Deferred<Reference>['__build'];
  public readonly __args: Deferred<Reference>['__args'];

  protected constructor(
    kind: CacheKind<Made, Attributes, Reference>,
    name: string,
    args: DeploymentArgs | undefined,
    options: pulumi.ComponentResourceOptions | undefined,
  ) {
    const definition = definitionOf(kind, name, args, (...made) => ({ attributes: kind.attributes(...made) }));
    super(kind.kind, name, definition, options);
    this.__args = () => [definition.props];
    this.__build = (app, props) =>
      once(chartOf(app, kind.kind), name, (scope) => {
        const cache = new kind.construct(chartOf(new App(), kind.kind), name, props);
        return kind.fromAttributes(scope, name, kind.attributes(cache, props));
      });
  }
}

const REGISTRY_CACHE: CacheKind<constructs.RegistryCache, constructs.RegistryCacheAttributes, IRegistryCache> = {
  kind: 'RegistryCache',
  construct: constructs.RegistryCache,
  fromAttributes: constructs.RegistryCache.fromAttributes,
  attributes: ({ name, namespace }, { loginSecretName, poolNamespaces = [] }) => ({
    name,
    namespace,
    poolNamespaces: loginSecretName ? poolNamespaces : undefined,
  }),
};

/** A pull-through cache of Docker Hub, for pools' `registryCache`. With a login, list their `poolNamespaces`. */
export class RegistryCache extends CacheComponent<
  constructs.RegistryCache,
  constructs.RegistryCacheAttributes,
  IRegistryCache
> {
  /** Refers to a cache that another stack installs. It creates nothing. */
  public static fromAttributes(attributes: DeepInput<constructs.RegistryCacheAttributes>): Deferred<IRegistryCache> {
    return referToCache(REGISTRY_CACHE, attributes);
  }

  /** For a pool that must not take the cache of `poolDefaults`. */
  public static none(): Deferred<IRegistryCache> {
    return deferred(constructs.RegistryCache.none);
  }

  constructor(name: string, args?: RegistryCacheArgs, options?: pulumi.ComponentResourceOptions) {
    super(REGISTRY_CACHE, name, args, options);
  }
}

const BUILD_CACHE: CacheKind<constructs.BuildCache, constructs.BuildCacheAttributes, IBuildCache> = {
  kind: 'BuildCache',
  construct: constructs.BuildCache,
  fromAttributes: constructs.BuildCache.fromAttributes,
  attributes: ({ name, namespace, clientSecretName, poolsTrustEachOther, registryCache: hub }) => ({
    ...{ name, namespace, clientSecretName, poolsTrustEachOther },
    registryCache: hub?.name ? { name: hub.name, namespace: hub.namespace } : undefined,
  }),
};

/** A rootless BuildKit with a volume, for the `buildCache` of pools in its namespace. */
export class BuildCache extends CacheComponent<constructs.BuildCache, constructs.BuildCacheAttributes, IBuildCache> {
  /** Refers to a cache that another stack installs. It creates nothing. */
  public static fromAttributes(attributes: DeepInput<constructs.BuildCacheAttributes>): Deferred<IBuildCache> {
    return referToCache(BUILD_CACHE, attributes);
  }

  /** For a pool that must not take the cache of `poolDefaults`. */
  public static none(): Deferred<IBuildCache> {
    return deferred(constructs.BuildCache.none);
  }

  constructor(name: string, args?: BuildCacheArgs, options?: pulumi.ComponentResourceOptions) {
    super(BUILD_CACHE, name, args, options);
  }
}
