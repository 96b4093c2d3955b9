import { groupBy, unique } from './collections';
import { runnerFinalizersOf } from './finalizers';
import { SCALE_SET } from './kinds';
import { identityOf, isA, KubeObject, target } from './objects';
import { addressOf, scopeOf } from './scope';
import { REGISTERED, RETIRED, SCALE_SET_ID_ANNOTATION, VERSION_LABEL } from '../upstream/scale-set';

// Which scale set in GitHub a pool stands for. Nothing here asks a cluster: pools may be manifests or live objects.

export function runnerGroupOf({ spec }: KubeObject): string {
  return String(spec?.runnerGroup || 'default').toLowerCase();
}

export function runsOnOf({ spec, metadata }: KubeObject): string {
  return String(spec?.runnerScaleSetName || metadata.annotations?.[REGISTERED.name] || metadata.name);
}

export function isRegistered({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[SCALE_SET_ID_ANNOTATION] !== undefined;
}

/** Pools with the same key claim one scale set in GitHub. */
export function scaleSetKey(githubUrl: string, runnerGroup: string | undefined, name: string): string {
  return JSON.stringify([addressOf(githubUrl), runnerGroup || 'default', name]).toLowerCase();
}

/** What a pool asks for and, until the controller has caught up with an edit, what it still holds. */
function claimsOf(pool: KubeObject): string[] {
  const { annotations, labels } = pool.metadata;
  if (!scopeOf(pool) || (labels?.[VERSION_LABEL] === RETIRED && !isRegistered(pool))) return [];
  const url = String(pool.spec.githubConfigUrl);
  return unique([
    scaleSetKey(url, runnerGroupOf(pool), runsOnOf(pool)),
    scaleSetKey(
      url,
      annotations?.[REGISTERED.group] || runnerGroupOf(pool),
      annotations?.[REGISTERED.name] || runsOnOf(pool),
    ),
    ...(isRegistered(pool) ? [`${scopeOf(pool)} ${annotations![SCALE_SET_ID_ANNOTATION]}`] : []),
  ]);
}

/** Each group of pools that stand for one scale set. A pool may be given twice, as a manifest and as it is stored. */
export function sharedScaleSets(objects: readonly KubeObject[]): KubeObject[][] {
  const claims = objects
    .filter((object) => isA(object, SCALE_SET))
    .flatMap((pool) => claimsOf(pool).map((claim) => ({ claim, pool })));
  const groups = new Map<string, KubeObject[]>();
  for (const claimants of groupBy(claims, ({ claim }) => claim).values()) {
    const pools = new Map(claimants.map(({ pool }) => [identityOf(pool), pool]));
    if (pools.size > 1) groups.set([...pools.keys()].sort().join(), [...pools.values()]);
  }
  return [...groups.values()];
}

export interface ScaleSetEdit {
  readonly pool: KubeObject;
  readonly prop: 'github' | 'runnerGroup';
  readonly from: string;
  readonly to: string;
  /** GitHub takes both for the same. The listener's name hashes the spelling, so the old listener still stays behind. */
  readonly isRespelling: boolean;
}

/** The edits that the controller cannot follow. */
export function scaleSetEdits(stored: readonly KubeObject[], wanted: readonly KubeObject[]): ScaleSetEdit[] {
  const before = new Map(stored.map((pool) => [identityOf(pool), pool]));
  const fields = [
    ['github', 'githubConfigUrl', scopeOf],
    ['runnerGroup', 'runnerGroup', runnerGroupOf],
  ] as const;
  return wanted.flatMap((pool) => {
    const old = isA(pool, SCALE_SET) && before.get(identityOf(pool));
    // Where the controller has tried to register a pool and failed, the edit is the remedy.
    if (!old || (runnerFinalizersOf(old).length && !isRegistered(old))) return [];
    return fields
      .filter(([, field]) => (old.spec?.[field] ?? '') !== (pool.spec?.[field] ?? ''))
      .map(([prop, , read]) => ({
        pool,
        prop,
        from: read(old),
        to: read(pool),
        isRespelling: read(old) === read(pool),
      }));
  });
}

/**
 * The kubectl arguments after which deleting a pool leaves its scale set in GitHub. The controller removes only a scale
 * set whose id it has noted, and does not note it again on a pool of another version.
 */
export function retirementArguments(pool: KubeObject): string[] {
  const metadata = { labels: { [VERSION_LABEL]: RETIRED }, annotations: { [SCALE_SET_ID_ANNOTATION]: null } };
  return ['patch', ...target(pool), '--type=merge', '-p', JSON.stringify({ metadata })];
}

/** `the scale set "linux" (github.com/acme, group default)`. */
export function scaleSetTitle(pool: KubeObject): string {
  return `the scale set ${JSON.stringify(runsOnOf(pool))} (${scopeOf(pool)}, group ${runnerGroupOf(pool)})`;
}
