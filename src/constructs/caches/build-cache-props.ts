import { BuildCacheCertificates } from './build-cache-certificates';
import { CacheProps } from './cache';
import { RegistryCacheAttributes } from './registry-cache-props';
import { ProxyConfig } from '../../apis/scale-set';
import { IRegistryCache } from '../common/registry-cache-reference';

/**
 * Properties of `BuildCache`. In `template`, the main container is named `buildkitd`. Builds run in it, so `resources`
 * are theirs. An `image` of your own must be laid out like BuildKit's rootless one, of 0.17 or later.
 */
export interface BuildCacheProps extends CacheProps {
  /**
   * How the cache and its pools know each other.
   * @default BuildCacheCertificates.selfSigned()
   */
  readonly certificates?: BuildCacheCertificates;
  /**
   * Lets pools of different scopes or runner groups share the cache. A job of one can then read and poison the others'
   * builds.
   * @default false
   */
  readonly poolsTrustEachOther?: boolean;
  /**
   * The cache through which it pulls from Docker Hub. That of a pool does not reach it.
   * @default - none
   */
  readonly registryCache?: IRegistryCache;
  /**
   * URLs of mirrors of Docker Hub, which it tries after `registryCache`.
   * @default - none
   */
  readonly registryMirrors?: string[];
  /**
   * The proxy through which it pulls and pushes.
   * @default - none
   */
  readonly proxy?: ProxyConfig;
  /**
   * The most steps that run at once, over all builds.
   * @default - no limit
   * @integer
   * @minimum 1
   */
  readonly maxParallelism?: number;
  /**
   * How long a pod that is deleted or evicted waits for its builds. It takes no new ones meanwhile.
   * @default 60
   * @integer
   * @minimum 0
   * @maximum 10080
   */
  readonly drainTimeoutMinutes?: number;
  /**
   * The cluster's version, such as `1.29`. Before 1.30 a pod's AppArmor profile is an annotation.
   * @default - 1.30 or later
   */
  readonly kubernetesVersion?: string;
}

/** What pools must know of a build cache that is installed elsewhere. */
export interface BuildCacheAttributes {
  /** The cache's name. */
  readonly name: string;
  /** The cache's namespace, which its pools must share. */
  readonly namespace: string;
  /**
   * The Secret with which clients sign in, for a cache that has `BuildCacheCertificates.fromSecrets(…)`.
   * @default - the one that cert-manager fills
   */
  readonly clientSecretName?: string;
  /**
   * The cache's own `registryCache`, which pools with `networkIsolation` must let it reach.
   * @default - none
   */
  readonly registryCache?: RegistryCacheAttributes;
  /**
   * As on the cache.
   * @default false
   */
  readonly poolsTrustEachOther?: boolean;
}
