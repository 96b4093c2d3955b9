import { comesFromSecretManager } from './external-secret-checks';
import { ClusterFinding } from './finding';
import { Survey } from './survey';
import { isIssuedByCertManager } from './webhook-checks';
import { groupBy, someOf, unique } from '../../fleet/collections';
import { valuesOf } from '../../fleet/credentials';
import { GARO_POOL, SECRET } from '../../fleet/kinds';
import { creationArguments, Need } from '../../fleet/needs';
import { identityOf, isA, KubeObject, target, titleOf } from '../../fleet/objects';
import { APP_KEY, APP_KEYS, TOKEN_KEY } from '../../upstream';
import { VARIABLES } from '../../upstream/garo';

/** Secrets, ConfigMaps and ServiceAccounts. Each is reported once, however many pools use it. */
export function* checkNeeds(survey: Survey): Generator<ClusterFinding> {
  for (const needs of groupBy(survey.needs, ({ needed }) => identityOf(needed)).values()) {
    const { needed } = needs[0];
    const found = survey.find(needed);
    const users = someOf(unique(needs.map(({ neededBy }) => titleOf(neededBy))));
    const prefix = isA(needed, SECRET) ? 'secret' : 'reference';

    if (survey.lacks(needed) && !isIssuedByCertManager(survey, needed) && !comesFromSecretManager(survey, needed)) {
      const merged = { ...needs[0], keys: unique(needs.flatMap(({ keys }) => keys)) };
      yield {
        code: `${prefix}-missing`,
        subject: titleOf(needed),
        cause: `It does not exist, and is needed by ${users}.`,
        fix: `Correct the name, or create it in that namespace${sourceOf(merged, needs)}`,
        commands: [survey.kubectl.command(...creationArguments(merged))],
      };
    } else if (found) {
      const [need, fault] = firstFault(needs, found) ?? [];
      if (!need) continue;
      yield {
        code: `${prefix}-malformed`,
        subject: titleOf(needed),
        cause: `It is of no use to ${users}: ${fault}.`,
        ...repair(survey, need, found),
      };
    }
  }
}

function firstFault(needs: Need[], found: KubeObject): [Need, string] | undefined {
  const values = valuesOf(found);
  // Parsing a key is slow enough to matter when hundreds of pools share it.
  const keyOf = ({ neededBy, keys, isCredential }: Need): string => `${neededBy.kind} ${keys} ${isCredential}`;
  for (const [need] of groupBy(needs, keyOf).values()) {
    const fault = need.fault(values);
    if (fault) return [need, fault];
  }
  return undefined;
}

/** A garo pool reads only a token, even from a key that has ARC's name. */
function takesApp({ keys, neededBy }: Need): boolean {
  return keys.includes(TOKEN_KEY) && !isA(neededBy, GARO_POOL);
}

function sourceOf({ keys }: Need, needs: Need[]): string {
  if (!keys.length) return '.';
  const files = ', with each value in a file named after its key';
  if (needs.some(({ neededBy, isCredential }) => isCredential && isA(neededBy, GARO_POOL))) {
    return `${files}. With a GitHub App on the operator, a garo pool needs no token Secret: leave out its auth.`;
  }
  const app = ` (for a GitHub App, use ${APP_KEY.appId}, ${APP_KEY.installationId} and ${APP_KEY.privateKey} instead)`;
  return `${files}${needs.some(takesApp) ? app : ''}.`;
}

function repair(survey: Survey, need: Need, found: KubeObject): Pick<ClusterFinding, 'fix' | 'commands'> {
  const { kubectl } = survey;
  // A token and an App exclude each other, so repairing one means dropping the other.
  const stored = Object.keys(valuesOf(found));
  const isArc = takesApp(need);
  const usesApp = isArc && !stored.includes(TOKEN_KEY) && stored.some((key) => APP_KEYS.includes(key));
  const keys = usesApp ? APP_KEYS : need.keys;
  const dropped = isArc && !usesApp ? stored.filter((key) => APP_KEYS.includes(key)) : [];
  const patch = ['patch', ...target(found), '--type=merge'];
  const create = kubectl.command(...creationArguments({ ...need, keys }), '--dry-run=client', '-o', 'json');
  const removal = JSON.stringify({ data: Object.fromEntries(dropped.map((key) => [key, null])) });
  return {
    fix: `Store the right values, each from a file named after its key. Other keys are kept${dropped.length ? ", except the App's" : ''}.`,
    commands: [
      `${create} | ${kubectl.command(...patch, '--patch-file=/dev/stdin')}`,
      ...(dropped.length ? [kubectl.command(...patch, '-p', removal)] : []),
    ],
  };
}

/** A garo pool without a token relies on the operator's GitHub App. */
export function* checkGaroCredentials(survey: Survey): Generator<ClusterFinding> {
  for (const pool of survey.all(GARO_POOL).filter(({ spec }) => !spec?.tokenRef?.name)) {
    const [operator] = survey.watchersOf(pool);
    const { env = [], envFrom = [] } = operator?.container ?? {};
    if (!operator || envFrom.length || env.some(({ name }) => name === VARIABLES.privateKey)) continue;
    yield {
      code: 'no-credentials',
      subject: titleOf(pool),
      cause: `It has no tokenRef, and ${titleOf(operator.deployment)} has no GitHub App.`,
      fix: 'Give the pool a token, or the operator an App.',
    };
  }
}
