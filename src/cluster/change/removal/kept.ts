import { someOf, unique } from '../../../fleet/collections';
import { Fleet } from '../../../fleet/fleet';
import * as kinds from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, titlesOf } from '../../../fleet/objects';
import { partsOf } from '../../../fleet/parts';
import { SECRET_MAKERS } from '../../../fleet/secret-makers';
import { reliedOn } from '../../../fleet/uses';
import { Kind } from '../../../upstream';
import { CLEANUP } from '../../../upstream/scale-set';

/** Objects that a removal leaves alone. */
export interface Kept {
  readonly reason: string;
  readonly objects: readonly KubeObject[];
  /** Set if `delete` stays unfinished for this reason: the error with which it then ends. */
  readonly error?: string;
}

export const USERS = [...kinds.POOL_KINDS, kinds.RUNNER_REPLICA_SET, kinds.RUNNER, kinds.AUTOSCALER, kinds.DEPLOYMENT];
const USABLE = [kinds.SECRET, kinds.CONFIG_MAP, kinds.SERVICE_ACCOUNT, kinds.CLAIM, kinds.ROLE, kinds.ROLE_BINDING];

/**
 * Those of `leaving` that the rest of the fleet relies on, or may rely on for all that the user can see. `fleet` is as
 * it will be once the manifests are applied.
 */
export function keptAmong(fleet: Fleet, leaving: readonly KubeObject[]): Kept[] {
  const candidates = leaving.filter((object) => !kinds.familyOf(object));
  if (!candidates.length) return [];
  const isLeaving = new Set(leaving.map(identityOf));
  const users = [...fleet.pools, ...fleet.all(kinds.AUTOSCALER, kinds.DEPLOYMENT, kinds.STATEFUL_SET)]
    .filter((user) => !isLeaving.has(identityOf(user)) && !isOfRunnerSet(user))
    .map(withoutUnusedSecret);
  const needed = reliedOn(fleet.after(users), users, candidates);

  const losesController = (user: KubeObject): boolean => {
    const watchers = fleet.watchersOf(user);
    return watchers.length > 0 && watchers.every(({ deployment }) => isLeaving.has(identityOf(deployment)));
  };
  // Nothing tells a controller's objects from the rest of its folder, so all stay but the parts of pools.
  const served = users.filter(losesController);
  const parts = served.length ? [...partsOf([...fleet.pools, ...candidates]).values()].flat() : [];
  const isPart = new Set(parts.map(identityOf));
  const isNeeded = (object: KubeObject): boolean =>
    needed.has(identityOf(object)) || (served.length > 0 && !isPart.has(identityOf(object)));

  // A team's Role shows no Deployments, and the namespace of its pools is no place for a controller.
  const hasPools = new Set([...fleet.pools, ...leaving.filter(kinds.isPool)].map(({ metadata }) => metadata.namespace));
  const hiddenIn = ({ metadata: { namespace } }: KubeObject): Kind[] =>
    USERS.filter((kind) => !fleet.sees(kind, namespace) && (kind !== kinds.DEPLOYMENT || !hasPools.has(namespace)));
  const isUsable = (object: KubeObject): boolean =>
    isA(object, ...USABLE, ...SECRET_MAKERS) || !object.metadata.namespace;
  const doubtful = candidates.filter((object) => !isNeeded(object) && isUsable(object) && hiddenIn(object).length);

  const names = titlesOf(unique([...needed.values(), ...served]));
  const hidden = unique(doubtful.flatMap(hiddenIn)).map(kinds.resourceOf);
  const places = doubtful.every(({ metadata }) => metadata.namespace)
    ? `namespace ${someOf(namespacesOf(doubtful))}`
    : 'all namespaces';
  const right = `you may not list ${hidden.join(', ')} in ${places}`;
  return [
    {
      reason: `needed by ${names}`,
      objects: candidates.filter(isNeeded),
      error: `kept what ${names} needs; delete those pools, then run this again`,
    },
    {
      reason: `${right}, so others may need them`,
      objects: doubtful,
      error: `kept ${titlesOf(doubtful)}, which others may need: ${right}. Run this again with that right`,
    },
  ].filter(({ objects }) => objects.length);
}

/** A RunnerSet speaks for its StatefulSets, which follow it when it changes or goes. */
function isOfRunnerSet({ metadata }: KubeObject): boolean {
  return metadata.ownerReferences?.some(({ kind }) => kind === kinds.RUNNER_SET.kind) ?? false;
}

/** A scale set names the Secret of inline credentials for its cleanup, even when it has none. */
function withoutUnusedSecret({ metadata, ...body }: KubeObject): KubeObject {
  const { [CLEANUP.githubConfigSecret.annotation]: _secret, ...annotations } = metadata.annotations ?? {};
  return { ...body, metadata: { ...metadata, annotations } };
}
