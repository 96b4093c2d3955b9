import { assemble } from './assemble';
import {
  droppedFieldHazards,
  removalHazards,
  SAFE_UPGRADE,
  scopeHazards,
  skewsAcross,
  upgradesIn,
  versionHazards,
} from './hazards';
import { Plan } from './model';
import { Sides } from './sides';
import { binds } from '../../../fleet/grants';
import * as kinds from '../../../fleet/kinds';
import { isA, KubeObject, reference, titleOf } from '../../../fleet/objects';
import { grantedBy, Skew } from '../apply/deletion-right';
import { Hazard } from '../hazard';
import { Placement } from '../manifests';
import { scaleSetHazards } from '../scale-set-guards';

const KNOWN = [...kinds.BUILT_IN, ...kinds.GUARD_KINDS, ...kinds.RUNNER_KINDS];

/** With no cluster to ask, a kind that we do not know has a namespace if its manifest names one. */
export const OFFLINE: Placement = {
  served: async (object) => KNOWN.find((kind) => isA(object, kind)) ?? { namespaced: !!object.metadata.namespace },
  defaultNamespace: async () => 'default',
};

/** Compares two outputs. What leaves the manifests is taken to be deleted. */
export function planFromFolder(before: readonly KubeObject[], after: readonly KubeObject[]): Plan {
  const sides = new Sides(before, after);
  const crds = sides.pairs.filter(
    (pair) => pair.after && isA(pair.after, kinds.CRD) && sides.differencesOf(pair).length,
  );
  const { hazards, warnings } = scaleSetHazards(before, after);
  return assemble(
    sides,
    [
      ...hazards,
      ...scopeHazards(sides),
      ...crds.flatMap((pair) => droppedFieldHazards(sides, pair.before!, pair.after!)),
      ...removalHazards(sides),
      ...deletionHazards(sides),
    ],
    warnings,
  );
}

function deletionHazards(sides: Sides): Hazard[] {
  // A binding that leaves the manifests still holds while the rest is applied.
  const objects = [...sides.before, ...sides.after];
  const isGranted = grantedBy(objects);
  const bindings = objects.filter((object) => isA(object, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE_BINDING));
  const { before, after } = sides.controllers;
  const unbound = [...before, ...after].filter((controller) => !bindings.some((binding) => binds(binding, controller)));
  // Rights that are granted elsewhere cannot be seen, and count as including this one.
  const mayDelete = (skew: Skew): boolean =>
    isGranted(skew) || unbound.some(({ deployment }) => deployment === skew.controller.deployment);

  const threats = skewsAcross(sides, sides.before).filter(mayDelete);
  const unseen = upgradesIn(sides).filter(
    ({ to }) =>
      !threats.some(({ controller }) => controller.deployment === to.deployment) &&
      mayDelete({ controller: to, pool: reference(kinds.SCALE_SET, '', to.watched?.[0]) }),
  );
  return [
    ...versionHazards(threats),
    ...unseen.map(({ from, to }) => ({
      objects: [to.deployment],
      problem: `${titleOf(to.deployment)} may delete pools of another version. At ${to.version} it would delete every pool at ${from.version}.`,
      safeWay: SAFE_UPGRADE,
    })),
  ];
}
