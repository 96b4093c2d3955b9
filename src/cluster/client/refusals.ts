import { someOf, unique } from '../../fleet/collections';
import { KubeObject } from '../../fleet/objects';
import { redactedStart } from '../../rules/redact';

// kubectl passes the API server's answers on as text alone. This is the only file that reads their words.

/** The first pattern that fits gives the cause, so the specific ones stand before `forbidden`. */
const CAUSES = {
  'denied-by-policy': /ValidatingAdmissionPolicy '.*' denied request/,
  'webhook-down': /failed calling webhook/,
  'no-dry-run': /does not support dry run/,
  'lacks-right': /User ".*" cannot \w+ resource|is attempting to grant RBAC permissions/,
  'no-account': /error looking up service account/,
  'quota-full': /exceeded quota|status unknown for quota/,
  'missing-class': /no PriorityClass with name|RuntimeClass ".*" not found/,
  'pod-security': /violates PodSecurity/,
  forbidden: /\(Forbidden\)|is forbidden/,
  'not-discovered': /resource mapping not found|could not find the requested resource/,
  'not-found': /\(NotFound\)/,
  conflict: /\((?:Conflict|AlreadyExists)\)|the object has been modified/,
  'crd-too-large': /CustomResourceDefinition.*annotations: Too long/,
  undecodable: /^Error from server \(BadRequest\): \w+ in version "\w+" cannot be handled as /,
  'bad-request': /\(BadRequest\)/,
} as const;

export type Cause = keyof typeof CAUSES | 'other';

/** Why the API server refused one object. */
export interface Reason {
  readonly cause: Cause;
  readonly message: string;
  /** The object's name, where the message gives it. That of a webhook, or of an undecodable object, does not. */
  readonly name?: string;
  /** The kind of an undecodable object. */
  readonly kind?: string;
  /** The message without its status, name and kind. */
  readonly detail: string;
}

/** The API server answered, and refused. */
export class Refusal extends Error {
  constructor(public readonly reasons: readonly Reason[]) {
    const messages = reasons.slice(0, 10).map(({ message }) => message);
    super(messages.length > 1 ? `the cluster refused:\n  ${messages.join('\n  ')}` : messages[0]);
  }
}

export function isRefusal(error: unknown, ...causes: readonly Cause[]): error is Refusal {
  return error instanceof Refusal && error.reasons.every(({ cause }) => causes.includes(cause));
}

/** Why the server refuses a request; nothing if it does not. */
export function refusalsOf(request: Promise<unknown>): Promise<readonly Reason[]> {
  return request.then(
    () => [],
    (error) => (error instanceof Refusal ? error.reasons : Promise.reject(error)),
  );
}

const STATUS = /^Error from server(?: \(\w+\))?: /;
const NAME = /^(?:The )?\S+ "([^"]+)" is (?:forbidden|invalid): (?:: )?/;
const KIND = /^(\w+) in version "\w+" cannot be handled as a \w+: /;

function reasonOf(message: string): Reason {
  const [cause = 'other'] = Object.entries(CAUSES).find(([, pattern]) => pattern.test(message)) ?? [];
  const text = message.replace(STATUS, '');
  const [name, kind] = [NAME, KIND].map((pattern) => pattern.exec(text)?.[1]);
  return { cause: cause as Cause, message, name, kind, detail: text.replace(NAME, '').replace(KIND, '') };
}

const LOG_LINE = /^[IWEF]\d{4} |^Warning: /;
const ANSWER =
  /^Error from server|^The \S+ ".*" is invalid|^The request is invalid|resource mapping not found|^error: Operation cannot be fulfilled/;
const UNREACHABLE = /Unable to connect to the server|connection to the server .* was refused|dial tcp|TLS handshake/;
const NOT_LOGGED_IN = /must be logged in|\(Unauthorized\)|provide credentials/;
const STARTS_MESSAGE = /\n(?=Error from server|The \S+ ".*" is invalid|error: |resource mapping not found)/;
const SHORTEST_SECRET = 4;
const LONGEST_REASON = 1000;

export function explainFailure(stderr: string, sent: readonly KubeObject[]): Error {
  const lines = stderr.split(/\r?\n/).filter((line) => line && !LOG_LINE.test(line));
  const secrets = sent.flatMap(secretValues).sort((a, b) => b.length - a.length);
  const reasons = unique(lines.join('\n').split(STARTS_MESSAGE).map(withoutEcho)).map((reason) =>
    shortened(secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), reason)),
  );

  if (reasons.some((reason) => NOT_LOGGED_IN.test(reason))) {
    return new Error('the cluster rejected the credentials of this kubectl context; log in again');
  }
  const unreachable = reasons.find((reason) => UNREACHABLE.test(reason) && !ANSWER.test(reason));
  if (unreachable) {
    return new Error(`cannot reach the cluster; check KUBECONFIG and --context. kubectl says: ${unreachable}`);
  }
  if (reasons.some((reason) => ANSWER.test(reason))) return new Refusal(reasons.map(reasonOf));
  return new Error(`kubectl failed: ${someOf(reasons).replace(/^error: /, '') || 'it gave no reason'}`);
}

/** Whoever prints a reason redacts it, but would not know a credential that was cut in two. */
function shortened(reason: string): string {
  return reason.length > LONGEST_REASON ? redactedStart(reason, LONGEST_REASON) : reason;
}

/** kubectl and the API server quote whole objects and patches, credentials included. */
function withoutEcho(message: string): string {
  return message
    .replace(/error when applying patch:\n[^]*?\nName: (".*?").*\nfor: "STDIN": /, '$1: ')
    .replace(/Invalid value: "(?:\{|map\[)(?:[^"\\]|\\.)*": /g, '')
    .replace(/error when \w+ "STDIN": /g, '')
    .replace(/\s*\n\s*/g, ' ');
}

function secretValues(object: KubeObject): string[] {
  if (object.kind !== 'Secret') return [];
  const values = [...Object.values(object.stringData ?? {}), ...Object.values(object.data ?? {})].map(String);
  return values
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), Buffer.from(value).toString('base64')])
    .filter((value) => value.length >= SHORTEST_SECRET);
}
