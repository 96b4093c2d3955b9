// Certificates that cert-manager issues. No key is ever generated at synthesis.
import { COMMON_TYPES } from './checks';
import { Emitter } from './emitter';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { Report } from '../../rules/problem';
import { checkThen } from '../../rules/schema';

/** An issuer of cert-manager. It must put its CA into the Secret as `ca.crt`, which ACME issuers do not. */
export interface CertificateIssuerOptions {
  /** The issuer's name. An Issuer must be in the namespace of the controller or the cache. */
  readonly name: string;
  /**
   * `Issuer`, `ClusterIssuer`, or the kind of an external issuer.
   * @default 'Issuer'
   * @minLength 1
   */
  readonly kind?: string;
  /**
   * The API group of an external issuer.
   * @default 'cert-manager.io'
   */
  readonly group?: string;
}

export interface CertificateRequest {
  /** Of both the Certificate and its Secret. */
  readonly secretName: string;
  readonly issuer: CertificateIssuerOptions;
  /** More fields of the Certificate's spec. */
  readonly spec: object;
}

export function addCertificate(emitter: Emitter, id: string, { secretName, issuer, spec }: CertificateRequest): void {
  const issuerRef = { ...issuer, kind: issuer.kind ?? 'Issuer' };
  emitter.add(id, 'cert-manager.io/v1/Certificate', secretName, { spec: { secretName, ...spec, issuerRef } });
}

export function namesOfService(service: string, namespace: string): string[] {
  return [`${service}.${namespace}.svc`, `${service}.${namespace}.svc.cluster.local`];
}

/** The issuer that `addAuthority` adds. */
export function ownIssuer(name: string): CertificateIssuerOptions {
  return { name: `${name}-ca-issuer` };
}

/**
 * A certificate that is its own CA changes the bundle at each renewal, and clients then distrust the pod until
 * the kubelet has updated its files. A separate CA with a lasting key keeps old and new certificates both valid.
 */
export function addAuthority(emitter: Emitter, name: string): void {
  const [root, secretName] = [`${name}-selfsigned-issuer`, `${name}-ca`];
  const spec = {
    isCA: true,
    commonName: name,
    secretName,
    duration: '87600h0m0s',
    privateKey: { rotationPolicy: 'Never' },
    issuerRef: { name: root, kind: 'Issuer' },
  };
  emitter.add('SelfSignedIssuer', 'cert-manager.io/v1/Issuer', root, { spec: { selfSigned: {} } });
  emitter.add('CaCertificate', 'cert-manager.io/v1/Certificate', secretName, { spec });
  emitter.add('CaIssuer', 'cert-manager.io/v1/Issuer', ownIssuer(name).name, { spec: { ca: { secretName } } });
}

export function checkIssuer(options: CertificateIssuerOptions, report: Report): void {
  checkThen(options, 'props.CertificateIssuerOptions', COMMON_TYPES, report, () => checkIssuerNames(options, report));
}

function checkIssuerNames({ name, kind, group }: CertificateIssuerOptions, report: Report): void {
  checkText(name, OBJECT_NAME, ['name'], report);
  checkText(group, OBJECT_NAME, ['group'], report);
  if (kind && (group ?? 'cert-manager.io') === 'cert-manager.io' && !/^(Cluster)?Issuer$/.test(kind)) {
    const fix = "use Issuer or ClusterIssuer, or set the issuer's group";
    report(['kind'], 'not-an-option', 'is not a kind of cert-manager', fix);
  }
}
