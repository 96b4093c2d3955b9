import { GitHub, GitHubRefusal } from './client';
import { listAll } from './pages';
import { someOf } from '../../fleet/collections';
import type { Finding } from '../../rules/finding';

// The questions that `doctor --github` asks. Each is a GET, apart from an App's request for its token.

/** Where a pool registers its runners. */
export interface Registration {
  readonly enterprise?: string;
  /** The organization, or a repository's owner. */
  readonly organization?: string;
  readonly repository?: string;
  readonly group?: string;
  /** Repositories of the organization whose jobs the pool is meant to run. */
  readonly repositories: readonly string[];
  /** The runner's release, where the image's tag tells it. */
  readonly runnerVersion?: string;
  /** Whether a runner keeps that release, as a scale set's does. Others update themselves once they have registered. */
  readonly keepsVersion?: boolean;
}

export type Answer = Omit<Finding, 'subject'>;

interface Group {
  readonly id: number;
  readonly name: string;
  readonly default: boolean;
  readonly visibility: string;
  readonly allows_public_repositories: boolean;
}

/** What it takes to register a runner: one of a classic token's scopes, or a permission of an App or a finer token. */
const NEEDED = {
  repos: {
    scopes: ['repo', 'public_repo'],
    permission: 'administration',
    title: 'repository permission "Administration"',
  },
  orgs: {
    scopes: ['admin:org', 'manage_runners:org'],
    permission: 'organization_self_hosted_runners',
    title: 'organization permission "Self-hosted runners"',
  },
  enterprises: { scopes: ['manage_runners:enterprise', 'admin:enterprise'], permission: undefined, title: undefined },
};

const DAYS_OF_NOTICE = 14;
const NAMED = { isItem: (item: { name?: string } | null) => typeof item?.name === 'string', mostPages: 50 };

function pathOf(...parts: (string | number | undefined)[]): string {
  return parts.flatMap((part) => (part === undefined ? [] : `/${encodeURIComponent(part)}`)).join('');
}

