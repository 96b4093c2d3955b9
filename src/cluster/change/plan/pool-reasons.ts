import { Comparison, objectOf } from './comparison';
import { Pair } from './model';
import { isHash } from './wording';
import { Controller, wordsOfFlag } from '../../../fleet/controllers';
import { isExternalSecret } from '../../../fleet/external-secrets';
import { AUTOSCALER, CONFIG_MAP, SCALE_SET, SECRET } from '../../../fleet/kinds';
import { isA, KubeObject, titleOf, withoutNulls } from '../../../fleet/objects';
import { runsOnOf } from '../../../fleet/scale-sets';
import { ChangedPool, ChangeRules, Difference, Effect, variableIn } from '../../../upstream';
import { containerModeOf } from '../../../upstream/scale-set';

/** One cause of a pool's effect. A hash has no text. */
export interface Reason {
  readonly effect: Effect;
  readonly text?: string;
}

/** Why a pool that is on both sides changes: its own fields, its parts, and what it inherits from its controller. */
export function reasonsOf(
  comparison: Comparison,
  pair: Required<Pair>,
  pool: ChangedPool,
  rules: ChangeRules,
): Reason[] {
  const own = comparison.differencesOf(pair).map((difference) => ({
    effect: rules.effectOf(pool, difference),
    text: textOf(comparison, pair, difference),
  }));
  const hashed = own.filter(({ text }) => !text).map(({ effect }) => effect);
  // Credentials and configuration weigh as much as the hash that they have changed.
  const weight = (['runners', 'listener'] as const).find((effect) => hashed.includes(effect)) ?? 'update';
  return [
    ...modeChange(pair),
    ...withoutEchoes(own),
    ...comparison.partsOf(pair).flatMap((part) => ofPart(comparison, part, pair, weight)),
    ...ofController(comparison, pair.after, pool, rules, hashed.includes('listener')),
  ];
}

/** Whether a scale set gets another name in GitHub. One that states none keeps the name that it has. */
export function isRenamed(before: KubeObject, after: KubeObject): boolean {
  const stated = after.spec?.runnerScaleSetName;
  return !!stated && String(stated).toLowerCase() !== runsOnOf(before).toLowerCase();
}

function textOf(
  { wording }: Comparison,
  { before, after }: Required<Pair>,
  difference: Difference,
): string | undefined {
  if (isHash(difference)) return undefined;
  if (difference.path.join('.') !== 'spec.runnerScaleSetName') return wording.describeIn(after, difference);
  const from = runsOnOf(before);
  return difference.to && difference.to !== from
    ? wording.describeIn(after, { ...difference, from })
    : `runsOn: ${difference.to ? 'now stated' : 'left out'}, and the name in GitHub stays`;
}

function modeChange({ before, after }: Required<Pair>): Reason[] {
  if (!isA(after, SCALE_SET) || before === after) return [];
  const [from, to] = [before, after].map(({ spec }) => containerModeOf(spec?.template?.spec));
  return from === to ? [] : [{ effect: 'runners', text: `containerMode: ${from} → ${to}` }];
}

/** Init containers that run the runner's image follow it. */
function withoutEchoes(reasons: Reason[]): Reason[] {
  const image = reasons.find(({ text }) => text?.startsWith('image: '))?.text;
  return reasons.filter(({ text }) => !image || !text?.endsWith(`.${image}`));
}

function ofPart(comparison: Comparison, part: Pair, pool: Required<Pair>, weight: Effect): Reason[] {
  const object = objectOf(part);
  const title = propOf(object, pool) ? `${propOf(object, pool)} (${titleOf(object)})` : titleOf(object);
  const effect = isA(object, SECRET, CONFIG_MAP) ? weight : 'update';
  if (!part.before || !part.after) return [{ effect, text: `${title}: ${part.after ? 'added' : 'removed'}` }];
  return comparison
    .differencesOf(part)
    .map((difference) =>
      difference.path[0] === 'metadata' || isA(object, AUTOSCALER)
        ? { effect: 'update', text: comparison.wording.describeIn(object, difference) }
        : { effect, text: `${title}: changed` },
    );
}

function propOf(part: KubeObject, { before, after }: Required<Pair>): string | undefined {
  if (isA(part, SECRET) || isExternalSecret(part)) return 'auth';
  if (isA(part, AUTOSCALER)) return 'scaling';
  if (part.kind === 'CronJob') return 'minRunnersSchedule';
  if (!isA(part, CONFIG_MAP)) return undefined;
  const authorities = [before, after].map(({ spec }) => spec?.githubServerTLS?.certificateFrom?.configMapKeyRef?.name);
  return authorities.includes(part.metadata.name) ? 'caCertificate' : 'jobPod';
}

function ofController(
  comparison: Comparison,
  object: KubeObject,
  pool: ChangedPool,
  rules: ChangeRules,
  restartsListener: boolean,
): Reason[] {
  const [before, after] = [comparison.controllerOf(object, 'before'), comparison.controllerOf(object, 'after')];
  if (!before || !after) return [];
  const compare = (effect: Effect, name: string, read: (controller: Controller) => unknown): Reason[] => {
    const difference = { path: [name], from: read(before), to: read(after) };
    if (String(difference.from) === String(difference.to)) return [];
    return [{ effect, text: comparison.wording.describe(`controller ${name}`, difference) }];
  };
  const image = restartsListener ? compare('listener', 'image', ({ container }) => container.image) : [];
  const inherited = rules.inheritedBy?.({ ...pool, spec: withoutNulls(pool.spec) });
  if (!inherited) return image;
  const { effect, flags, variables, release } = inherited;
  return [
    ...image,
    ...flags.flatMap((name) => compare(effect, 'args', ({ container }) => wordsOfFlag(container, name))),
    ...variables.flatMap((name) => compare(effect, name, ({ container }) => variableIn(container, name)?.value)),
    ...(release ? compare(effect, 'version', ({ version }) => version) : []),
  ];
}
