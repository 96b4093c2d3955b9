import { Definitions } from '../crd-gen/generate/inline';
import { isMapping } from '../manifests/values';
import { formatPath } from '../rules/problem';
import { Position } from '../rules/schema';
import { suggest } from '../rules/suggest';
import { KeySchema } from '../sources/charts/keys';

/** Where a known key stands. */
interface Place {
  readonly key: string;
  readonly path: string;
  readonly schema: KeySchema;
  /** How many of the keys on the way there change the subject. */
  readonly distance: number;
}

/** These only wrap what they hold, so a key means the same on either side of them. */
const WRAPPER = /^(spec|template|podTemplateSpec|metadata|containers)$/;
/** These mean something else under every key that is no wrapper. */
const COMMON_KEY =
  /^(name(space)?|enabled?|create|type|kind|keys?|values?|paths?|ports?|url|hosts?|labels|annotations|metadata|spec|mode|level|role|group|user|secret(Name|Ref)?|selector|timeout(Seconds)?|interval|image|env|resources|config|service|proxy)$/;
/** Each has pods of its own, which a setting of the others does not reach. */
const WORKLOAD = /^(listenerTemplate|githubWebhookServer|actionsMetricsServer)$/;
const POD_SETTING = /^(hostNetwork|dnsPolicy|additionalVolume(s|Mounts))$/;

const DEEPEST_PLACE = 4;
const FARTHEST_PLACE = 3;

/** An unknown key is a typo, belongs elsewhere, or is both. Or it is a group of keys that belong elsewhere. */
export function fixForUnknown(
  key: string,
  value: unknown,
  at: Position,
  definitions: Definitions,
  isSet: (path: string) => boolean,
): string | undefined {
  const places = placesAround(at, key, definitions);
  const find = (name: string | undefined, held: unknown): Place | undefined =>
    places
      .filter((place) => place.key === name && fits(held, place) && !(place.distance && COMMON_KEY.test(name)))
      .sort((a, b) => strangersIn(held, a) - strangersIn(held, b))[0];

  const exact = find(key, value);
  const likely = suggest(key, Object.keys(at.schema.properties ?? {}));
  const sibling = (name: string): string => {
    const isTaken = !at.path.some((part) => typeof part !== 'string') && isSet([...at.path, name].join('.'));
    return isTaken ? `merge it into ${name}, which is set too` : `did you mean ${name}?`;
  };
  if (likely && exact?.distance !== 0) return sibling(likely);
  if (exact) return isSet(exact.path) ? `merge it into ${exact.path}, which is set too` : `move it to ${exact.path}`;

  const near = places.filter(({ distance }) => distance <= 1).map((place) => place.key);
  const respelt = key.length > 5 && find(suggest(key, near), value);
  if (respelt) return `did you mean ${respelt.path}?`;
  const longer = Object.keys(at.schema.properties ?? {}).find(
    (name) => isPartOfOther(key, name) && find(name, value)?.distance === 0,
  );
  if (longer) return sibling(longer);
  const moves = Object.entries(isMapping(value) ? value : {})
    .slice(0, 20)
    .flatMap(([name, held]) => {
      const joined = key + name.replace(/^./, (first) => first.toUpperCase());
      const place = find(joined, held) ?? (COMMON_KEY.test(name) && !WRAPPER.test(key) ? undefined : find(name, held));
      return place ? `${name} to ${place.path}` : [];
    });
  return moves.length ? `move what it holds: ${moves.join(', ')}` : undefined;
}

/** As in `runnerGroupName` for `runnerGroup`. The shorter one has to be most of the longer. */
function isPartOfOther(one: string, other: string): boolean {
  const [short, long] = [one, other].map((key) => key.toLowerCase()).sort((a, b) => a.length - b.length);
  return short.length >= Math.max(7, 0.6 * long.length) && long.includes(short);
}

/** The nearest first. */
function placesAround(start: Position, key: string, definitions: Definitions): Place[] {
  const places: Place[] = [];
  const collect = (schema: KeySchema, prefix: string, distance: number, depth: number): void => {
    for (const [name, field] of Object.entries<KeySchema>(schema.properties ?? {})) {
      // A pod's own resources are rarely what is meant.
      if (field.inert || (name === 'resources' && schema === definitions['k8s.PodSpec'])) continue;
      const resolved = (one: KeySchema): KeySchema => definitions[one.$ref as string] ?? one;
      places.push({ key: name, path: prefix + name, schema: resolved(field), distance });
      const farther = distance + (WRAPPER.test(name) ? 0 : 1);
      if (depth < DEEPEST_PLACE && farther <= FARTHEST_PLACE && !WORKLOAD.test(name)) {
        collect(resolved(field.items ?? field), `${prefix}${name}${field.items ? '[]' : ''}.`, farther, depth + 1);
      }
    }
  };

  let distance = 0;
  for (let at: Position | undefined = start; at; at = at.parent) {
    collect(at.schema, at.path.length ? `${formatPath(at.path)}.` : '', distance, 0);
    const left = at.path.at(-1);
    if (typeof left !== 'string') continue;
    if (WORKLOAD.test(left) && POD_SETTING.test(key)) break;
    if (!WRAPPER.test(left)) distance++;
  }
  return places.sort((a, b) => a.distance - b.distance);
}

/** How many keys of a mapping would be unknown in a place. */
function strangersIn(value: unknown, { schema: { properties } }: Place): number {
  return properties && isMapping(value)
    ? Object.keys(value).filter((key) => !Object.hasOwn(properties, key)).length
    : 0;
}

function fits(value: unknown, { schema: { type, or } }: Place): boolean {
  if (value === null || or) return true;
  return (type === 'array') === Array.isArray(value) && (type === 'object') === isMapping(value);
}
