import { IConstruct } from 'constructs';
import { IRegistryCache } from './registry-cache-reference';

/**
 * A BuildKit daemon that outlives jobs, declared here or elsewhere.
 * @madeBy new BuildCache(…), BuildCache.fromAttributes(…) or BuildCache.none()
 */
export interface IBuildCache extends IConstruct {
  /** The name of its Service and its StatefulSet. */
  readonly name: string;
  /** The namespace of the cache, and of every pool that uses it. */
  readonly namespace: string;
  /** The Secret with which clients sign in. It has `ca.crt`, `tls.crt` and `tls.key`. */
  readonly clientSecretName: string;
  /** Whether pools of different scopes or runner groups may share it. */
  readonly poolsTrustEachOther: boolean;
  /** The cache through which it pulls, if it has one. */
  readonly registryCache?: IRegistryCache;
}
