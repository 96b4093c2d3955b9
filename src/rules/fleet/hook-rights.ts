import { grantCommand } from './controller-rights';
import { rights } from './least-rights';
import { groupBy } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { allows, roleOf } from '../../fleet/grants';
import { hookUsersOf } from '../../fleet/hooks';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING, SERVICE_ACCOUNT } from '../../fleet/kinds';
import { reference, titleOf, titlesOf } from '../../fleet/objects';
import { HOOK_POD_RULES, hookRules } from '../../upstream';
import { Finding, KubectlLine } from '../finding';

/** Such runners look healthy, and each job fails as it starts. */
export function* checkHookRights(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  const users = fleet.pools.flatMap((pool) => fleet.unlessMalformed(pool, () => hookUsersOf(pool)));
  for (const group of groupBy(users, (user) => `${user.namespace} ${user.account} ${user.jobNamespace}`).values()) {
    const [user] = group;
    const { namespace, account, jobNamespace } = user;
    const subject = reference(SERVICE_ACCOUNT, account, namespace);
    // A missing account has its own finding, but for `default`, which each namespace gets.
    if (!fleet.sees(ROLE_BINDING, jobNamespace) || (account !== 'default' && fleet.lacks(subject))) continue;
    const grants = fleet
      .grantsTo(user)
      .filter(({ binding }) => [undefined, jobNamespace].includes(binding.metadata.namespace));
    if (!grants.map(({ binding }) => roleOf(binding)).every((role) => fleet.find(role) || fleet.lacks(role))) continue;
    const missing = rights(HOOK_POD_RULES).filter(
      (right) => !grants.some(({ rules }) => rules.some((rule) => allows(rule, right))),
    );
    if (!missing.length) continue;
    const pools = group.map(({ pool }) => pool);
    const doubt = fleet.sees(CLUSTER_ROLE_BINDING) ? '' : ', unless a ClusterRoleBinding lets it';
    yield {
      code: 'hook-rights',
      severity: doubt ? 'warning' : 'error',
      objects: pools,
      subject: titlesOf(pools),
      message: `Container hooks run each job as a pod, but ${titleOf(subject)} may not ${missing.map(({ verb }) => verb).join('/')} pods in namespace ${jobNamespace}${doubt}. So each job fails.`,
      fix: "Use ContainerMode.kubernetes() with the pool's own account, or grant this one the hook's rights:",
      commands: [
        grantCommand(kubectl, user, jobNamespace, `${account}-container-hooks`, hookRules({ makesJobs: true })),
      ],
    };
  }
}
