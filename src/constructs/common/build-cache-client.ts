// What a pod needs to build on its pool's BuildCache.
import { BUILD_CACHE_PORT, buildCacheOf } from './build-cache';
import { IBuildCache } from './build-cache-reference';
import { BUILDER, BUILDER_FILE } from './build-command';
import { dockerCommandTemplate, hasDockerCommand } from './docker-command';
import { initLike } from './init-containers';
import { mergeTemplates } from './merge';
import { inRegistry } from './names';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import { BUILD_CACHE_ANNOTATION } from '../../fleet/caches';
import * as k8s from '../../k8s';
import { allContainers, named, RUNNER_USER, variableIn } from '../../upstream';

const CERTIFICATES = { name: 'build-cache-client', mountPath: '/etc/build-cache/client', readOnly: true };
const BUILDX_STORE = '/mnt/buildx';

const INIT_BUILDX = 'init-buildx';
const DOCKER_CLI_IMAGE = 'docker:cli';

export interface ClientOptions {
  /** The container in which steps run. */
  readonly container: string;
  /** Whether the pool's container mode brings a daemon. */
  readonly hasDocker: boolean;
}

/** Takes a pod that has the user's template in it. */
export function withBuildCache(pod: PodTemplate, settings: PoolSettings, options: ClientOptions): PodTemplate {
  const cache = buildCacheOf(settings);
  if (!cache) return pod;
  const { container: name } = options;
  const container = named(pod.spec!.containers, name)!;
  const hasDocker = options.hasDocker || hasOwnDaemon(pod, container);
  // A job that builds nothing runs without the Secret.
  const volumes = [{ name: CERTIFICATES.name, secret: { secretName: cache.clientSecretName, optional: true } }];
  const signIn = {
    metadata: { annotations: { [BUILD_CACHE_ANNOTATION]: cache.name } },
    spec: { containers: [{ name, volumeMounts: [CERTIFICATES] }], volumes },
  };
  // The command needs Bash, which a job's image may lack.
  const canFallBack = hasDocker && name === 'runner';
  const path = canFallBack ? BUILDER_FILE : `${BUILDX_STORE}/instances/${BUILDER}`;
  const builder = podFile({ name: 'build-cache-builder', container: name, path, text: builderOf(cache, hasDocker) });
  if (!canFallBack) return mergeTemplates(pod, signIn, onlyBuilder(pod, container), builder);
  const command = hasDockerCommand(pod) ? undefined : dockerCommandTemplate({ usesBuildCache: true });
  return mergeTemplates(pod, signIn, builder, command);
}

function hasOwnDaemon({ spec }: PodTemplate, steps: k8s.Container): boolean {
  const seesSocket = steps.volumeMounts?.some(({ mountPath }) => /^(\/var)?\/run(\/docker\.sock)?\/?$/.test(mountPath));
  const hasSidecar = allContainers(spec).some(({ name }) => name === 'dind' || name === 'docker');
  return Boolean(variableIn(steps, 'DOCKER_HOST') || seesSocket || hasSidecar);
}

/** What `docker buildx create` would store. That command fails while the cache is down. */
function builderOf({ name, namespace }: IBuildCache, hasDocker: boolean): string {
  const [cacert, cert, key] = ['ca.crt', 'tls.crt', 'tls.key'].map((file) => `${CERTIFICATES.mountPath}/${file}`);
  const DriverOpts = { cacert, cert, key, ...(hasDocker && { 'default-load': 'true' }) };
  const node = { Name: BUILDER, Endpoint: `tcp://${name}.${namespace}.svc:${BUILD_CACHE_PORT}`, DriverOpts };
  return JSON.stringify({ Name: BUILDER, Driver: 'remote', Nodes: [node] });
}

/** With no daemon to fall back on, variables are enough. They work in any image that has buildx. */
function onlyBuilder({ spec }: PodTemplate, steps: k8s.Container): PodTemplate {
  const arch = spec!.nodeSelector?.['kubernetes.io/arch'];
  const env = [
    { name: 'BUILDX_BUILDER', value: BUILDER },
    { name: 'BUILDX_CONFIG', value: BUILDX_STORE },
    // Otherwise images would be for the cache's node.
    ...(arch ? [{ name: 'DOCKER_DEFAULT_PLATFORM', value: `linux/${arch}` }] : []),
  ].filter(({ name }) => !variableIn(steps, name));
  // The runtime would make the inner folder as root.
  const volumeMounts = [
    { name: 'buildx', mountPath: BUILDX_STORE },
    { name: 'buildx-instances', mountPath: `${BUILDX_STORE}/instances` },
  ];
  const volumes = volumeMounts.map(({ name }) => ({ name, emptyDir: {} }));
  return { spec: { containers: [{ name: steps.name, env, volumeMounts }], volumes } };
}

/** Gives buildx to a runner whose image has none, as the legacy ones do not. */
export function withBuildx(pod: PodTemplate, settings: PoolSettings, imageRegistry?: string): PodTemplate {
  if (!buildCacheOf(settings)) return pod;
  const [name, file] = ['buildx-plugin', 'docker-buildx'];
  const copier = {
    name: INIT_BUILDX,
    image: inRegistry(DOCKER_CLI_IMAGE, imageRegistry),
    command: ['cp', `/usr/local/libexec/docker/cli-plugins/${file}`, '/mnt/plugin'],
    volumeMounts: [{ name, mountPath: '/mnt/plugin' }],
  };
  const mount = { name, mountPath: `/usr/local/lib/docker/cli-plugins/${file}`, subPath: file, readOnly: true };
  const spec = {
    initContainers: [copier],
    containers: [{ name: 'runner', volumeMounts: [mount] }],
    volumes: [{ name, emptyDir: {} }],
  };
  const changes = named(pod.spec!.initContainers, INIT_BUILDX);
  const runner = named(pod.spec!.containers, 'runner')!;
  // The image's own user is root.
  const model = { ...runner, securityContext: { runAsUser: RUNNER_USER, ...runner.securityContext } };
  return initLike(
    model,
    [INIT_BUILDX],
    mergeTemplates(pod, { spec }, changes && { spec: { initContainers: [changes] } }),
  );
}
