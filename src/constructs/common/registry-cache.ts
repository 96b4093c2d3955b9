// A client's side of a RegistryCache.
import { IConstruct } from 'constructs';
import { validate } from './checks';
import { clusterOf } from './cluster-chart';
import { ContainerMode } from './container-mode';
import { NetworkDestination, PoolSettings } from './pool-settings';
import { IRegistryCache } from './registry-cache-reference';
import { CACHE_COMPONENT, REGISTRY_CACHE_LABEL } from '../../fleet/caches';
import { Report } from '../../rules/problem';

export const REGISTRY_CACHE_PORT = 5000;

export interface DockerSettings extends PoolSettings {
  readonly containerMode?: ContainerMode;
}

/** What every `IRegistryCache` has besides its public members. */
export interface Admitting {
  /** Lets in a client's pods, or reports that it cannot. */
  _admit(client: IConstruct, namespace: string, report: Report): void;
}

/** Only `RegistryCache.none()` has no name. That of `poolDefaults` passes over pools without Docker. */
export function registryCacheOf({ registryCache, containerMode }: DockerSettings): IRegistryCache | undefined {
  return registryCache?.name && containerMode?._kind === 'dind' ? registryCache : undefined;
}

/** The labels of the cache's own pod. */
export function registryCachePods(name: string): Record<string, string> {
  return { 'app.kubernetes.io/component': CACHE_COMPONENT.registry, 'app.kubernetes.io/instance': name };
}

/** The labels by which a cache with a login knows its clients' pods. */
export function registryCacheClients({ name, namespace }: IRegistryCache): Record<string, string> {
  return { [REGISTRY_CACHE_LABEL.name]: name, [REGISTRY_CACHE_LABEL.namespace]: namespace };
}

export function registryCacheDestination({ name, namespace }: IRegistryCache): NetworkDestination {
  return { namespace, podLabels: registryCachePods(name), ports: [REGISTRY_CACHE_PORT] };
}

/** Has the cache admit the pods that `client` runs in a namespace. They must have `registryCacheClients`. */
export function joinRegistryCache(client: IConstruct, cache: IRegistryCache, namespace: string): void {
  validate(client, (report) => {
    const cluster = clusterOf(cache);
    if (!cluster || cluster === clusterOf(client)) {
      return (cache as IRegistryCache & Admitting)._admit(client, namespace, report);
    }
    const message = `(${cache.node.path}) is in another cluster, ${cluster.node.path}`;
    report(['registryCache'], 'conflict', message, 'use a cache of the same cluster');
  });
}

/** Every pool calls this. `isOwn` is false where the cache is that of `poolDefaults`. */
export function useRegistryCache(pool: IConstruct, settings: DockerSettings, namespace: string, isOwn = true): void {
  const cache = registryCacheOf(settings);
  if (cache) return joinRegistryCache(pool, cache, namespace);
  if (!isOwn || !settings.registryCache?.name) return;
  validate(pool, (report) => {
    const fix = 'set containerMode to ContainerMode.dind(), or give the cache to a BuildCache';
    report(['registryCache'], 'no-effect', "does nothing without Docker, since nodes pull pods' images", fix);
  });
}
