import { Outcome, Pair } from './model';
import { objectOf, Sides } from './sides';
import { isHash } from './wording';
import { Crd } from '../../../crd-gen/crd';
import { CrdChange } from '../../../crd-gen/diff/change';
import { diffCrds } from '../../../crd-gen/diff/crds';
import { unique } from '../../../fleet/collections';
import { KubeObject, titleOf, titlesOf } from '../../../fleet/objects';
import { redact } from '../../../rules/redact';

// The outcomes of all but pools. Each function takes a pair that has changed.

function effectOf({ before, after }: Pair): Outcome['effect'] {
  return before && after ? 'update' : after ? 'create' : 'delete';
}

export function controllerOutcome(sides: Sides, pair: Pair): Outcome {
  if (!pair.before || !pair.after) return { effect: effectOf(pair) };
  const differences = sides.differencesOf(pair);
  const reasons = differences.map((difference) =>
    isHash(difference) ? 'auth: changed' : sides.wording.describeIn(pair.after!, difference),
  );
  const restarts = differences.some(({ path }) => path[0] === 'spec' && path[1] === 'template');
  return { effect: restarts ? 'restart' : 'update', reasons: unique(reasons), jobs: 'Running jobs go on.' };
}

export function crdOutcome(pair: Pair): Outcome {
  if (!pair.before || !pair.after) return { effect: effectOf(pair) };
  const changes = crdChanges(pair.before, pair.after).sort((a, b) => Number(b.breaking) - Number(a.breaking));
  const reasons = changes.map(({ breaking, path, version, message }) =>
    redact(`${breaking ? 'breaks ' : ''}${path || version || 'spec'}: ${message}`),
  );
  return { effect: 'update', reasons: reasons.length ? reasons : ['descriptions, columns or metadata'] };
}

export function crdChanges(before: KubeObject, after: KubeObject): CrdChange[] {
  try {
    return diffCrds([before as unknown as Crd], [after as unknown as Crd]);
  } catch {
    throw new Error(`${titleOf(after)} is malformed on one side; "actions-runners crd check" shows where`);
  }
}

/** It names the fields and shows no value, since any object may hold a credential. */
export function objectOutcome(sides: Sides, pair: Pair, readers: readonly KubeObject[]): Outcome {
  const differences = sides.differencesOf(pair);
  const isContent = differences.some(({ path }) => path[0] !== 'metadata');
  const fields = differences.map(({ path }) =>
    sides.wording.settingOf(objectOf(pair), path[0] === 'rules' ? ['rules'] : path),
  );
  const note = `Nothing restarts for this, so running pods of ${titlesOf(readers)} may keep the old content.`;
  return { effect: effectOf(pair), reasons: unique(fields), notes: isContent && readers.length ? [note] : [] };
}
