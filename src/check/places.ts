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
export function fixForUnknown(key: string, value: unknown, at: Position, definitions: Definitions): string | undefined {
  const places = placesAround(at, key, definitions);
  const find = (name: string | undefined, held: unknown): Place | undefined =>
    places.find((place) => place.key === name && fits(held, place) && !(place.distance && COMMON_KEY.test(name)));

  const exact = find(key, value);
  const likely = suggest(key, Object.keys(at.schema.properties ?? {}));
  if (likely && exact?.distance !== 0) return `did you mean ${likely}?`;
  if (exact) return `move it to ${exact.path}`;

  const near = places.filter(({ distance }) => distance <= 1).map((place) => place.key);
  const respelt = key.length > 5 && find(suggest(key, near), value);
  if (respelt) return `did you mean ${respelt.path}?`;
  const moves = Object.entries(isMapping(value) ? value : {})
    .slice(0, 20)
    .flatMap(([name, held]) => {
      const joined = key + name.replace(/^./, (first) => first.toUpperCase());
      const place = find(joined, held) ?? find(name, held);
      return place ? `${name} to ${place.path}` : [];
    });
  return moves.length ? `move what it holds: ${moves.join(', ')}` : undefined;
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

function fits(value: unknown, { schema: { type, or } }: Place): boolean {
  if (value === null || or) return true;
  return (type === 'array') === Array.isArray(value) && (type === 'object') === isMapping(value);
}
