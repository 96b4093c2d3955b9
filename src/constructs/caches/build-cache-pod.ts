// The pod of a BuildCache: BuildKit, without root or privileges.
import { BuildCacheProps } from './build-cache-props';
import { CACHE_USER, storageBytesOf } from './cache';
import * as k8s from '../../k8s';
import { GITHUB_COM } from '../../rules/github';
import { BUILDKIT_IMAGE, kubernetesMinorOf } from '../../upstream';
import { BUILD_CACHE_PORT } from '../common/build-cache';
import { buildKitMirrors } from '../common/mirrors';
import { inRegistry } from '../common/names';
import { podFile } from '../common/pod-file';
import { PodTemplate } from '../common/pod-template';
import { proxyEnv, proxyForJobs } from '../common/proxy';
import { registryCacheClients } from '../common/registry-cache';

export const BUILDKITD = 'buildkitd';
/** The image declares this folder a volume, which the runtime would otherwise make on the node's disk. */
export const STORAGE_PATH = '/home/user/.local/share/buildkit';

const STATE = `${STORAGE_PATH}/state`;
const CONFIGURATION = '/etc/buildkit/buildkitd.toml';
const CERTIFICATES = { name: 'certificates', mountPath: '/etc/buildkit-tls', readOnly: true };

const READ_CERTIFICATES = `cat ${CERTIFICATES.mountPath}/*.crt`;
const LOADED = '/tmp/loaded-certificates';
/** A container that restarts stays behind its Service for as long as it is ready. */
const DRAINING = '/tmp/draining';

/**
 * `fsGroup` makes the volume's folder set-group-ID. Each folder below would inherit that, and so would images.
 * The lock holds back a new pod while an evicted one on the same node finishes its builds.
 */
const START = `mkdir -p ${STATE}
chmod g-s ${STATE}
rm -f ${DRAINING}
trap 'exit 0' TERM
exec 9<${STATE}
flock 9 &
wait $!
${READ_CERTIFICATES} >${LOADED}
exec rootlesskit buildkitd "$@"`;

/** BuildKit reads its certificates only when it starts, so it has to start again after a renewal. */
const IS_ALIVE = `${READ_CERTIFICATES} | cmp -s - ${LOADED} || { echo 'The certificates are renewed.'; exit 1; }
buildctl debug workers`;

/** After SIGTERM BuildKit refuses new calls, and a build makes many. Its client stays connected until it has ended. */
const PORT_IN_PROC = BUILD_CACHE_PORT.toString(16).toUpperCase().padStart(4, '0');
const DRAIN = `touch ${DRAINING}
while grep -qsE '^ *[0-9]+: [0-9A-F]+:${PORT_IN_PROC} [0-9A-F:]+ 01 ' /proc/net/tcp /proc/net/tcp6; do sleep 1; done`;

const DEFAULT_DRAIN_MINUTES = 60;

export function buildKitContainer(props: BuildCacheProps): k8s.Container {
  const { imageRegistry, proxy, drainTimeoutMinutes = DEFAULT_DRAIN_MINUTES } = props;
  const answers = { exec: { command: ['buildctl', 'debug', 'workers'] }, timeoutSeconds: 30 };
  return {
    name: BUILDKITD,
    image: inRegistry(BUILDKIT_IMAGE, imageRegistry),
    command: ['sh', '-ec', START, 'sh'],
    args: [`--config=${CONFIGURATION}`, '--oci-worker-no-process-sandbox'],
    env: proxy && proxyEnv(proxyForJobs(proxy, GITHUB_COM)),
    // It reads all its records before it answers, and may wait for the lock.
    startupProbe: { ...answers, periodSeconds: 1, failureThreshold: 900 },
    readinessProbe: { ...answers, exec: { command: ['sh', '-c', `[ ! -e ${DRAINING} ] && buildctl debug workers`] } },
    livenessProbe: { exec: { command: ['sh', '-c', IS_ALIVE] }, timeoutSeconds: 60, periodSeconds: 30 },
    lifecycle: drainTimeoutMinutes ? { preStop: { exec: { command: ['sh', '-c', DRAIN] } } } : undefined,
    volumeMounts: [CERTIFICATES],
  };
}

/** What it needs beyond a restricted pod. */
export function buildKitPod(props: BuildCacheProps, serverSecretName: string): PodTemplate {
  const { registryCache, kubernetesVersion, drainTimeoutMinutes = DEFAULT_DRAIN_MINUTES } = props;
  const hasAppArmorField = (kubernetesMinorOf(kubernetesVersion) ?? Infinity) >= 30;
  // RootlessKit maps users with set-user-ID programs, and the default profiles forbid its namespace and mounts.
  const securityContext = {
    allowPrivilegeEscalation: true,
    capabilities: { drop: ['NET_RAW'] },
    readOnlyRootFilesystem: false,
    seccompProfile: { type: 'Unconfined' },
    appArmorProfile: hasAppArmorField ? { type: 'Unconfined' } : undefined,
  };
  const appArmor = { [`container.apparmor.security.beta.kubernetes.io/${BUILDKITD}`]: 'unconfined' };
  return {
    metadata: {
      labels: registryCache?.name ? registryCacheClients(registryCache) : undefined,
      annotations: hasAppArmorField ? undefined : appArmor,
    },
    spec: {
      containers: [{ name: BUILDKITD, securityContext }],
      volumes: [{ name: CERTIFICATES.name, secret: { secretName: serverSecretName } }],
      terminationGracePeriodSeconds: drainTimeoutMinutes * 60 || 1,
    },
  };
}

/** Garbage is collected after builds, not during them, so a part of the volume stays free for those that run. */
export function buildKitConfig(props: BuildCacheProps): PodTemplate {
  const { maxParallelism, registryCache, registryMirrors = [] } = props;
  const mirrors = [...(registryCache?.name ? [registryCache.url] : []), ...registryMirrors];
  const share = (percent: number): number => Math.floor((storageBytesOf(props) * percent) / 100);
  const text = `root = "${STATE}"
[grpc]
address = ["unix:///run/user/${CACHE_USER}/buildkit/buildkitd.sock", "tcp://0.0.0.0:${BUILD_CACHE_PORT}"]
[grpc.tls]
cert = "${CERTIFICATES.mountPath}/tls.crt"
key = "${CERTIFICATES.mountPath}/tls.key"
ca = "${CERTIFICATES.mountPath}/ca.crt"
[worker.oci]
gc = true
reservedSpace = ${share(10)}
maxUsedSpace = ${share(70)}
minFreeSpace = ${share(20)}
${maxParallelism ? `max-parallelism = ${maxParallelism}\n` : ''}${mirrors.length ? buildKitMirrors(mirrors) : ''}`;
  return podFile({ name: 'buildkitd-toml', container: BUILDKITD, path: CONFIGURATION, text });
}
