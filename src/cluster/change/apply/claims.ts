import { Verdict } from './verdict';
import { CRD, NAMESPACE } from '../../../fleet/kinds';
import { isA, isTerminating, KubeObject, Labels } from '../../../fleet/objects';
import { FIELD_MANAGER, appliersOf, lastAppliedOf, writersOfLabel } from '../../../fleet/owners';
import { describeOwner, Ownership } from '../ownership';

/** Refuses to overwrite what is someone else's. Others may use a Namespace too, so each label has its owner there. */
export function checkOwners(ownership: readonly Ownership[], adopt: boolean, verdict: Verdict): void {
  const refuse = (fact: string, way: string): void => {
    if (adopt) verdict.warnings.push(`${fact}; --adopt takes it over.`);
    else verdict.problems.push(`${fact}. ${way}, or take it over with --adopt.`);
  };
  const ours = ownership.filter(({ standing, live }) => standing === 'ours' && !isA(live, NAMESPACE, CRD));
  const ourWriters = new Set([FIELD_MANAGER, ...ours.flatMap(({ live }) => appliersOf(live))]);
  for (const found of ownership) {
    const { wanted, live, standing } = found;
    if (!isA(live, NAMESPACE)) {
      if (standing === 'foreign') refuse(describeOwner(found), 'Give yours another name');
      continue;
    }
    for (const [key, value] of Object.entries(live.metadata.labels ?? {})) {
      if ((wanted.metadata.labels?.[key] ?? value) === value) continue;
      const writers = writersOfLabel(live, key);
      const isOurs = standing !== 'foreign' && (!ours.length || writers.some((writer) => ourWriters.has(writer)));
      const owner = found.owner ?? `someone else (written by ${writers.join(', ')})`;
      if (!isOurs) refuse(describeOwner({ ...found, owner }), `Keep its label ${key}=${value}`);
    }
  }
}

/**
 * kubectl removes what the last apply had and this one lacks, even if that apply was another team's. So a live Namespace
 * is applied with what it has, and left out if the manifest adds nothing.
 */
export function keepingNamespaces(objects: readonly KubeObject[], ownership: readonly Ownership[]): KubeObject[] {
  const namespaces = new Map(
    ownership.filter(({ live }) => isA(live, NAMESPACE)).map((found) => [found.wanted, found]),
  );
  return objects.flatMap((wanted) => {
    const found = namespaces.get(wanted);
    if (!found || isTerminating(found.live)) return wanted;
    const [live, applied] = [found.live.metadata, lastAppliedOf(found.live)?.metadata];
    const labels = { ...pick(live.labels, applied?.labels), ...wanted.metadata.labels };
    const annotations = {
      ...pick(live.annotations, applied?.annotations),
      ...wanted.metadata.annotations,
      ...(found.standing === 'foreign' && pick(live.annotations, wanted.metadata.annotations)),
    };
    const adds = (entries: Labels, present: Labels = {}): boolean =>
      Object.entries(entries).some(([key, value]) => present[key] !== value);
    if (!adds(labels, live.labels) && !adds(annotations, live.annotations)) return [];
    return { ...wanted, metadata: { ...wanted.metadata, labels, annotations } };
  });
}

function pick(entries: Labels = {}, keys?: Labels): Labels {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => keys && Object.hasOwn(keys, key)));
}
