import { Survey } from './survey';
import { isIssuedByCertManager } from './webhook-checks';
import { groupBy, unique } from '../../fleet/collections';
import { INSTALL_OPERATOR, isCurrent, isExternalSecret, isSynced, storeOf } from '../../fleet/external-secrets';
import { AUTOSCALER, CERTIFICATE, SECRET } from '../../fleet/kinds';
import { identityOf, isA, KubeObject, target, titleOf, titlesOf } from '../../fleet/objects';
import { EXTERNAL_SECRET_VERSIONS, SEALED_SECRET, secretMadeBy } from '../../fleet/secret-makers';
import { failureOf } from '../../rules/conditions';
import { Finding } from '../../rules/finding';
import { SYNCED_SUFFIX } from '../../upstream';

const [EXTERNAL_SECRET] = EXTERNAL_SECRET_VERSIONS;

/** Whether this library meant a Secret to come from a secret manager, and the cluster serves no ExternalSecrets. */
export function awaitsSecretsOperator({ snapshot }: Survey, secret: KubeObject): boolean {
  return isA(secret, SECRET) && secret.metadata.name.endsWith(SYNCED_SUFFIX) && !snapshot.serves(EXTERNAL_SECRET);
}

/** The Secrets that the fleet needs and that the External Secrets Operator is to keep. */
export function* checkExternalSecrets(survey: Survey): Generator<Finding> {
  const { fleet } = survey;
  const asked = new Set([...survey.pools, ...survey.workloads, ...survey.inScope(AUTOSCALER)]);
  const needs = fleet.needs.filter(({ neededBy }) => asked.has(neededBy));
  const needed = [...groupBy(needs, (need) => identityOf(need.needed)).values()].map(([need]) => need.needed);
  const awaited = needed.filter((secret) => awaitsSecretsOperator(survey, secret));
  if (awaited.length) {
    yield {
      code: 'secrets-operator-missing',
      severity: 'error',
      subject: titlesOf(awaited),
      message: 'It is to come from a secret manager, but the cluster serves no ExternalSecrets.',
      fix: `${INSTALL_OPERATOR} Then apply again.`,
    };
  }

  const reported = new Set<KubeObject>();
  for (const secret of needed) {
    const source = fleet.makerOf(secret);
    if (!source || !isExternalSecret(source)) continue;
    const named = storeOf(source);
    // A missing store has a finding of its own.
    if (named && fleet.lacks(named)) continue;
    const store = named && fleet.find(named);
    const failure = failureOf(source);
    if (store && failureOf(store) && !isCurrent(source)) {
      if (reported.has(store)) continue;
      reported.add(store);
      yield {
        code: 'store-not-ready',
        severity: 'error',
        subject: titleOf(store),
        message: `It is not ready (${failureOf(store)}), and ${titleOf(source)} needs it.`,
        fix: 'Mend its access to the secret manager.',
        commands: [survey.kubectl.command('describe', ...target(store))],
      };
    } else if (isCurrent(source) && fleet.lacks(secret)) {
      // Any change to an ExternalSecret's annotations makes the operator sync it at once.
      const nudge = `force-sync=${source.metadata.resourceVersion}`;
      yield {
        code: 'synced-secret-deleted',
        severity: 'error',
        subject: titleOf(secret),
        message: `${titleOf(source)} had synced it, but it has been deleted. The operator may not make it again before its next refresh.`,
        fix: 'Have it synced now:',
        commands: [survey.kubectl.command('annotate', ...target(source), '--overwrite', nudge)],
      };
    } else if (failure || fleet.lacks(secret)) {
      yield {
        code: failure ? 'sync-failed' : 'sync-pending',
        severity: 'error',
        subject: titleOf(source),
        message: failure ? `It failed to sync (${failure}).` : `It has not made ${titleOf(secret)}.`,
        fix: failure
          ? 'Check the key and its fields in the secret manager. The events have the detail:'
          : 'Check that the External Secrets Operator runs, and watches this namespace.',
        commands: [survey.kubectl.command('describe', ...target(source))],
      };
    }
  }
}

/** The rules on a fleet count a Secret as present once its maker is. This names those that were never made. */
export function* checkUnmadeSecrets(survey: Survey): Generator<Finding> {
  const { fleet } = survey;
  for (const maker of survey.inScope(CERTIFICATE, SEALED_SECRET)) {
    const secret = secretMadeBy(maker);
    if (!fleet.lacks(secret) || isIssuedByCertManager(survey, secret)) continue;
    const users = fleet.needs.filter(({ needed }) => identityOf(needed) === identityOf(secret));
    if (!users.length) continue;
    yield {
      code: 'secret-missing',
      severity: 'error',
      subject: titleOf(secret),
      message: `${titleOf(maker)} has not made it, and it is needed by ${titlesOf(unique(users.map(({ neededBy }) => neededBy)))}.`,
      fix: `Check that the controller for ${maker.kind}s runs. The events have the detail:`,
      commands: [survey.kubectl.command('describe', ...target(maker))],
    };
  }
}

/** A Secret that the operator wrote for an ExternalSecret which is gone. */
export function isLeftBehind({ fleet }: Survey, secret: KubeObject): boolean {
  return isSynced(secret) && fleet.sees(EXTERNAL_SECRET, secret.metadata.namespace) && !fleet.makerOf(secret);
}
