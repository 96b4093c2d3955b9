// The container of a RegistryCache. Its configuration suits the distribution registry 2.8 and 3.
import { storageBytesOf } from './cache';
import { RegistryCacheProps } from './registry-cache-props';
import * as k8s from '../../k8s';
import { inRegistry } from '../common/names';
import { podFile } from '../common/pod-file';
import { PodTemplate } from '../common/pod-template';
import { REGISTRY_CACHE_PORT } from '../common/registry-cache';

export const CONTAINER = 'registry';
export const STORAGE_PATH = '/var/lib/registry';

const IMAGE = 'registry:3';
const DOCKER_HUB = 'https://registry-1.docker.io';
const CONFIG_PATH = '/etc/distribution/config.yml';
const LOGIN_KEYS = ['username', 'password'];

/** The share of the volume that is kept free for layers on their way in. */
const RESERVE = 0.2;

/** The registry reads these variables as YAML. A value that was saved from a file often ends in a line break. */
const PASS_LOGIN = `quoted() { printf "'%s'" "$(printf %s "$1" | tr -d '\\r' | sed "s/'/''/g")"; }
export REGISTRY_PROXY_USERNAME="$(quoted "$LOGIN_USERNAME")" REGISTRY_PROXY_PASSWORD="$(quoted "$LOGIN_PASSWORD")"`;

/**
 * The registry has no limit on its size, and on a full volume it appends an error to the layer that it is sending, which
 * fails a build. So this script deletes the layers that were read longest ago. If that is not enough it stops the
 * registry, and clients go on from upstream. Some volumes are folders on a larger disk, so the layers are added up too.
 */
function scriptOf(props: RegistryCacheProps): string {
  const size = Math.floor(storageBytesOf(props) / 1024);
  return `${props.loginSecretName ? `${PASS_LOGIN}\n` : ''}store=${STORAGE_PATH}/docker/registry/v2
size=${size} reserve=${Math.floor(size * RESERVE)}
free() { df -Pk ${STORAGE_PATH} | awk 'NR == 2 { print $4 }'; }
make_room() {
  find $store/blobs -name data -exec stat -c '%X %s %n' {} + 2>/dev/null | sort -n |
    awk -v free="$(free)" -v left=$size -v reserve=$reserve '
      { kib[NR] = $2 / 1024; file[NR] = $3; left -= kib[NR] }
      END { if (left < free) free = left; for (i = 1; i <= NR && free < reserve; i++) { free += kib[i]; print file[i] } }' |
    xargs -r rm -f
}
has_room() {
  [ "$(free)" -ge $reserve ] && [ $((ticks % 60)) != 0 ] && return
  make_room
  [ "$(free)" -ge $((reserve / 2)) ] || { echo 'The volume is full, so pulls go upstream.' >&2; false; }
}
find $store/repositories -name _uploads -prune -exec rm -rf {} + 2>/dev/null
ticks=0
has_room || exit
trap 'exit 0' TERM
registry serve ${CONFIG_PATH} &
registry=$!
while sleep 1 && kill -0 $registry 2>/dev/null; do
  ticks=$((ticks + 1))
  has_room || exit
done
wait $registry`;
}

export function registryContainer(props: RegistryCacheProps): k8s.Container {
  const { loginSecretName: name } = props;
  const login = (name ? LOGIN_KEYS : []).map((key) => ({
    name: `LOGIN_${key.toUpperCase()}`,
    valueFrom: { secretKeyRef: { name, key } },
  }));
  const probe = { httpGet: { path: '/', port: REGISTRY_CACHE_PORT }, timeoutSeconds: 5 };
  return {
    name: CONTAINER,
    image: inRegistry(IMAGE, props.imageRegistry),
    command: ['sh', '-c', scriptOf(props)],
    // Release 3.0 would send traces to localhost.
    env: [{ name: 'OTEL_TRACES_EXPORTER', value: 'none' }, ...login],
    readinessProbe: { ...probe, periodSeconds: 2 },
    livenessProbe: { ...probe, periodSeconds: 10, failureThreshold: 12 },
  };
}

/** It has no cache of descriptors, which would go on naming the layers that the script has deleted. */
export function registryConfig({ upstreamUrl = DOCKER_HUB, expiryHours = 168 }: RegistryCacheProps): PodTemplate {
  const text = `version: 0.1
log: { level: info, accesslog: { disabled: true } }
storage:
  filesystem: { rootdirectory: ${STORAGE_PATH} }
  delete: { enabled: true }
http: { addr: ":${REGISTRY_CACHE_PORT}" }
proxy: { remoteurl: ${JSON.stringify(upstreamUrl.replace(/\/$/, ''))}, ttl: ${expiryHours}h }
`;
  return podFile({ name: 'registry-config', container: CONTAINER, path: CONFIG_PATH, text });
}
