import { groupBy } from '../../fleet/collections';
import { isCurrent, storeOf, targetOf } from '../../fleet/external-secrets';
import { identityOf, KubeObject } from '../../fleet/objects';
import { defineKind, EXTERNAL_SECRETS, Kind } from '../../upstream';
import { Cluster, unlessForbidden } from '../client/cluster';

/** What makes some Secrets, as far as the user may see. */
export interface SecretSources {
  /** ExternalSecrets by the identity of their Secret. Unset if they could not be listed. */
  readonly byTarget?: ReadonlyMap<string, KubeObject>;
  /** Their stores by identity, with `undefined` for one that does not exist. One that cannot be read is left out. */
  readonly stores: ReadonlyMap<string, KubeObject | undefined>;
  /** False only if we looked. */
  readonly hasOperator: boolean;
}

export async function readSecretSources(cluster: Cluster, namespaces: readonly string[]): Promise<SecretSources> {
  const kind = namespaces.length ? await servedExternalSecrets(cluster) : undefined;
  const found = kind ? await unlessForbidden(cluster.listWithin(kind, namespaces)) : [];
  const stores = new Map<string, KubeObject | undefined>();
  const named = (found ?? []).filter((object) => !isCurrent(object)).flatMap((object) => storeOf(object) ?? []);
  for (const ofKind of groupBy(named, (store) => store.kind).values()) {
    const wanted = [...groupBy(ofKind, identityOf).values()].map(([store]) => store);
    const live = (await cluster.served(wanted[0])) ? await unlessForbidden(cluster.get(wanted)) : [];
    for (const store of live ? wanted : []) stores.set(identityOf(store), undefined);
    for (const store of live ?? []) stores.set(identityOf(store), store);
  }
  const byTarget = found && new Map(found.map((object) => [identityOf(targetOf(object)), object]));
  return { byTarget, stores, hasOperator: Boolean(kind) || !namespaces.length };
}

/** The newest version of the kind that the cluster serves. */
async function servedExternalSecrets(cluster: Cluster): Promise<Kind | undefined> {
  const served = (version: string): Promise<Kind | undefined> =>
    cluster.served(defineKind(`${EXTERNAL_SECRETS}/${version}`, 'ExternalSecret'));
  return (await served('v1')) ?? served('v1beta1');
}
