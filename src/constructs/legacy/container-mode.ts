import { LegacyPoolProps } from './pool-props';
import { RUNNER_DEFAULTS } from './start-checks';
import * as legacy from '../../apis/legacy';
import { keysSet } from '../../rules/formats';
import { Report, within } from '../../rules/problem';
import { runnerUserIn } from '../../upstream/legacy';
import { ContainerMode, PodTemplate } from '../common';
import { claimOf } from '../common/container-mode';
import { flags } from '../common/deployment';
import { daemonChanges, daemonImageOf, ROOTLESS_SOCKET, runnerUserOf } from '../common/docker-daemon';
import { mergeTemplates, withoutUnset } from '../common/merge';
import { daemonOptionsOf, plainMirrorHosts } from '../common/mirrors';
import { unlessEmpty } from '../common/plain';
import { mainContainerOf, templateOf } from '../common/pod-props';

const CLAIM_FIELDS = ['storageClassName', 'accessModes', 'resources'];

/** Reports the options that this controller cannot honour. */
export function checkLegacyMode(props: LegacyPoolProps, outer: Report): void {
  const { containerMode = ContainerMode.none(), dockerdWithinRunnerContainer: inRunner } = props;
  const { _kind: kind, _options: options } = containerMode;
  const report = within(outer, 'containerMode');
  const onlyScaleSets = (...path: string[]): void =>
    report(path, 'unsupported', 'is not possible with the legacy controller', 'remove it, or use a RunnerScaleSet');

  if (kind === 'kubernetes-novolume') report([], 'unsupported', 'needs a scale set', 'use ContainerMode.kubernetes(…)');
  if (kind === 'kubernetes') {
    if (options.jobPod) onlyScaleSets('jobPod');
    if (options.requireJobContainer === false) onlyScaleSets('requireJobContainer');
    if (options.exposeSecretsToJobs) onlyScaleSets('exposeSecretsToJobs');
    for (const key of keysSet(options.workVolumeClaim ?? {})) {
      if (!CLAIM_FIELDS.includes(key)) onlyScaleSets('workVolumeClaim', key);
    }
    if (typeof options.workVolumeClaim?.storageClassName !== 'string') {
      const message = 'is missing, and this controller cannot use the default class';
      report(['workVolumeClaim', 'storageClassName'], 'required', message, 'name one');
    }
    if (options.additionalRoleRules?.length && props.template?.spec?.serviceAccountName) {
      const message = 'do nothing, since template names a ServiceAccount';
      report(['additionalRoleRules'], 'no-effect', message, 'grant them to it yourself');
    }
  }

  if (!inRunner) return;
  if (kind !== 'dind') {
    const fix = 'set containerMode to ContainerMode.dind()';
    return outer(['dockerdWithinRunnerContainer'], 'conflict', 'needs a daemon', fix);
  }
  if (props.registryCache?.name && options.registryMirrors?.length) {
    const message = 'is a second mirror, and dockerdWithinRunnerContainer takes only one';
    outer(['registryCache'], 'conflict', message, "remove registryMirrors, and make one the cache's upstreamUrl");
  }
  const ofSidecar = keysSet(options).filter((key) =>
    key === 'registryMirrors' ? options[key]!.length > 1 : key !== 'mtu' && Reflect.get(options, key),
  );
  for (const key of ofSidecar) {
    const message = 'needs the sidecar that dockerdWithinRunnerContainer removes';
    report([key], 'conflict', message, 'keep only mtu and one mirror');
  }
}

/** A container mode as the controller's settings, and as changes to the pod. */
export function expandMode(props: LegacyPoolProps): { config: legacy.RunnerConfig; template?: PodTemplate } {
  const { containerMode = ContainerMode.none(), dockerdWithinRunnerContainer } = props;
  const options = withoutUnset(containerMode._options);
  if (containerMode._kind === 'none') return { config: { dockerEnabled: false } };
  if (containerMode._kind === 'kubernetes') {
    const workVolumeClaimTemplate = claimOf(options.workVolumeClaim) as legacy.WorkVolumeClaimTemplate;
    return { config: { containerMode: 'kubernetes', workVolumeClaimTemplate } };
  }

  const { rootless, resources, mtu, extraArgs = [] } = options;
  const withCache = daemonOptionsOf(props);
  const [{ registryMirrors = [] }, plainHosts] = [withCache, plainMirrorHosts(withCache)];
  // The controller puts the mirror of its own setting after the container's arguments.
  const config = { dockerdWithinRunnerContainer, dockerMTU: mtu, dockerRegistryMirror: registryMirrors.at(-1) };
  // `dockerMTU` covers only the default network. With this, the image's `docker` passes it on to those of jobs.
  const runner = { name: 'runner', env: mtu ? [{ name: 'ARC_DOCKER_MTU_PROPAGATION', value: 'true' }] : undefined };
  if (dockerdWithinRunnerContainer) {
    const env = [...(runner.env ?? []), ...plainHosts.map((value) => ({ name: 'DOCKER_INSECURE_REGISTRY', value }))];
    return { config, template: { spec: { containers: [{ ...runner, env: unlessEmpty(env) }] } } };
  }

  const own = { host: rootless ? ROOTLESS_SOCKET : undefined, 'registry-mirror': registryMirrors.slice(0, -1) };
  const args = [...flags({ ...own, 'insecure-registry': plainHosts }), ...extraArgs];
  const defaults = RUNNER_DEFAULTS.get(props.controller);
  const image = rootless ? daemonImageOf(options, defaults?.imageRegistry) : options.image;
  const docker = { name: 'docker', image, resources, args: unlessEmpty(args) };
  const ofImage = runnerUserIn(mainContainerOf(props, 'runner').image ?? defaults?.images?.runner);
  const user = runnerUserOf(templateOf(props, 'runner'), ofImage);
  const names = { container: 'docker', workVolume: 'work', socketVolume: 'var-run' };
  // The controller gives a rootless daemon its MTU.
  const changes = daemonChanges({ ...options, mtu: undefined }, names, user);
  return { config, template: mergeTemplates({ spec: { containers: [runner, docker] } }, changes) };
}
