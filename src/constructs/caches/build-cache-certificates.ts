import { CACHE_TYPES } from './types';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { Report } from '../../rules/problem';
import { checkThen, markAs } from '../../rules/schema';
import {
  addAuthority,
  addCertificate,
  CertificateIssuerOptions,
  checkIssuer,
  namesOfService,
  ownIssuer,
} from '../common/certificates';
import { Emitter } from '../common/emitter';

/** Secrets that you manage, in the cache's namespace. Each has `tls.crt`, `tls.key`, and the other's CA as `ca.crt`. */
export interface BuildCacheSecrets {
  /** The daemon's. Its certificate must be valid for `<name>.<namespace>.svc`. */
  readonly serverSecretName: string;
  /** That of the pools. */
  readonly clientSecretName: string;
}

type Source =
  | { readonly kind: 'self-signed' }
  | { readonly kind: 'issuer'; readonly options: CertificateIssuerOptions }
  | { readonly kind: 'secrets'; readonly options: BuildCacheSecrets };

/** @internal */
export function issuedSecretsOf(name: string): BuildCacheSecrets {
  return { serverSecretName: `${name}-server-cert`, clientSecretName: `${name}-client-cert` };
}

/**
 * Where a build cache and its clients get the certificates by which they know each other.
 * @madeBy BuildCacheCertificates.selfSigned(), .fromIssuer({ … }) or .fromSecrets({ … })
 */
export class BuildCacheCertificates {
  /** cert-manager makes a CA for this cache alone, and issues both certificates from it. */
  public static selfSigned(): BuildCacheCertificates {
    return new BuildCacheCertificates({ kind: 'self-signed' });
  }

  /** cert-manager issues both from an existing issuer. The cache then admits every client that its CA has signed. */
  public static fromIssuer(options: CertificateIssuerOptions): BuildCacheCertificates {
    return new BuildCacheCertificates({ kind: 'issuer', options });
  }

  /** Your own Secrets, without cert-manager. */
  public static fromSecrets(options: BuildCacheSecrets): BuildCacheCertificates {
    return new BuildCacheCertificates({ kind: 'secrets', options });
  }

  private constructor(private readonly source: Source) {
    markAs(this, 'BuildCacheCertificates');
  }

  /** @internal */
  public _check(report: Report): void {
    const { source } = this;
    if (source.kind === 'issuer') checkIssuer(source.options, report);
    if (source.kind !== 'secrets') return;
    checkThen(source.options, 'props.BuildCacheSecrets', CACHE_TYPES, report, () =>
      checkSecrets(source.options, report),
    );
  }

  /** @internal */
  public _secretsOf(name: string): BuildCacheSecrets {
    return this.source.kind === 'secrets' ? this.source.options : issuedSecretsOf(name);
  }

  /** @internal Adds what cert-manager needs for the cache called `name`. */
  public _addTo(emitter: Emitter, name: string): void {
    const { source } = this;
    if (source.kind === 'secrets') return;
    if (source.kind === 'self-signed') addAuthority(emitter, name);
    const issuer = source.kind === 'issuer' ? source.options : ownIssuer(name);
    const { serverSecretName, clientSecretName } = issuedSecretsOf(name);
    const usages = ['digital signature', 'key encipherment'];
    const server = { dnsNames: namesOfService(name, emitter.shared.namespace), usages: [...usages, 'server auth'] };
    const client = { commonName: 'runners', usages: [...usages, 'client auth'] };
    addCertificate(emitter, 'ServerCertificate', { secretName: serverSecretName, issuer, spec: server });
    addCertificate(emitter, 'ClientCertificate', { secretName: clientSecretName, issuer, spec: client });
  }
}

function checkSecrets({ serverSecretName, clientSecretName }: BuildCacheSecrets, report: Report): void {
  checkText(serverSecretName, OBJECT_NAME, ['serverSecretName'], report);
  checkText(clientSecretName, OBJECT_NAME, ['clientSecretName'], report);
  if (serverSecretName === clientSecretName) {
    const message = "is the server's too, so any job could pose as the cache";
    report(['clientSecretName'], 'exposed-credentials', message, 'give clients a certificate of their own');
  }
}
