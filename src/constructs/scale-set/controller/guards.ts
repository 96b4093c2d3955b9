import { CONFIG_MAP, SERVICE_ACCOUNT } from '../../../upstream';
import {
  EPHEMERAL_RUNNER,
  EPHEMERAL_RUNNER_SET,
  LISTENER,
  POOL_NAME_LABEL,
  REGISTERED,
  RETIRED,
  SCALE_SET,
  SCALE_SET_ID_ANNOTATION,
  SCOPE_LABELS,
  VERSION_LABEL,
} from '../../../upstream/scale-set';
import { GuardedController } from '../../common/guards/controller';
import { IS_FOREGROUND, keepController, keepNamespace, keepParts, startsJobPods } from '../../common/guards/deletion';
import { literal, message, Policy, Refusal, titleOf } from '../../common/guards/policy';

// Each of these gives CEL about the pool in a variable. They say what `cluster/scale-sets.ts` says in TypeScript.

const annotationOf = (pool: string, key: string, otherwise = '""'): string =>
  `${pool}.metadata.?annotations[?${literal(key)}].orValue(${otherwise})`;
const fieldOf = (pool: string, field: string, otherwise: string): string =>
  `(${pool}.spec.?${field}.orValue("") != "" ? ${pool}.spec.${field} : ${otherwise})`;

const idOf = (pool: string): string => annotationOf(pool, SCALE_SET_ID_ANNOTATION);
const groupOf = (pool: string): string => `${fieldOf(pool, 'runnerGroup', '"default"')}.lowerAscii()`;
const runsOnOf = (pool: string): string =>
  `${fieldOf(pool, 'runnerScaleSetName', annotationOf(pool, REGISTERED.name, `${pool}.metadata.name`))}.lowerAscii()`;
/** The host and the path, for every spelling that GitHub takes for them. */
const scopeOf = (pool: string): string =>
  `${pool}.spec.githubConfigUrl.trim().lowerAscii().replace("//www.github.com", "//github.com").replace(":443/", "/")` +
  '.replace("https://", "").replace("http://", "").findAll("[^/]+")';

const haveSame = (read: (pool: string) => string, one: string, other: string): string =>
  `${read(one)} == ${read(other)}`;
const isUnchanged = (...reads: ((pool: string) => string)[]): string =>
  `(oldObject != null && ${reads.map((read) => haveSame(read, 'object', 'oldObject')).join(' && ')})`;

/** For a runner or a set of runners. */
const poolNameOf = (part: string): string =>
  `${part}.metadata.?labels[?${literal(POOL_NAME_LABEL)}].orValue(${part}.metadata.name)`;

const POOL = titleOf('object');
const WRITES: Policy['requests'] = [{ operations: ['CREATE', 'UPDATE'], kind: SCALE_SET }];
const OWN_RUNS_ON = literal('Give it a runsOn of its own.');

/** Until the controller has caught up with an edit, the other pool holds its old name and group as well. */
const otherClaims = (read: (pool: string) => string, annotation: string): string =>
  `${read('object')} in [${read('params')}, ${annotationOf('params', annotation)}.lowerAscii()]`;

/** The controller notes a scale set's id on a pool, and removes from GitHub only one that it has noted. */
function registersAs(owner: string, id: string): Refusal {
  return {
    when: `${idOf('object')} == ${id} && !${isUnchanged(idOf)} && ${owner} != ${POOL} && ${haveSame(scopeOf, 'object', 'params')}`,
    message: message`pool ${POOL} stays unregistered, since its scale set belongs to pool ${owner}. ${OWN_RUNS_ON}`,
  };
}

/** Twins that exist pass for as long as neither becomes the twin of a third. */
const ONE_POOL_PER_SCALE_SET: Policy = {
  id: 'twins',
  requests: WRITES,
  isEverywhere: true,
  params: { kind: SCALE_SET, namespaces: ['request', 'known'] },
  onlyIf: otherClaims(runsOnOf, REGISTERED.name),
  refusals: [
    {
      when: [
        `${titleOf('params')} != ${POOL}`,
        haveSame(scopeOf, 'object', 'params'),
        otherClaims(groupOf, REGISTERED.group),
        `(params.metadata.?labels[?${literal(VERSION_LABEL)}].orValue("") != ${literal(RETIRED)} || ${idOf('params')} != "")`,
        `!${isUnchanged(scopeOf, groupOf, runsOnOf)}`,
      ].join(' && '),
      message: message`pool ${POOL} would share its scale set with pool ${titleOf('params')}, and deleting either would
        remove it from GitHub for both. ${OWN_RUNS_ON} If you renamed the pool, keep the old name with the prop "name". To
        move the scale set, delete the other pool and wait until it is gone.`,
    },
    // Twins that were created at the same moment, or before this policy was loaded.
    registersAs(titleOf('params'), annotationOf('params', SCALE_SET_ID_ANNOTATION, '"none"')),
  ],
};

