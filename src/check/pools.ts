import { CheckedObject, CheckedRelease } from './checked';
import { completeLegacyPod, podOfRunner, podOfSet } from '../fleet/pods/legacy';
import * as k8s from '../k8s';
import { splitLabels } from '../rules/github';
import { pathInRunner, pathInSet } from '../rules/legacy/stated-pod';
import { Path } from '../rules/problem';
import { SCALE_SET } from '../sources/charts/scale-set';
import { Reporter } from '../sources/findings';
import { isPartial } from '../sources/helm/release';
import { Source } from '../sources/source';
import { Family, runnerOf, variableIn } from '../upstream';
import { REGISTRATION_VARIABLES } from '../upstream/garo';
import { modeAdditions } from '../upstream/scale-set';

/** A pod that some settings lead to. */
export interface PlacedPod {
  /** The object or the release that declares it. */
  readonly origin: Source;
  readonly namespace?: string;
  /** With what the chart or the controller adds. */
  readonly template: k8s.PodTemplateSpec;
  readonly reporter: Reporter;
  /** The setting that a path in the template comes from. */
  settingAt(path: Path): Path;
}

/** What pools have in common, whatever their controller and however they are written. */
export interface Pool extends PlacedPod {
  readonly family: Family;
  readonly kind: string;
  /** Of its object. Plain values do not show it unless they set it. */
  readonly name?: string;
  /** A scale set's name in GitHub, and where that is set. */
  readonly runsOn?: { readonly value?: string; readonly path: Path };
  /** Those that it lists, beside that name and what a runner adds itself. */
  readonly labels: string[];
  readonly group?: string;
  readonly githubUrl?: string;
  /** Whether its credentials are in a vault, and so in no Secret. */
  readonly hasVault?: boolean;
  /** Whether the legacy controller gives it the hooks that run jobs in pods. */
  readonly hasAddedHooks?: boolean;
  /** Whether it takes values that are not among the files. */
  readonly isPartial?: boolean;
}

export function poolsOf(releases: CheckedRelease[], objects: CheckedObject[]): Pool[] {
  return [...releases.filter(({ release }) => release.chart === SCALE_SET).map(ofValues), ...objects.flatMap(ofObject)];
}

function ofValues({ release, values, reporter }: CheckedRelease): Pool {
  const { metadata, spec = {} } = values.template ?? {};
  const added = modeAdditions(values.containerMode?.type, '');
  const own: k8s.Container[] = spec.initContainers ?? [];
  const containers = (spec.containers ?? []).map((one: k8s.Container) =>
    one.name === 'runner' ? { ...one, env: [...added.env, ...(one.env ?? [])] } : one,
  );
  const name = values.runnerScaleSetName || release.name;
  const isAdded = ([, list, element]: Path): boolean =>
    list === 'initContainers' && typeof element === 'object' && element.index >= own.length;
  return {
    family: 'scale-set',
    kind: 'AutoscalingRunnerSet',
    origin: release.origin,
    reporter,
    name: name?.replaceAll('_', '-'),
    namespace: values.namespaceOverride || release.namespace,
    runsOn: { value: name, path: values.runnerScaleSetName ? ['runnerScaleSetName'] : [] },
    labels: values.scaleSetLabels ?? [],
    group: values.runnerGroup,
    githubUrl: values.githubConfigUrl,
    hasVault: !!values.keyVault?.type,
    template: { metadata, spec: { ...spec, containers, initContainers: [...own, ...added.initContainers] } },
    settingAt: (path) => (isAdded(path) ? ['containerMode', 'type'] : ['template', ...path]),
    isPartial: isPartial(release),
  };
}

function ofObject({ object: { kind, metadata, spec = {} }, source, reporter }: CheckedObject): Pool[] {
  const { name, namespace } = metadata ?? {};
  const common = {
    family: 'legacy' as Family,
    kind,
    origin: source,
    reporter,
    name,
    namespace,
    isPartial: !!source.caveats?.length,
  };
  const under =
    (...prefix: Path) =>
    (path: Path): Path => [...prefix, ...path];

  switch (kind) {
    case 'AutoscalingRunnerSet': {
      const runsOn = spec.runnerScaleSetName
        ? { value: spec.runnerScaleSetName, path: ['spec', 'runnerScaleSetName'] }
        : { value: name, path: ['metadata', 'name'] };
      const { runnerScaleSetLabels: labels = [], runnerGroup: group, githubConfigUrl: githubUrl, template = {} } = spec;
      const settingAt = under('spec', 'template');
      const hasVault = !!spec.vaultConfig?.type;
      return [{ ...common, family: 'scale-set', runsOn, labels, group, githubUrl, hasVault, template, settingAt }];
    }
    case 'GithubActionRunner': {
      const template = spec.podTemplateSpec ?? {};
      const [labels, group] = [REGISTRATION_VARIABLES.labels, REGISTRATION_VARIABLES.group].map(
        (variable) => variableIn(runnerOf(template.spec), variable)?.value,
      );
      const settingAt = under('spec', 'podTemplateSpec');
      return [{ ...common, family: 'garo', labels: splitLabels([labels]), group, template, settingAt }];
    }
    case 'RunnerSet': {
      const settingAt = ([part, ...path]: Path): Path => ['spec', 'template', part, ...pathInSet(spec, path)];
      return [{ ...common, ...ofLegacy(spec, podOfSet(spec), spec.template?.metadata), settingAt }];
    }
    case 'Runner':
    case 'RunnerDeployment':
    case 'RunnerReplicaSet': {
      const at = kind === 'Runner' ? [] : ['spec', 'template'];
      const { spec: config = {}, metadata: ofPod } = kind === 'Runner' ? { spec, metadata } : (spec.template ?? {});
      const settingAt = ([part, ...path]: Path): Path => [...at, part, ...pathInRunner(config, path)];
      return [{ ...common, ...ofLegacy(config, podOfRunner(config), ofPod), settingAt }];
    }
    default:
      return [];
  }
}

function ofLegacy(
  config: CheckedObject['object']['spec'],
  stated: k8s.PodSpec,
  metadata?: k8s.ObjectMeta,
): Pick<Pool, 'labels' | 'group' | 'template' | 'hasAddedHooks'> {
  return {
    labels: splitLabels(config.labels),
    // The image's start-up script leaves the group out for a repository.
    group: config.repository ? undefined : config.group,
    template: { metadata, spec: completeLegacyPod(stated, config) },
    hasAddedHooks: config.containerMode === 'kubernetes',
  };
}
