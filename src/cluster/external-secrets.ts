import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, Log, unlessForbidden } from './cluster';
import { count, groupBy } from './collections';
import { SECRET } from './kinds';
import { conditionOf, groupOf, identityOf, KubeObject, reference, target, titleOf, titlesOf } from './objects';
import { Step } from './step';
import { defineKind, EXTERNAL_SECRETS, Kind } from '../upstream';
import { redact } from '../validation/redact';

export const INSTALL_OPERATOR = 'Install the External Secrets Operator first, or name an apiVersion that yours serves.';

/** The operator sets a status within moments, so longer would only delay a cluster on which it is not running. */
const PATIENCE_SECONDS = 15;

/** The newest version of the kind that the cluster serves. */
export async function servedExternalSecrets(cluster: Cluster): Promise<Kind | undefined> {
  const served = (version: string): Promise<Kind | undefined> =>
    cluster.served(defineKind(`${EXTERNAL_SECRETS}/${version}`, 'ExternalSecret'));
  return (await served('v1')) ?? served('v1beta1');
}

export function isExternalSecret(object: KubeObject): boolean {
  return object.kind === 'ExternalSecret' && groupOf(object) === EXTERNAL_SECRETS;
}

/** Whether the operator wrote this Secret. */
export function isSynced({ metadata }: KubeObject): boolean {
  return `reconcile.${EXTERNAL_SECRETS}/data-hash` in (metadata.annotations ?? {});
}

export function targetOf({ metadata, spec }: KubeObject): KubeObject {
  return reference(SECRET, spec?.target?.name ?? metadata.name, metadata.namespace);
}

/** Nothing for one that names a store for each of its values. */
export function storeOf({ apiVersion, metadata, spec }: KubeObject): KubeObject | undefined {
  const { name, kind = 'SecretStore' } = spec?.secretStoreRef ?? {};
  return name && reference({ apiVersion, kind }, name, kind === 'SecretStore' ? metadata.namespace : undefined);
}

/** What the operator says is wrong with an ExternalSecret or a store. */
export function failureOf(object: KubeObject): string | undefined {
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'False' ? redact([ready.reason, ready.message].filter(Boolean).join(': ')) : undefined;
}

/** The version that it last synced starts with the generation of then. */
function isCurrent(object: KubeObject): boolean {
  const { syncedResourceVersion = `${object.metadata.generation}-` } = object.status ?? {};
  return (
    conditionOf(object, 'Ready')?.status === 'True' &&
    syncedResourceVersion.startsWith(`${object.metadata.generation}-`)
  );
}

/** Keeps a pool from being moved to a Secret that cannot be made. */
export function awaitingSync(cluster: Cluster, objects: readonly KubeObject[], report: Log): Step[] {
  const wanted = objects.filter(isExternalSecret);
  const run = async (): Promise<void> => {
    const deadline = Date.now() + Math.min(cluster.kubectl.timeout, PATIENCE_SECONDS) * 1000;
    const pending = async (): Promise<KubeObject[]> =>
      ((await unlessForbidden(cluster.get(wanted))) ?? []).filter((object) => !isCurrent(object));
    let left = await pending();
    for (; left.length && Date.now() < deadline; left = await pending()) await sleep(1000);

    const [failed, ...others] = left.filter(failureOf);
    if (failed) {
      const also = others.length ? ` So did ${titlesOf(others)}.` : '';
      throw new Error(
        `${titleOf(failed)} failed to sync (${failureOf(failed)}).${also} No controller or pool was applied. ` +
          `Check the store, the key and its fields, and run this again: ${cluster.kubectl.command('describe', ...target(failed))}`,
      );
    }
    if (left.length) {
      report(`warning: ${titlesOf(left)} has not synced yet. Is the External Secrets Operator running?`);
    }
  };
  return wanted.length ? [{ title: `Wait for ${count(wanted.length, 'ExternalSecret')}`, run }] : [];
}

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
