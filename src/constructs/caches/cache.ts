// What the caches share: one pod with a volume, behind a Service.
import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { ResourceMeta } from '../../apis/resource';
import * as k8s from '../../k8s';
import { checkServiceName } from '../../rules/controller-rules';
import { checkMetadata, checkText, DNS_LABEL, OBJECT_NAME, REGISTRY } from '../../rules/formats';
import { Report, show, within } from '../../rules/problem';
import { amountOf, checkQuantity } from '../../rules/resources';
import { admitPods } from '../common/admission';
import { addDeployment } from '../common/deployment';
import { Emitter, emitterFor } from '../common/emitter';
import { hashOf, nameFromId } from '../common/names';
import { addNamespace } from '../common/namespace';
import { checkPodProps, templateOf } from '../common/pod-props';
import { PodProps, PodTemplate } from '../common/pod-template';

/** What every cache takes. `labels` and `annotations` go on each of its objects but the Namespace. */
export interface CacheProps extends PodProps, ResourceMeta {
  /**
   * The name of the cache's Service, from which its other objects are named.
   * @default - the construct's id in lower case, with words joined by "-"
   */
  readonly name?: string;
  /**
   * The cache's namespace.
   * @default - the chart's
   */
  readonly namespace?: string;
  /**
   * Whether to emit the Namespace. Argo CD and Flux are told never to prune it.
   * @default - true for a RegistryCache; false for a BuildCache, which is in its pools' namespace
   */
  readonly createNamespace?: boolean;
  /**
   * A mirror, such as `registry.example.com/mirror`, to take the place of the host in the default image.
   * @default - Docker Hub
   */
  readonly imageRegistry?: string;
  /**
   * The size of the cache's volume. A change gives a new, empty volume.
   * @default '50Gi'
   */
  readonly storageSize?: string;
  /**
   * The class of that volume. A change gives a new, empty volume.
   * @default - the cluster's default class
   */
  readonly storageClassName?: string;
}

const DEFAULT_SIZE = '50Gi';
const SMALLEST_SIZE = '1Gi';
const STORAGE = 'storage';

/** Owns the files of a cache, in an image that may not know it. */
export const CACHE_USER = 1000;

export interface CachePlace {
  readonly name: string;
  readonly namespace: string;
}

/** A missing namespace is left for `checkCacheProps` to report. */
export function placeOf(cache: Construct, props: CacheProps): CachePlace {
  return {
    name: props.name ?? nameFromId(cache.node.id, 63),
    namespace: (props.namespace ?? Chart.of(cache).namespace)!,
  };
}

export function checkPlace({ name, namespace }: CachePlace, report: Report): void {
  checkText(name, DNS_LABEL, ['name'], report);
  checkServiceName(name, report);
  checkText(namespace, DNS_LABEL, ['namespace'], report);
  if (namespace === undefined) report(['namespace'], 'required', 'is missing', 'set it here, or on the chart');
}

/** `container` names the main container. */
export function checkCacheProps(props: CacheProps, place: CachePlace, container: string, report: Report): void {
  const { imageRegistry, storageSize = DEFAULT_SIZE, storageClassName } = props;
  checkPlace(place, report);
  checkMetadata(props, report);
  checkPodProps(props, container, report);
  checkText(imageRegistry, REGISTRY, ['imageRegistry'], report);
  checkText(storageClassName, OBJECT_NAME, ['storageClassName'], report);
  checkQuantity(storageSize, within(report, 'storageSize'));
  if (storageBytesOf(props) < amountOf(SMALLEST_SIZE)) {
    const message = `(${show(storageSize)}) is less than ${SMALLEST_SIZE}`;
    report(['storageSize'], 'out-of-range', message, `write it like "${DEFAULT_SIZE}"`);
  }
}

export function storageBytesOf({ storageSize = DEFAULT_SIZE }: CacheProps): number {
  return amountOf(storageSize);
}

export interface CacheWorkload extends CachePlace {
  /** The labels of its pod, which its objects get too. */
  readonly selector: Record<string, string>;
  readonly port: number;
  readonly container: k8s.Container;
  /** Where that container has the volume. */
  readonly storagePath: string;
  /** Laid over a pod that passes Pod Security "restricted", and under the user's template. */
  readonly templates?: (PodTemplate | undefined)[];
}

export function cacheEmitter(
  cache: Construct,
  props: CacheProps,
  { namespace, selector }: Pick<CacheWorkload, 'namespace' | 'selector'>,
): Emitter {
  if (props.createNamespace) addNamespace(cache, namespace);
  return emitterFor(cache, namespace, { ...props, labels: { ...props.labels, ...selector } });
}

/** Adds the claim, the Service and the Deployment, and gives the last. */
export function addCache(emitter: Emitter, props: CacheProps, workload: CacheWorkload): ApiObject {
  const { name, selector, port, container, storagePath, templates = [] } = workload;
  const claimName = addClaim(emitter, name, props);
  const ports = [{ name: 'cache', port, targetPort: port }];
  emitter.add('Service', 'v1/Service', name, { spec: { selector, ports } });

  const spec = {
    automountServiceAccountToken: false,
    // The registry takes every variable that starts with REGISTRY_ for a setting.
    enableServiceLinks: false,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: {
      ...{ runAsUser: CACHE_USER, runAsGroup: CACHE_USER, fsGroup: CACHE_USER },
      fsGroupChangePolicy: 'OnRootMismatch',
    },
    containers: [
      {
        name: container.name,
        ports: [{ name: 'cache', containerPort: port }],
        volumeMounts: [{ name: STORAGE, mountPath: storagePath }],
      },
    ],
    volumes: [{ name: STORAGE, persistentVolumeClaim: { claimName } }],
  };
  const deployment = addDeployment(emitter, 'Resource', {
    ...{ name, selector, container, serviceAccountName: 'default' },
    // The volume can be on only one node.
    strategy: { type: 'Recreate' },
    templates: [{ spec }, ...templates.map(asStored), templateOf(props, container.name)],
  });
  const tenant = { owner: emitter.scope, createsNamespace: props.createNamespace };
  admitPods(workload.namespace, { ...tenant, others: { cache: deployment.toJson().spec.template } });
  return deployment;
}

/** kubectl would report a change on every apply for the default that the API server gives a pod's own files. */
function asStored(template: PodTemplate | undefined): PodTemplate | undefined {
  const volumes = template?.spec?.volumes?.map((volume) => {
    const items = volume.downwardAPI?.items?.map((one) => ({
      ...one,
      fieldRef: { apiVersion: 'v1', ...one.fieldRef! },
    }));
    return items ? { ...volume, downwardAPI: { items } } : volume;
  });
  return volumes ? { ...template, spec: { ...template!.spec, volumes } } : template;
}

/** Kubernetes refuses most changes to a claim. Named after its settings, it is replaced instead. */
function addClaim(emitter: Emitter, name: string, props: CacheProps): string {
  const { storageSize: storage = DEFAULT_SIZE, storageClassName } = props;
  const claimName = `${name}-${hashOf({ bytes: storageBytesOf(props), storageClassName }, 6)}`;
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, storageClassName };
  emitter.add('Claim', 'v1/PersistentVolumeClaim', claimName, { spec });
  return claimName;
}
