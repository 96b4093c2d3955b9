import { errorOn, FleetChange } from './change';
import { groupBy, unique } from '../../fleet/collections';
import { controllersAmong, watches } from '../../fleet/controllers';
import * as kinds from '../../fleet/kinds';
import { isA, isTerminating, KubeObject, namespacesOf, reference, titlesOf } from '../../fleet/objects';
import { FACTS, FAMILIES } from '../../upstream';
import { Finding, KubectlLine } from '../finding';

// Whether an object has somewhere to be, now and afterwards.

export function* checkNamespaces({ after, changed }: FleetChange, kubectl: KubectlLine): Generator<Finding> {
  for (const [name, objects] of groupBy(changed, ({ metadata }) => metadata.namespace)) {
    if (!name || !after.lacks(reference(kinds.NAMESPACE, name))) continue;
    const finding = errorOn(objects, 'missing-reference', `Namespace ${name} does not exist.`, 'Create it:');
    yield { ...finding, commands: [kubectl('create', 'namespace', name)] };
  }
}

/** kubectl would report success, and the object would then vanish. */
export function* checkBeingDeleted({ before, changed }: FleetChange): Generator<Finding> {
  const namespaces = namespacesOf(changed).map((name) => reference(kinds.NAMESPACE, name));
  const wanted = [...changed.filter((object) => kinds.isLasting(object) || kinds.isPool(object)), ...namespaces];
  const leaving = unique(wanted.flatMap((object) => before.find(object) ?? [])).filter(isTerminating);
  if (!leaving.length) return;
  const fix = 'Wait until it is gone. "actions-runners doctor" shows what holds it.';
  yield errorOn(leaving, 'being-deleted', `${titlesOf(leaving)} is being deleted.`, fix);
}

/** `apply` and `delete` keep CRDs, Namespaces and controllers that pools need. A tool that prunes by itself does not. */
export function* checkFoundationsStay({ after, deleted }: FleetChange): Generator<Finding> {
  const staying = [
    ...after.pools.map((object) => ({ object, family: kinds.familyOf(object)! })),
    ...after.controllers.map(({ deployment, family }) => ({ object: deployment, family })),
  ];
  const among = (fits: (one: (typeof staying)[number]) => boolean): KubeObject[] =>
    staying.filter(fits).map(({ object }) => object);
  const removing = (objects: KubeObject[], needing: KubeObject[], harm: string, fix: string): Finding[] => {
    if (!objects.length || !needing.length) return [];
    const message = `Removing ${titlesOf(objects)} would ${harm} ${titlesOf(needing)}.`;
    return [errorOn([...objects, ...needing], 'still-needed', message, fix)];
  };

  const keepIt = 'Keep it in the manifests. To hand it to another owner, first make sure that no tool prunes it.';
  for (const family of FAMILIES) {
    const crds = deleted.filter((object) => isA(object, kinds.CRD) && object.spec?.group === FACTS[family].GROUP);
    const users = among((one) => one.family === family);
    yield* removing(crds, users, 'delete every object of that kind, and so break', keepIt);
  }
  for (const namespace of deleted.filter((object) => isA(object, kinds.NAMESPACE))) {
    const held = among(({ object }) => object.metadata.namespace === namespace.metadata.name);
    yield* removing([namespace], held, 'delete all that it holds, including', keepIt);
  }
  for (const controller of controllersAmong(deleted)) {
    const pools = after.pools.filter((pool) => watches(controller, pool) && !after.watchersOf(pool).length);
    const fix = 'Delete the pools first, or keep the controller.';
    yield* removing([controller.deployment], pools, 'leave no controller for', fix);
  }
}
