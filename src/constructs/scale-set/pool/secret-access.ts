// The container hook needs the right to read every Secret in its runner's namespace.
import { Construct } from 'constructs';
import { hasJobPods } from './names';
import { givenRunner, Pool } from './pool';
import { Path, Report } from '../../../rules/problem';
import { variableIn } from '../../../upstream';
import { REQUIRE_CONTAINER_VARIABLE, requiresJobContainer } from '../../../upstream/scale-set';
import { recordsOf } from '../../common/claims';
import { checkApartFromController } from '../../common/pool-setup';

const ACCEPT = "accept that with the container mode's exposeSecretsToJobs: true";

/** Refuses a pool that would let runners or steps read credentials by mistake. */
export function checkSecretAccess(construct: Construct, pool: Pool, report: Report): void {
  const { controller, namespace, mode, modeOptions, auth } = pool;
  const withSecrets = recordsOf<{ owner: Construct }>(controller, `pools with credentials in ${namespace}`);
  const hasVault = auth._credentials.kind === 'vault';
  if (!hasVault) withSecrets.add({ owner: construct });
  if (!hasJobPods(mode)) return;
  checkApartFromController(namespace, controller, report);

  const setting = modeOptions.exposeSecretsToJobs ? undefined : settingThatWaivesContainers(pool);
  if (!setting) return;
  if (!hasVault) {
    const message = `lets any step read the pool's GitHub credentials, and every other Secret in ${namespace}`;
    const fix = `require a job container, keep the credentials in GitHubAuth.fromAzureKeyVault(…), or ${ACCEPT}`;
    return report(setting, 'exposed-credentials', message, fix);
  }
  // A neighbour may be declared later.
  const toMessage = ({ owner }: { owner: Construct }): string =>
    `any step can read the GitHub credentials of ${owner.node.path}, since jobs need no container; ` +
    `give this pool a namespace of its own, or ${ACCEPT}`;
  construct.node.addValidation({ validate: () => withSecrets.all().slice(0, 1).map(toMessage) });
}

/** The prop that lets a job's steps run in the runner's own pod, if one does. The user's variable wins over the option. */
function settingThatWaivesContainers(pool: Pool): Path | undefined {
  const runner = givenRunner(pool);
  if (variableIn(runner, REQUIRE_CONTAINER_VARIABLE)) {
    return requiresJobContainer(runner) ? undefined : ['env', REQUIRE_CONTAINER_VARIABLE];
  }
  return pool.modeOptions.requireJobContainer === false ? ['containerMode', 'requireJobContainer'] : undefined;
}
