import { POD, ROLE, ROLE_BINDING, SECRET, SERVICE_ACCOUNT } from '../../upstream';
import * as legacy from '../../upstream/legacy';
import { GuardedController } from '../common/guards/controller';
import { Holder, keepController, keepNamespace, keepParts, startsJobPods } from '../common/guards/deletion';
import { literal, Policy, withLabel } from '../common/guards/policy';

const poolInLabel = (key: string): string => `params.metadata.?labels[?${literal(key)}]`;

/** A legacy pool has no finalizer, so it goes at once, and its pods stay until their jobs have ended. */
const PODS = {
  id: 'pods',
  kind: POD,
  selector: withLabel(legacy.RUNNER_POD_LABEL),
  onlyIf: `${literal(legacy.RUNNER_POD_FINALIZER)} in params.metadata.?finalizers.orValue([])`,
  pool:
    `params.metadata.namespace + "/" + ${poolInLabel(legacy.NAME_LABEL.RunnerDeployment)}` +
    `.or(${poolInLabel(legacy.NAME_LABEL.RunnerSet)}).orValue(params.metadata.name)`,
  parts: [
    {
      kinds: [SECRET],
      name: `params.metadata.?annotations[?${literal(legacy.POD_CREDENTIALS_ANNOTATION)}].orValue("")`,
    },
    // In Kubernetes mode the runner starts each step through the API server. Its role has its account's name.
    {
      kinds: [SERVICE_ACCOUNT, ROLE, ROLE_BINDING],
      name: `(${startsJobPods('params.spec')} ? params.spec.?serviceAccountName.orValue("") : "")`,
    },
  ],
};

const HOLDERS: Holder[] = [...legacy.POOL_KINDS.map((kind) => ({ id: kind.plural, kind })), PODS];

export function legacyPolicies(controller: GuardedController): Policy[] {
  return [
    ...HOLDERS.map((holder) => keepController(holder, controller)),
    ...HOLDERS.map(keepNamespace),
    keepParts(PODS),
  ];
}
