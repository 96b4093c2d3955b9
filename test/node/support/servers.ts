import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, RequestListener, Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { nodeFile } from './cluster';
import { selfSigned } from '../../cluster/support/certificates';
import { registry } from '../images/registry';
import { GITHUB_ADDRESSES, namesUnder, NODE_ADDRESS } from '../machine/addresses';

/** For `*.public.test` and GitHub. The images trust it, as real ones trust public CAs. */
export const PUBLIC_CERTIFICATE = certificateOfNode('public');

/** For `*.private.test` and GitHub. No image trusts it. */
export const PRIVATE_CERTIFICATE = selfSigned(namesUnder('private.test'), 'private');

const CERTIFICATES = {
  'public.test': PUBLIC_CERTIFICATE,
  'private.test': PRIVATE_CERTIFICATE,
  // Only the image `own-ca/runner` trusts it.
  'image.test': certificateOfNode('image'),
};

function certificateOfNode(name: string) {
  return { cert: readFileSync(nodeFile(`${name}.crt`), 'utf8'), key: readFileSync(nodeFile(`${name}.key`), 'utf8') };
}

/** A server that pods can reach. */
export class TestServer {
  /** Its name and port. */
  public host = '';
  public url = '';
  /** What it was asked for in this test. */
  public requests: string[] = [];
  private readonly sockets = new Set<{ destroy(): void }>();

  constructor(
    private readonly server: Server,
    private readonly scheme: string,
    private readonly name: string,
  ) {
    server.on('connection', (socket) => this.sockets.add(socket));
    for (const event of ['request', 'connect']) server.on(event, ({ url }) => this.requests.push(url));
  }

  public async start() {
    this.requests = [];
    await once(this.server.listen(0, NODE_ADDRESS), 'listening');
    this.host = `${this.name}:${(this.server.address() as AddressInfo).port}`;
    this.url = `${this.scheme}://${this.host}`;
  }

  public stop() {
    this.server.close();
    this.sockets.forEach((socket) => socket.destroy());
  }
}

/**
 * A registry of the stand-in images, which answers any other path with an empty page. It speaks HTTPS if one of the
 * certificates above covers its name.
 */
export function site(name: string) {
  const [, certificate] = Object.entries(CERTIFICATES).find(([domain]) => name.endsWith(`.${domain}`)) ?? [];
  const pages = registry(nodeFile('images'));
  return certificate
    ? new TestServer(createTlsServer(certificate, pages), 'https', name)
    : new TestServer(createServer(pages), 'http', name);
}

export function useSite(name: string) {
  return useServer(site(name));
}

/**
 * A proxy that tunnels to GitHub and to the sites of `useSite`, and refuses all else. Its `requests` are the tunnels'
 * hosts with their ports, and the URLs of plain requests.
 */
export function useProxy() {
  const refuse: RequestListener = (_, response) => response.writeHead(403).end();
  const server = createServer(refuse).on('connect', ({ url }, client) => {
    const [name, port] = url!.split(':');
    client.on('error', () => undefined);
    const address = name.endsWith('.test') ? NODE_ADDRESS : GITHUB_ADDRESSES.find((github) => github === name);
    if (!address) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    return pipeline(client, connect(Number(port), address), client, () => undefined);
  });
  return useServer(new TestServer(server, 'http', 'proxy.test'));
}

/** What a proxy was asked for, once each, apart from GitHub. */
export function besidesGitHub({ requests }: TestServer) {
  return [...new Set(requests)].filter((host) => !GITHUB_ADDRESSES.includes(host.split(':')[0]));
}

/** Each test gets a new port, since the pods of the one before may still be calling. */
function useServer(server: TestServer) {
  beforeEach(() => server.start());
  afterEach(() => server.stop());
  return server;
}
