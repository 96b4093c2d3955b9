// The objects from which other controllers make Secrets.
import { isExternalSecret, isSynced, storeOf, targetOf } from './external-secrets';
import { CERTIFICATE, CLUSTER_ISSUER, ISSUER, SECRET } from './kinds';
import { Need } from './needs';
import { groupOf, isA, KubeObject, reference } from './objects';
import { defineKind, EXTERNAL_SECRETS } from '../upstream';

/** Newest first. An operator may serve either. */
export const EXTERNAL_SECRET_VERSIONS = ['v1', 'v1beta1'].map((version) =>
  defineKind(`${EXTERNAL_SECRETS}/${version}`, 'ExternalSecret'),
);
export const SEALED_SECRET = defineKind('bitnami.com/v1alpha1', 'SealedSecret');
export const SECRET_MAKERS = [CERTIFICATE, EXTERNAL_SECRET_VERSIONS[0], SEALED_SECRET];

export function secretMadeBy(maker: KubeObject): KubeObject {
  return isA(maker, CERTIFICATE)
    ? reference(SECRET, maker.spec?.secretName, maker.metadata.namespace)
    : targetOf(maker);
}

/** Whether a live Secret bears the mark of one of those controllers. */
export function hasMaker(secret: KubeObject): boolean {
  const { annotations, ownerReferences } = secret.metadata;
  return (
    isSynced(secret) ||
    !!annotations?.[`${groupOf(CERTIFICATE)}/certificate-name`] ||
    !!ownerReferences?.some(({ kind }) => SECRET_MAKERS.some((maker) => maker.kind === kind))
  );
}

/** A Certificate needs its issuer, and an ExternalSecret its store. */
export function providerNeedOf(maker: KubeObject): Need[] {
  const needed = isExternalSecret(maker) ? storeOf(maker) : issuerOf(maker);
  return needed ? [{ neededBy: maker, needed, keys: [], fault: () => undefined }] : [];
}

/** Nothing for an issuer of another project than cert-manager. */
export function issuerOf({ spec, metadata }: KubeObject): KubeObject | undefined {
  const { name, kind, group } = spec?.issuerRef ?? {};
  if (!name || (group && group !== groupOf(ISSUER))) return undefined;
  return kind === CLUSTER_ISSUER.kind ? reference(CLUSTER_ISSUER, name) : reference(ISSUER, name, metadata.namespace);
}
