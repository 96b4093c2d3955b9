import { checkApp, checkToken } from '../rules/credentials';
import { Report } from '../rules/problem';
import { Reporter } from '../sources/findings';
import { ABSENT_VALUE } from '../sources/helm/release';
import { markerIn } from '../sources/markers';
import { FROM_ENVIRONMENT } from '../sources/wordings';
import { APP_KEY, CredentialRules, TOKEN_KEY } from '../upstream';

/** Checks the form of the credentials that values hold. These are warnings, since files often hold stand-ins. */
export function checkInlineCredentials(
  secret: Record<string, string> = {},
  rules: CredentialRules,
  reporter: Reporter,
): void {
  const reportAt = (key: string): Report => {
    const isGiven = secret[key] && secret[key] !== ABSENT_VALUE && !markerIn(secret[key]);
    const warn = reporter.rules([key], 'unless it is replaced, GitHub refuses it', 'warning', FROM_ENVIRONMENT);
    return (_, ...problem) => (isGiven && !reporter.hasFailed([key]) ? warn([], ...problem) : undefined);
  };
  checkToken(secret[TOKEN_KEY], reportAt(TOKEN_KEY));
  const app = Object.fromEntries(Object.entries(APP_KEY).map(([prop, key]) => [prop, secret[key]]));
  checkApp(app, ([prop], ...problem) => reportAt(APP_KEY[prop as keyof typeof APP_KEY])([], ...problem), rules);
}
