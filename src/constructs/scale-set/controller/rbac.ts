import { CLUSTER_RULES, ELECTION_RULES, listenerRules, SINGLE_NAMESPACE_RULES } from '../../../upstream/scale-set';
import { account, Emitter } from '../../common/emitter';

export interface ControllerRights {
  readonly name: string;
  readonly version: string;
  readonly serviceAccountName: string;
  readonly watchNamespace?: string;
  readonly mayLead: boolean;
}

/** The names end as the Helm chart's do, so that a release can be taken over in place. */
export function addControllerRights(emitter: Emitter, rights: ControllerRights): void {
  const { name, watchNamespace } = rights;
  const subjects = [account(emitter.shared.namespace, rights.serviceAccountName)];

  if (watchNamespace) {
    const { own, watched } = SINGLE_NAMESPACE_RULES;
    const meta = { namespace: watchNamespace };
    emitter.grant('OwnNamespace', { name: `${name}-single-namespace`, rules: own, subjects });
    emitter.grant('WatchedNamespace', { name: `${name}-single-namespace-watch`, rules: watched, subjects, meta });
  } else {
    emitter.grant('Cluster', { name, rules: CLUSTER_RULES, subjects, clusterWide: true });
  }
  emitter.grant('Listener', { name: `${name}-listener`, rules: listenerRules(rights.version), subjects });
  if (rights.mayLead) {
    emitter.grant('LeaderElection', { name: `${name}-leader-election`, rules: ELECTION_RULES, subjects });
  }
}
