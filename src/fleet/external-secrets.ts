import { SECRET } from './kinds';
import { conditionOf, groupOf, KubeObject, reference } from './objects';
import { EXTERNAL_SECRETS } from '../upstream';

export const INSTALL_OPERATOR = 'Install the External Secrets Operator first, or name an apiVersion that yours serves.';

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

/** The version that it last synced starts with the generation of then. */
export function isCurrent(object: KubeObject): boolean {
  const { syncedResourceVersion = `${object.metadata.generation}-` } = object.status ?? {};
  return (
    conditionOf(object, 'Ready')?.status === 'True' &&
    syncedResourceVersion.startsWith(`${object.metadata.generation}-`)
  );
}
