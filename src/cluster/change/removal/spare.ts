import { someOf, unique } from '../../../fleet/collections';
import { controllersAmong, watches } from '../../../fleet/controllers';
import { releasedWith } from '../../../fleet/finalizers';
import * as kinds from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, namespacesOf, titlesOf } from '../../../fleet/objects';
import { usedBy } from '../../../fleet/uses';
import { FACTS, Kind } from '../../../upstream';
import { CLEANUP } from '../../../upstream/scale-set';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveObjects, watchedBy } from '../../client/live';

export interface Kept {
  readonly reason: string;
  readonly objects: readonly KubeObject[];
  /** Set if the deletion stays unfinished for this reason: the error with which it then ends. */
  readonly error?: string;
}

const USERS = [...kinds.POOL_KINDS, kinds.RUNNER_REPLICA_SET, kinds.RUNNER, kinds.AUTOSCALER, kinds.DEPLOYMENT];
const USABLE = [kinds.SECRET, kinds.CONFIG_MAP, kinds.SERVICE_ACCOUNT];

/**
 * Those of `candidates` that pools or Deployments outside the manifests need, or may need for all that the user can see.
 * `staying` are manifests that will have been applied by then.
 */
export async function spare(
  cluster: Cluster,
  objects: readonly KubeObject[],
  candidates: readonly KubeObject[],
  staying: readonly KubeObject[],
): Promise<Kept[]> {
  const controllers = controllersAmong(candidates);
  const usable = candidates.filter((object) => isA(object, ...USABLE));
  const namespaces = namespacesOf(usable);
  const { users, hidden } = await usersIn(cluster, namespaces);
  const servedKinds = USERS.filter((kind) => controllers.some(({ family }) => FACTS[family].KINDS.includes(kind)));
  const served = await liveObjects(cluster, servedKinds, watchedBy(controllers));

  const identities = new Set(objects.map(identityOf));
  const outsiders = [
    ...new Map([...users, ...served, ...staying.map(withoutSpareSecret)].map((user) => [identityOf(user), user])),
  ]
    .filter(
      ([identity, user]) =>
        !identities.has(identity) && (kinds.isPool(user) || isA(user, kinds.AUTOSCALER, kinds.DEPLOYMENT)),
    )
    .map(([, user]) => user);
  const present = new Set(candidates.map(identityOf));
  const successors = controllersAmong(staying);
  const isControlled = (pool: KubeObject): boolean =>
    controllers.some((controller) => watches(controller, pool)) && !successors.some((next) => watches(next, pool));
  const blockedBy = outsiders.filter(
    (user) => isControlled(user) || [...usedBy([user], [])].some((identity) => present.has(identity)),
  );
  const used = usedBy(blockedBy, candidates);
  const poolsOwn = new Set(objects.flatMap(releasedWith).map(identityOf));
  const keepsController = blockedBy.some(isControlled);
  const isNeeded = (object: KubeObject): boolean =>
    used.has(identityOf(object)) || (keepsController && !poolsOwn.has(identityOf(object)));

  // A team's Role shows no Deployments, and the namespace of its pools is no place for a controller.
  const poolNamespaces = new Set(objects.filter(kinds.isPool).map(({ metadata }) => metadata.namespace));
  const blind = hidden.filter(({ kind, namespace }) => kind !== kinds.DEPLOYMENT || !poolNamespaces.has(namespace));
  const unseen = new Set(blind.map(({ namespace }) => namespace));
  const isDoubtful = (object: KubeObject): boolean =>
    isA(object, ...USABLE, kinds.ROLE, kinds.ROLE_BINDING) && unseen.has(object.metadata.namespace!);

  const names = titlesOf(blockedBy);
  const right = `you may not list ${unique(blind.map(({ kind }) => kinds.resourceOf(kind))).join(', ')} in namespace ${someOf([...unseen])}`;
  const doubtful = candidates.filter((object) => !isNeeded(object) && isDoubtful(object));
  return [
    {
      reason: staying.length ? `needed by ${names}` : `needed by pools that are not in these manifests: ${names}`,
      objects: candidates.filter(isNeeded),
      error: `kept what ${names} needs; delete those pools, then run this again`,
    },
    {
      reason: `${right}, so others may need them`,
      objects: doubtful,
      error: `kept ${titlesOf(doubtful)}, which others may need: ${right}. Run this again with that right`,
    },
  ];
}

/** A scale set names the Secret of inline credentials for its cleanup, even when it has none. */
function withoutSpareSecret({ metadata, ...body }: KubeObject): KubeObject {
  const { [CLEANUP.githubConfigSecret.annotation]: _secret, ...annotations } = metadata.annotations ?? {};
  return { ...body, metadata: { ...metadata, annotations } };
}

/** Each namespace is asked by itself only for a user who may not list them all. */
async function usersIn(
  cluster: Cluster,
  namespaces: readonly string[],
): Promise<{ users: KubeObject[]; hidden: { kind: Kind; namespace: string }[] }> {
  const hidden: { kind: Kind; namespace: string }[] = [];
  const list = async (kind: Kind, within: readonly string[]): Promise<KubeObject[]> => {
    const found = await unlessForbidden(liveObjects(cluster, [kind], within));
    if (found) return found;
    if (within.length > 1) return (await Promise.all(within.map((namespace) => list(kind, [namespace])))).flat();
    hidden.push({ kind, namespace: within[0] });
    return [];
  };
  const users = (await Promise.all(USERS.map((kind) => list(kind, namespaces)))).flat();
  return { users, hidden: hidden.sort((a, b) => USERS.indexOf(a.kind) - USERS.indexOf(b.kind)) };
}
