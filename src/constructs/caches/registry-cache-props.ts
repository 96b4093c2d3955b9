import { CacheProps } from './cache';

/**
 * Properties of `RegistryCache`. In `template`, the main container is named `registry`. An `image` of your own needs
 * `registry` and a shell with the usual tools, as `registry:3` has.
 */
export interface RegistryCacheProps extends CacheProps {
  /**
   * The registry that has Docker Hub's images, as a URL without a path.
   * @default 'https://registry-1.docker.io'
   */
  readonly upstreamUrl?: string;
  /**
   * A Secret in the cache's namespace with the `username` and `password` of an upstream account. Every client can read
   * what that account can, so use a token for public repositories. A NetworkPolicy then admits only the cache's pools.
   * @default - the cache pulls anonymously, and admits any pod
   */
  readonly loginSecretName?: string;
  /**
   * With a login, the namespaces of pools that are declared in other apps, or with Pulumi.
   * @default - the cache's own, and those of its pools in this app
   */
  readonly poolNamespaces?: string[];
  /**
   * How long a layer stays after it was fetched. Tags are looked up anew at every pull.
   * @default 168
   * @integer
   * @minimum 1
   * @maximum 87600
   */
  readonly expiryHours?: number;
}

/** What pools must know of a registry cache that is installed elsewhere. */
export interface RegistryCacheAttributes {
  /** The cache's name. */
  readonly name: string;
  /** The cache's namespace. */
  readonly namespace: string;
  /**
   * For a cache with a login, its `poolNamespaces`. A pool that it would not admit is then refused.
   * @default - every pool is taken to be admitted
   */
  readonly poolNamespaces?: string[];
}
