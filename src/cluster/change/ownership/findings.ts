import { ownedElsewhere, Ownership } from '.';
import { CRD, NAMESPACE } from '../../../fleet/kinds';
import { isA, isTerminating, KubeObject, Labels } from '../../../fleet/objects';
import { appliersOf, FIELD_MANAGER, lastAppliedOf, writersOfLabel } from '../../../fleet/owners';
import { partsOf } from '../../../fleet/parts';
import { Finding } from '../../../rules/finding';

/** Refuses to overwrite what is someone else's. Others may use a Namespace too, so each label has its owner there. */
export function* checkOwners(ownership: readonly Ownership[]): Generator<Finding> {
  const orAdopt = 'or take it over with --adopt.';
  const ours = ownership.filter(({ standing, live }) => standing === 'ours' && !isA(live, NAMESPACE, CRD));
  const ourWriters = new Set([FIELD_MANAGER, ...ours.flatMap(({ live }) => appliersOf(live))]);
  const foreign = ownership.filter(({ standing }) => standing === 'foreign').map(({ live }) => live);
  // The finding for a pool stands for its parts.
  const parts = new Set([...partsOf(foreign).values()].flat());
  for (const found of ownership.filter(({ live }) => !parts.has(live))) {
    const { wanted, live, standing } = found;
    if (!isA(live, NAMESPACE)) {
      if (standing === 'foreign') yield ownedElsewhere(found, `Give yours another name, ${orAdopt}`);
      continue;
    }
    for (const [key, value] of Object.entries(live.metadata.labels ?? {})) {
      if ((wanted.metadata.labels?.[key] ?? value) === value) continue;
      const writers = writersOfLabel(live, key);
      const isOurs = standing !== 'foreign' && (!ours.length || writers.some((writer) => ourWriters.has(writer)));
      const owner = found.owner ?? `someone else (written by ${writers.join(', ')})`;
      if (!isOurs) yield ownedElsewhere({ ...found, owner }, `Keep its label ${key}=${value}, ${orAdopt}`);
    }
  }
}

/**
 * kubectl removes what the last apply had and this one lacks, even if that apply was another team's. So a live Namespace
 * is applied with what it has.
 */
export function keepingNamespaces(objects: readonly KubeObject[], ownership: readonly Ownership[]): KubeObject[] {
  const namespaces = new Map(
    ownership.filter(({ live }) => isA(live, NAMESPACE)).map((found) => [found.wanted, found]),
  );
  return objects.map((wanted) => {
    const found = namespaces.get(wanted);
    if (!found || isTerminating(found.live)) return wanted;
    const [live, applied] = [found.live.metadata, lastAppliedOf(found.live)?.metadata];
    const labels = { ...pick(live.labels, applied?.labels), ...wanted.metadata.labels };
    const annotations = {
      ...pick(live.annotations, applied?.annotations),
      ...wanted.metadata.annotations,
      ...(found.standing === 'foreign' && pick(live.annotations, wanted.metadata.annotations)),
    };
    return { ...wanted, metadata: { ...wanted.metadata, labels, annotations } };
  });
}

function pick(entries: Labels = {}, keys?: Labels): Labels {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => keys && Object.hasOwn(keys, key)));
}
