import { LEGACY_TYPES } from './types';
import { bytesOfBundle, checkCaBundle } from '../../rules/certificates';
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

/** A certificate that you manage. It must be valid for `<name>-webhook.<namespace>.svc`. */
export interface CertificateSecretOptions {
  /** A Secret in the controller's namespace, with `tls.crt` and `tls.key`. */
  readonly secretName: string;
  /** The certificate of the CA that signed it, as PEM text or that text in base64. */
  readonly caBundle: string;
}

type Source =
  | { readonly kind: 'self-signed' }
  | { readonly kind: 'issuer'; readonly options: CertificateIssuerOptions }
  | { readonly kind: 'secret'; readonly options: CertificateSecretOptions };

/** @internal Where the controller finds its certificate, and how the API server comes to trust it. */
export interface ServingCertificate {
  readonly secretName: string;
  readonly caBundle?: string;
  /** For the webhook configurations. */
  readonly annotations?: Record<string, string>;
}

/**
 * Where the legacy controller's admission webhooks get their certificate. No key is ever generated at synthesis.
 * @madeBy WebhookCertificate.selfSigned(), .fromIssuer({ … }) or .fromSecret({ … })
 */
export class WebhookCertificate {
  /** cert-manager makes a self-signed CA, issues the certificate from it, and injects the CA. */
  public static selfSigned(): WebhookCertificate {
    return new WebhookCertificate({ kind: 'self-signed' });
  }

  /** cert-manager issues the certificate from an existing Issuer or ClusterIssuer, and injects its CA. */
  public static fromIssuer(options: CertificateIssuerOptions): WebhookCertificate {
    return new WebhookCertificate({ kind: 'issuer', options });
  }

  /** Your own Secret and CA bundle, without cert-manager. */
  public static fromSecret(options: CertificateSecretOptions): WebhookCertificate {
    return new WebhookCertificate({ kind: 'secret', options });
  }

  private constructor(private readonly source: Source) {
    markAs(this, 'WebhookCertificate');
  }

  /** @internal */
  public _check(report: Report): void {
    const { source } = this;
    if (source.kind === 'issuer') checkIssuer(source.options, report);
    if (source.kind !== 'secret') return;
    checkThen(source.options, 'props.CertificateSecretOptions', LEGACY_TYPES, report, () =>
      checkSecret(source.options, report),
    );
  }

  /** @internal Adds what cert-manager needs for the Service of the controller called `name`. */
  public _addTo(emitter: Emitter, name: string, service: string): ServingCertificate {
    const { source } = this;
    if (source.kind === 'secret') {
      return {
        secretName: source.options.secretName,
        caBundle: bytesOfBundle(source.options.caBundle).toString('base64'),
      };
    }
    const secretName = `${name}-serving-cert`;
    const issuer = source.kind === 'issuer' ? source.options : ownIssuer(name);
    const spec = { dnsNames: namesOfService(service, emitter.shared.namespace) };
    addCertificate(emitter, 'Certificate', { secretName, issuer, spec });
    if (source.kind === 'self-signed') addAuthority(emitter, name);
    const annotations = { 'cert-manager.io/inject-ca-from': `${emitter.shared.namespace}/${secretName}` };
    return { secretName, annotations };
  }
}

function checkSecret({ secretName, caBundle }: CertificateSecretOptions, report: Report): void {
  checkText(secretName, OBJECT_NAME, ['secretName'], report);
  checkCaBundle(caBundle, report);
}
