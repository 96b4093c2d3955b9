import { createHash, randomUUID } from 'node:crypto';
import { IncomingMessage, ServerResponse } from 'node:http';

interface Content {
  type: string;
  bytes: Buffer;
}

/** The part of a registry that takes pushes. It holds them in memory, and any repository has every blob. */
export class Pushes {
  /** By digest, and manifests also by `repository:tag`. */
  public readonly contents = new Map<string, Content>();
  private readonly uploads = new Map<string, Buffer[]>();

  /** Adds a blob, or with a name a manifest, and gives its digest. */
  public add(content: Content, name?: string) {
    const digest = `sha256:${createHash('sha256').update(content.bytes).digest('hex')}`;
    for (const key of [digest, name ?? digest]) this.contents.set(key, content);
    return digest;
  }

  /** Answers a request that writes. */
  public receive({ method, url, headers }: IncomingMessage, body: Buffer, response: ServerResponse) {
    const [, repository, kind, reference] = /^\/v2\/(.+)\/(manifests|blobs\/uploads)\/([\w.:-]*)/.exec(url!) ?? [];
    if (!repository) return response.writeHead(404).end();
    const created = (digest: string) => response.writeHead(201, { 'docker-content-digest': digest }).end();
    if (kind === 'manifests') {
      return created(this.add({ type: headers['content-type']!, bytes: body }, `${repository}:${reference}`));
    }
    const id = reference || randomUUID();
    const parts = [...(this.uploads.get(id) ?? []), body];
    if (method === 'PUT') {
      this.uploads.delete(id);
      return created(this.add({ type: 'application/octet-stream', bytes: Buffer.concat(parts) }));
    }
    this.uploads.set(id, parts);
    const size = parts.reduce((sum, part) => sum + part.length, 0);
    const location = `/v2/${repository}/blobs/uploads/${id}`;
    return response.writeHead(202, { location, range: `0-${Math.max(size - 1, 0)}`, 'docker-upload-uuid': id }).end();
  }
}
