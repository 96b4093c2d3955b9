import { dirname } from 'node:path';
import { Checked, CheckedRelease } from './checked';
import { Pool } from './pools';
import { CONFIG_MAP, isPool, SCALE_SET } from '../fleet/kinds';
import { identityOf, KubeObject, reference, readable } from '../fleet/objects';
import { groupBy, isMapping } from '../manifests/values';
import { PlacedFinding } from '../rules/finding';
import { ADMISSION_KINDS } from '../rules/fleet/admission';
import { checkManifests } from '../rules/fleet/manifests';
import { pathOfText } from '../sources/data';
import { Reporter } from '../sources/findings';
import { isAbsent } from '../sources/helm/release';
import { markerIn } from '../sources/markers';
import { Source } from '../sources/source';
import { runnerVersionOf } from '../upstream';
import { VERSION_LABEL } from '../upstream/scale-set';

/** An object of a fleet, and where it comes from. */
interface Member {
  readonly object: KubeObject;
  readonly origin: Source;
  /** What the user wrote of it. */
  readonly given: Source;
  /** The files that have a say in it. */
  readonly files: readonly string[];
}

/**
 * Runs the rules on a fleet over what is surely deployed together: the objects of one overlay or, without one, of one
 * file. Call it last: where a rule on files has reported a code, it has the better place, and is not repeated.
 */
export function checkDeployments(checked: Checked, pools: readonly Pool[], findings: PlacedFinding[]): void {
  const reported = new Set(findings.map(({ code, file }) => `${code} ${file}`));
  const releases = new Map(checked.releases.map((release) => [release.reporter, release]));
  const members = [
    ...checked.objects.flatMap(({ source, object, isSound }) => (isSound ? memberOf(source, object) : [])),
    ...checked.others.flatMap((source) => memberOf(source)),
    ...pools.flatMap((pool) =>
      releases.has(pool.reporter) && !pool.isPartial ? scaleSetOf(pool, releases.get(pool.reporter)!) : [],
    ),
  ];
  const surroundings = groupBy(members.filter(isSurrounding), ({ object, origin }) => placeOf(object, origin));
  for (const own of groupBy(members, ({ origin }) => `${origin.entry ?? origin.file}\n${origin.cluster}`).values()) {
    const places = new Set(own.flatMap(({ object, origin }) => (isPool(object) ? placeOf(object, origin) : [])));
    const together = [...[...places].flatMap((place) => unrivalled(surroundings.get(place) ?? [])), ...own];
    const found = checkManifests(together.map(({ object }) => object));
    const byIdentity = new Map(found.length ? together.map((member) => [identityOf(member.object), member]) : []);
    for (const { code, severity, objects = [], subject, message, fix } of found) {
      const concerned = objects.flatMap((object) => byIdentity.get(identityOf(object)) ?? []);
      const isUnsure = ({ object }: Member): boolean =>
        holdsMarker(object) ||
        (code.startsWith('version-') && object.kind === SCALE_SET.kind && !object.metadata.labels?.[VERSION_LABEL]);
      const isReported = concerned.some(({ files }) => files.some((file) => reported.has(`${code} ${file}`)));
      if (!concerned.length || isReported || concerned.some(isUnsure)) continue;
      const [sentence, remedy] = [message, fix].map((text) => text.replace(/\.$/, ''));
      const finding = { code, message: `${subject}: ${sentence}`, consequence: '', fix: remedy };
      const [{ origin, given }] = concerned;
      const image = code === 'runner-too-old' ? pathOfText(given.value, (text) => !!runnerVersionOf(text)) : undefined;
      const locate: Source['locate'] = () => (image ? { ...given.locate(image), path: [] } : origin.locate([]));
      new Reporter(findings, { ...given, locate }).add(severity, [], finding);
    }
  }
}

/** Whether an object affects the pools of its namespace, also those in other files. */
function isSurrounding({ object: { kind, metadata } }: Member): boolean {
  return !!metadata.namespace && [...ADMISSION_KINDS, CONFIG_MAP.kind].includes(kind);
}

/** Objects of one namespace that are deployed from one folder, to one cluster, are taken to meet there. */
function placeOf({ metadata }: KubeObject, { file, entry, cluster }: Source): string {
  return JSON.stringify([metadata.namespace, cluster, !entry, dirname(entry ?? file)]);
}

/** An object that several files declare is left out, since the files do not show which one is deployed. */
function unrivalled(members: Member[]): Member[] {
  return [...groupBy(members, ({ object }) => identityOf(object)).values()].filter(({ length }) => length === 1).flat();
}

function memberOf(origin: Source, meant: object = {}): Member | [] {
  const { apiVersion, kind, metadata } = { ...origin.value, ...meant };
  if (![apiVersion, kind, metadata?.name].every((text) => typeof text === 'string')) return [];
  return { object: readable({ ...origin.value, ...meant }), origin, given: origin, files: [origin.file] };
}

/** The pool that a release of the scale-set chart makes, as far as the rules read it. */
function scaleSetOf(pool: Pool, { release, values, given }: CheckedRelease): Member {
  const { minRunners, maxRunners, listenerTemplate, githubServerTLS } = values;
  const { metadata, ...type } = reference(SCALE_SET, pool.name ?? release.suggestedName ?? 'unnamed', pool.namespace);
  const spec = {
    ...{ minRunners, maxRunners, listenerTemplate, githubServerTLS, template: pool.template },
    // Without a name, nothing tells which scale set it is.
    ...(pool.runsOn?.value && {
      githubConfigUrl: pool.githubUrl,
      runnerGroup: pool.group,
      runnerScaleSetName: pool.runsOn.value,
    }),
  };
  const labels = release.version && { [VERSION_LABEL]: release.version.value };
  const layers = release.layers.flatMap((layer) => (isAbsent(layer) ? [] : layer.file));
  return {
    object: { ...type, metadata: { ...metadata, labels }, spec },
    origin: release.origin,
    given,
    files: [release.origin.file, ...layers, ...(release.version ? [release.version.file] : [])],
  };
}

/** Scripts have variables of their own, so of a command only its flags count, and nothing of a ConfigMap's data. */
function holdsMarker(value: unknown, field = ''): boolean {
  if (field === 'data') return false;
  if (Array.isArray(value)) return value.some((item) => holdsMarker(item, field));
  if (isMapping(value)) return Object.entries(value).some(([key, child]) => holdsMarker(child, key));
  const isScript = (field === 'command' || field === 'args') && !String(value).startsWith('--');
  return !isScript && markerIn(value)?.isDoubtful === false;
}
