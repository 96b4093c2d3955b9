// The first line of each file that `FastApp` writes. By it, a later run tells its own files from the user's, and the
// cluster commands tell one cluster's files from another's.
import { createHash } from 'node:crypto';

const HEADER =
  /^\ufeff?# Written by FastApp as (.+?)(?: for the cluster (\S+)(?: in the context (.+))?)?, checksum ([\da-f]{12})$/m;

export interface Header {
  /** The file's path in the output folder, with forward slashes. */
  readonly name: string;
  /** The id of the file's `ClusterChart`. */
  readonly cluster?: string;
  /** That chart's kubeconfig context. */
  readonly context?: string;
}

export function withHeader({ name, cluster, context }: Header, body: string): string {
  const place = `${cluster ? ` for the cluster ${cluster}` : ''}${context ? ` in the context ${context}` : ''}`;
  return `# Written by FastApp as ${name}${place}, checksum ${checksumOf(body)}\n${body}`;
}

export function headerIn(text: string): Header | undefined {
  const [, name, cluster, context] = HEADER.exec(text) ?? [];
  return name ? { name, cluster, context } : undefined;
}

/** Whether a file with a header is as it was written. Git may have changed its line ends. */
export function isUnedited(text: string): boolean {
  const plain = text.replaceAll('\r\n', '\n');
  const header = headerIn(plain);
  return !!header && plain === withHeader(header, plain.slice(plain.indexOf('\n') + 1));
}

function checksumOf(body: string): string {
  return createHash('sha256').update(body).digest('hex').slice(0, 12);
}
