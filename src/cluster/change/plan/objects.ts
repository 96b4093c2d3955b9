import { Comparison, objectOf } from './comparison';
import { Outcome, Pair } from './model';
import { isHash } from './wording';
import { claimsOfCache, isCache } from '../../../fleet/caches';
import { unique } from '../../../fleet/collections';
import { KubeObject, titlesOf } from '../../../fleet/objects';
import { crdChanges } from '../../../rules/change/crds';
import { redact } from '../../../rules/redact';
import { FACTS, FAMILIES } from '../../../upstream';

// The outcomes of all but pools. Each function takes a pair that has changed.

const CACHE_DROPPED = "This drops the cache's contents, so jobs are slower until a cache has filled again.";

/** Where our CRDs differ from upstream's of the same release. They refuse only what no pod or condition could hold anyway. */
const STRICTER_THAN_UPSTREAM = /\.resources\.claims$|^status\.conditions\[\]\.type$/;

function effectOf({ before, after }: Pair): Outcome['effect'] {
  return before && after ? 'update' : after ? 'create' : 'delete';
}

export function controllerOutcome(comparison: Comparison, pair: Pair): Outcome {
  if (!pair.before || !pair.after) return { effect: effectOf(pair) };
  const differences = comparison.differencesOf(pair);
  const reasons = differences.map((difference) =>
    isHash(difference) ? 'auth: changed' : comparison.wording.describeIn(pair.after!, difference),
  );
  const restarts = differences.some(({ path }) => path[0] === 'spec' && path[1] === 'template');
  return { effect: restarts ? 'restart' : 'update', reasons: unique(reasons), jobs: 'Running jobs go on.' };
}

export function crdOutcome(pair: Pair): Outcome {
  if (!pair.before || !pair.after) return { effect: effectOf(pair) };
  const isOfController = FAMILIES.some((family) => FACTS[family].GROUP === pair.after!.spec?.group);
  const changes = crdChanges(pair.before, pair.after)
    .filter(({ kind, path = '' }) => !(isOfController && kind === 'tightened' && STRICTER_THAN_UPSTREAM.test(path)))
    .sort((a, b) => Number(b.breaking) - Number(a.breaking));
  const reasons = changes.map(({ breaking, path, version, message }) =>
    redact(`${breaking ? 'breaks ' : ''}${path || version || 'spec'}: ${message}`),
  );
  return { effect: 'update', reasons: reasons.length ? reasons : ['descriptions, columns or metadata'] };
}

/** It names the fields and shows no value, since any object may hold a credential. */
export function objectOutcome(comparison: Comparison, pair: Pair, readers: readonly KubeObject[]): Outcome {
  const differences = comparison.differencesOf(pair);
  const isContent = differences.some(({ path }) => path[0] !== 'metadata');
  const fields = differences.map(({ path }) =>
    comparison.wording.settingOf(objectOf(pair), path[0] === 'rules' ? ['rules'] : path),
  );
  const note = `Nothing restarts for this, so running pods of ${titlesOf(readers)} may keep the old content.`;
  const notes = [...(isContent && readers.length ? [note] : []), ...(dropsCache(pair) ? [CACHE_DROPPED] : [])];
  return { effect: effectOf(pair), reasons: unique(fields), notes };
}

function dropsCache({ before, after }: Pair): boolean {
  const kept = after ? claimsOfCache(after) : [];
  return !!before && isCache(before) && claimsOfCache(before).some((claim) => !kept.includes(claim));
}
