import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { nodeFile } from './cluster';
import { PUBLIC_CERTIFICATE } from './servers';
import { Pushes } from '../images/pushes';
import { MANIFEST_TYPE } from '../images/registry';
import { DOCKER_HUB, DOCKER_HUB_ADDRESS, NODE_ADDRESS } from '../machine/addresses';

export interface OutsideOptions {
  /** Plays Docker Hub under its real name, which only one process on a node can do at a time. */
  isDockerHub?: boolean;
  /** In each direction, for all clients together. */
  bytesPerSecond?: number;
  /** Before each answer. */
  latencyMs?: number;
  /** The `user:password` that repositories under `private/` ask for. */
  login?: string;
}

const CHUNK_BYTES = 256 * 1024;

/** A registry beyond the cluster. It has the stand-in images, takes pushes, and hands out tokens as Docker Hub does. */
export class OutsideRegistry {
  /** Its name, with the port if that is not 443. */
  public host = '';
  public url = '';
  /** The digest of each blob that it has begun to send, and the client's `User-Agent`. */
  public blobsSent: { digest: string; client: string }[] = [];
  public bytesSent = 0;
  public readonly pushes = new Pushes();
  private readonly server = createServer(PUBLIC_CERTIFICATE, (request, response) =>
    this.answer(request, response).catch(() => response.destroy()),
  );
  private readonly links = { down: { freeAt: 0 }, up: { freeAt: 0 } };

  constructor(public readonly options: OutsideOptions = {}) {}

  public async start() {
    const { isDockerHub } = this.options;
    this.server.listen(isDockerHub ? 443 : 0, isDockerHub ? DOCKER_HUB_ADDRESS : NODE_ADDRESS);
    await once(this.server, 'listening');
    this.host = isDockerHub ? DOCKER_HUB : `outside.public.test:${(this.server.address() as AddressInfo).port}`;
    this.url = `https://${this.host}`;
  }

  public stop() {
    this.server.close().closeAllConnections();
  }

  /** Adds an image that has a layer of this many random bytes on top of BusyBox, and gives that layer's digest. */
  public addImage(name: string, bytes: number) {
    const read = (digest: string) => JSON.parse(readFileSync(nodeFile('images', digest), 'utf8'));
    const add = (mediaType: string, content: Buffer, key?: string) => {
      return { mediaType, size: content.length, digest: this.pushes.add({ type: mediaType, bytes: content }, key) };
    };
    const manifest = read(read('manifests.json')['library/busybox']);
    const config = read(manifest.config.digest);
    const folder = mkdtempSync(nodeFile('layer-'));
    writeFileSync(join(folder, 'noise'), randomBytes(bytes));
    const tar = execFileSync('tar', ['--create', '--remove-files', 'noise'], { cwd: folder, maxBuffer: Infinity });
    const layer = add(manifest.layers[0].mediaType, tar);
    config.rootfs.diff_ids.push(layer.digest);
    manifest.layers.push(layer);
    manifest.config = add(manifest.config.mediaType, Buffer.from(JSON.stringify(config)));
    add(MANIFEST_TYPE, Buffer.from(JSON.stringify(manifest)), `${name}:latest`);
    return layer.digest;
  }

  /** Starts counting anew. */
  public forget() {
    this.blobsSent = [];
    this.bytesSent = 0;
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const { method, url, headers } = request;
    const { latencyMs = 0, login } = this.options;
    const body = await buffer(this.throttled(request, this.links.up));
    await sleep(latencyMs);
    const accountToken = createHash('sha256').update(`${login}`).digest('hex');
    if (url!.startsWith('/token')) {
      // BuildKit posts its login as a form.
      const form = new URLSearchParams(body.toString());
      const isKnown =
        login &&
        (headers.authorization === `Basic ${btoa(login)}` ||
          `${form.get('username')}:${form.get('password')}` === login);
      const token = isKnown ? accountToken : 'anonymous';
      return response.setHeader('content-type', 'application/json').end(JSON.stringify({ token, access_token: token }));
    }
    response.setHeader('docker-distribution-api-version', 'registry/2.0');
    if (!headers.authorization || (url!.startsWith('/v2/private/') && !headers.authorization.endsWith(accountToken))) {
      return response.writeHead(401, { 'www-authenticate': `Bearer realm="${this.url}/token",service="hub"` }).end();
    }
    if (method !== 'GET' && method !== 'HEAD') return this.pushes.receive(request, body, response);

    const [, repository, kind, reference] = /^\/v2\/(.+)\/(manifests|blobs)\/([\w.:-]+)/.exec(url!) ?? [];
    const found = repository && this.find(repository, kind, reference);
    if (!found) return response.writeHead(url === '/v2/' ? 200 : 404).end();
    const start = Number(/^bytes=(\d+)-$/.exec(headers.range ?? '')?.[1] ?? 0);
    response.writeHead(start ? 206 : 200, {
      'content-type': found.type,
      'content-length': found.size - start,
      'docker-content-digest': found.digest,
      ...(start && { 'content-range': `bytes ${start}-${found.size - 1}/${found.size}` }),
    });
    if (method === 'HEAD') return response.end();
    if (kind === 'blobs') this.blobsSent.push({ digest: reference, client: headers['user-agent'] ?? '' });
    const counted = (bytes: number) => (this.bytesSent += bytes);
    return pipeline(this.throttled(found.read(start), this.links.down, counted), response);
  }

  /** What was pushed, or else what the node's own registry has. */
  private find(repository: string, kind: string, reference: string) {
    const isDigest = reference.includes(':');
    const pushed = this.pushes.contents.get(isDigest ? reference : `${repository}:${reference}`);
    if (pushed) {
      const { type, bytes } = pushed;
      const digest = isDigest ? reference : this.pushes.add(pushed);
      return { type, digest, size: bytes.length, read: (start: number) => chunksOf(bytes.subarray(start)) };
    }
    const manifests = JSON.parse(readFileSync(nodeFile('images', 'manifests.json'), 'utf8'));
    const digest: string | undefined = isDigest ? reference : manifests[repository];
    const file = digest && statSync(nodeFile('images', digest), { throwIfNoEntry: false });
    if (!file) return undefined;
    return {
      type: kind === 'blobs' ? 'application/octet-stream' : MANIFEST_TYPE,
      digest,
      size: file.size,
      read: (start: number) => createReadStream(nodeFile('images', digest), { start, highWaterMark: CHUNK_BYTES }),
    };
  }

  private async *throttled(
    chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
    link: { freeAt: number },
    count?: (bytes: number) => void,
  ) {
    for await (const chunk of chunks) {
      // Timers fire late, so the link may make up for a few milliseconds that it has lost.
      const now = performance.now();
      link.freeAt = Math.max(link.freeAt, now - 20) + (1000 * chunk.length) / (this.options.bytesPerSecond ?? Infinity);
      if (link.freeAt > now) await sleep(link.freeAt - now);
      count?.(chunk.length);
      yield chunk;
    }
  }
}

function* chunksOf(bytes: Buffer) {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}
