import { checkFilled } from '../../rules/credentials';
import { checkText, DATA_KEY, OBJECT_NAME } from '../../rules/formats';
import { Report, within } from '../../rules/problem';
import { markAs } from '../../rules/schema';
import { SIGNATURE_KEY } from '../../upstream/legacy';

/**
 * The secret with which GitHub signs its events. Without one, anybody could scale the pools.
 * @madeBy WebhookSecret.fromSecretName(…) or .fromValue(…)
 */
export class WebhookSecret {
  /**
   * A Secret that exists in the controller's namespace.
   * @param key The key that holds the secret, `github_webhook_secret_token` unless given. Its value must not be empty.
   */
  public static fromSecretName(secretName: string, key?: string): WebhookSecret {
    return new WebhookSecret({ secretName }, key ?? SIGNATURE_KEY);
  }

  /** The secret itself. It is written into the manifests, as a Secret. */
  public static fromValue(value: string): WebhookSecret {
    return new WebhookSecret({ value }, SIGNATURE_KEY);
  }

  /** @internal */
  declare public readonly _source: { readonly secretName?: string; readonly value?: string };
  /** @internal */
  public readonly _key: string;

  /** With no member in the published types, any value would pass for this class. */
  declare private readonly nominal: never;

  private constructor(source: object, key: string) {
    markAs(this, 'WebhookSecret');
    this._key = key;
    // Not enumerable, so that logging the props does not print the secret.
    Object.defineProperty(this, '_source', { value: source });
  }

  /** @internal */
  public _check(report: Report): void {
    for (const [name, text] of Object.entries({ ...this._source, key: this._key })) {
      checkFilled(text, within(report, name));
    }
    checkText(this._source.secretName || undefined, OBJECT_NAME, ['secretName'], report);
    checkText(this._key || undefined, DATA_KEY, ['key'], report);
  }
}
