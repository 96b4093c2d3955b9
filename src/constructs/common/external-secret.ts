import { Emitter, MANAGED_BY } from './emitter';
import { keptForRunners } from './gitops';
import { checkDuration } from '../../rules/duration';
import { checkText, OBJECT_NAME } from '../../rules/formats';
import { Report } from '../../rules/problem';
import { holdsCredential } from '../../rules/redact';
import { APP_KEY, CredentialRules, EXTERNAL_SECRETS, TOKEN_KEY } from '../../upstream';

/** Where one value is in a secret manager. */
export interface RemoteValue {
  /**
   * The entry that holds it.
   * @default - the `remoteKey`
   */
  readonly key?: string;
  /**
   * The field of that entry.
   * @default - the whole entry is the value
   */
  readonly property?: string;
}

/** Credentials that the External Secrets Operator copies from a secret manager. */
export interface ExternalSecretOptions {
  /** What the secret manager holds: a `token`, or an `app`. */
  readonly credentials: 'token' | 'app';
  /** The name of the store through which the operator reaches the secret manager. */
  readonly store: string;
  /**
   * A `SecretStore` in the same namespace, or a `ClusterSecretStore`.
   * @default 'SecretStore'
   */
  readonly storeKind?: 'SecretStore' | 'ClusterSecretStore';
  /** The entry in the secret manager. */
  readonly remoteKey: string;
  /**
   * Where the token is.
   * @default - the entry's field `github_token`
   */
  readonly token?: RemoteValue;
  /**
   * Where the App's id is.
   * @default - the entry's field `github_app_id`
   */
  readonly appId?: RemoteValue;
  /**
   * Where the id of the App's installation is. garo needs none.
   * @default - the entry's field `github_app_installation_id`
   */
  readonly installationId?: RemoteValue;
  /**
   * Where the App's private key is.
   * @default - the entry's field `github_app_private_key`
   */
  readonly privateKey?: RemoteValue;
  /**
   * The time between copies.
   * @default '1h'
   */
  readonly refreshInterval?: string;
  /**
   * The version of the operator's API: `v1`, or `v1beta1` for an operator before 0.16.
   * @default 'v1'
   */
  readonly apiVersion?: 'v1' | 'v1beta1';
}

const SECRET_KEYS = { token: TOKEN_KEY, ...APP_KEY };
type Part = keyof typeof SECRET_KEYS;

function partsOf({ credentials }: ExternalSecretOptions, { findsInstallation }: Partial<CredentialRules>): Part[] {
  if (credentials === 'token') return ['token'];
  return findsInstallation ? ['appId', 'privateKey'] : ['appId', 'installationId', 'privateKey'];
}

export function checkExternalSecret(options: ExternalSecretOptions, rules: CredentialRules, report: Report): void {
  const checkName = (name: string | undefined, path: string[]): void => {
    if (name?.trim() === '') report(path, 'required', 'is empty', 'give its name in the secret manager');
    if (name && holdsCredential(name)) {
      report(path, 'exposed-credentials', 'is a credential', 'give its name in the secret manager');
    }
  };
  checkText(options.store, OBJECT_NAME, ['store'], report);
  checkName(options.remoteKey, ['remoteKey']);
  checkDuration(options.refreshInterval, ['refreshInterval'], report);
  const read = partsOf(options, rules);
  for (const part of Object.keys(SECRET_KEYS) as Part[]) {
    if (options[part] && !read.includes(part)) {
      report([part], 'no-effect', `does nothing, since only ${read.join(' and ')} can be used here`, 'remove it');
    }
    for (const field of ['key', 'property'] as const) checkName(options[part]?.[field], [part, field]);
  }
}

/** How a controller or a pool wants its Secret. */
export interface SecretTarget extends Pick<CredentialRules, 'findsInstallation'> {
  readonly name: string;
  /** The key for a token, where it is not upstream's. */
  readonly tokenKey?: string;
  /** Values that are no credentials, to store beside them. */
  readonly beside?: Record<string, string>;
}

export function addExternalSecret(
  emitter: Emitter,
  id: string,
  options: ExternalSecretOptions,
  target: SecretTarget,
): void {
  const { store, storeKind = 'SecretStore', remoteKey, refreshInterval = '1h', apiVersion = 'v1' } = options;
  const { name, tokenKey = TOKEN_KEY, beside = {} } = target;
  const data = partsOf(options, target).map((part) => {
    const { key, property }: RemoteValue = options[part] ?? { property: SECRET_KEYS[part] };
    return {
      secretKey: part === 'token' ? tokenKey : SECRET_KEYS[part],
      remoteRef: { key: key ?? remoteKey, property },
    };
  });
  const template = {
    // With no metadata of its own, the Secret would get the ExternalSecret's, and GitOps tools would prune it.
    metadata: { labels: MANAGED_BY, annotations: keptForRunners() },
    ...(Object.keys(beside).length && { mergePolicy: 'Merge', data: beside }),
  };
  const spec = {
    secretStoreRef: { kind: storeKind, name: store },
    refreshInterval,
    // The controller needs the Secret to unregister the runners, and other tools delete the ExternalSecret before that.
    target: { name, creationPolicy: 'Orphan', deletionPolicy: 'Retain', template },
    data,
  };
  emitter.add(id, `${EXTERNAL_SECRETS}/${apiVersion}/ExternalSecret`, name, { spec });
}
