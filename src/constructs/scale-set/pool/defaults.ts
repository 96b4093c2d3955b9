import { ContainerModeOptions, RunnerScaleSetOptions, RunnerScaleSetProps } from './props';
import { keysSet } from '../../../rules/formats';
import { byCode, Report, within } from '../../../rules/problem';
import { ContainerMode } from '../../common/container-mode';
import { mergeFields, mergeTemplates } from '../../common/merge';
import { NetworkIsolation } from '../../common/pool-settings';

const MERGED_WITH_DEFAULTS = ['labels', 'annotations', 'serviceAccountAnnotations', 'objectMetadata'] as const;

const FACTORIES = {
  dind: ContainerMode.dind,
  kubernetes: ContainerMode.kubernetes,
  'kubernetes-novolume': ContainerMode.kubernetesNoVolume,
};

/** Reports what a pool leaves to its controller's defaults and they do not have. */
export function checkAgainstDefaults(
  props: RunnerScaleSetProps,
  defaults: RunnerScaleSetOptions,
  report: Report,
): void {
  const makers = {
    github: 'GitHubScope.repository(…), .organization(…)',
    auth: 'GitHubAuth.fromSecretName(…), .token(…)',
  };
  for (const key of ['github', 'auth'] as const) {
    const fix = `set it with ${makers[key]} or the like, here or in the controller's poolDefaults`;
    if (!props[key] && !defaults[key]) report([key], 'required', 'is missing', fix);
  }

  if (!props.containerModeOptions) return;
  const note = within(report, 'containerModeOptions');
  const kind = defaults.containerMode?._kind ?? 'none';
  if (props.containerMode) {
    return note([], 'conflict', "are for the default mode, not the pool's own", 'move them into containerMode');
  }
  if (kind === 'none') {
    return note([], 'no-effect', 'do nothing, since poolDefaults has no container mode', 'set containerMode');
  }
  const mode = changedMode(defaults.containerMode!, props.containerModeOptions);
  const ofOtherMode: Report = (path, code) =>
    note(path, code, `is not an option of the default mode, ${kind}`, 'remove it, or set containerMode');
  mode._check(byCode('unknown-field', ofOtherMode, note));
}

/** A pool's settings over the defaults, but for its pods' templates. */
export function overDefaults(props: RunnerScaleSetProps, defaults: RunnerScaleSetOptions): RunnerScaleSetProps {
  const chosen: Record<string, any> = { ...defaults };
  for (const key of keysSet(props)) chosen[key] = Reflect.get(props, key);
  for (const key of MERGED_WITH_DEFAULTS) chosen[key] = mergeFields(defaults[key] ?? {}, props[key] ?? {});
  chosen.jobRules = [...(defaults.jobRules ?? []), ...(props.jobRules ?? [])];
  if (props.networkIsolation) {
    chosen.networkIsolation = mergeIsolation(defaults.networkIsolation ?? {}, props.networkIsolation);
  }
  if (props.containerModeOptions) {
    chosen.containerMode = changedMode(defaults.containerMode!, props.containerModeOptions);
  }
  return chosen as RunnerScaleSetProps;
}

function mergeIsolation(base: NetworkIsolation, over: NetworkIsolation): NetworkIsolation {
  return {
    ...base,
    enabled: true,
    ...over,
    allow: [...(base.allow ?? []), ...(over.allow ?? [])],
    privateRanges: [...(base.privateRanges ?? []), ...(over.privateRanges ?? [])],
  };
}

function changedMode({ _kind: kind, _options: base }: ContainerMode, changes: ContainerModeOptions): ContainerMode {
  const options = mergeFields(base, changes);
  const templates = [base.jobPod?.template, changes.jobPod?.template];
  if (templates.every(Boolean)) options.jobPod.template = mergeTemplates(...templates);
  return FACTORIES[kind as keyof typeof FACTORIES](options);
}
