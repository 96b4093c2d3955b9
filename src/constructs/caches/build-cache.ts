import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { BuildCacheCertificates, issuedSecretsOf } from './build-cache-certificates';
import { BUILDKITD, buildKitConfig, buildKitContainer, buildKitPod, STORAGE_PATH } from './build-cache-pod';
import { BuildCacheAttributes, BuildCacheProps } from './build-cache-props';
import { addCache, cacheEmitter, checkCacheProps, checkPlace, placeOf } from './cache';
import { RegistryCache } from './registry-cache';
import { CACHE_TYPES } from './types';
import { TRUST_ANNOTATION } from '../../fleet/caches';
import { checkText, checkTexts, HTTP_URL, KUBERNETES_VERSION, OBJECT_NAME } from '../../rules/formats';
import { markAs } from '../../rules/schema';
import { BUILD_CACHE_PORT, buildCachePods, WITHOUT_PROXY } from '../common/build-cache';
import { IBuildCache } from '../common/build-cache-reference';
import { validate, validateProps } from '../common/checks';
import { mainContainerOf } from '../common/pod-props';
import { joinRegistryCache } from '../common/registry-cache';
import { IRegistryCache } from '../common/registry-cache-reference';

/** A rootless BuildKit with a volume, on which the pools of its namespace build, so that layers outlive a job. */
export class BuildCache extends Construct implements IBuildCache {
  /** Refers to a cache that another app installs. It emits nothing. */
  public static fromAttributes(scope: Construct, id: string, attributes: BuildCacheAttributes): IBuildCache {
    return new BuildCacheReference(scope, id, attributes);
  }

  /** For a pool that must not take the cache of `poolDefaults`. */
  public static none(): IBuildCache {
    return new NoBuildCache();
  }

  public readonly name: string;
  public readonly namespace: string;
  public readonly clientSecretName: string;
  public readonly poolsTrustEachOther: boolean;
  public readonly registryCache?: IRegistryCache;
  /** The Deployment, for JSON patches. */
  public readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: BuildCacheProps = {}) {
    super(scope, id);
    markAs(this, 'IBuildCache');
    props = validateProps(this, props, 'BuildCacheProps', CACHE_TYPES);
    const place = placeOf(this, props);
    validate(this, (report) => {
      checkCacheProps(props, place, BUILDKITD, report);
      checkTexts(props.registryMirrors, HTTP_URL, ['registryMirrors'], report);
      checkText(props.kubernetesVersion, KUBERNETES_VERSION, ['kubernetesVersion'], report);
    });
    const { name, namespace } = place;
    const { certificates = BuildCacheCertificates.selfSigned(), poolsTrustEachOther = false } = props;
    const { serverSecretName, clientSecretName } = certificates._secretsOf(name);
    this.name = name;
    this.namespace = namespace;
    this.clientSecretName = clientSecretName;
    this.poolsTrustEachOther = poolsTrustEachOther;
    this.registryCache = props.registryCache;
    if (this.registryCache?.name) joinRegistryCache(this, this.registryCache, namespace);
    if (!props.proxy && !mainContainerOf(props, BUILDKITD).env?.some(({ name: key }) => /_proxy$/i.test(key))) {
      WITHOUT_PROXY.add(this);
    }

    const selector = buildCachePods(name);
    const workload = {
      ...{ name, namespace, selector, port: BUILD_CACHE_PORT, storagePath: STORAGE_PATH },
      container: buildKitContainer(props),
      templates: [buildKitPod(props, serverSecretName), buildKitConfig(props)],
    };
    const emitter = cacheEmitter(this, props, workload);
    certificates._addTo(emitter, name);
    // Builds' steps share the pod's network, so this also keeps others from whatever they listen on.
    const ingress = [{ from: [{ podSelector: {} }], ports: [{ port: BUILD_CACHE_PORT, protocol: 'TCP' }] }];
    const spec = { podSelector: { matchLabels: selector }, policyTypes: ['Ingress'], ingress };
    emitter.add('NetworkPolicy', 'networking.k8s.io/v1/NetworkPolicy', name, { spec });
    this.apiObject = addCache(emitter, props, workload);
    if (poolsTrustEachOther) this.apiObject.metadata.addAnnotation(TRUST_ANNOTATION, 'true');
  }
}

class BuildCacheReference extends Construct implements IBuildCache {
  public readonly name: string;
  public readonly namespace: string;
  public readonly clientSecretName: string;
  public readonly poolsTrustEachOther: boolean;
  public readonly registryCache?: IRegistryCache;

  constructor(scope: Construct, id: string, attributes: BuildCacheAttributes) {
    super(scope, id);
    markAs(this, 'IBuildCache');
    attributes = validateProps(this, attributes, 'BuildCacheAttributes', CACHE_TYPES);
    validate(this, (report) => {
      checkPlace(attributes, report);
      checkText(attributes.clientSecretName, OBJECT_NAME, ['clientSecretName'], report);
    });
    this.name = attributes.name;
    this.namespace = attributes.namespace;
    this.clientSecretName = attributes.clientSecretName ?? issuedSecretsOf(this.name).clientSecretName;
    this.poolsTrustEachOther = attributes.poolsTrustEachOther ?? false;
    this.registryCache =
      attributes.registryCache && RegistryCache.fromAttributes(this, 'RegistryCache', attributes.registryCache);
  }
}

class NoBuildCache extends Construct implements IBuildCache {
  public readonly name = '';
  public readonly namespace = '';
  public readonly clientSecretName = '';
  public readonly poolsTrustEachOther = false;

  constructor() {
    super(undefined as never, '');
    markAs(this, 'IBuildCache');
  }
}
