import { familyOf, isPool } from '../fleet/kinds';
import { KubeObject } from '../fleet/objects';
import { PlacedFinding } from '../rules/finding';
import { show } from '../rules/problem';
import { textsIn } from '../sources/data';
import { Reporter } from '../sources/findings';
import { itemsOf, Source } from '../sources/source';
import { PART_OF } from '../upstream/scale-set';

/** The subjects of a binding that are ServiceAccounts. */
export function accountsBoundBy(object: Source): Source[] {
  const subjects = object.value.kind.endsWith('RoleBinding') ? itemsOf(object, 'subjects') : [];
  return subjects.filter(({ value }) => value?.kind === 'ServiceAccount' && typeof value.name === 'string');
}

/** Warns of each binding outside the app that names an account which the imported runners no longer use. */
export function checkBindings(kept: Source[], objects: () => KubeObject[], findings: PlacedFinding[]): void {
  const subjects = kept
    .flatMap(accountsBoundBy)
    .filter(({ value: { name } }) => name === 'default' || name.includes(`-${PART_OF.pool}-`));
  const made = subjects.length ? objects() : [];
  for (const subject of subjects) {
    const { name, namespace } = subject.value;
    const here = made.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    const isLost =
      name === 'default'
        ? here.some((pool) => isPool(pool) && familyOf(pool) !== 'scale-set' && !textsIn(pool.spec).has(name))
        : !here.some(({ metadata }) => metadata.name === name) &&
          !(name.endsWith(PART_OF.controller) || textsIn(here.filter(isPool)).has(name));
    if (!isLost) continue;
    new Reporter(findings, subject).warning('name', {
      code: 'not-imported',
      message: `(${show(name)}) is an account${namespace ? ` in ${show(namespace)}` : ''} that no pool of the app runs under`,
      consequence: 'the runners lose these rights',
      fix: "give --release and --namespace, or set serviceAccountName in the pool's template",
    });
  }
}
