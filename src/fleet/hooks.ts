import { Account } from './grants';
import { GARO_POOL, legacySettingsOf, RUNNER_SET } from './kinds';
import { isA, KubeObject } from './objects';
import type { Container } from '../k8s';
import { named, variableIn } from '../upstream';
import { HOOK_NAMESPACE_VARIABLE, HOOK_VARIABLE } from '../upstream/scale-set';

/** The account under which a pool's container hooks make a pod for each job. */
export interface HookUser extends Account {
  readonly pool: KubeObject;
  readonly jobNamespace: string;
}

/** One, or none for a pool without such hooks, or whose controller sees to their rights. */
export function hookUsersOf(pool: KubeObject): HookUser[] {
  const settings = isA(pool, GARO_POOL) ? { ...pool.spec?.podTemplateSpec?.spec } : legacySettingsOf(pool);
  const runner = named<Container>(settings.containers, 'runner');
  const variable = (name: string): string | undefined => variableIn(runner?.env ? runner : settings, name)?.value;
  const isLegacyMode = settings.containerMode === 'kubernetes';
  // GitHub has a hook for Docker too, and with a kubeconfig the hook is someone else.
  if ((!isLegacyMode && !String(variable(HOOK_VARIABLE)).includes('k8s')) || variable('KUBECONFIG')) return [];
  // The legacy controller makes an account, with its rights, for each Runner that names none.
  if (isLegacyMode && !settings.serviceAccountName && !isA(pool, RUNNER_SET)) return [];
  const namespace = pool.metadata.namespace!;
  const account = settings.serviceAccountName || 'default';
  return [{ pool, namespace, account, jobNamespace: variable(HOOK_NAMESPACE_VARIABLE) || namespace }];
}
