import { scaleSetGone } from './listener-checks';
import { Survey } from './survey';
import { getOrAdd, groupBy, someOf } from '../../fleet/collections';
import { SCALE_SET } from '../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, target, titlesOf } from '../../fleet/objects';
import { runnerImageOf } from '../../fleet/runner-image';
import { runsOnFor } from '../../fleet/runs-on';
import { isRegistered } from '../../fleet/scale-sets';
import { ownerOf, scopeOf } from '../../fleet/scope';
import { Finding } from '../../rules/finding';
import { runnerVersionOf } from '../../upstream';
import { SCALE_SET_ID_ANNOTATION } from '../../upstream/scale-set';
import { Cluster, Log } from '../client/cluster';
import { showProgress } from '../client/progress';
import { accessOf, Fetch, GitHubAccess } from '../github/access';
import { connectToGitHub, GitHub, GitHubRefusal, Reply } from '../github/client';
import { Answer, groupFault, permissionFault, Registration, versionFault } from '../github/inquiry';
import { connectToScaleSets, ScaleSets } from '../github/scale-sets';

const MOST_REQUESTS = 1000;
const LONGEST_WAIT_SECONDS = 60;

/** One request at a time, and none twice. Pools that get the same answer share a finding. */
export async function checkGitHub(cluster: Cluster, survey: Survey, report: Log): Promise<Finding[]> {
  const fetch = fetcher(cluster, survey);
  const inquirer = new Inquirer(survey, Math.min(cluster.kubectl.patience, LONGEST_WAIT_SECONDS), report);
  const pools = survey.pools.filter((pool) => !isTerminating(pool) && scopeOf(pool));
  const answers: { pool: KubeObject; answer: Answer }[] = [];
  let done = 0;
  const endProgress = showProgress(() => `Asking GitHub about pool ${done + 1} of ${pools.length}`);
  try {
    for (const pool of pools) {
      const own = await accessOf(fetch, pool, survey.fleet.watchersOf(pool)[0]).then(
        (access) => inquirer.ask(access, pool),
        (error: Error) => [unchecked(`GitHub was not asked, since ${error.message}.`)],
      );
      answers.push(...own.map((answer) => ({ pool, answer })));
      done++;
    }
  } finally {
    endProgress();
  }
  return [...groupBy(answers, ({ answer }) => JSON.stringify(answer)).values()].map((group) => {
    const [{ answer }] = group;
    return { ...answer, subject: titlesOf(group.map(({ pool }) => pool)), message: survey.quote(answer.message) };
  });
}

function unchecked(message: string): Answer {
  return { code: 'github-unchecked', severity: 'note', message, fix: "The controller's log has GitHub's answers." };
}

function fetcher(cluster: Cluster, survey: Survey): Fetch {
  const fetched = new Map<string, Promise<KubeObject[]>>();
  return async (wanted) => {
    if (survey.fleet.sees(wanted, wanted.metadata.namespace, wanted.metadata.name)) return survey.fleet.find(wanted);
    return (await getOrAdd(fetched, identityOf(wanted), () => cluster.get([wanted])))[0];
  };
}

function registrationOf(survey: Survey, pool: KubeObject): Registration {
  const [first, second] = ownerOf(pool).split('/');
  const metrics: { repositoryNames?: string[] }[] = survey.autoscalerOf(pool)?.spec.metrics ?? [];
  return {
    ...(first === 'enterprises' ? { enterprise: second } : { organization: first, repository: second }),
    group: runsOnFor(pool).group,
    repositories: metrics.flatMap(({ repositoryNames }) => repositoryNames ?? []),
    runnerVersion: runnerVersionOf(runnerImageOf(survey.fleet, pool)),
    keepsVersion: isA(pool, SCALE_SET),
  };
}

class Inquirer {
  private readonly clients = new Map<string, Promise<GitHub>>();
  /** Routes and credentials that lead nowhere. Each further try would cost a timeout, or prolong a rate limit. */
  private readonly deadEnds = new Map<string, Answer>();
  private readonly services = new Map<string, Promise<ScaleSets>>();
  private requests = 0;

