import { reportAssumedPlatform } from './platform';
import { scalingOf } from './scaling';
import { CheckedObject } from '../../check/checked';
import { DEFINITIONS } from '../../crds';
import { SHORTHANDS } from '../../fleet/pods/legacy';
import * as k8s from '../../k8s';
import { GitHubTarget, splitLabels } from '../../rules/github';
import { hasDockerSidecar } from '../../rules/legacy';
import { statedPodOfRunner } from '../../rules/legacy/stated-pod';
import { compact, unless } from '../../sources/data';
import { DIND_IMAGE, named } from '../../upstream';
import { DEFAULT_NAMESPACE, DEFAULT_WORK_DIR } from '../../upstream/legacy';
import { AppBuilder } from '../common/app-builder';
import { scopeOf, secretAuth, serverOf } from '../common/github';
import { ownMetadata } from '../common/metadata';
import { ifChanged, Pod, podProps, withContainer } from '../common/pod';
import { TrackedValues } from '../common/tracked-values';
import { Call, Declaration } from '../program/expression';
import { withTypedPlacement } from '../shorten/placement';

const STATEFUL_KEYS = [
  ...['volumeClaimTemplates', 'persistentVolumeClaimRetentionPolicy', 'podManagementPolicy', 'updateStrategy'],
  ...['minReadySeconds', 'revisionHistoryLimit', 'ordinals'],
];

/** A legacy pool of any kind, opened up for reading. */
export interface LegacyParts {
  readonly spec: TrackedValues;
  /** The runner's settings, wherever the kind keeps them. */
  readonly config: TrackedValues;
  /** With the shorthands of a RunnerDeployment put into their containers. */
  readonly pod: Pod;
}

export function legacyParts({ object: { kind, spec: value }, reporter }: CheckedObject): LegacyParts {
  const spec = new TrackedValues(value, reporter.within('spec'));
  const config = kind === 'RunnerSet' || kind === 'Runner' ? spec : spec.under('template.spec');
  // The autoscaler writes this.
  spec.take('effectiveTime');
  const metadata = {
    labels: spec.take('template.metadata.labels'),
    annotations: spec.take('template.metadata.annotations'),
  };
  const stated = kind === 'RunnerSet' ? podOfSet(spec) : podOfRunner(config);
  const image = config.take('image');
  return {
    spec,
    config,
    pod: withContainer({ metadata, spec: stated }, 'runner', (own) => ({ ...own, image: image ?? own.image })),
  };
}

function podOfSet(spec: TrackedValues): Partial<k8s.PodSpec> {
  spec.leave('template.spec.restartPolicy', 'the controller replaces it');
  const { restartPolicy, containers = [], ...pod } = spec.take('template.spec') ?? {};
  return {
    ...pod,
    serviceAccountName: spec.take('serviceAccountName') ?? pod.serviceAccountName,
    containers: named(containers, 'runner') ? containers : [{ name: 'runner' }, ...containers],
  };
}

function podOfRunner(config: TrackedValues): Partial<k8s.PodSpec> {
  const whole = config.peek([]) ?? {};
  const { containers } = statedPodOfRunner(whole, () => undefined).spec;
  const shorthands = Object.values(hasDockerSidecar(whole) ? SHORTHANDS : [SHORTHANDS.runner]).flatMap((one) =>
    Object.values(one),
  );
  [...shorthands, 'containers', 'sidecarContainers'].forEach((key) => config.take(key));
  const keys = Object.keys(DEFINITIONS['k8s.PodSettings'].properties!).filter((key) => key !== 'resources');
  return {
    ...Object.fromEntries(keys.map((key) => [key, config.take(key)])),
    initContainers: config.take('initContainers'),
    containers,
  };
}

export function legacyTarget(config: TrackedValues, serverUrl: string): GitHubTarget {
  const [owner, repository] = config.take('repository')?.split('/') ?? [];
  return {
    serverUrl,
    enterprise: config.take('enterprise'),
    organization: owner ?? config.take('organization'),
    repository,
  };
}

export function runnerGroupOf(config: TrackedValues): string | undefined {
  return config.peek('repository')
    ? void config.leave('group', "a repository's runners have no group")
    : config.take('group');
}

