import { Cluster } from './cluster';
import { groupBy } from '../../fleet/collections';
import { resourceOf } from '../../fleet/kinds';
import { groupOf, KubeObject } from '../../fleet/objects';
import { Kind } from '../../upstream';

/** A request that a command will make. Without a namespace it is for the whole cluster. */
export interface Access {
  readonly verb: string;
  readonly kind: Kind;
  readonly namespace?: string;
  readonly name?: string;
}

/** `verb` on each of these objects whose kind is served. */
export async function accessTo(cluster: Cluster, verb: string, objects: readonly KubeObject[]): Promise<Access[]> {
  const served = await Promise.all(objects.map((object) => cluster.served(object)));
  return objects.flatMap(({ metadata: { namespace, name } }, index) => {
    const kind = served[index];
    return kind ? { verb, kind, namespace, name } : [];
  });
}

/** Asks the API server, and gives the requests that it would deny the user. */
export async function denied(cluster: Cluster, wanted: readonly Access[]): Promise<Access[]> {
  // Most users have a right for every name, so a large fleet takes few questions.
  const keyOf = ({ verb, kind, namespace }: Access): string => `${verb} ${resourceOf(kind)} ${namespace}`;
  const groups = [...groupBy(wanted, keyOf).values()];
  const forAnyName = groups.map(([first]) => ({ ...first, name: undefined }));
  const isAllowed = await review(cluster, forAnyName);
  const doubtful = groups.filter((_, index) => !isAllowed[index]).flat();
  const isAllowedByName = await review(cluster, doubtful);
  return doubtful.filter((_, index) => !isAllowedByName[index]);
}

async function review(cluster: Cluster, requests: readonly Access[]): Promise<boolean[]> {
  const specs = requests.map(({ verb, kind, namespace, name }) => ({
    resourceAttributes: { verb, group: groupOf(kind), resource: kind.plural, namespace, name },
  }));
  return (await cluster.review('SelfSubjectAccessReview', specs)).map((answer) => answer === 'true');
}
