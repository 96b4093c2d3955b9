import { POD, SECRET } from '../../upstream';
import { GARO_POOL, GARO_POOL_LABEL } from '../../upstream/garo';
import { GuardedController } from '../common/guards/controller';
import { IS_FOREGROUND, keepController, keepNamespace, keepParts } from '../common/guards/deletion';
import { literal, message, Policy, titleOf, withLabel } from '../common/guards/policy';

const owns = (pool: string, pod: string): string =>
  `${pod}.metadata.?ownerReferences.orValue([]).exists(owner, owner.uid == ${pool}.metadata.uid)`;

const TARGET = message`${literal(GARO_POOL.plural)} ${'oldObject.metadata.name'} -n ${'oldObject.metadata.namespace'}`;

const NO_BACKGROUND: Policy = {
  id: 'background',
  requests: [{ operations: ['DELETE'], kind: GARO_POOL }],
  params: { kind: POD, selector: withLabel(GARO_POOL_LABEL), namespaces: ['request'] },
  onlyIf: owns('oldObject', 'params'),
  refusals: [
    {
      when: `!(${IS_FOREGROUND})`,
      message: message`pool ${titleOf('oldObject')} has pods, which the operator releases only while the pool exists. Flux
        and plain kubectl do not wait for that. Use "actions-runners delete", or stop it from making pods and delete it in
        the foreground: kubectl patch ${TARGET} --type=merge -p '{"spec":{"podTemplateSpec":{"spec":{"containers":[]}}}}'
        && kubectl delete ${TARGET} --cascade=foreground`,
    },
  ],
};

/** The operator does not notice that a pool is being deleted, and would go on starting runners. */
const NO_LATE_PODS: Policy = {
  id: 'late-pods',
  requests: [{ operations: ['CREATE'], kind: POD }],
  objectSelector: withLabel(GARO_POOL_LABEL),
  params: { kind: GARO_POOL, namespaces: ['request'] },
  onlyIf: 'has(params.metadata.deletionTimestamp)',
  refusals: [
    {
      when: owns('params', 'object'),
      message: message`pool ${titleOf('params')} is being deleted, so it gets no new pod. Wait until it is gone, and
        apply it again.`,
    },
  ],
};

/** The operator asks GitHub between reading a pool and making a pod, and a pool that is being deleted goes meanwhile. */
const NO_ORPHANED_PODS: Policy = {
  id: 'orphaned-pods',
  requests: [{ operations: ['CREATE'], kind: POD }],
  objectSelector: withLabel(GARO_POOL_LABEL),
  params: { kind: GARO_POOL, namespaces: [] },
  poolLabel: GARO_POOL_LABEL,
  refusals: [
    {
      when: `object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == ${literal(GARO_POOL.kind)} && owner.uid != params.metadata.uid)`,
      message: message`the pod is for an earlier pool ${titleOf('params')}, and would hang on its finalizer. The operator
        makes another.`,
    },
  ],
};

const organizationOf = (pool: string): string => `${pool}.spec.organization.lowerAscii()`;
const countsRunnersOf = (pool: string, other: string): string =>
  `(${other}.metadata.name + "-pod-").startsWith(${pool}.metadata.name)`;

/** What `checkGaroOverlap` refuses within one app. */
const NO_OVERLAP: Policy = {
  id: 'twins',
  requests: [{ operations: ['CREATE', 'UPDATE'], kind: GARO_POOL }],
  params: { kind: GARO_POOL, namespaces: ['request', 'known'] },
  onlyIf: `${countsRunnersOf('object', 'params')} || ${countsRunnersOf('params', 'object')}`,
  refusals: [
    {
      when: [
        `${titleOf('object')} != ${titleOf('params')}`,
        `${organizationOf('object')} == ${organizationOf('params')}`,
        `(oldObject == null || ${organizationOf('oldObject')} != ${organizationOf('object')})`,
      ].join(' && '),
      message: message`pool ${titleOf('object')} and pool ${titleOf('params')} start alike in one organization, so one
        would count the other's runners and stop scaling. Choose a name such that neither starts with the other, or delete
        the other pool and wait until it is gone.`,
    },
  ],
};

const POOLS = {
  id: 'pools',
  kind: GARO_POOL,
  parts: [{ kinds: [SECRET], name: 'params.spec.?tokenRef.?name.orValue("")' }],
};

export function garoPolicies(controller: GuardedController): Policy[] {
  return [
    NO_OVERLAP,
    keepController(POOLS, controller),
    NO_LATE_PODS,
    NO_ORPHANED_PODS,
    keepNamespace(POOLS),
    keepParts(POOLS),
    NO_BACKGROUND,
  ];
}
