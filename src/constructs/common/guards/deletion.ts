import { GuardedController } from './controller';
import { literal, message, Policy, Requests, titleOf } from './policy';
import * as k8s from '../../../k8s';
import * as upstream from '../../../upstream';
import { Kind } from '../../../upstream';
import { HOOK_VARIABLE } from '../../../upstream/scale-set';
import { MANAGED_BY } from '../emitter';

// The policies that keep what a pool needs for as long as it exists.

/** A kind whose objects show that a pool still exists: the pool itself, or what outlasts it. Its texts are CEL. */
export interface Holder {
  /** Part of the policies' names. */
  readonly id: string;
  readonly kind: Kind;
  readonly selector?: k8s.LabelSelector;
  /** Which of them count. */
  readonly onlyIf?: string;
  /** `namespace/name` of the pool, where that is not the object itself. */
  readonly pool?: string;
  /** The names of the pool's own objects without which it cannot leave GitHub or end its jobs. */
  readonly parts?: { readonly kinds: Kind[]; readonly name: string }[];
}

/** CEL that tells whether a field manager whose name starts so has written the object that is being deleted. */
function isManagedBy(manager: string): string {
  return `oldObject.metadata.?managedFields.orValue([]).exists(entry, entry.manager.startsWith(${literal(manager)}))`;
}

/** Pulumi changes a Secret or a ConfigMap by deleting it and creating it again. */
const IS_PULUMIS = isManagedBy('pulumi-');
/** Argo CD prunes a part before it updates the pool that names it, and would never get past a refusal. */
const IS_ARGOS = isManagedBy('argocd-');

const WAIT = `Wait until the pool is gone before you repeat "kubectl delete -f", which deletes these guards too.`;

const deleting = (kind: Kind, names?: string[]): Requests => ({ operations: ['DELETE'], kind, names });
const poolOf = (holder: Holder): string => holder.pool ?? titleOf('params');
const isKind = ({ plural }: Kind): string => `request.resource.resource == ${literal(plural)}`;

/** Deleting a namespace takes the credentials and the rights that the controller needs to delete its pools. */
export function keepNamespace(holder: Holder): Policy {
  const says = message`the namespace holds pool ${poolOf(holder)}, which could never finish deleting without it.
    Delete the pool first. ${literal(WAIT)}`;
  return {
    id: `namespace-of-${holder.id}`,
    requests: [deleting(upstream.NAMESPACE)],
    params: { ...holder, namespaces: ['request'] },
    refusals: [{ when: holder.onlyIf ?? 'true', message: says }],
  };
}

/** It holds only what this library made. Pulumi and Argo CD need no such guard, since they delete the pool first. */
export function keepParts(holder: Holder & Required<Pick<Holder, 'parts'>>): Policy {
  const named = holder.parts.map(
    ({ kinds, name }) =>
      `request.resource.resource in ${literal(kinds.map(({ plural }) => plural))} && oldObject.metadata.name == ${name}`,
  );
  const says = message`pool ${poolOf(holder)} needs this to end its jobs and leave GitHub. Delete the pool first, or
    apply it without this and let its jobs end. ${literal(WAIT)}`;
  return {
    id: `parts-of-${holder.id}`,
    requests: holder.parts.flatMap(({ kinds }) => kinds.map((kind) => deleting(kind))),
    objectSelector: { matchLabels: MANAGED_BY },
    params: { ...holder, namespaces: ['request'] },
    onlyIf: named.join(' || '),
    refusals: [{ when: `${holder.onlyIf ?? 'true'} && !${IS_PULUMIS} && !${IS_ARGOS}`, message: says }],
  };
}

const HELD_KINDS = [
  ...[upstream.DEPLOYMENT, upstream.SERVICE_ACCOUNT, upstream.SECRET, upstream.SERVICE],
  ...[upstream.ROLE, upstream.ROLE_BINDING, upstream.CLUSTER_ROLE, upstream.CLUSTER_ROLE_BINDING],
];

/** The objects are listed by name, so that the policy's next version lets go of one that the app has dropped. */
export function keepController(
  holder: Holder,
  controller: GuardedController,
  where: 'known' | 'controller' = 'known',
): Policy {
  const { KINDS, GROUP } = upstream.FACTS[controller.family];
  const held = [
    { kind: upstream.NAMESPACE, name: controller.namespace, namespace: '' },
    ...KINDS.map(({ plural }) => ({ kind: upstream.CRD, name: `${plural}.${GROUP}`, namespace: '' })),
    ...HELD_KINDS.flatMap((kind) =>
      controller.needs
        .filter((object) => object.kind === kind.kind)
        .map(({ name, metadata }) => ({
          kind,
          name,
          namespace: kind.namespaced ? metadata.namespace : '',
        })),
    ),
  ];
  const namesOf = (kind: Kind): string[] => [...new Set(held.flatMap((one) => (one.kind === kind ? one.name : [])))];
  const paths = held.map(({ kind, namespace, name }) => `${kind.plural}/${namespace}/${name}`);
  const path = `request.resource.resource + "/" + oldObject.metadata.?namespace.orValue("") + "/" + oldObject.metadata.name`;
  const says = message`pool ${poolOf(holder)} needs its controller to end its jobs and leave GitHub, and the controller
    needs this. Delete the pool first. ${literal(WAIT)} If it never goes, run "actions-runners doctor". To reinstall or
    rename the controller while its pools stay, delete this policy first.`;
  return {
    id: `controller-of-${holder.id}`,
    requests: [...new Set(held.map(({ kind }) => kind))].map((kind) => deleting(kind, namesOf(kind))),
    isEverywhere: true,
    params: { ...holder, namespaces: [where] },
    onlyIf: `${path} in ${literal(paths)}`,
    refusals: [{ when: `${holder.onlyIf ?? 'true'} && !(${isKind(upstream.SECRET)} && ${IS_PULUMIS})`, message: says }],
  };
}

/** CEL that tells whether a deletion keeps the object until those that it owns are gone. */
export const IS_FOREGROUND = 'request.options.?propagationPolicy.orValue("") == "Foreground"';

/** CEL that tells whether a runner with this pod spec starts its jobs as pods, through the API server. */
export function startsJobPods(podSpec: string): string {
  return `${podSpec}.containers.exists(one, one.?env.orValue([]).exists(entry, entry.name == ${literal(HOOK_VARIABLE)}))`;
}
