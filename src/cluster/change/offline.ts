import { Acceptance, accepting } from './findings';
import { Placement } from './manifests';
import { assemble, poolOutcomes } from './plan/assemble';
import { Comparison } from './plan/comparison';
import { Plan } from './plan/model';
import { Fleet } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { identityOf, isA, KubeObject, reference, titleOf } from '../../fleet/objects';
import { checkChange } from '../../rules/change';
import { errorOn, FleetChange } from '../../rules/change/change';
import { SAFE_UPGRADE, Skew, skewsDuring, upgradesIn, versionFindings } from '../../rules/change/versions';
import { Finding } from '../../rules/finding';
import { shellLine } from '../../rules/shell';

const KNOWN = [...kinds.BUILT_IN, ...kinds.GUARD_KINDS, ...kinds.RUNNER_KINDS];

/** With no cluster to ask, a kind that we do not know has a namespace if its manifest names one. */
export const OFFLINE: Placement = {
  served: async (object) => KNOWN.find((kind) => isA(object, kind)) ?? { namespaced: !!object.metadata.namespace },
  defaultNamespace: async () => 'default',
};

/** Compares two outputs, as a tool that prunes would apply the second. */
export function planFromFolder(
  earlier: readonly KubeObject[],
  later: readonly KubeObject[],
  acceptance: Acceptance = {},
): Plan {
  const comparison = new Comparison(earlier, later);
  // Of all that is in no folder, we know only that what has left this one is gone.
  const known = new Set(earlier.map(identityOf));
  const before = new Fleet(
    earlier,
    (type, namespace, name) => !!name && known.has(identityOf(reference(type, name, namespace))),
  );
  const changed = comparison.pairs.flatMap((pair) => (pair.after && comparison.isChanged(pair) ? pair.after : []));
  const deleted = comparison.pairs.flatMap((pair) => (pair.after ? [] : pair.before!));
  const change = { before, after: before.after(changed, deleted), changed, deleted };
  const findings = checkChange(change, (...args) => shellLine('kubectl', ...args), checkVersionOrder(change));
  return assemble(comparison, poolOutcomes(comparison), accepting(acceptance, findings));
}

/** Other tools apply a controller and its pools in any order, and the controller may have pools in other folders. */
function checkVersionOrder(change: FleetChange): Finding[] {
  // A binding that leaves the manifests still holds while the rest is applied.
  const meanwhile = change.before.after(change.changed);
  // Rights that are granted elsewhere cannot be seen, and count as including this one.
  const mayDelete = ({ controller, pool }: Skew): boolean =>
    !meanwhile.grantsTo(controller).length || meanwhile.letsDelete(controller)(pool);
  const threats = skewsDuring(change).filter(mayDelete);
  const unseen = upgradesIn(change).filter(
    ({ to }) =>
      !threats.some(({ controller }) => controller.deployment === to.deployment) &&
      mayDelete({ controller: to, pool: reference(kinds.SCALE_SET, '', to.watched?.[0]) }),
  );
  return [
    ...versionFindings(threats),
    ...unseen.map(({ from, to }) => {
      const message = `${titleOf(to.deployment)} may delete pools of another version. At ${to.version} it would delete every pool at ${from.version}.`;
      return errorOn([to.deployment], 'version-mismatch', message, SAFE_UPGRADE);
    }),
  ];
}