  constructor(
    private readonly survey: Survey,
    private readonly timeout: number,
    private readonly report: Log,
  ) {}

  public async ask(access: GitHubAccess, pool: KubeObject): Promise<Answer[]> {
    const registration = registrationOf(this.survey, pool);
    const [key, route] = [access, { ...access, credentials: undefined }].map((part) => JSON.stringify(part));
    const known = this.deadEnds.get(route) ?? this.deadEnds.get(key);
    if (known) return [known];
    if (this.requests >= MOST_REQUESTS) {
      return [unchecked(`GitHub was not asked, after ${MOST_REQUESTS} requests for other pools. Use --namespace.`)];
    }
    try {
      const github = await getOrAdd(this.clients, key, () => this.connect(access));
      const denial = await permissionFault(github, registration);
      if (denial) return [denial];
      const scaleSets = (): Promise<ScaleSets> => {
        const scope = { ...registration, url: pool.spec.githubConfigUrl };
        return getOrAdd(this.services, `${key} ${scope.url}`, () =>
          connectToScaleSets(github, access, scope, this.timeout),
        );
      };
      return [
        await groupFault(github, registration),
        await versionFault(github, registration),
        isA(pool, SCALE_SET) && isRegistered(pool) ? await this.scaleSetFault(scaleSets(), pool) : undefined,
      ].flatMap((answer) => answer ?? []);
    } catch (error) {
      const refusal = error instanceof GitHubRefusal ? error : undefined;
      const isRejected = refusal?.status === 401 || !!refusal?.isSignIn;
      const answer = failureOf(error as Error, isRejected);
      if (isRejected || refusal?.status === 429) this.deadEnds.set(key, answer);
      else if (!refusal || refusal.status >= 500) this.deadEnds.set(route, answer);
      return [answer];
    }
  }

  private async scaleSetFault(scaleSets: Promise<ScaleSets>, pool: KubeObject): Promise<Answer | undefined> {
    this.requests++;
    let labels: string[] | undefined;
    try {
      labels = await (await scaleSets)(pool.metadata.annotations![SCALE_SET_ID_ANNOTATION]);
    } catch (error) {
      return unchecked(`Its scale set was not looked up: ${(error as Error).message}.`);
    }
    if (!labels) return scaleSetGone(this.survey, pool);
    const held = new Set(labels.map((label) => label.toLowerCase()));
    const absent = runsOnFor(pool).labels.filter((label) => !held.has(label.toLowerCase()));
    if (!absent.length) return undefined;
    return {
      code: 'github-labels',
      severity: 'error',
      message: `Its scale set in GitHub lacks the label ${someOf(absent)}, so jobs that ask for that wait for ever. Labels reach GitHub only when a scale set is created.`,
      fix: 'Delete the pool, and apply it again once it has gone. Running jobs finish, and new ones queue meanwhile. If the labels are still missing, your Enterprise Server does not take them.',
      commands: [this.survey.kubectl.command('delete', ...target(pool))],
    };
  }

  private async connect(access: GitHubAccess): Promise<GitHub> {
    const github = await connectToGitHub({ ...access, timeout: this.timeout, report: this.report });
    const replies = new Map<string, Promise<Reply>>();
    const remembering = (method: string, path: string, allowed?: number[]): Promise<Reply> =>
      getOrAdd(replies, path, () => {
        this.requests++;
        return github(method, path, allowed);
      });
    return Object.assign(remembering, { permissions: github.permissions });
  }
}

function failureOf({ message }: Error, isRejected: boolean): Answer {
  return isRejected
    ? {
        code: 'github-credentials',
        severity: 'error',
        message: `GitHub does not accept the credentials. ${message}`,
        fix: "Replace a token that has expired or is revoked. For an App, check its id and key, that it is installed and not suspended, the installation's id, and this machine's clock.",
      }
    : {
        code: 'github-unreachable',
        severity: 'error',
        message: `GitHub gave this machine no usable answer: ${message}`,
        fix: 'Check the URL, the proxy and the CA. If only the cluster can reach the server or the proxy, run doctor from there.',
      };
}
