import { checkText, DATA_KEY, OBJECT_NAME } from '../../../rules/formats';
import { Report, show } from '../../../rules/problem';
import { checkValue, markAs } from '../../../rules/schema';
import { SCALE_SET_TYPES } from '../types';

/** Where a CA certificate goes. */
export interface CaCertificateOptions {
  /**
   * The ConfigMap's key.
   * @default 'ca.crt'
   */
  readonly key?: string;
  /**
   * Whether runners, the Docker daemon and job pods get it too. Turn it off when their images already trust the CA.
   * @default true
   */
  readonly mountInRunners?: boolean;
  /**
   * The folder in which the runner finds it.
   * @default '/usr/local/share/ca-certificates/'
   */
  readonly mountPath?: string;
}

/**
 * The certificates of a private CA.
 * @madeBy CaCertificate.fromConfigMap(…) or .fromPem(…)
 */
export class CaCertificate {
  /** A ConfigMap that exists in the pool's namespace. */
  public static fromConfigMap(name: string, options?: CaCertificateOptions): CaCertificate {
    return new CaCertificate({ ...options, name }, 'name');
  }

  /** PEM text, which the pool emits as a ConfigMap. */
  public static fromPem(pem: string, options?: CaCertificateOptions): CaCertificate {
    return new CaCertificate({ ...options, pem }, 'pem');
  }

  /** @internal */
  public readonly _options: CaCertificateOptions & { readonly name?: string; readonly pem?: string };

  private constructor(
    options: CaCertificate['_options'],
    private readonly source: 'name' | 'pem',
  ) {
    this._options = options;
    markAs(this, 'CaCertificate');
  }

  /** @internal */
  public _check(report: Report): void {
    const { [this.source]: text, ...options } = this._options;
    checkValue(options, 'props.CaCertificateOptions', SCALE_SET_TYPES, report);
    checkText(options.key, DATA_KEY, ['key'], report);
    if (typeof options.mountPath === 'string' && !options.mountPath.startsWith('/')) {
      report(['mountPath'], 'invalid', `(${show(options.mountPath)}) is not an absolute path`, 'start it with "/"');
    }
    if (options.mountPath && options.mountInRunners === false) {
      report(['mountPath'], 'no-effect', 'does nothing while mountInRunners is false', 'remove one of them');
    }

    if (typeof text !== 'string') {
      report([this.source], 'wrong-type', 'is not a string', 'give one');
    } else if (this.source === 'name') {
      checkText(text, OBJECT_NAME, ['name'], report);
    } else if (text.includes('PRIVATE KEY-----')) {
      const message = 'holds a private key, which every job could read';
      report(['pem'], 'exposed-credentials', message, 'give the certificates alone');
    } else if (!/^-----BEGIN CERTIFICATE-----\r?$/m.test(text.replace(/^\ufeff/, ''))) {
      const fix = 'give PEM text that has a "-----BEGIN CERTIFICATE-----" line';
      report(['pem'], 'certificate', 'holds no certificate', fix);
    }
  }
}
