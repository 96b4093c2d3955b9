import { Verdict } from './verdict';
import { controllersAmong } from '../../../fleet/controllers';
import { CRD, POD } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject } from '../../../fleet/objects';
import { Access, accessTo, missingRights } from '../../client/access';
import { Cluster } from '../../client/cluster';
import { definitionOf } from '../manifests';
import { Ownership } from '../ownership';

/** The rights that a dry run does not prove: for the objects that it cannot judge yet, and for the waits. */
export async function checkRights(
  cluster: Cluster,
  objects: readonly KubeObject[],
  rehearsed: readonly KubeObject[],
  ownership: readonly Ownership[],
  verdict: Verdict,
): Promise<void> {
  const crds = objects.filter((object) => isA(object, CRD));
  const [proven, existing] = [new Set(rehearsed), new Set(ownership.map(({ live }) => identityOf(live)))];
  const wanted: Access[] = controllersAmong(objects)
    .filter(({ family }) => family === 'scale-set')
    .map(({ namespace }) => ({ verb: 'list', kind: POD, namespace }));
  for (const object of objects.filter((candidate) => !proven.has(candidate))) {
    const { apiVersion, kind, metadata } = object;
    const plural = definitionOf(object, crds)?.spec.names.plural;
    if (existing.has(identityOf(object))) {
      wanted.push(...(await accessTo(cluster, 'patch', [object])));
      continue;
    }
    const type = (await cluster.served(object)) ?? (plural && { apiVersion, kind, plural });
    if (!type) continue;
    const { namespace, name } = metadata;
    wanted.push({ verb: 'get', kind: type, namespace, name }, { verb: 'create', kind: type, namespace });
  }
  verdict.problems.push(...(await missingRights(cluster, wanted)));
}
