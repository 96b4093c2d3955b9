import { createPrivateKey } from 'node:crypto';
import { KubeObject } from './objects';
import { APP_KEY, APP_KEYS, CLIENT_ID, CredentialRules, TOKEN_KEY } from '../upstream';

/** A Secret's or ConfigMap's values as text, from a manifest or the cluster. */
export type Values = Readonly<Record<string, string>>;

export function valuesOf(object: KubeObject): Values {
  const encoded = Object.entries((object.kind === 'Secret' ? object.data : object.binaryData) ?? {});
  const plain = Object.entries((object.kind === 'Secret' ? object.stringData : object.data) ?? {});
  return Object.fromEntries([
    ...encoded.map(([key, value]) => [key, Buffer.from(String(value ?? ''), 'base64').toString()]),
    ...plain.map(([key, value]) => [key, String(value ?? '')]),
  ]);
}

/** Why an ARC controller cannot use these credentials. No message in this file quotes a value. */
export function arcCredentialFault(values: Values, rules: CredentialRules): string | undefined {
  const absent = APP_KEYS.filter((key) => !values[key]);
  // Both controllers parse the numbers even when they go on to use the token.
  const numberFault = [APP_KEY.installationId, ...(rules.takesClientId ? [] : [APP_KEY.appId])]
    .map((key) => values[key] && digitsFault(values, key))
    .find(Boolean);
  if (numberFault) return numberFault;

  if (values[TOKEN_KEY]) {
    const isAmbiguous = !rules.prefersToken && !absent.length;
    return isAmbiguous ? 'it holds both a token and a GitHub App; keep one' : tokenFault(values, TOKEN_KEY);
  }
  if (absent.length === APP_KEYS.length) return `it holds neither ${TOKEN_KEY} nor ${APP_KEYS.join(', ')}`;
  if (absent.length) return `the GitHub App lacks ${absent.join(' and ')}`;
  if (digitsFault(values, APP_KEY.appId) && !CLIENT_ID.test(values[APP_KEY.appId])) {
    return `${APP_KEY.appId} is neither an App ID nor a client ID`;
  }
  if (rules.takesKeyPath && values[APP_KEY.privateKey].startsWith('/')) return undefined;
  return privateKeyFault(values, APP_KEY.privateKey);
}

export function tokenFault(values: Values, key: string): string | undefined {
  if (!values[key]) return `it has no value for the key ${key}`;
  return /\s/.test(values[key]) ? `${key} holds a space or a line break (echo adds one; use printf)` : undefined;
}

export function digitsFault(values: Values, key: string): string | undefined {
  return /^\d+$/.test(values[key] ?? '') ? undefined : `${key} must be digits only, with no line break or exponent`;
}

export function privateKeyFault(values: Values, key: string): string | undefined {
  const fault = `${key} is not an RSA private key in PEM form; give the whole .pem file, with its line breaks`;
  try {
    return createPrivateKey(values[key]).asymmetricKeyType === 'rsa' ? undefined : fault;
  } catch {
    return fault;
  }
}
