import { COMMON_TYPES } from './checks';
import { Emitter } from './emitter';
import { addExternalSecret, checkExternalSecret, ExternalSecretOptions, SecretTarget } from './external-secret';
import { AzureKeyVaultConfig, ProxyConfig } from '../../apis/scale-set';
import { checkApp, checkFilled, checkToken, checkVault } from '../../rules/credentials';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { kindOf, Report, within } from '../../rules/problem';
import { checkValue, markAs, Rule } from '../../rules/schema';
import { APP_KEY, BASIC_KEY, CredentialRules, SYNCED_SUFFIX, TOKEN_KEY } from '../../upstream';
import { CREDENTIALS } from '../../upstream/scale-set';

/** The credentials of a GitHub App. */
export interface GitHubAppOptions {
  /** The App's id, or for scale sets also its client id. */
  readonly appId: string | number;
  /**
   * The id of the App's installation in the organization or repository. Only garo can do without it.
   * @default - garo looks it up for each organization
   */
  readonly installationId?: string | number;
  /** The App's private key, as PEM text. */
  readonly privateKey: string;
}

/** An entry in Azure Key Vault. The certificate must be mounted in the controller's pod and in the listener's. */
export interface AzureKeyVaultOptions extends AzureKeyVaultConfig {
  /** The name of the entry, which holds the credentials as JSON. */
  readonly secretName: string;
  /**
   * The proxy through which to reach the vault.
   * @default - none
   */
  readonly proxy?: ProxyConfig;
}

/** @internal */
export type Credentials =
  | { readonly kind: 'token'; readonly token: string }
  | { readonly kind: 'app'; readonly app: GitHubAppOptions }
  | { readonly kind: 'basic'; readonly username: string; readonly password: string }
  | { readonly kind: 'secret'; readonly secretName: string }
  | { readonly kind: 'external'; readonly external: ExternalSecretOptions }
  | { readonly kind: 'vault'; readonly vault: AzureKeyVaultOptions };

/** @internal What a controller or a pool can sign in with. */
export interface AuthSupport extends CredentialRules {
  /** What to use in place of another kind. */
  readonly fix: string;
}

const SCALE_SETS: AuthSupport = { ...CREDENTIALS, fix: 'use a token or an App' };

const KIND_NAMES = { token: 'a token', app: 'an App', basic: 'basic auth', secret: 'a Secret', vault: 'a key vault' };

/**
 * How a controller or a pool signs in to GitHub.
 * @madeBy GitHubAuth.fromSecretName(…), .token(…) or .app({ … })
 */
export class GitHubAuth {
  /**
   * A Secret that exists in the pool's namespace, with the key `github_token`, or the keys `github_app_id`,
   * `github_app_installation_id` and `github_app_private_key`. This keeps credentials out of the manifests.
   */
  public static fromSecretName(secretName: string): GitHubAuth {
    return new GitHubAuth({ kind: 'secret', secretName });
  }

  /**
   * A token or an App in a secret manager. It emits an ExternalSecret, from which the External Secrets Operator makes the
   * Secret. That Secret stays when the pool is deleted.
   */
  public static fromExternalSecret(options: ExternalSecretOptions): GitHubAuth {
    return new GitHubAuth({ kind: 'external', external: options });
  }

  /** A personal access token. It is written into the manifests, as a Secret. */
  public static token(token: string): GitHubAuth {
    return new GitHubAuth({ kind: 'token', token });
  }

  /** A GitHub App. Its key is written into the manifests, as a Secret. */
  public static app(options: GitHubAppOptions): GitHubAuth {
    return new GitHubAuth({ kind: 'app', app: options });
  }

  /** A user name and password for a proxy in front of GitHub's API, for the legacy controller. */
  public static basic(username: string, password: string): GitHubAuth {
    return new GitHubAuth({ kind: 'basic', username, password });
  }

  /** An entry in Azure Key Vault, for scale sets. */
  public static fromAzureKeyVault(options: AzureKeyVaultOptions): GitHubAuth {
    return new GitHubAuth({ kind: 'vault', vault: options });
  }

  /** @internal */
  declare public readonly _credentials: Credentials;

  /** With no member in the published types, any value would pass for this class. */
  declare private readonly nominal: never;

  private constructor(credentials: Credentials) {
    markAs(this, 'GitHubAuth');
    // Not enumerable, so that logging the props does not print a credential.
    Object.defineProperty(this, '_credentials', { value: credentials });
  }

  /** @internal The content of the Secret to emit, by upstream's keys; nothing when the credentials are elsewhere. */
  public get _secretData(): Record<string, string> | undefined {
    const credentials = this._credentials;
    // A token read from a file ends in a line break, which no HTTP header may hold.
    if (credentials.kind === 'token') return { [TOKEN_KEY]: credentials.token.trim() };
    if (credentials.kind === 'basic') {
      return { [BASIC_KEY.username]: credentials.username, [BASIC_KEY.password]: credentials.password };
    }
    if (credentials.kind !== 'app') return undefined;
    return {
      [APP_KEY.appId]: String(credentials.app.appId).trim(),
      [APP_KEY.installationId]: String(credentials.app.installationId).trim(),
      [APP_KEY.privateKey]: credentials.app.privateKey,
    };
  }

  /** @internal The Secret that holds the credentials, where `emitted` is the name for one made from `_secretData`. */
  public _secretName(emitted: string): string {
    const credentials = this._credentials;
    if (credentials.kind === 'external') return emitted + SYNCED_SUFFIX;
    return credentials.kind === 'secret' ? credentials.secretName : emitted;
  }

  /** @internal Adds the ExternalSecret, if there is one. The target's name is what `_secretName` takes. */
  public _addExternalSecret(emitter: Emitter, target: SecretTarget, id = 'ExternalSecret'): void {
    if (this._credentials.kind !== 'external') return;
    addExternalSecret(emitter, id, this._credentials.external, { ...target, name: this._secretName(target.name) });
  }

  /** @internal */
  public _check(report: Report, support = SCALE_SETS): void {
    const credentials = this._credentials;
    const checkKind = (kind: keyof typeof KIND_NAMES, note: Report): boolean => {
      if (support.kinds.includes(kind)) return true;
      note([], 'credentials', `is ${KIND_NAMES[kind]}, which cannot be used here`, support.fix);
      return false;
    };
    if (credentials.kind !== 'external' && !checkKind(credentials.kind, report)) return undefined;
    const checkOptions = (options: object, type: string, rule: Rule): void =>
      checkValue(options, type, { ...COMMON_TYPES, rules: { ...COMMON_TYPES.rules, [type]: rule } }, report);
    switch (credentials.kind) {
      case 'token':
        return checkToken(credentials.token, within(report, 'token'));
      case 'basic':
        for (const key of ['username', 'password'] as const) checkFilled(credentials[key], within(report, key));
        return undefined;
      case 'app':
        return checkOptions(credentials.app, 'props.GitHubAppOptions', (app, note) => checkApp(app, note, support));
      case 'external':
        return checkOptions(
          credentials.external,
          'props.ExternalSecretOptions',
          (options, note) => checkKind(options.credentials, note) && checkExternalSecret(options, support, note),
        );
      case 'vault':
        return checkOptions(credentials.vault, 'props.AzureKeyVaultOptions', checkVault);
      case 'secret':
        if (typeof credentials.secretName !== 'string') {
          report(['secretName'], 'wrong-type', `is ${kindOf(credentials.secretName)}`, "give the Secret's name");
        }
        return checkText(credentials.secretName, OBJECT_NAME, ['secretName'], report);
    }
  }
}
