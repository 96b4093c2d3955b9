import { claimOf, DindOptions } from './container-mode';
import { mergeTemplates } from './merge';
import { plainMirrorHosts } from './mirrors';
import { inRegistry } from './names';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { DIND_IMAGE, DOCKER_STORAGE, named, ROOTLESS_ACCOUNT, ROOTLESS_DIND_IMAGE, RUNNER_USER } from '../../upstream';

const STORAGE_MOUNT = { name: 'dind-storage', mountPath: DOCKER_STORAGE };

/** A rootless daemon has a `/run` of its own, so the runner needs a second socket outside it. */
export const ROOTLESS_FOLDER = '/docker-socket';
export const ROOTLESS_SOCKET = `unix://${ROOTLESS_FOLDER}/docker.sock`;

/**
 * RootlessKit gives the daemon a `resolv.conf` with only a name server, and leaves the pod's in a hidden folder. The
 * image puts RootlessKit's flags just before the daemon's command, so this script goes there.
 */
const RESTORE_DNS_SEARCH = {
  name: 'dind-dns-search',
  path: '/usr/local/bin/with-dns-search',
  text: `#!/bin/sh
grep -q ^search /etc/resolv.conf || grep -hE '^(search|options)' /etc/.ro*/resolv.conf >>/etc/resolv.conf
exec "$@"
`,
};

/** What a controller's pod calls the daemon's parts. */
export interface DaemonNames {
  readonly container: string;
  readonly workVolume: string;
  /** Unset where the runner reaches the daemon by TCP. */
  readonly socketVolume?: string;
}

export function daemonImageOf({ image, rootless }: DindOptions, registry?: string): string {
  return image ?? inRegistry(rootless ? ROOTLESS_DIND_IMAGE : DIND_IMAGE, registry);
}

/** The flags that the options stand for. */
export function daemonFlags(options: DindOptions): string[] {
  const { registryMirrors = [], mtu, extraArgs = [] } = options;
  return [
    ...registryMirrors.map((url) => `--registry-mirror=${url}`),
    ...plainMirrorHosts(options).map((host) => `--insecure-registry=${host}`),
    // `--mtu` covers the default bridge alone, and each container job gets a new network.
    ...(mtu ? [`--mtu=${mtu}`, `--default-network-opt=bridge=com.docker.network.driver.mtu=${mtu}`] : []),
    ...extraArgs,
  ];
}

/** The user who owns the work folder: the one that the user's template gives the runner, or else its image's. */
export function runnerUserOf({ spec }: PodTemplate, ofImage = RUNNER_USER): number {
  return (named(spec?.containers, 'runner')?.securityContext?.runAsUser ?? spec?.securityContext?.runAsUser) || ofImage;
}

/** What `rootless` and the claims change in a pod that has a daemon. */
export function daemonChanges(options: DindOptions, names: DaemonNames, user: number): PodTemplate | undefined {
  const { rootless, workVolumeClaim, storageVolumeClaim } = options;
  if (!rootless && !workVolumeClaim && !storageVolumeClaim) return undefined;
  const storage = {
    containers: [{ name: names.container, volumeMounts: [STORAGE_MOUNT] }],
    volumes: [volumeOf(STORAGE_MOUNT.name, storageVolumeClaim)],
  };
  return mergeTemplates(
    // A new volume belongs to root, and a rootless daemon's socket to this group.
    rootless || workVolumeClaim ? { spec: { securityContext: { fsGroup: user } } } : undefined,
    workVolumeClaim && { spec: { volumes: [volumeOf(names.workVolume, workVolumeClaim)] } },
    rootless || storageVolumeClaim ? { spec: storage } : undefined,
    rootless ? rootlessTemplate(options, names, user) : undefined,
  );
}

function volumeOf(name: string, claim: k8s.PersistentVolumeClaimSpec | undefined): k8s.Volume {
  return claim ? { name, ephemeral: { volumeClaimTemplate: { spec: claimOf(claim) } } } : { name, emptyDir: {} };
}

/** Root in a job's containers is the daemon's user outside them. As the runner's, it can write to the work folder. */
function rootlessTemplate({ mtu }: DindOptions, { container, socketVolume }: DaemonNames, user: number): PodTemplate {
  const text = `root:x:0:0::/root:/bin/sh\n${ROOTLESS_ACCOUNT}:x:${user}:${user}::${DOCKER_STORAGE}:/bin/sh\n`;
  const env = Object.entries({
    // It keeps its storage below its home.
    HOME: DOCKER_STORAGE,
    DOCKERD_ROOTLESS_ROOTLESSKIT_FLAGS: RESTORE_DNS_SEARCH.path,
    DOCKERD_ROOTLESS_ROOTLESSKIT_MTU: mtu?.toString(),
    ...(socketVolume && { DOCKER_HOST: ROOTLESS_SOCKET, DOCKER_GROUP_GID: '0' }),
  }).flatMap(([name, value]) => (value ? [{ name, value }] : []));
  const daemon = {
    name: container,
    env,
    securityContext: { privileged: true, runAsUser: user, runAsGroup: user },
    volumeMounts: socketVolume ? [{ name: socketVolume, mountPath: ROOTLESS_FOLDER }] : undefined,
  };
  return mergeTemplates(
    { spec: { containers: [daemon] } },
    podFile({ name: 'dind-passwd', container, path: '/etc/passwd', text }),
    podFile({ ...RESTORE_DNS_SEARCH, container }),
  );
}
