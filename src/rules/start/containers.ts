import { posix } from 'node:path';
import * as k8s from '../../k8s';
import { KnownImage, knownImageOf } from '../../upstream';
import { containersOf } from '../pod-rules';
import { elementAt, Path, Report } from '../problem';

/** `refuse` gets what is certain, from what we know of an image. `warn` gets the rest. Paths are in a pod's spec. */
export interface Reports {
  readonly refuse: Report;
  readonly warn: Report;
}

/** Chooses between the two, and words the consequence to match. */
export function reportsWith({ refuse, warn }: Reports, certain: string, likely: string): (is: boolean) => Report {
  return (isCertain) => (path, code, message, fix) =>
    (isCertain ? refuse : warn)(path, code, message, fix, isCertain ? certain : likely);
}

/** A container with what follows from the pod that it is in. */
export interface Placed {
  readonly container: k8s.Container;
  readonly pod: k8s.PodSpec;
  readonly path: Path;
  readonly image?: KnownImage;
  readonly mounts: Mount[];
}

export interface Mount {
  readonly given: k8s.VolumeMount;
  /** Its `mountPath`, in one spelling. */
  readonly folder: string;
  readonly path: Path;
  readonly volume?: k8s.Volume;
}

export function placedIn(pod: k8s.PodSpec): Placed[] {
  const volumes = new Map(pod.volumes?.map((volume) => [volume.name, volume]));
  return containersOf(pod).map(([container, path]) => {
    const mounts = (container.volumeMounts ?? []).map((given, index) => ({
      given,
      folder: realPath(given.mountPath ?? ''),
      path: [...path, 'volumeMounts', elementAt(given, index)],
      volume: volumes.get(given.name),
    }));
    return { container, pod, path, image: knownImageOf(container.image), mounts };
  });
}

/** A setting that a container has or takes from its pod, and where that is. */
export function settingOf<Key extends 'runAsUser' | 'runAsNonRoot'>(
  { container: { securityContext: own }, pod, path }: Placed,
  key: Key,
): { value: k8s.SecurityContext[Key]; path: Path; isOwn: boolean } {
  const isOwn = own?.[key] !== undefined;
  const context: k8s.SecurityContext | undefined = isOwn ? own : pod.securityContext;
  return { value: context?.[key], path: [...(isOwn ? path : []), 'securityContext', key], isOwn };
}

/** In all the images that we know, `/var/run` is a link to `/run`. */
export function realPath(path: string): string {
  return posix.resolve('/', path).replace(/^\/var\/run(?=\/|$)/, '/run');
}

/** For paths that have been through `realPath`. */
export function isInside(path: string, folder: string): boolean {
  return folder === '/' || path === folder || path.startsWith(`${folder}/`);
}

/** The mount through which a container sees a path. */
export function mountOver({ mounts }: Placed, path: string): Mount | undefined {
  return mounts.filter(({ folder }) => isInside(path, folder)).sort((a, b) => b.folder.length - a.folder.length)[0];
}

export function isReadOnly({ given, volume }: Mount): boolean {
  return !!(given.readOnly || volume?.configMap || volume?.secret || volume?.projected || volume?.downwardAPI);
}
