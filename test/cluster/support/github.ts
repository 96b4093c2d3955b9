import { createVerify, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, Server } from 'node:https';
import { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { APP_KEY, selfSigned } from './certificates';

export interface Call {
  method: string;
  path: string;
  query: URLSearchParams;
  bearer: string;
  /** Parsed if it is JSON. */
  body: any;
  /** Whether the caller still waits for the answer. */
  isOpen: () => boolean;
}

export type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

export interface Runner {
  id: number;
  name: string;
  /** `orgs/acme` or `repos/acme/shop`. */
  scope: string;
  status: string;
  busy: boolean;
}

export const SCOPE = '(orgs/[^/]+|enterprises/[^/]+|repos/[^/]+/[^/]+)';

/** A stand-in for a GitHub Enterprise Server's REST API for runners, over TLS on loopback. */
export class GitHub {
  public readonly app = {
    appId: 1234,
    installationId: 5678,
    privateKey: APP_KEY,
  };
  public readonly tokens = new Set(['ghp_first']);
  public readonly calls: Call[] = [];
  public runners: Runner[] = [];
  public url = '';
  /** Asked first; a test answers here to play a fault. */
  public intercept?: (call: Call) => Answer | undefined;
  /** The scope of each registration token. */
  public readonly registrations = new Map<string, string>();
  private lastId = 0;
  private readonly server: Server;

  constructor(public readonly certificate = selfSigned('IP:127.0.0.1')) {
    // Closing an idle connection would race with its next request.
    const options = { ...certificate, keepAliveTimeout: 0 };
    this.server = createServer(options, (request, response) => void this.serve(request, response));
  }

  public get apiUrl() {
    return `${this.url}/api/v3`;
  }

  public async start(address = '127.0.0.1', port = 0) {
    await once(this.server.listen(port, address), 'listening');
    this.url = new URL(`https://${address}:${(this.server.address() as AddressInfo).port}`).origin;
  }

  public stop() {
    this.server.close().closeAllConnections();
  }

  public nextId() {
    return ++this.lastId;
  }

  public registrationToken(scope: string) {
    const token = randomUUID();
    this.registrations.set(token, scope);
    return token;
  }

  public add(scope: string, name: string, busy = false) {
    const runner = { id: this.nextId(), name, scope, status: 'online', busy };
    this.runners.push(runner);
    return runner;
  }

  /** What a runner does as it starts. */
  public register(scope: string, name: string, registrationToken: string) {
    if (this.registrations.get(registrationToken) !== scope) {
      throw new Error(`${name} has no registration token for ${scope}`);
    }
    return this.add(scope, name);
  }

  public remove(id: number): Answer {
    const runner = this.runners.find((candidate) => candidate.id === id);
    if (!runner) return [404, { message: 'Not Found' }];
    if (runner.busy) return [422, { message: `Bad request - Runner "${runner.name}" is still running a job` }];
    this.runners = this.runners.filter((other) => other !== runner);
    return [204];
  }

  protected async answer(call: Call): Promise<Answer> {
    const { method, path, bearer } = call;
    const route = (verb: string, pattern: string) =>
      method === verb ? new RegExp(`^/api/v3/${pattern}$`).exec(path) : null;
    const expires_at = new Date(Date.now() + 3600_000).toISOString();
    if (this.isAppJwt(bearer)) {
      if (route('GET', 'orgs/[^/]+/installation')) {
        return [200, { id: this.app.installationId, account: { login: 'acme', id: 1 } }];
      }
      if (route('POST', `app/installations/${this.app.installationId}/access_tokens`)) {
        const token = `ghs_${randomUUID()}`;
        this.tokens.add(token);
        return [201, { token, expires_at }];
      }
    }
    if (!this.tokens.has(bearer)) return [401, { message: 'Bad credentials' }];

    let found;
    if ((found = route('POST', `${SCOPE}/actions/runners/registration-token`))) {
      return [201, { token: this.registrationToken(found[1]), expires_at }];
    }
    if ((found = route('GET', `${SCOPE}/actions/runners`))) return this.page(found[1], call);
    if ((found = route('DELETE', `${SCOPE}/actions/runners/(\\d+)`))) return this.remove(Number(found[2]));
    return [404, { message: 'Not Found' }];
  }

  private page(scope: string, { path, query }: Call): Answer {
    const all = this.runners.filter(
      (runner) => runner.scope === scope && runner.name === (query.get('name') ?? runner.name),
    );
    const size = Math.min(Number(query.get('per_page') ?? 30), 100);
    const page = Number(query.get('page') ?? 1);
    const runners = all
      .slice((page - 1) * size, page * size)
      .map(({ scope: _, ...runner }) => ({ ...runner, os: 'linux', labels: [] }));
    const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(page + 1) });
    const headers = page * size < all.length ? { link: `<${this.url}${path}?${next}>; rel="next"` } : undefined;
    return [200, { total_count: all.length, runners }, headers];
  }

  private isAppJwt(jwt: string) {
    const [header, payload, signature] = jwt.split('.');
    if (
      !signature ||
      !createVerify('RSA-SHA256').update(`${header}.${payload}`).verify(this.app.privateKey, signature, 'base64url')
    ) {
      return false;
    }
    const { iss, iat, exp } = JSON.parse(Buffer.from(payload, 'base64url').toString());
    const now = Date.now() / 1000;
    return Number(iss) === this.app.appId && iat <= now && now < exp && exp <= now + 600;
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const { pathname: path, searchParams: query } = new URL(request.url!, this.url);
    const sent = await text(request).catch(() => '');
    const bearer = request.headers.authorization?.split(' ')[1] ?? '';
    const call = { method: request.method!, path, query, bearer, body: parsed(sent), isOpen: () => !response.closed };
    this.calls.push(call);
    const [status, body, headers] = this.intercept?.(call) ?? (await this.answer(call));
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }
}

function parsed(sent: string) {
  try {
    return JSON.parse(sent);
  } catch {
    return sent || undefined;
  }
}
