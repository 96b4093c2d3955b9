import { LEGACY_TYPES } from './types';
import { bytesOfBundle, checkCaBundle } from '../../rules/certificates';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { Report } from '../../rules/problem';
import { checkValue, markAs } from '../../rules/schema';
import { Emitter } from '../common/emitter';

/** An issuer of cert-manager. It must put its CA into the Secret as `ca.crt`, which ACME issuers do not. */
export interface CertificateIssuerOptions {
  /** The issuer's name. An Issuer must be in the controller's namespace. */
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
    if (this.source.kind === 'self-signed') return;
    const rules = { 'props.CertificateIssuerOptions': checkIssuer, 'props.CertificateSecretOptions': checkSecret };
    const type = this.source.kind === 'issuer' ? 'props.CertificateIssuerOptions' : 'props.CertificateSecretOptions';
    checkValue(this.source.options, type, { ...LEGACY_TYPES, rules }, report);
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
    const host = `${service}.${emitter.shared.namespace}.svc`;
    const issuerRef: CertificateIssuerOptions =
      source.kind === 'issuer' ? source.options : { name: `${name}-ca-issuer` };
    const spec = {
      secretName,
      dnsNames: [host, `${host}.cluster.local`],
      issuerRef: { ...issuerRef, kind: issuerRef.kind ?? 'Issuer' },
    };
    emitter.add('Certificate', 'cert-manager.io/v1/Certificate', secretName, { spec });
    if (source.kind === 'self-signed') addAuthority(emitter, name, issuerRef.name);
    const annotations = { 'cert-manager.io/inject-ca-from': `${emitter.shared.namespace}/${secretName}` };
    return { secretName, annotations };
  }
}

/**
 * A certificate that is its own CA changes the bundle at each renewal, and the API server then distrusts the pod until
 * the kubelet has updated its files. A separate CA with a lasting key keeps old and new certificates both valid.
 */
function addAuthority(emitter: Emitter, name: string, issuer: string): void {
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
  emitter.add('CaIssuer', 'cert-manager.io/v1/Issuer', issuer, { spec: { ca: { secretName } } });
}

function checkIssuer({ name, kind, group }: CertificateIssuerOptions, report: Report): void {
  checkText(name, OBJECT_NAME, ['name'], report);
  checkText(group, OBJECT_NAME, ['group'], report);
  if (kind && (group ?? 'cert-manager.io') === 'cert-manager.io' && !/^(Cluster)?Issuer$/.test(kind)) {
    const fix = "use Issuer or ClusterIssuer, or set the issuer's group";
    report(['kind'], 'not-an-option', 'is not a kind of cert-manager', fix);
  }
}

function checkSecret({ secretName, caBundle }: CertificateSecretOptions, report: Report): void {
  checkText(secretName, OBJECT_NAME, ['secretName'], report);
  checkCaBundle(caBundle, report);
}
