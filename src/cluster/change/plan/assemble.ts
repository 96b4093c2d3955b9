import { Comparison, objectOf } from './comparison';
import { Entry, Outcome, Pair, Plan } from './model';
import { controllerOutcome, crdOutcome, objectOutcome } from './objects';
import { partsGoingWith, poolOutcome } from './pools';
import { groupBy, unique } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { CONFIG_MAP, CRD, DEPLOYMENT, isPool, SECRET } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, titleOf } from '../../../fleet/objects';
import { usersOf } from '../../../fleet/uses';
import { isError } from '../../../rules/change';
import { Finding } from '../../../rules/finding';
import { lineOf, problemOf, remedyOf } from '../findings';

export function poolOutcomes(comparison: Comparison): Map<Pair, Outcome> {
  const pools = comparison.pairs.filter((pair) => isPool(objectOf(pair)));
  return new Map(pools.map((pair) => [pair, poolOutcome(comparison, pair)]));
}

export function assemble(
  comparison: Comparison,
  outcomes: ReadonlyMap<Pair, Outcome>,
  findings: readonly Finding[],
  notes: readonly string[] = [],
): Plan {
  const errors = findings.filter(isError);
  const endangered = new Set(errors.flatMap(({ objects = [] }) => objects.map(identityOf)));
  const entry = (pair: Pair, { effect, reasons = [], notes: own = [], jobs, disruption, parts }: Outcome): Entry => {
    const { kind, metadata } = objectOf(pair);
    const { namespace, name } = metadata;
    const unsafe = endangered.has(identityOf(objectOf(pair)));
    return { kind, namespace, name, effect, unsafe, reasons, jobs, disruption, notes: own, parts };
  };

  const groups = groupBy(comparison.pairs, (pair) => sectionOf(objectOf(pair)));
  const pools = groups.get('pools') ?? [];
  const spokenFor = new Set(pools.flatMap((pool) => partsGoingWith(comparison, pool)));
  const changed = (section: Section): Pair[] =>
    (groups.get(section) ?? []).filter((pair) => !spokenFor.has(pair) && comparison.isChanged(pair));
  const objects = changed('objects');
  const readers = readersOf(comparison, objects);
  return {
    unsafe: errors.map((finding) => ({
      code: finding.code,
      objects: unique((finding.objects ?? []).map(titleOf)),
      problem: problemOf(finding),
      safeWay: remedyOf(finding),
    })),
    pools: pools.map((pair) => entry(pair, outcomes.get(pair)!)),
    controllers: changed('controllers').map((pair) => entry(pair, controllerOutcome(comparison, pair))),
    crds: changed('crds').map((pair) => entry(pair, crdOutcome(pair))),
    objects: objects.map((pair) => entry(pair, objectOutcome(comparison, pair, readers(objectOf(pair))))),
    unchanged: comparison.pairs.filter((pair) => !isPool(objectOf(pair)) && !comparison.isChanged(pair)).length,
    notes: [...findings.filter((finding) => !isError(finding)).map(lineOf), ...notes],
  };
}

type Section = 'pools' | 'controllers' | 'crds' | 'objects';

function sectionOf(object: KubeObject): Section {
  if (isPool(object)) return 'pools';
  if (isA(object, CRD)) return 'crds';
  return controllersAmong([object]).length ? 'controllers' : 'objects';
}

/** Gives the pools and Deployments that read a Secret or ConfigMap among `changed`, and do not change themselves. */
function readersOf(comparison: Comparison, changed: readonly Pair[]): (object: KubeObject) => KubeObject[] {
  const isRead = (object: KubeObject): boolean => isA(object, SECRET, CONFIG_MAP);
  const users = changed.some((pair) => isRead(objectOf(pair)))
    ? comparison.after.filter(
        (user) => (isPool(user) || isA(user, DEPLOYMENT)) && !comparison.isChanged(comparison.pairOf(user)!),
      )
    : [];
  const readers = usersOf(users);
  return (object) => (isRead(object) && readers.get(identityOf(object))) || [];
}