const LISTENERS_POOL = 'params.spec.autoscalingRunnerSetNamespace + "/" + params.spec.autoscalingRunnerSetName';

const LISTENERS_ID = 'string(params.spec.runnerScaleSetId)';

/** For a twin of a pool whose namespace the app does not know. Every working pool has a listener beside the controller. */
const ONE_REGISTRATION: Policy = {
  id: 'registration',
  requests: WRITES,
  params: { kind: LISTENER, namespaces: ['controller'] },
  onlyIf: `${idOf('object')} == ${LISTENERS_ID}`,
  refusals: [registersAs(LISTENERS_POOL, LISTENERS_ID)],
};

const [MINIMUM, MAXIMUM] = [
  (pool: string): string => `${pool}.spec.?minRunners.orValue(0)`,
  (pool: string): string => `${pool}.spec.?maxRunners.orValue(2147483647)`,
];

/** Whether the URL ends as the one with which the pool was registered, which the controller notes in labels. */
const hasRegisteredScope = (pool: string): string =>
  `${scopeOf(pool)}.join("/").endsWith("/" + ${literal(SCOPE_LABELS)}` +
  '.map(key, oldObject.metadata.?labels[?key].orValue("").lowerAscii()).filter(part, part != "").join("/"))';

/** An edit from before the guards can be undone. */
const KEEPS_PLACE = [
  `(${isUnchanged(scopeOf)} || ${hasRegisteredScope('object')} && !${hasRegisteredScope('oldObject')})`,
  `${groupOf('object')} in [${groupOf('oldObject')}, ${annotationOf('oldObject', REGISTERED.group)}.lowerAscii()]`,
].join(' && ');

const EDITS: Policy = {
  id: 'edits',
  requests: WRITES,
  refusals: [
    {
      when: `oldObject != null && ${idOf('oldObject')} != "" && !(${KEEPS_PLACE})`,
      message: message`pool ${POOL} is registered, and the controller cannot follow a new github or runnerGroup. Leave the
        pool as it is, add one of another name with the new value, and then delete the old one.`,
    },
    {
      when: `${MINIMUM('object')} > ${MAXIMUM('object')} && !${isUnchanged(MINIMUM, MAXIMUM)}`,
      message: message`pool ${POOL} would have minRunners (${`string(${MINIMUM('object')})`}) above maxRunners
        (${`string(${MAXIMUM('object')})`}), and so no listener. If a schedule set that minimum, lower it first: kubectl patch
        autoscalingrunnerset ${'object.metadata.name'} -n ${'object.metadata.namespace'} --type=merge -p
        '{"spec":{"minRunners":0}}'`,
    },
  ],
};

/** The garbage collector is refused, and the controller then deletes the set itself, in the background. */
const NO_FOREGROUND: Policy = {
  id: 'foreground',
  requests: [{ operations: ['DELETE'], kind: EPHEMERAL_RUNNER_SET }],
  refusals: [
    {
      when: IS_FOREGROUND,
      message: message`deleting in the foreground would delete the busy runners of pool ${'oldObject.metadata.namespace'}/${poolNameOf('oldObject')}.
        Use --cascade=background, with which the controller lets their jobs finish.`,
    },
  ],
};

const POOLS = {
  id: 'pools',
  kind: SCALE_SET,
  // A finalizer holds the pool's other parts, but the controller releases none on a ConfigMap.
  parts: [
    { kinds: [CONFIG_MAP], name: 'params.spec.?githubServerTLS.?certificateFrom.?configMapKeyRef.?name.orValue("")' },
  ],
};

/** In the Kubernetes modes each container action is a new pod, which needs the account that `jobAccountOf` names. */
const BUSY_RUNNERS = {
  id: 'jobs',
  kind: EPHEMERAL_RUNNER,
  onlyIf: `(params.?status.?jobId.hasValue() || params.?status.?jobRequestId.hasValue()) && ${startsJobPods('params.spec.spec')}`,
  pool: `params.metadata.namespace + "/" + ${poolNameOf('params')}`,
  parts: [{ kinds: [SERVICE_ACCOUNT], name: `${poolNameOf('params')}.replace(".", "-") + "-job"` }],
};

export function scaleSetPolicies(controller: GuardedController): Policy[] {
  // Listeners stand in for the pools of namespaces that the app does not know. A controller of one namespace has no
  // such pools, but keeps the policy: left behind, its earlier version would hold the ClusterRole for ever.
  const { watched } = controller;
  const onlyIf = watched.length ? `params.spec.autoscalingRunnerSetNamespace in ${literal(watched)}` : undefined;
  const listeners = { id: 'listeners', kind: LISTENER, pool: LISTENERS_POOL, onlyIf };
  return [
    ...[ONE_POOL_PER_SCALE_SET, ONE_REGISTRATION, EDITS, NO_FOREGROUND],
    keepController(POOLS, controller),
    keepController(listeners, controller, 'controller'),
    ...[keepParts(BUSY_RUNNERS), keepNamespace(POOLS), keepParts(POOLS)],
  ];
}
