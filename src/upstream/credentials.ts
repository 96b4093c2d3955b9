/** The keys of a Secret from which both ARC controllers read credentials. */
export const TOKEN_KEY = 'github_token';
export const APP_KEY = {
  appId: 'github_app_id',
  installationId: 'github_app_installation_id',
  privateKey: 'github_app_private_key',
} as const;
export const APP_KEYS: string[] = Object.values(APP_KEY);
export const BASIC_KEY = { username: 'github_basicauth_username', password: 'github_basicauth_password' } as const;

/** The id of an App or of an installation, which the controllers read as a 64-bit number. */
export const NUMERIC_ID = /^[1-9]\d{0,17}$/;
/** What GitHub offers in place of an App's id. */
export const CLIENT_ID = /^I[vV][\w.]+$/;

/** What a controller or a pool can sign in with. */
export interface CredentialRules {
  readonly kinds: readonly ('token' | 'app' | 'basic' | 'secret' | 'vault')[];
  readonly takesClientId?: boolean;
  /** Whether an App needs no installation id. */
  readonly findsInstallation?: boolean;
  /** Whether an App's key may be the path of a file. */
  readonly takesKeyPath?: boolean;
  /** Whether a token beside an App is used, where it would else be an error. */
  readonly prefersToken?: boolean;
}

/** The API group of the External Secrets Operator. */
export const EXTERNAL_SECRETS = 'external-secrets.io';

/** Ends the name of a Secret that the External Secrets Operator keeps, which so never takes an inline one's place. */
export const SYNCED_SUFFIX = '-synced';
