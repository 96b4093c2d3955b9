const RELEASE = /^(?:(?:0|[1-9]\d{0,3})\.){2}(?:0|[1-9]\d{0,3})(?!\d)/;

/** Whether the text is three plain numbers, such as `1.2.3`. */
export function isRelease(text: string): boolean {
  return RELEASE.exec(text)?.[0] === text;
}

/** Compares as many parts as `other` has: negative when `version` is the older. */
export function compareVersions(version: string, other: string): number {
  const parts = version.split('.').map(Number);
  const differences = other.split('.').map((part, index) => parts[index] - Number(part));
  return differences.find(Boolean) ?? 0;
}

/** `1.2` for `1.2.3`, `1.2.3-rc` or `1.2`. Like the scale-set controller, this takes no leading `v`. */
export function minorOf(version = ''): string | undefined {
  const [, major, minor = '0'] = /^(0|[1-9]\d*)(?:\.(0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)(?!\d).*)?)?$/.exec(version) ?? [];
  return major && `${major}.${minor}`;
}

/** The tag of an image, without any digest. A registry's port is no tag. */
export function tagOf(image = ''): string | undefined {
  return /:([^/:]+)$/.exec(image.split('@')[0])?.[1];
}

/** `1.2.3` for `1.2.3`, `v1.2.3`, `1.2.3-patched` or `1.2.3@sha256:…`. A mirror's own tag tells nothing. */
export function releaseOfTag(tag = ''): string | undefined {
  return RELEASE.exec(tag.replace(/^v/, ''))?.[0];
}

export function releaseOfImage(image: string | undefined): string | undefined {
  return releaseOfTag(tagOf(image));
}

/** 30 for a cluster's version as people and clouds write it: `1.30`, `v1.30.2` or `1.30.2-eks-1`. */
export function kubernetesMinorOf(version = ''): number | undefined {
  const minor = /^v?1\.(\d{2,3})(?:$|[.+-])/.exec(version)?.[1];
  return minor ? Number(minor) : undefined;
}