/** The options of a pool's container mode, and its pod without what they say. `kind` is a method of ContainerMode. */
export function legacyMode({ config, pod }: LegacyParts): {
  kind?: string;
  options?: object;
  pod: Pod;
  isInRunner?: boolean;
} {
  const { accessModes, ...claim } = config.peek('workVolumeClaimTemplate') ?? {};
  if (config.take('containerMode')) {
    config.take('workVolumeClaimTemplate');
    const workVolumeClaim = { accessModes: unless(accessModes, ['ReadWriteOnce']), ...claim };
    return { kind: 'kubernetes', options: { workVolumeClaim }, pod };
  }
  const isInRunner = config.take('dockerdWithinRunnerContainer');
  if (config.take('dockerEnabled') === false && !isInRunner) return { pod };

  const { image, resources, ...rest } = (!isInRunner && named(pod.spec!.containers, 'docker')) || { name: 'docker' };
  const options = { image: unless(image, DIND_IMAGE), resources };
  const mirror = config.take('dockerRegistryMirror');
  return {
    kind: 'dind',
    options: compact({ ...options, mtu: config.take('dockerMTU'), registryMirrors: mirror && [mirror] }),
    pod: isInRunner ? pod : withContainer(pod, 'docker', () => ifChanged(rest)),
    isInRunner,
  };
}

/** A controller for pools whose own is not among the inputs. */
export function referToLegacyController(app: AppBuilder, pool: CheckedObject, hasWebhookServer: boolean): Declaration {
  const attributes = { namespace: DEFAULT_NAMESPACE, hasWebhookServer: hasWebhookServer || undefined };
  if (hasWebhookServer) {
    const consequence = 'the app assumes that it has a webhook server';
    pool.reporter.note([], "the pool's controller is not among these files", consequence, 'see that it has one');
  }
  const comment =
    'The controller is installed elsewhere. For GitHub Enterprise Server, set serverUrl here and in each scope.';
  return app.share('LegacyController.fromAttributes', 'controller', attributes, pool.reporter, comment);
}

export function declareLegacyPool(
  app: AppBuilder,
  pool: CheckedObject,
  { controller, namespace, autoscaler }: { controller: Declaration; namespace?: string; autoscaler?: CheckedObject },
): void {
  const { kind, metadata } = pool.object;
  const parts = legacyParts(pool);
  const { spec, config } = parts;
  const mode = legacyMode(parts);
  const secret = config.take('githubAPICredentialsFrom.secretRef.name');
  const isSet = kind === 'RunnerSet';
  const props = {
    controller,
    namespace,
    github: scopeOf(legacyTarget(config, serverOf(controller.props.serverUrl as string))),
    auth: secret && secretAuth(secret),
    runnerLabels: unless(splitLabels(config.take('labels'))),
    runnerGroup: runnerGroupOf(config),
    scaling: scalingOf(metadata.name, spec, autoscaler, secret),
    containerMode: mode.kind && new Call(`ContainerMode.${mode.kind}`, mode.options),
    dockerdWithinRunnerContainer: mode.isInRunner || undefined,
    ephemeral: unless(config.take('ephemeral'), true),
    workDir: unless(config.take('workDir'), DEFAULT_WORK_DIR),
    volumeSizeLimit: config.take('volumeSizeLimit'),
    volumeStorageMedium: config.take('volumeStorageMedium'),
    dockerVarRunVolumeSizeLimit:
      mode.kind === 'dind' && !mode.isInRunner ? config.take('dockerVarRunVolumeSizeLimit') : undefined,
    selector: spec.take('selector'),
    ...(isSet && { serviceName: unless(spec.take('serviceName'), metadata.name) }),
    ...Object.fromEntries((isSet ? STATEFUL_KEYS : []).map((key) => [key, spec.take(key)])),
    ...podProps(mode.pod, 'runner'),
    ...ownMetadata(metadata),
  };
  const maker = isSet ? 'RunnerSet' : 'RunnerDeployment';
  if (autoscaler) reportAssumedPlatform(maker, props, config.reporter);
  spec.leaveRest('the controller does not use it in this pool');
  if (!isSet && kind !== 'RunnerDeployment') {
    const fix = `delete the ${kind} once the pool runs`;
    const consequence = 'that is a new object, whose runners are replaced when it changes';
    pool.reporter.note('kind', 'becomes RunnerDeployment', consequence, fix);
  }
  app.declareNamed(maker, metadata.name, withTypedPlacement(maker, props), pool.reporter);
}
