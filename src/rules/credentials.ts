import { checkText, HTTP_URL } from './formats';
import { kindOf, Report, show } from './problem';
import { holdsToken } from './tokens';
import { AzureKeyVaultConfig } from '../apis/scale-set';
import { CLIENT_ID, CredentialRules, NUMERIC_ID } from '../upstream';
import { CREDENTIALS } from '../upstream/scale-set';

/** These checks never quote a value: a credential in the wrong field is a common slip. */
export function checkToken(token: unknown, report: Report): void {
  checkFilled(token, report);
  if (typeof token === 'string' && /[^!-~]/.test(token.trim())) {
    report([], 'credentials', 'has spaces or characters that no token has', 'give the token alone');
  }
}

export function checkFilled(secret: unknown, report: Report): void {
  if (typeof secret === 'string' && secret.trim()) return;
  const found = typeof secret === 'string' ? 'empty' : kindOf(secret);
  report([], 'credentials', `is ${found}`, 'give it as text; if it comes from an environment variable, set that');
}

export function checkApp(
  app: Partial<Record<'appId' | 'installationId' | 'privateKey', unknown>>,
  report: Report,
  { takesClientId, findsInstallation }: CredentialRules = CREDENTIALS,
): void {
  const appId = String(app.appId).trim();
  if (!NUMERIC_ID.test(appId) && !CLIENT_ID.test(appId) && !holdsToken(appId)) {
    report(['appId'], 'credentials', 'is neither an App id nor a client id', "copy it from the App's settings page");
  } else if (!takesClientId && CLIENT_ID.test(appId)) {
    const message = 'is a client id, which only scale sets take';
    report(['appId'], 'credentials', message, "use the number on the App's settings page");
  }
  if (app.installationId === undefined || app.installationId === null) {
    if (!findsInstallation) {
      report(['installationId'], 'credentials', 'is missing', "copy it from the end of the installation's URL");
    }
  } else if (!NUMERIC_ID.test(String(app.installationId).trim()) && !holdsToken(app.installationId)) {
    const fix = "copy it from the end of the installation's URL";
    report(['installationId'], 'credentials', 'is not a positive whole number', fix);
  }
  const key = String(app.privateKey).trim();
  if (!key) {
    const fix = 'give the PEM text; if it comes from an environment variable, set that';
    report(['privateKey'], 'credentials', 'is empty', fix);
  } else if (key.startsWith('-----BEGIN') && !key.includes('\n')) {
    const fix = 'give the PEM text as it is in the downloaded file';
    report(['privateKey'], 'credentials', 'has lost its line breaks', fix);
  } else if (/^\S+\.(pem|key)$/.test(key)) {
    report(['privateKey'], 'credentials', "is a file's name", "give the file's content");
  }
}

export function checkVault(vault: AzureKeyVaultConfig & { secretName: string }, report: Report): void {
  checkText(vault.url, HTTP_URL, ['url'], report);
  for (const key of ['tenantId', 'clientId', 'certificatePath'] as const) {
    if (!vault[key]) report([key], 'required', 'is empty', 'give it a value');
  }
  if (!/^[a-z\d-]{1,127}$/i.test(vault.secretName)) {
    const message = `(${show(vault.secretName)}) cannot name a vault entry`;
    report(['secretName'], 'invalid', message, 'use letters, digits and "-"');
  }
}