function isSame(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

function isDenied(error: unknown): error is GitHubRefusal {
  return error instanceof GitHubRefusal && [403, 404].includes(error.status);
}

function levelOf({ enterprise, repository }: Registration): keyof typeof NEEDED {
  return enterprise ? 'enterprises' : repository ? 'repos' : 'orgs';
}

export function runnersPathOf(registration: Registration): string {
  const { enterprise, organization, repository } = registration;
  return `${pathOf(levelOf(registration), enterprise ?? organization, repository)}/actions/runners`;
}

export async function permissionFault(github: GitHub, registration: Registration): Promise<Answer | undefined> {
  const { repository } = registration;
  const { scopes, permission, title } = NEEDED[levelOf(registration)];
  const lacks = (message: string, isClassic: boolean): Answer => ({
    code: 'github-permission',
    severity: 'error',
    message,
    fix:
      isClassic || !permission
        ? `Use a classic token with the scope ${scopes[0]}, whose owner is an admin there. Check the name, too.`
        : `Grant the ${title} (${permission}), to read and write. An App's installation must accept the change and cover the ${repository ? 'repository' : 'organization'}. Check the name, too.`,
  });

  const granted = await github.permissions();
  if (granted && permission && granted[permission] !== 'write') {
    return lacks(
      `The App's installation has ${granted[permission] ?? 'no'} access to ${permission}, and needs write.`,
      false,
    );
  }
  const path = runnersPathOf(registration);
  const { status, headers, data } = await github('GET', `${path}?per_page=1`, [403, 404]);
  // Only a classic token has this header.
  const held = headers['x-oauth-scopes']?.toString();
  if (held && !held.split(/,\s*/).some((scope) => scopes.includes(scope))) {
    return lacks(`The token lacks the scope ${scopes[0]}. It has ${held}.`, true);
  }
  if (status === 200 && !Array.isArray(data?.runners)) {
    throw new Error(`GitHub's answer to ${path} is not a list of runners`);
  }
  if (status === 200) return undefined;
  const isHidden =
    status === 404 ? ' It says so both of what does not exist and of what is hidden from the asker.' : '';
  const said = String(data?.message ?? 'no message');
  return lacks(`GitHub answered ${status} to GET ${path}: ${said}.${isHidden}`, held !== undefined);
}

export async function versionFault(github: GitHub, registration: Registration): Promise<Answer | undefined> {
  const { enterprise, runnerVersion, keepsVersion } = registration;
  if (!runnerVersion) return undefined;
  const path = `${runnersPathOf(registration)}/deprecations${pathOf(runnerVersion)}`;
  const { status, data } = enterprise ? { status: 404, data: undefined } : await github('GET', path, [403, 404]);
  if (status !== 200) {
    const message = `GitHub did not say until when it serves the runner ${runnerVersion}.`;
    return {
      code: 'github-unchecked',
      severity: 'note',
      message,
      fix: 'Keep the image under 30 days behind the newest.',
    };
  }
  const dates = [data?.registration_deprecates_at, keepsVersion && data?.runtime_deprecates_at];
  const end = Math.min(...dates.map((date) => Date.parse(date)).filter(Boolean));
  const days = (end - Date.now()) / 86_400_000;
  if (days > DAYS_OF_NOTICE) return undefined;
  const [day, fix] = [new Date(end).toISOString().slice(0, 10), 'Apply the pool with a newer image.'];
  return days > 0
    ? {
        code: 'runner-expiring',
        severity: 'warning',
        message: `GitHub refuses the runner ${runnerVersion} from ${day}.`,
        fix,
      }
    : {
        code: 'runner-too-old',
        severity: 'error',
        message: `GitHub has refused the runner ${runnerVersion} since ${day}.`,
        fix,
      };
}

export async function groupFault(github: GitHub, registration: Registration): Promise<Answer | undefined> {
  const { enterprise, organization, repository, group: name } = registration;
  const isDefault = !name || isSame(name, 'default');
  if (isDefault && (enterprise || repository)) return undefined;
  const path = `${pathOf(enterprise ? 'enterprises' : 'orgs', enterprise ?? organization)}/actions/runner-groups`;
  let groups: Group[];
  try {
    groups = await listAll<Group>(github, path, { ...NAMED, field: 'runner_groups' });
  } catch (error) {
    if (!isDenied(error)) throw error;
    const message = `The runner group ${name} was not checked: ${error.message}`;
    return isDefault
      ? undefined
      : { code: 'github-unchecked', severity: 'note', message, fix: "See the group in GitHub's settings." };
  }
  const group = groups.find((found) => (isDefault ? found.default : isSame(found.name, name)));
  if (group) return enterprise ? undefined : admissionFault(github, `${path}${pathOf(group.id)}`, group, registration);
  if (isDefault) return undefined;
  const names = groups.map((found) => found.name);
  return {
    code: 'github-group-missing',
    severity: 'error',
    message: `${enterprise ?? organization} has no runner group called ${name}. It has ${someOf(names, 10)}.`,
    fix: "Create the group in GitHub's settings, under Actions, or correct runnerGroup.",
  };
}

async function admissionFault(
  github: GitHub,
  path: string,
  group: Group,
  { organization, repository, repositories }: Registration,
): Promise<Answer | undefined> {
  const fix = `Change the repository access of the group in GitHub's settings for ${organization}, under Actions.`;
  const closed = (to: string): Answer => ({
    code: 'github-group-closed',
    severity: 'error',
    message: `The runner group ${group.name} ${to}, so those jobs wait for ever.`,
    fix,
  });
  const listing = { ...NAMED, field: 'repositories' };
  const selected =
    group.visibility === 'selected'
      ? (await listAll<{ name: string }>(github, `${path}/repositories`, listing)).map(({ name }) => name)
      : undefined;
  const wanted = repository ? [repository] : repositories;
  for (const name of wanted) {
    const title = `${organization}/${name}`;
    if (selected && !selected.some((other) => isSame(other, name))) return closed(`does not admit ${title}`);
    if (group.allows_public_repositories && group.visibility !== 'private') continue;
    const { data } = await github('GET', pathOf('repos', organization, name), [403, 404]);
    if (data?.private === false) return closed(`admits no public repository, and ${title} is one`);
  }
  if (!selected || wanted.length) return undefined;
  if (!selected.length) return closed('admits only selected repositories, and none is selected');
  const message = `The runner group ${group.name} admits only ${someOf(selected, 10)}. The jobs of other repositories wait.`;
  return { code: 'github-group-limited', severity: 'note', message, fix };
}
