import { ClusterFinding } from './finding';
import { Survey } from './survey';
import { groupBy } from '../../fleet/collections';
import { failureOf, INSTALL_OPERATOR, isSynced, storeOf } from '../../fleet/external-secrets';
import { SECRET } from '../../fleet/kinds';
import { identityOf, isA, KubeObject, target, titleOf, titlesOf } from '../../fleet/objects';
import { SYNCED_SUFFIX } from '../../upstream';

/** Whether a missing Secret is explained here, so that nobody is told to create it by hand. */
export function comesFromSecretManager({ secretSources }: Survey, secret: KubeObject): boolean {
  const isOurs = isA(secret, SECRET) && secret.metadata.name.endsWith(SYNCED_SUFFIX);
  return secretSources.byTarget?.has(identityOf(secret)) || (isOurs && !secretSources.hasOperator);
}

/** The Secrets that the fleet needs and that the External Secrets Operator is to keep. */
export function* checkExternalSecrets(survey: Survey): Generator<ClusterFinding> {
  const { byTarget, stores, hasOperator } = survey.secretSources;
  const needed = [...groupBy(survey.needs, (need) => identityOf(need.needed)).values()].map(([need]) => need.needed);
  const synced = needed.filter((secret) => comesFromSecretManager(survey, secret));
  if (!hasOperator && synced.length) {
    yield {
      code: 'secrets-operator-missing',
      subject: titlesOf(synced),
      cause: 'It is to come from a secret manager, but the cluster serves no ExternalSecrets.',
      fix: `${INSTALL_OPERATOR} Then apply again.`,
    };
  }

  const reported = new Set<string>();
  for (const secret of synced) {
    const source = byTarget?.get(identityOf(secret));
    if (!source) continue;
    const store = storeOf(source);
    const identity = store ? identityOf(store) : '';
    const live = stores.get(identity);
    const failure = failureOf(source);
    if (store && stores.has(identity) && (!live || failureOf(live))) {
      if (reported.has(identity)) continue;
      reported.add(identity);
      yield {
        code: live ? 'store-not-ready' : 'store-missing',
        subject: titleOf(store),
        cause: `It ${live ? `is not ready (${failureOf(live)})` : 'does not exist'}, and ${titleOf(source)} needs it.`,
        fix: live ? 'Mend its access to the secret manager.' : 'Create it, or correct store and storeKind.',
        commands: live && [survey.kubectl.command('describe', ...target(store))],
      };
    } else if (failure || survey.lacks(secret)) {
      yield {
        code: failure ? 'sync-failed' : 'sync-pending',
        subject: titleOf(source),
        cause: failure ? `It failed to sync (${failure}).` : `It has not made ${titleOf(secret)}.`,
        fix: failure
          ? 'Check the key and its fields in the secret manager. The events have the detail:'
          : 'Check that the External Secrets Operator runs, and watches this namespace.',
        commands: [survey.kubectl.command('describe', ...target(source))],
      };
    }
  }
}

/** A Secret that the operator wrote for an ExternalSecret which is gone. */
export function isLeftBehind({ secretSources: { byTarget } }: Survey, secret: KubeObject): boolean {
  return isSynced(secret) && byTarget?.has(identityOf(secret)) === false;
}
