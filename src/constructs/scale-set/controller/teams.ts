import { PoolTeam, ScaleSetControllerProps } from './props';
import { addSpareNamespace } from './spare-namespace';
import * as k8s from '../../../k8s';
import { checkText, DNS_LABEL, OBJECT_NAME } from '../../../rules/formats';
import { Report, show, within } from '../../../rules/problem';
import { ALL_VERBS, EXTERNAL_SECRETS, FACTS, hookRules, plurals, RBAC, READ, rule } from '../../../upstream';
import { GROUP, MANAGER_RULES } from '../../../upstream/scale-set';
import { limitNamespace } from '../../common/admission';
import { account, Emitter } from '../../common/emitter';
import { addNamespace, isBuiltInNamespace } from '../../common/namespace';
import { addLimits, checkLimits, hasLimits, namespaceLabelsOf } from '../../common/namespace-limits';
import { isolationOf } from '../../common/protection';
import { RunnerScaleSetOptions } from '../pool/props';

/** A team in one of the controller's own namespaces follows the controller's setting. */
export function isNamespaceEmitted(team: PoolTeam, controller: ScaleSetControllerProps): boolean {
  const isControllers = [controller.namespace, controller.watchNamespace].includes(team.namespace);
  return team.createNamespace ?? (!isControllers || controller.createNamespace !== false);
}

export function checkTeam(team: PoolTeam, controller: ScaleSetControllerProps, report: Report): void {
  const { watchNamespace } = controller;
  checkText(team.namespace, DNS_LABEL, ['namespace'], report);
  if (watchNamespace && team.namespace !== watchNamespace) {
    const message = `(${show(team.namespace)}) is not watched by the controller`;
    report(['namespace'], 'unwatched-namespace', message, `use ${watchNamespace}`);
  }
  checkLimits(team, isNamespaceEmitted(team, controller), report);
  checkSpareNamespace(team, controller, within(report, 'spareCapacityNamespace'));
  const subjects = subjectsOf(team);
  if (!subjects.length && (!(hasLimits(team) || team.spareCapacityNamespace) || team.additionalRules)) {
    report([], 'required', 'names nobody', 'set groups, users or serviceAccounts');
  }
  for (const { kind, name, namespace } of subjects) {
    if (!name) report([], 'required', `has a ${kind} with an empty name`, 'remove it');
    if (kind !== 'ServiceAccount') continue;
    checkText(namespace, DNS_LABEL, ['serviceAccounts'], report);
    checkText(name, OBJECT_NAME, ['serviceAccounts'], report);
  }
}

function checkSpareNamespace(team: PoolTeam, controller: ScaleSetControllerProps, report: Report): void {
  const { spareCapacityNamespace: own } = team;
  const { namespace, watchNamespace, poolNamespaces = [], teams = [], poolDefaults } = controller;
  const fix = `use a namespace of its own, such as "${team.namespace}-spare"`;
  checkText(own, DNS_LABEL, [], report);
  if (own === undefined) {
    if (!poolDefaults?.spareCapacity || !subjectsOf(team).length) return;
    return report([], 'required', 'is missing, and the members could not apply the spareCapacity of poolDefaults', fix);
  }
  const ofTeams = teams.flatMap((one) => [one.namespace, one === team ? undefined : one.spareCapacityNamespace]);
  if (isBuiltInNamespace(own) || [namespace, watchNamespace, ...poolNamespaces, ...ofTeams].includes(own)) {
    report([], 'conflict', `(${show(own)}) holds other things, and would be closed to them`, fix);
  }
}

/** Adds a team's limits, and its members' rights. */
export function addTeam(
  emitter: Emitter,
  controllerName: string,
  team: PoolTeam,
  defaults: RunnerScaleSetOptions = {},
): void {
  const { namespace } = team;
  if (team.podSecurity || team.namespaceLabels) addNamespace(emitter.scope, namespace, namespaceLabelsOf(team));
  addLimits(emitter, `${controllerName}-team`, team);
  if (hasLimits(team)) limitNamespace(emitter.scope, namespace, team);

  const subjects = subjectsOf(team);
  if (team.spareCapacityNamespace) addSpareNamespace(emitter, `${controllerName}-spare`, team, subjects);
  if (!subjects.length) return;
  const rules = [...rulesFor(defaults), ...(team.additionalRules ?? [])];
  emitter.grant(`Team-${namespace}-`, { name: `${controllerName}-pool-admin`, rules, subjects, meta: { namespace } });
}

/** The team holds every right that a pool's Roles pass on, so it needs neither `escalate` nor `bind`. */
function rulesFor(defaults: RunnerScaleSetOptions): k8s.PolicyRule[] {
  return [
    rule(GROUP, 'autoscalingrunnersets', ALL_VERBS),
    rule(GROUP, 'ephemeralrunnersets ephemeralrunners', READ),
    // `delete` keeps a Secret or an account unless it can see that no other pool uses it.
    ...[FACTS.legacy, FACTS.garo].map((other) => rule(other.GROUP, plurals(other.KINDS), 'list')),
    rule('', 'configmaps secrets serviceaccounts', ALL_VERBS),
    rule('', 'events pods', READ),
    rule(RBAC, 'roles rolebindings', ALL_VERBS),
    rule('batch', 'cronjobs', ALL_VERBS),
    ...MANAGER_RULES,
    ...hookRules({ makesJobs: true }),
    ...(isolationOf(defaults) ? [rule('networking.k8s.io', 'networkpolicies', ALL_VERBS)] : []),
    ...(defaults.blockDrains ? [rule('policy', 'poddisruptionbudgets', ALL_VERBS)] : []),
    ...(defaults.auth?._credentials.kind === 'external' ? [rule(EXTERNAL_SECRETS, 'externalsecrets', ALL_VERBS)] : []),
    ...(defaults.jobRules ?? []),
    ...(defaults.containerMode?._options.additionalRoleRules ?? []),
  ];
}

function subjectsOf({ namespace, groups, users, serviceAccounts }: PoolTeam): k8s.Subject[] {
  return [
    ...(groups ?? []).map((name) => ({ apiGroup: RBAC, kind: 'Group', name })),
    ...(users ?? []).map((name) => ({ apiGroup: RBAC, kind: 'User', name })),
    ...(serviceAccounts ?? []).map((text) => {
      const cut = text.indexOf('/');
      return account(cut < 0 ? namespace : text.slice(0, cut), text.slice(cut + 1));
    }),
  ];
}
