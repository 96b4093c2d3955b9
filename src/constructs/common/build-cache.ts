// A pool's side of a BuildCache.
import { IConstruct } from 'constructs';
import { IBuildCache } from './build-cache-reference';
import { validate } from './checks';
import { claim } from './claims';
import { clusterOf } from './cluster-chart';
import { CLUSTER_SCOPE, HAS_PLACEHOLDERS } from './context';
import { Emitter } from './emitter';
import { addNetworkPolicy, Isolation } from './network-policy';
import { NetworkDestination, PoolSettings } from './pool-settings';
import { registryCacheDestination } from './registry-cache';
import { warn } from './warn';
import { CACHE_COMPONENT } from '../../fleet/caches';
import { Report, show } from '../../rules/problem';

export const BUILD_CACHE_PORT = 1234;

/** Only `BuildCache.none()` has no name. */
export function buildCacheOf({ buildCache }: PoolSettings): IBuildCache | undefined {
  return buildCache?.name ? buildCache : undefined;
}

export function buildCachePods(name: string): Record<string, string> {
  return { 'app.kubernetes.io/component': CACHE_COMPONENT.build, 'app.kubernetes.io/instance': name };
}

export function buildCacheDestination({ name }: IBuildCache): NetworkDestination {
  return { podLabels: buildCachePods(name), ports: [BUILD_CACHE_PORT] };
}

/** A build's steps run in the cache's pod, which would otherwise be a way out of a pool's isolation. */
export function isolateBuilds(emitter: Emitter, cache: IBuildCache, ofPool: Omit<Isolation, 'selector'>): void {
  const { name, registryCache } = cache;
  const destinations = [
    ...ofPool.destinations,
    ...(registryCache?.name ? [registryCacheDestination(registryCache)] : []),
  ];
  addNetworkPolicy(emitter, 'BuildNetworkPolicy', { ...ofPool, selector: buildCachePods(name), destinations });
}

/** A pool, as far as it decides whether it may use a cache. */
export interface BuildCacheUser extends PoolSettings {
  readonly namespace: string;
  readonly runnerGroup?: string;
  readonly isWindows?: boolean;
  readonly proxy?: object;
}

/** The caches of this app that are known to have no proxy. */
export const WITHOUT_PROXY = new WeakSet<IBuildCache>();

/** Whose jobs each pool runs, in words. */
const SERVED = new WeakMap<IConstruct, string>();

export function validateBuildCache(pool: IConstruct, user: BuildCacheUser): void {
  const cache = buildCacheOf(user);
  if (!cache) return;
  validate(pool, (report) => {
    const fix = 'give the pool a cache of its own, or BuildCache.none()';
    const cluster = clusterOf(cache);
    if (user.isWindows) {
      report(['buildCache'], 'unsupported', 'needs Linux', 'set it to BuildCache.none() for this pool');
    } else if (cluster && cluster !== clusterOf(pool)) {
      const message = `(${cache.node.path}) is in the cluster ${cluster.node.path}, and this pool is not`;
      report(['buildCache'], 'conflict', message, fix);
    } else if (cache.namespace !== user.namespace && !pool.node.tryGetContext(HAS_PLACEHOLDERS)) {
      const message = `(${cache.node.path}) serves only the namespace ${show(cache.namespace)}, and this pool is in ${show(user.namespace)}`;
      report(['buildCache'], 'conflict', message, fix);
    } else {
      checkTrust(pool, cache, user, report);
    }
  });
  if (user.proxy && WITHOUT_PROXY.has(cache)) {
    warn(pool, `proxy does not reach ${cache.node.path}, which pulls and pushes by itself; set the cache's proxy too`);
  }
}

/** BuildKit does not separate its clients. */
function checkTrust(pool: IConstruct, cache: IBuildCache, user: BuildCacheUser, report: Report): void {
  const { github, runnerGroup = 'Default' } = user;
  const served = `${github!._url}${github!._target.repository ? '' : ` in the runner group ${show(runnerGroup)}`}`;
  SERVED.set(pool, served);
  const cluster = clusterOf(pool) ?? pool.node.tryGetContext(CLUSTER_SCOPE) ?? pool.node.root;
  const first = claim(cluster, `build cache ${cache.namespace}/${cache.name}`, pool);
  if (!first || cache.poolsTrustEachOther || SERVED.get(first)!.toLowerCase() === served.toLowerCase()) return;
  const message = `(${cache.node.path}) is shared with ${first.node.path}, which serves ${SERVED.get(first)}, while this pool serves ${served}`;
  const fix = "give each a cache of its own, or set the cache's poolsTrustEachOther";
  report(['buildCache'], 'shared-build-cache', message, fix, "either's jobs could read and poison the other's builds");
}
