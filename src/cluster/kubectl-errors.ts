import { someOf, unique } from './collections';
import { KubeObject } from './objects';

/** The API server answered, and refused. There is one reason for each object that it refused. */
export class Refusal extends Error {
  constructor(public readonly reasons: readonly string[]) {
    super(reasons.length > 1 ? `the cluster refused:\n  ${reasons.slice(0, 10).join('\n  ')}` : reasons[0]);
  }
}

export const FORBIDDEN = /\(Forbidden\)|is forbidden/;
export const DENIED_BY_POLICY = /ValidatingAdmissionPolicy '.*' denied request/;
export const NOT_FOUND = /\(NotFound\)/;
export const WEBHOOK_DOWN = /failed calling webhook/;

export function isRefusal(error: unknown, ...patterns: readonly RegExp[]): error is Refusal {
  return error instanceof Refusal && error.reasons.every((reason) => patterns.some((known) => known.test(reason)));
}

/** Why the server refuses a request; nothing if it does not. */
export function refusalsOf(request: Promise<unknown>): Promise<readonly string[]> {
  return request.then(
    () => [],
    (error) => (error instanceof Refusal ? error.reasons : Promise.reject(error)),
  );
}

const LOG_LINE = /^[IWEF]\d{4} |^Warning: /;
const ANSWER = /^Error from server|^The \S+ ".*" is invalid|^The request is invalid|resource mapping not found/;
const UNREACHABLE = /Unable to connect to the server|connection to the server .* was refused|dial tcp|TLS handshake/;
const NOT_LOGGED_IN = /must be logged in|\(Unauthorized\)|provide credentials/;
const STARTS_MESSAGE = /\n(?=Error from server|The \S+ ".*" is invalid|error: |resource mapping not found)/;
const SHORTEST_SECRET = 4;
const LONGEST_REASON = 1000;

export function explainFailure(stderr: string, sent: readonly KubeObject[]): Error {
  const lines = stderr.split(/\r?\n/).filter((line) => line && !LOG_LINE.test(line));
  const secrets = sent.flatMap(secretValues).sort((a, b) => b.length - a.length);
  const reasons = unique(lines.join('\n').split(STARTS_MESSAGE).map(withoutEcho)).map((reason) =>
    secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), reason).slice(0, LONGEST_REASON),
  );

  if (reasons.some((reason) => NOT_LOGGED_IN.test(reason))) {
    return new Error('the cluster rejected the credentials of this kubectl context; log in again');
  }
  const unreachable = reasons.find((reason) => UNREACHABLE.test(reason) && !ANSWER.test(reason));
  if (unreachable) {
    return new Error(`cannot reach the cluster; check KUBECONFIG and --context. kubectl says: ${unreachable}`);
  }
  if (reasons.some((reason) => ANSWER.test(reason))) return new Refusal(reasons);
  return new Error(`kubectl failed: ${someOf(reasons).replace(/^error: /, '') || 'it gave no reason'}`);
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
