// Mirrors of Docker Hub. dockerd takes them as flags, and the BuildKit that buildx starts in a container as a file.
import { DindOptions } from './container-mode';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import { DockerSettings, registryCacheOf } from './registry-cache';

const CONFIG_FILE = '/etc/buildkit/buildkitd.default.toml';

/**
 * The part of a pod's `docker` command that gives the file to each new builder. buildx would find such a file in its own
 * folder, but would then refuse to create any remote builder. A workflow's own configuration wins.
 */
export const CONFIGURE_BUILDERS = `case "$1 $2" in 'buildx create' | 'builder create')
  _own='--(buildkitd-)?config[ =]|--driver[ =](remote|cloud)|--leave| (tcp|unix|docker-container|kube-pod)://'
  if [[ ! $* =~ $_own && ( -z $BUILDKIT_HOST || $* == *docker-container* ) ]] &&
    [ ! -e "\${BUILDX_CONFIG:-\${DOCKER_CONFIG:-$HOME/.docker}/buildx}/buildkitd.default.toml" ]; then
    set -- "$1" "$2" --config=${CONFIG_FILE} "\${@:3}"
  fi
esac`;

/** The options of a pool's container mode, with its registry cache as the first mirror. */
export function daemonOptionsOf(settings: DockerSettings): DindOptions {
  const [options = {}, cache] = [settings.containerMode?._options, registryCacheOf(settings)];
  return cache ? { ...options, registryMirrors: [cache.url, ...(options.registryMirrors ?? [])] } : options;
}

/** The hosts of the mirrors without TLS. Up to Docker 27, `docker build` passes over one that is not listed as insecure. */
export function plainMirrorHosts({ registryMirrors = [], extraArgs = [] }: DindOptions): string[] {
  const hosts = registryMirrors.flatMap((url) => /^http:\/\/([^/]+)/i.exec(url)?.[1] ?? []);
  return hosts.filter((host) => !extraArgs.includes(`--insecure-registry=${host}`));
}

/** The lines of `buildkitd.toml` for these mirrors. BuildKit tries them in order, and then Docker Hub. */
export function buildKitMirrors(urls: string[], caFile?: string): string {
  const mirrors = urls.map((url) => ({ isPlain: /^http:/i.test(url), place: url.replace(/^\w+:\/\/|\/+$/g, '') }));
  const settings = mirrors.flatMap(({ isPlain, place }): [string, string][] => {
    const line = isPlain ? 'http = true' : caFile && `ca = ${JSON.stringify([caFile])}`;
    return line ? [[place.split('/')[0], line]] : [];
  });
  const tables = new Map([
    ['docker.io', `mirrors = ${JSON.stringify(mirrors.map(({ place }) => place))}`],
    ...settings,
  ]);
  return [...tables].map(([host, line]) => `[registry.${JSON.stringify(host)}]\n${line}\n`).join('');
}

/** The file that `CONFIGURE_BUILDERS` needs. */
export function builderConfigTemplate(urls: string[], caFile?: string): PodTemplate {
  const text = buildKitMirrors(urls, caFile);
  return podFile({ name: 'builder-config', container: 'runner', path: CONFIG_FILE, text });
}
