import { valuesOf } from '../../fleet/credentials';
import { KubeObject } from '../../fleet/objects';
import { redactedStart } from '../../rules/redact';
import { NUMERIC_ID } from '../../upstream';

const LONGEST_QUOTE = 600;
const SHORTEST_SECRET = 6;

/** Gives a function that cuts text short, and hides the values of these Secrets and whatever looks like a credential. */
export function quoting(secrets: readonly KubeObject[]): (text: string) => string {
  const values = secrets
    .flatMap((secret) => Object.values(valuesOf(secret)))
    // An App's ids are no secret, and its errors are about them.
    .filter((value) => value.trim().length >= SHORTEST_SECRET && !NUMERIC_ID.test(value))
    .flatMap((value) => [value.trim(), Buffer.from(value).toString('base64')]);
  return (text) => {
    const bare = values.reduce((rest, value) => rest.replaceAll(value, '***'), text);
    return redactedStart(bare, LONGEST_QUOTE).replace(/\s+/g, ' ');
  };
}
