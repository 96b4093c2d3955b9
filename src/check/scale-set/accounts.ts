import { deployedControllers } from './fleet';
import { groupBy } from '../../manifests/values';
import { show } from '../../rules/problem';
import { controllerAccountName } from '../../sources/charts/names';
import { SCALE_SET } from '../../sources/charts/scale-set';
import { SCALE_SET_CONTROLLER } from '../../sources/charts/scale-set-controller';
import { valueAt } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { markerIn } from '../../sources/markers';
import { Source } from '../../sources/source';
import { CLEANUP } from '../../upstream/scale-set';
import { CheckedObject, CheckedRelease } from '../checked';

/** What is left out is not known, and fits anything. */
interface Account {
  readonly name?: string;
  readonly namespace?: string;
}

/** Checks that each pool gives its rights to a controller among the files, if there is one. */
export function checkControllerAccounts(releases: CheckedRelease[], objects: CheckedObject[], others: Source[]): void {
  const accounts: Account[] = [
    ...releases.filter(({ release }) => release.chart === SCALE_SET_CONTROLLER).map(accountOf),
    ...deployedControllers(others).map(({ account, namespace }) => ({ name: account, namespace })),
  ];
  if (!accounts.length) return;
  for (const { values, reporter } of releases.filter(({ release }) => release.chart === SCALE_SET)) {
    checkAccount(values.controllerServiceAccount ?? {}, accounts, reporter.within('controllerServiceAccount'));
  }

  const bindings = groupBy(
    others.filter(({ value }) => value.kind === 'RoleBinding'),
    ({ value }) => `${value.metadata?.namespace}/${value.metadata?.name}`,
  );
  for (const { object, reporter } of objects) {
    const { namespace, annotations } = object.metadata ?? {};
    for (const binding of bindings.get(`${namespace}/${annotations?.[CLEANUP.managerRoleBinding.annotation]}`) ?? []) {
      const subjects = [binding.value.subjects].flat().map((subject): Account => ({
        name: valueAt(subject, 'name'),
        namespace: valueAt(subject, 'namespace') ?? namespace,
      }));
      if (subjects.some((subject) => accounts.some((account) => !differences(subject, account).length))) continue;
      if (subjects.length) checkAccount(subjects[0], accounts, reporter.on(binding).within(['subjects', 0]));
    }
  }
}

function accountOf({ release, values }: CheckedRelease): Account {
  return {
    name: values.serviceAccount?.name || (release.name && controllerAccountName(release.name, values)),
    namespace: values.namespaceOverride || release.namespace,
  };
}

function differences(given: Account, wanted: Account): (keyof Account)[] {
  const isKnown = (text: string | undefined): boolean => !!text && !markerIn(text);
  return (['name', 'namespace'] as const).filter(
    (key) => isKnown(given[key]) && isKnown(wanted[key]) && given[key] !== wanted[key],
  );
}

function checkAccount(given: Account, accounts: Account[], reporter: Reporter): void {
  const count = (account: Account): number => differences(given, account).length;
  const nearest = accounts.reduce((best, account) => (count(account) < count(best) ? account : best));
  for (const key of differences(given, nearest)) {
    reporter.error(key, {
      code: 'controller-account',
      message: `(${show(given[key])}) is not that of ${accounts.length > 1 ? 'a' : 'the'} controller in these files`,
      consequence: "the controller may not read the pool's Secret or create its runners",
      fix: `use ${show(nearest[key])}`,
      repair: reporter.isFound ? "the app gives the rights to its controller's account" : undefined,
    });
  }
}
