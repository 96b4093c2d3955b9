import { groupBy, someOf, unique } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { Fleet } from '../../../fleet/fleet';
import { CRD, POD, resourceOf } from '../../../fleet/kinds';
import { isA, KubeObject } from '../../../fleet/objects';
import { errorOn } from '../../../rules/change/change';
import { Finding } from '../../../rules/finding';
import { Access, denied } from '../../client/access';
import { Cluster } from '../../client/cluster';
import { definitionOf } from '../manifests';

export const ASK_FOR_RIGHT = 'Ask for that right, or run this as a user who has it.';

/** The rights that a dry run does not prove: for the objects that it cannot try yet, and for the waits. */
export async function accessToApply(
  cluster: Cluster,
  fleet: Fleet,
  manifests: readonly KubeObject[],
  sent: readonly KubeObject[],
  untried: readonly KubeObject[],
): Promise<Access[]> {
  const crds = manifests.filter((object) => isA(object, CRD));
  const wanted: Access[] = controllersAmong(sent.length ? manifests : [])
    .filter(({ family }) => family === 'scale-set')
    .map(({ namespace }) => ({ verb: 'list', kind: POD, namespace }));
  for (const object of untried) {
    const { apiVersion, kind, metadata } = object;
    const { namespace, name } = metadata;
    const plural = definitionOf(object, crds)?.spec.names.plural;
    const type = (await cluster.served(object)) ?? (plural && { apiVersion, kind, plural });
    if (type && fleet.find(object)) wanted.push({ verb: 'patch', kind: type, namespace, name });
    else if (type) wanted.push({ verb: 'get', kind: type, namespace, name }, { verb: 'create', kind: type, namespace });
  }
  return wanted;
}

/** Asks the API server, and gives a finding for each right that the user lacks. */
export async function missingRights(cluster: Cluster, wanted: readonly Access[]): Promise<Finding[]> {
  const groups = groupBy(await denied(cluster, wanted), ({ verb, kind }) => `${verb} ${resourceOf(kind)}`);
  return [...groups].map(([right, group]) => {
    const places = unique(group.map(({ namespace }) => (namespace ? `namespace ${namespace}` : 'the cluster')));
    return errorOn([], 'missing-right', `You may not ${right} in ${someOf(places)}.`, ASK_FOR_RIGHT);
  });
}
