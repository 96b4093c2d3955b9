import { isLeftBehind } from './external-secret-checks';
import { Survey } from './survey';
import * as kinds from '../../fleet/kinds';
import { identityOf, KubeObject, reference, target, titleOf } from '../../fleet/objects';
import { isFromLibrary } from '../../fleet/owners';
import { Finding } from '../../rules/finding';
import { POD_CREDENTIALS_ANNOTATION } from '../../upstream/legacy';

/** A legacy pool's inline credentials and synced ones are exempt from pruning, so nothing else would tell that they are still there. */
export function* checkKeptSecrets(survey: Survey): Generator<Finding> {
  const ofPods = survey.fleet.all(kinds.POD).flatMap(({ metadata: { annotations, namespace } }) => {
    const name = annotations?.[POD_CREDENTIALS_ANNOTATION];
    return name ? reference(kinds.SECRET, name, namespace) : [];
  });
  const used = new Set([...survey.fleet.needs.map(({ needed }) => needed), ...ofPods].map(identityOf));
  for (const secret of survey.inScope(kinds.SECRET).filter((one) => isKept(survey, one))) {
    const { namespace } = secret.metadata;
    const seesUsers = [...kinds.POOL_KINDS, kinds.POD].every((kind) => survey.fleet.sees(kind, namespace));
    if (!seesUsers || used.has(identityOf(secret))) continue;
    yield {
      code: 'secret-unused',
      severity: 'error',
      subject: titleOf(secret),
      message: "It holds a pool's credentials and is never pruned, but no pool or runner uses it.",
      fix: 'Delete it, and revoke the credentials if nothing else has them:',
      commands: [survey.kubectl.command('delete', ...target(secret))],
    };
  }
}

function isKept(survey: Survey, secret: KubeObject): boolean {
  const { name, annotations } = secret.metadata;
  return (
    (name.endsWith('-github') || isLeftBehind(survey, secret)) &&
    isFromLibrary(secret) &&
    annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled'
  );
}
