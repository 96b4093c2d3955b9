import { legacySettingsOf, SCALE_SET } from './kinds';
import { isA, KubeObject } from './objects';
import { runsOnOf } from './scale-sets';
import type { Container, EnvVar } from '../k8s';
import { REGISTRATION_VARIABLES } from '../upstream/garo';

/** How a workflow asks for a pool. */
export interface RunsOn {
  readonly runsOn: string;
  readonly labels: readonly string[];
  /** Absent for the default group. */
  readonly group?: string;
}

export function runsOnFor(pool: KubeObject): RunsOn {
  const { runnerScaleSetLabels, runnerGroup, podTemplateSpec } = pool.spec ?? {};
  if (isA(pool, SCALE_SET)) {
    return { runsOn: runsOnOf(pool), labels: runnerScaleSetLabels ?? [], group: runnerGroup || undefined };
  }
  const env: EnvVar[] = podTemplateSpec?.spec?.containers?.flatMap((container: Container) => container.env ?? []) ?? [];
  const variable = (wanted: string): string | undefined => env.find(({ name }) => name === wanted)?.value || undefined;
  const { labels, group } = legacySettingsOf(pool);
  return {
    runsOn: 'self-hosted',
    labels: labels ?? variable(REGISTRATION_VARIABLES.labels)?.split(',') ?? [],
    group: group || variable(REGISTRATION_VARIABLES.group),
  };
}
