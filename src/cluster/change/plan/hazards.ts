import { crdChanges } from './objects';
import { Sides } from './sides';
import { groupBy, someOf, unique } from '../../../fleet/collections';
import { Controller, controllersAmong, watches } from '../../../fleet/controllers';
import * as kinds from '../../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, titleOf, titlesOf } from '../../../fleet/objects';
import { labelOf } from '../../../fleet/owners';
import { hasSameScope, scopeTitle } from '../../../fleet/scope';
import { FACTS, FAMILIES } from '../../../upstream';
import { deletesPool, GROUP, VERSION_LABEL } from '../../../upstream/scale-set';
import { Skew } from '../apply/deletion-right';
import { isScaleSetController, REVOKE, skewsOf } from '../apply/handover';
import { Hazard } from '../hazard';

// What is unsafe, as far as it can be told without asking a cluster.

/** Each pool that would meet a controller of another version, in whichever order the objects are applied. */
export function skewsAcross(sides: Sides, stored: readonly KubeObject[]): Skew[] {
  const isLive = (pool: KubeObject): boolean => isA(pool, kinds.SCALE_SET) && !isTerminating(pool);
  const { before, after } = sides.controllers;
  return [
    ...skewsOf(unique([...after, ...before]).filter(isScaleSetController), sides.after.filter(isLive)),
    ...skewsOf(controllersAmong(sides.after).filter(isScaleSetController), stored.filter(isLive)),
  ];
}

/** The scale-set controllers that move to a release which does not keep the pools of the one before. */
export function upgradesIn(sides: Sides): { from: Controller; to: Controller }[] {
  return controllersAmong(sides.after).flatMap((to) => {
    const [from] = controllersAmong([sides.pairOf(to.deployment)?.before ?? []].flat());
    const isUpgrade = from && isScaleSetController(to) && deletesPool(to.version, from.version?.replace(/^v/, ''));
    return isUpgrade ? { from, to } : [];
  });
}

export const SAFE_UPGRADE =
  `First, in a change of its own, ${REVOKE}. Or give "actions-runners apply" the controller and all its pools, ` +
  'at one version: it stops the controller while they differ.';

/** `threats` are the skews whose controller may delete the pool. */
export function versionHazards(threats: readonly Skew[]): Hazard[] {
  return [...groupBy(threats, ({ controller }) => identityOf(controller.deployment)).values()].map((group) => {
    const [{ controller, pool }] = group;
    const pools = group.map((skew) => skew.pool);
    return {
      objects: [controller.deployment, ...pools],
      problem:
        `${titleOf(controller.deployment)} may delete pools of another version. At ${controller.version} it would ` +
        `delete ${someOf(unique(pools.map(titleOf)))}, at ${labelOf(pool, VERSION_LABEL) ?? 'no version'}.`,
      safeWay: SAFE_UPGRADE,
    };
  });
}

/** A legacy or garo pool that moves to another scope. */
export function scopeHazards(sides: Sides): Hazard[] {
  return sides.pairs.flatMap(({ before, after }) => {
    if (!before || !after || !kinds.isPool(after) || isA(after, kinds.SCALE_SET)) return [];
    if (!scopeTitle(before) || hasSameScope(before, after)) return [];
    return {
      objects: [after],
      problem:
        `${titleOf(after)} changes its github from ${scopeTitle(before)} to ${scopeTitle(after)}, ` +
        'which takes its runners away from the first. "actions-runners apply" takes it for the pool of another team.',
      safeWay: 'Leave that pool as it is, add one of another name with the new github, and then delete the old one.',
    };
  });
}

/** A controller of another release writes the status anew. */
export function rewritesStatus(sides: Sides, crd: KubeObject): boolean {
  return crd.spec?.group === GROUP && upgradesIn(sides).length > 0;
}

/** With no stored objects to look at, any field that a CRD loses may be in use. */
export function droppedFieldHazards(sides: Sides, before: KubeObject, after: KubeObject): Hazard[] {
  const lost = crdChanges(before, after)
    .filter(({ kind }) => kind === 'field-removed' || kind === 'version-removed')
    .map(({ path, version }) => path || `version ${version}`)
    .filter((field) => !(/^status\b/.test(field) && rewritesStatus(sides, after)));
  if (!lost.length) return [];
  return [
    {
      objects: [after],
      problem: `the new CRD ${after.metadata.name} lacks ${someOf(unique(lost), 5)}, which would be pruned from stored objects.`,
      safeWay: 'Use a CRD that has them. Or plan against the cluster, which tells whether any object does.',
    },
  ];
}

/** CRDs, Namespaces and controllers that leave the manifests while pools or controllers that need them stay. */
export function removalHazards(sides: Sides): Hazard[] {
  const controllers = controllersAmong(sides.after).map(({ deployment, family }) => ({ object: deployment, family }));
  const pools = sides.after.filter(kinds.isPool);
  const staying = [...pools.map((object) => ({ object, family: kinds.familyOf(object)! })), ...controllers];
  const removed = sides.before.filter((object) => !sides.pairOf(object)!.after);
  const hazard = (objects: KubeObject[], needing: KubeObject[], harm: string, safeWay: string): Hazard[] => {
    if (!objects.length || !needing.length) return [];
    const problem = `removing ${titlesOf(objects)} would ${harm} ${titlesOf(needing)}.`;
    return [{ objects: [...objects, ...needing], problem, safeWay }];
  };
  const among = (fits: (one: (typeof staying)[number]) => boolean): KubeObject[] =>
    staying.filter(fits).map(({ object }) => object);
  const keepIt = 'Keep it in the manifests. To hand it to another owner, first make sure that no tool prunes it.';
  return [
    ...FAMILIES.flatMap((family) =>
      hazard(
        removed.filter((object) => isA(object, kinds.CRD) && object.spec?.group === FACTS[family].GROUP),
        among((one) => one.family === family),
        'delete every object of that kind, and so break',
        keepIt,
      ),
    ),
    ...removed
      .filter((object) => isA(object, kinds.NAMESPACE))
      .flatMap((namespace) =>
        hazard(
          [namespace],
          among(({ object }) => object.metadata.namespace === namespace.metadata.name),
          'delete all that it holds, including',
          keepIt,
        ),
      ),
    ...controllersAmong(removed).flatMap((controller) =>
      hazard(
        [controller.deployment],
        pools.filter((pool) => watches(controller, pool) && !sides.controllerOf(pool, 'after')),
        'leave no controller for',
        'Delete the pools first, or keep the controller.',
      ),
    ),
  ];
}
