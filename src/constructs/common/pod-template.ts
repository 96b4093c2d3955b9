import { ResourceMeta } from '../../apis/resource';
import * as k8s from '../../k8s';

/** The spec of a pod, with every field optional. */
export interface PartialPodSpec extends k8s.PodSettings {
  /**
   * Containers. One with the name of a generated container is merged into it.
   * @default - only the generated ones
   */
  readonly containers?: k8s.Container[];
}

/**
 * Changes to a generated pod. Containers are merged by name. Variables, volumes and mounts replace those of the same
 * name, tolerations and pull secrets add up, and any other list replaces the generated one.
 */
export interface PodTemplate {
  /**
   * The pod's labels and annotations.
   * @default - only the generated ones
   */
  readonly metadata?: ResourceMeta;
  /**
   * The pod's spec.
   * @default - as generated
   */
  readonly spec?: PartialPodSpec;
}

/** The common settings of a pod and its main container. */
export interface PodProps {
  /**
   * The image of the main container.
   * @default - upstream's image
   */
  readonly image?: string;
  /**
   * When to pull the image: `Always`, `IfNotPresent` or `Never`.
   * @default - as Kubernetes decides by the tag
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * Names of Secrets with which to pull images.
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * Environment variables of the main container: each a text, or a source such as `{ secretKeyRef: { name, key } }`.
   * @default - none
   */
  readonly env?: { [name: string]: string | k8s.EnvVarSource };
  /**
   * Requests and limits of the main container.
   * @default - none
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * Labels that a node must have to run the pod.
   * @default - none
   */
  readonly nodeSelector?: { [label: string]: string };
  /**
   * Taints that the pod tolerates.
   * @default - none
   */
  readonly tolerations?: k8s.Toleration[];
  /**
   * Anything else about the pod, merged by name into the generated one.
   * @default - none
   */
  readonly template?: PodTemplate;
}
