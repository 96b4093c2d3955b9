import { ClusterFinding } from './finding';
import { grantCommand } from './rbac-checks';
import { rights } from './rights';
import { Survey } from './survey';
import { groupBy, someOf } from '../../fleet/collections';
import { allows, binds, roleOf } from '../../fleet/grants';
import * as kinds from '../../fleet/kinds';
import { isA, KubeObject, reference, titleOf } from '../../fleet/objects';
import { Container } from '../../k8s';
import { HOOK_POD_RULES, hookRules, named, variableIn } from '../../upstream';
import { HOOK_NAMESPACE_VARIABLE, HOOK_VARIABLE } from '../../upstream/scale-set';

interface HookUser {
  readonly pool: KubeObject;
  readonly namespace: string;
  readonly account: string;
  readonly jobNamespace: string;
}

/** Such runners look healthy, and each job fails as it starts. */
export function* checkHookRights(survey: Survey): Generator<ClusterFinding> {
  const users = survey.pools.flatMap((pool) => hookUserOf(pool) ?? []);
  const bindings = groupBy(
    survey.all(kinds.CLUSTER_ROLE_BINDING, kinds.ROLE_BINDING),
    ({ metadata }) => metadata.namespace,
  );
  for (const group of groupBy(users, (user) => `${user.namespace} ${user.account} ${user.jobNamespace}`).values()) {
    const [user] = group;
    const { namespace, account, jobNamespace } = user;
    const subject = reference(kinds.SERVICE_ACCOUNT, account, namespace);
    if (!survey.sees(kinds.ROLE_BINDING, jobNamespace) || survey.lacks(subject)) continue;
    const roles = [undefined, jobNamespace]
      .flatMap((where) => bindings.get(where) ?? [])
      .filter((binding) => binds(binding, user))
      .map(roleOf);
    if (!roles.every((role) => survey.sees(role, role.metadata.namespace))) continue;
    const rules = roles.flatMap((role) => survey.find(role)?.rules ?? []);
    const missing = rights(HOOK_POD_RULES).filter((right) => !rules.some((rule) => allows(rule, right)));
    if (!missing.length) continue;
    const doubt = survey.sees(kinds.CLUSTER_ROLE_BINDING) ? '' : ', unless a ClusterRoleBinding lets it';
    yield {
      code: 'hook-forbidden',
      subject: someOf(group.map(({ pool }) => titleOf(pool))),
      cause: `Container hooks run each job as a pod, but ${titleOf(subject)} may not ${missing.map(({ verb }) => verb).join('/')} pods in namespace ${jobNamespace}${doubt}. So each job fails.`,
      fix: "Use ContainerMode.kubernetes() with the pool's own account, or grant this one the hook's rights:",
      commands: [
        grantCommand(survey, user, jobNamespace, `${account}-container-hooks`, hookRules({ makesJobs: true })),
      ],
    };
  }
}

function hookUserOf(pool: KubeObject): HookUser | undefined {
  const settings = isA(pool, kinds.GARO_POOL) ? { ...pool.spec?.podTemplateSpec?.spec } : kinds.legacySettingsOf(pool);
  const runner = named<Container>(settings.containers, 'runner');
  const variable = (name: string): string | undefined => variableIn(runner?.env ? runner : settings, name)?.value;
  const isLegacyMode = settings.containerMode === 'kubernetes';
  // GitHub has a hook for Docker too, and with a kubeconfig the hook is someone else.
  if ((!isLegacyMode && !variable(HOOK_VARIABLE)?.includes('k8s')) || variable('KUBECONFIG')) return undefined;
  // The legacy controller makes an account, with its rights, for each Runner that names none.
  if (isLegacyMode && !settings.serviceAccountName && !isA(pool, kinds.RUNNER_SET)) return undefined;
  const namespace = pool.metadata.namespace!;
  const account = settings.serviceAccountName || 'default';
  return { pool, namespace, account, jobNamespace: variable(HOOK_NAMESPACE_VARIABLE) || namespace };
}
