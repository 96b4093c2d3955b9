import * as legacy from '../../apis/legacy';
import * as k8s from '../../k8s';
import { NAME_LABEL } from '../../upstream/legacy';
import { Path } from '../problem';

export { hasDockerSidecar } from '../../upstream/legacy';

interface Named {
  readonly metadata: { readonly name: string; readonly namespace?: string };
}

export type LegacyPool = Named &
  (
    | { readonly kind: 'RunnerDeployment'; readonly spec: legacy.RunnerDeploymentSpec }
    | { readonly kind: 'RunnerSet'; readonly spec: legacy.RunnerSetSpec }
  );

export interface LegacyAutoscaler extends Named {
  readonly spec?: legacy.HorizontalRunnerAutoscalerSpec;
}

/** The settings that both kinds of pool have, and where this one keeps them. */
export function configOf(pool: LegacyPool): { config: legacy.RunnerConfig; path: Path } {
  return pool.kind === 'RunnerSet'
    ? { config: pool.spec, path: ['spec'] }
    : { config: pool.spec.template.spec ?? {}, path: ['spec', 'template', 'spec'] };
}

export function podLabelsOf({ kind, metadata, spec }: LegacyPool): Record<string, string> {
  return { ...spec.template.metadata?.labels, [NAME_LABEL[kind]]: metadata.name };
}

export function selectorOf({ kind, metadata, spec }: LegacyPool): k8s.LabelSelector {
  return spec.selector ?? { matchLabels: { [NAME_LABEL[kind]]: metadata.name } };
}
