import { createPrivateKey, randomUUID } from 'node:crypto';
import { listOf, newToken } from './protocol';
import { APP_KEY } from '../../../cluster/support/certificates';
import { Answer, Call, Runner, SCOPE } from '../../../cluster/support/github';
import type { ActionsService } from '../actions-service';

/** What GitHub knows of a runner beyond its REST API. It stays after the runner's removal, for tests to read. */
export interface Account {
  runner: Runner;
  labels: string[];
  isEphemeral: boolean;
  clientId: string;
  accessToken: string;
  /** When it first asked for a job, in milliseconds since 1970. */
  listeningAt?: number;
}

/** How `config.sh remove` finds the route to runners. The id is in the runner's source. */
const AGENTS_LOCATION = {
  id: 'e298ef32-5878-4cab-993c-043836571f42',
  area: 'distributedtask',
  resourceName: 'agents',
  routeTemplate: '_apis/{area}/pools/{poolId}/{resource}/{agentId}',
  resourceVersion: 2,
  minVersion: '1.0',
  maxVersion: '6.0',
  releasedVersion: '6.0',
};

/** Gives runners their identities: through `config.sh`, or ready-made. */
export class Registration {
  public readonly accounts: Account[] = [];

  constructor(private readonly github: ActionsService) {}

  /** Registers a single-use runner, and gives its `ACTIONS_RUNNER_INPUT_JITCONFIG`. */
  public justInTime(scope: string, name: string, labels: string[] = []) {
    const { runner, clientId } = this.open(this.github.add(scope, name), labels, true);
    const files = {
      '.runner': {
        AgentId: runner.id,
        AgentName: name,
        PoolId: 1,
        GitHubUrl: `${this.github.url}/acme`,
        WorkFolder: '_work',
        Ephemeral: true,
        DisableUpdate: true,
        UseV2Flow: true,
        IsHostedServer: false,
        ServerUrl: this.brokerUrl,
        ServerUrlV2: this.brokerUrl,
      },
      '.credentials': { scheme: 'OAuth', data: { clientId, authorizationUrl: this.authorizationUrl } },
      '.credentials_rsaparams': rsaParameters(),
    };
    const encoded = Object.entries(files).map(([file, content]) => [file, btoa(JSON.stringify(content))]);
    return { runner, config: btoa(JSON.stringify(Object.fromEntries(encoded))) };
  }

  /** Gives nothing for a call that is not about registration. */
  public answer(call: Call): Answer | undefined {
    const { method, path, bearer } = call;
    if (path === '/oauth/token') return this.logIn(call);
    if (path === '/actions/_apis/connectionData') {
      return [200, { instanceId: randomUUID(), locationServiceData: { serviceDefinitions: [] } }];
    }
    if (method === 'OPTIONS') return listOf([AGENTS_LOCATION]);
    const scope = this.github.registrations.get(bearer);
    return scope ? this.answerTokenHolder(call, scope) : undefined;
  }

  private get brokerUrl() {
    return `${this.github.url}/broker/`;
  }

  private get authorizationUrl() {
    return `${this.github.url}/oauth/token`;
  }

  private answerTokenHolder({ path, query, body }: Call, scope: string): Answer | undefined {
    const { url, adminToken, groups, runners } = this.github;
    if (path === '/api/v3/actions/runner-registration') {
      return [200, { url: `${url}/actions/`, token: adminToken, token_schema: 'OAuthAccessToken', use_v2_flow: true }];
    }
    if (path === '/api/v3/actions/runners/register') return this.register(scope, body);
    const [, asked, list] = new RegExp(`^/api/v3/${SCOPE}/actions/(runner-groups|runners)$`).exec(path) ?? [];
    if (asked !== scope) return undefined;
    return list === 'runners'
      ? [200, { runners: runners.filter((runner) => runner.scope === scope && runner.name === query.get('name')) }]
      : [200, { runner_groups: groups.map((group) => ({ ...group, default: group.id === 1 })) }];
  }

  private register(scope: string, { name, labels, ephemeral, runner_id: replaced }: any): Answer {
    if (replaced) this.github.remove(replaced);
    const runner = Object.assign(this.github.add(scope, name), { status: 'offline' });
    const names = labels.map((label: { name: string }) => label.name);
    const { clientId } = this.open(runner, names, ephemeral);
    const authorization = { authorization_url: this.authorizationUrl, server_url: this.brokerUrl, client_id: clientId };
    return [200, { id: runner.id, name, authorization }];
  }

  private open(runner: Runner, labels: string[], isEphemeral: boolean) {
    const account = { runner, labels, isEphemeral, clientId: randomUUID(), accessToken: newToken() };
    this.accounts.push(account);
    return account;
  }

  /** Takes the runner's word for who it is, without checking the signature. */
  private logIn({ body }: Call): Answer {
    const [, claims] = new URLSearchParams(body).get('client_assertion')!.split('.');
    const { sub } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    const account = this.accounts.find(({ clientId }) => clientId === sub);
    if (!account || !this.github.runners.includes(account.runner)) return [400, { error: 'invalid_client' }];
    return [200, { access_token: account.accessToken, token_type: 'JWT', expires_in: 3600 }];
  }
}

/** Any RSA key serves. .NET wants each of its numbers at full length. */
function rsaParameters() {
  const key = createPrivateKey(APP_KEY).export({ format: 'jwk' });
  const padded = (number: string | undefined, length: number) =>
    Buffer.concat([Buffer.alloc(length), Buffer.from(number!, 'base64url')])
      .subarray(-length)
      .toString('base64');
  return {
    exponent: padded(key.e, 3),
    modulus: padded(key.n, 256),
    d: padded(key.d, 256),
    p: padded(key.p, 128),
    q: padded(key.q, 128),
    dp: padded(key.dp, 128),
    dq: padded(key.dq, 128),
    inverseQ: padded(key.qi, 128),
  };
}
