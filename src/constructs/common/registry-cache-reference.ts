import { IConstruct } from 'constructs';

/**
 * A pull-through cache of Docker Hub, declared here or elsewhere.
 * @madeBy new RegistryCache(…), RegistryCache.fromAttributes(…) or RegistryCache.none()
 */
export interface IRegistryCache extends IConstruct {
  /** The name of its Service and its Deployment. */
  readonly name: string;
  /** The cache's namespace. */
  readonly namespace: string;
  /** Where pods in the cluster reach it. */
  readonly url: string;
}
