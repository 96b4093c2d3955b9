import { buildCacheOf } from './build-cache';
import { DockerAdditions, dockerCommandTemplate } from './docker-command';
import { mergeTemplates } from './merge';
import { builderConfigTemplate, daemonOptionsOf } from './mirrors';
import { PodTemplate } from './pod-template';
import { DockerSettings, registryCacheClients, registryCacheOf } from './registry-cache';
import { ProxyConfig } from '../../apis/scale-set';

interface ClientOptions extends Pick<DockerAdditions, 'copiesExternals' | 'containerFlags'> {
  /** The CAs that the runner trusts, where they include a private one. */
  readonly caFile?: string;
}

/** What a pool's settings add to the runner of a pod that has a Docker daemon. */
export function dockerClientTemplate(
  settings: DockerSettings & { proxy?: ProxyConfig },
  { caFile, ...own }: ClientOptions = {},
): PodTemplate | undefined {
  if (settings.containerMode?._kind !== 'dind') return undefined;
  const { registryMirrors = [] } = daemonOptionsOf(settings);
  const hasMirrors = registryMirrors.length > 0;
  const additions = { ...own, hasMirrors, hasProxy: !!settings.proxy, usesBuildCache: !!buildCacheOf(settings) };
  const command = Object.values(additions).some(Boolean) ? dockerCommandTemplate(additions) : undefined;
  if (!hasMirrors) return command;
  const cache = registryCacheOf(settings);
  const marks = cache && { metadata: { labels: registryCacheClients(cache) } };
  return mergeTemplates(command, builderConfigTemplate(registryMirrors, caFile), marks);
}
