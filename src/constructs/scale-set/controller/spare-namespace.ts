// Where a team's placeholders live. A team that could deploy them beside the controller could also act as it.
import { PoolTeam } from './props';
import * as k8s from '../../../k8s';
import { ALL_VERBS, READ, rule } from '../../../upstream';
import { Emitter } from '../../common/emitter';
import { addNamespace } from '../../common/namespace';
import { addLimits, namespaceLabelsOf } from '../../common/namespace-limits';
import { addPlaceholderPriority } from '../../common/spare-capacity';

/** The limits of a quota that a placeholder counts against. */
const ROOM = /^(pods|cpu|memory|ephemeral-storage|requests\.(?!storage$).+)$/;

/** The members can run any image there, so its pods get no network, no priority and no more than the team's quota. */
export function addSpareNamespace(emitter: Emitter, name: string, team: PoolTeam, subjects: k8s.Subject[]): void {
  const namespace = team.spareCapacityNamespace!;
  const id = `Spare-${namespace}-`;
  addNamespace(emitter.scope, namespace, namespaceLabelsOf({ podSecurity: 'restricted' }));
  addPlaceholderPriority(emitter, `${id}Priority`, namespace);

  const room = Object.entries(team.quota ?? {}).filter(([limit]) => ROOM.test(limit));
  if (room.length) addLimits(emitter, name, { namespace, quota: Object.fromEntries(room) });
  const others = { scopeName: 'PriorityClass', operator: 'NotIn', values: [namespace] };
  const none = { hard: { pods: '0' }, scopeSelector: { matchExpressions: [others] } };
  emitter.add(`${id}Quota`, 'v1/ResourceQuota', `${name}-priority`, { spec: none }, { namespace });
  const closed = { podSelector: {}, policyTypes: ['Ingress', 'Egress'] };
  emitter.add(`${id}NetworkPolicy`, 'networking.k8s.io/v1/NetworkPolicy', name, { spec: closed }, { namespace });

  const rules = [rule('apps', 'deployments', ALL_VERBS), rule('', 'events pods', READ)];
  if (subjects.length) emitter.grant(id, { name, rules, subjects, meta: { namespace } });
}
