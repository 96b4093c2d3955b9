import { fetchThrough, Network } from './network';
import { bundled } from '../../bundled';
import { redact } from '../../rules/redact';
import { Log } from '../client/cluster';

export interface GitHubApp {
  readonly appId: string;
  readonly privateKey: string;
  /** The id of the installation, or the organization or user whose installation is looked up. */
  readonly installation: { readonly id: string } | { readonly owner: string };
}

export interface GitHubOptions extends Network {
  /** `https://api.github.com`, or `https://HOST/api/v3` for Enterprise Server. */
  readonly apiUrl: string;
  readonly credentials: { readonly token: string } | GitHubApp;
  /** In seconds. No answer is awaited for longer, and no rate limit that ends later. */
  readonly timeout: number;
  readonly report: Log;
}

export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string | number | undefined>;
  readonly data: any;
}

export interface GitHub {
  /** `allowed` are the statuses of failure that are given as a reply. Others throw, with no credential in the error. */
  (method: string, path: string, allowed?: number[]): Promise<Reply>;
  /** What an App's installation may do, such as `{ administration: 'write' }`. A token does not tell. */
  permissions(): Promise<Record<string, string> | undefined>;
}

export class GitHubRefusal extends Error {
  constructor(
    message: string,
    /** 429 for any rate limit. */
    public readonly status: number,
    /** Whether an App was denied its token. */
    public readonly isSignIn: boolean,
  ) {
    super(message);
  }
}

const RETRIES = 3;
const SECONDS_TO_ANSWER = 30;

/** GitHub's REST API. Make one request at a time, as GitHub asks. */
export async function connectToGitHub(options: GitHubOptions): Promise<GitHub> {
  const { apiUrl, credentials, timeout, report } = options;
  if (!/^https?:\/\/[^@]+$/.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new Error('the GitHub API URL must look like https://github.example.com/api/v3');
  }
  const { Octokit, createAppAuth, retry, throttling } = bundled('octokit');
  const baseUrl = apiUrl.replace(/\/+$/, '');
  const send = fetchThrough(options, Math.min(SECONDS_TO_ANSWER, timeout));
  let token = '';
  /** The rate limits that the current request has met. */
  let waits: number[] = [];

  function waitsOut(seconds: number): boolean {
    waits.push(seconds);
    const isWorthIt = waits.length <= RETRIES && waits.reduce((sum, one) => sum + one) <= timeout;
    if (isWorthIt) report(`GitHub's rate limit is reached; waiting ${seconds}s`);
    return isWorthIt;
  }

  function explain(error: any): Error {
    if (!error.response) return error;
    const { status, request, response } = error;
    const { data } = response;
    const message = redact(String(data?.message ?? 'no message').replaceAll(token, '***')).slice(0, 200);
    const reason = isLimited(status) ? `the rate limit is reached; try again in ${waits.at(-1)}s` : message;
    const [url] = request.url.split('?');
    const code = isLimited(status) ? 429 : status;
    const isSignIn = [403, 404].includes(code) && /\/(access_tokens|installation)$/.test(url);
    return new GitHubRefusal(`GitHub answered ${status} to ${request.method} ${url}: ${reason}`, code, isSignIn);
  }

  function isLimited(status: number): boolean {
    return waits.length > 0 && [403, 429].includes(status);
  }

  /** The throttling plugin heeds `retry-after` only beside certain words, and the retry plugin not at all. */
  function beforeRetry(octokit: InstanceType<typeof Octokit> & Partial<ReturnType<typeof retry>>): void {
    octokit.hook.error('request', (error: any) => {
      // What `send` threw says why there is no answer.
      if (!error.response) throw error.cause ?? error;
      const seconds = [403, 429].includes(error.status) ? Number(error.response.headers['retry-after']) : NaN;
      throw seconds >= 0 && waitsOut(seconds) ? octokit.retry!.retryRequest(error, RETRIES, seconds) : error;
    });
  }

  function signedIn(auth: object): GitHub {
    const octokit = new (Octokit.plugin(beforeRetry, retry, throttling))({
      ...auth,
      baseUrl,
      userAgent: 'cdk8s-actions-runners',
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      retry: { retries: RETRIES, doNotRetry: Array.from({ length: 100 }, (_, index) => 400 + index) },
      throttle: { onRateLimit: waitsOut, onSecondaryRateLimit: waitsOut },
      request: {
        fetch: (url: string, init: { headers: Record<string, string> }) => {
          token = init.headers.authorization.replace(/^\w+ /, '');
          return send(url, init);
        },
      },
    });
    const ask = async (method: string, path: string, allowed: number[] = []): Promise<Reply> => {
      waits = [];
      return octokit.request({ method, url: path }).catch((error) => {
        // A failure to get an App's token is no reply to this request.
        const isReply = allowed.includes(error.status) && error.request.method === method && !isLimited(error.status);
        if (isReply) return error.response;
        throw explain(error);
      });
    };
    const permissions: GitHub['permissions'] = async () => {
      const granted = (await octokit
        .auth({ type: 'installation' })
        .catch((error) => Promise.reject(explain(error)))) as any;
      return Object.keys(granted.permissions ?? {}).length ? granted.permissions : undefined;
    };
    return Object.assign(ask, { permissions });
  }

  if ('token' in credentials) return signedIn({ auth: credentials.token });
  const { installation, ...app } = credentials;
  const asApp = (auth: object): GitHub => signedIn({ authStrategy: createAppAuth, auth });
  const installationId = 'id' in installation ? installation.id : await installationOf(asApp(app), installation.owner);
  return asApp({ ...app, installationId });
}

async function installationOf(github: GitHub, owner: string): Promise<number> {
  const path = `${encodeURIComponent(owner)}/installation`;
  const found = await github('GET', `/orgs/${path}`, [404]);
  return (found.status === 404 ? await github('GET', `/users/${path}`) : found).data?.id;
}

function ignore(): void {}
