import { COMMON_TYPES } from './checks';
import { HTTP_URL } from '../../rules/formats';
import { GITHUB_COM, GitHubTarget, parseGitHubUrl, urlOf } from '../../rules/github';
import { kindOf, passes, Report, show } from '../../rules/problem';
import { checkValue, markAs } from '../../rules/schema';

/** Which GitHub to talk to. */
export interface GitHubServerOptions {
  /**
   * The address of a GitHub Enterprise Server, such as `https://github.example.com`.
   * @default 'https://github.com'
   */
  readonly serverUrl?: string;
}

/**
 * Whose jobs a pool runs.
 * @madeBy GitHubScope.repository(…), .organization(…), .enterprise(…) or .fromUrl(…)
 */
export class GitHubScope {
  /** One repository. */
  public static repository(owner: string, name: string, options?: GitHubServerOptions): GitHubScope {
    return new GitHubScope({ owner, repository: name }, options);
  }

  /** Every repository of an organization. */
  public static organization(name: string, options?: GitHubServerOptions): GitHubScope {
    return new GitHubScope({ organization: name }, options);
  }

  /** Every organization of an enterprise. */
  public static enterprise(name: string, options?: GitHubServerOptions): GitHubScope {
    return new GitHubScope({ enterprise: name }, options);
  }

  /** The URL of a repository, organization or enterprise, as in the Helm chart's `githubConfigUrl`. */
  public static fromUrl(url: string): GitHubScope {
    return new GitHubScope({ url });
  }

  private target?: GitHubTarget;

  private constructor(
    private readonly parts: Record<string, string>,
    private readonly options: GitHubServerOptions = {},
  ) {
    markAs(this, 'GitHubScope');
  }

  /** @internal What the scope points at, once it has been checked. */
  public get _target(): GitHubTarget {
    return (this.target ??= parseGitHubUrl(this.asTyped(), () => undefined))!;
  }

  /** @internal */
  public get _url(): string {
    return urlOf(this._target);
  }

  /** @internal */
  public get _spelledUrl(): string {
    return urlOf({ ...this._target, serverUrl: this._target.spelledServerUrl! });
  }

  /** @internal */
  public _check(report: Report): void {
    const isValid = passes(report, (note) => {
      checkValue(this.options, 'props.GitHubServerOptions', COMMON_TYPES, note);
      const serverUrl = this.options?.serverUrl;
      if (typeof serverUrl === 'string' && !(HTTP_URL.test(serverUrl) && /^\w+:\/\/[^/]+\/?$/.test(serverUrl))) {
        const message = `(${show(serverUrl)}) is not a server's address`;
        note(['serverUrl'], 'invalid', message, 'write it as https://HOST, with no path');
      }
      for (const [part, name] of Object.entries(this.parts)) {
        if (typeof name !== 'string' || !name) {
          note([part], 'required', `is ${name === '' ? 'empty' : kindOf(name)}`, 'give its name');
        } else if (part !== 'url' && name.includes('/')) {
          note([part], 'invalid', `(${show(name)}) has a "/"`, 'give the bare name, or use GitHubScope.fromUrl(…)');
        }
      }
    });
    if (isValid) this.target = parseGitHubUrl(this.asTyped(), report);
  }

  private asTyped(): string {
    const { url, owner, organization = owner, ...rest } = this.parts;
    const serverUrl = (this.options.serverUrl ?? GITHUB_COM).replace(/\/$/, '');
    return url ?? urlOf({ serverUrl, organization, ...rest });
  }
}
