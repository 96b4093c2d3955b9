import { Entry, Outcome, Pair, Plan } from './model';
import { controllerOutcome, crdOutcome, objectOutcome } from './objects';
import { partsGoingWith, poolOutcome } from './pools';
import { objectOf, Sides } from './sides';
import { groupBy } from '../../../fleet/collections';
import { controllersAmong } from '../../../fleet/controllers';
import { CONFIG_MAP, CRD, DEPLOYMENT, isPool, SECRET } from '../../../fleet/kinds';
import { identityOf, isA, KubeObject, titleOf } from '../../../fleet/objects';
import { usersOf } from '../../../fleet/uses';
import { redact } from '../../../rules/redact';
import { Hazard } from '../hazard';

export function assemble(sides: Sides, hazards: readonly Hazard[], notes: readonly string[] = []): Plan {
  const endangered = new Set(hazards.flatMap(({ objects }) => objects.map(identityOf)));
  const entry = (pair: Pair, { effect, reasons = [], notes: own = [], jobs, disruption, parts }: Outcome): Entry => {
    const { kind, metadata } = objectOf(pair);
    const { namespace, name } = metadata;
    const unsafe = endangered.has(identityOf(objectOf(pair)));
    return { kind, namespace, name, effect, unsafe, reasons, jobs, disruption, notes: own, parts };
  };

  const groups = groupBy(sides.pairs, (pair) => sectionOf(objectOf(pair)));
  const pools = groups.get('pools') ?? [];
  const spokenFor = new Set(pools.flatMap((pool) => partsGoingWith(sides, pool)));
  const changed = (section: Section): Pair[] =>
    (groups.get(section) ?? []).filter((pair) => !spokenFor.has(pair) && sides.isChanged(pair));
  const objects = changed('objects');
  const readers = readersOf(sides, objects);
  return {
    unsafe: hazards.map(({ objects: concerned, problem, safeWay }) => ({
      objects: [...new Set(concerned.map(titleOf))],
      problem: redact(problem.replace(/^\w/, (letter) => letter.toUpperCase())),
      safeWay: redact(safeWay),
    })),
    pools: pools.map((pair) => entry(pair, poolOutcome(sides, pair))),
    controllers: changed('controllers').map((pair) => entry(pair, controllerOutcome(sides, pair))),
    crds: changed('crds').map((pair) => entry(pair, crdOutcome(pair))),
    objects: objects.map((pair) => entry(pair, objectOutcome(sides, pair, readers(objectOf(pair))))),
    unchanged: sides.pairs.filter((pair) => !isPool(objectOf(pair)) && !sides.isChanged(pair)).length,
    notes,
  };
}

type Section = 'pools' | 'controllers' | 'crds' | 'objects';

function sectionOf(object: KubeObject): Section {
  if (isPool(object)) return 'pools';
  if (isA(object, CRD)) return 'crds';
  return controllersAmong([object]).length ? 'controllers' : 'objects';
}

/** Gives the pools and Deployments that read a Secret or ConfigMap among `changed`, and do not change themselves. */
function readersOf(sides: Sides, changed: readonly Pair[]): (object: KubeObject) => KubeObject[] {
  const isRead = (object: KubeObject): boolean => isA(object, SECRET, CONFIG_MAP);
  const users = changed.some((pair) => isRead(objectOf(pair)))
    ? sides.after.filter((user) => (isPool(user) || isA(user, DEPLOYMENT)) && !sides.isChanged(sides.pairOf(user)!))
    : [];
  const readers = usersOf(users);
  return (object) => (isRead(object) && readers.get(identityOf(object))) || [];
}
