import { errorOn, FleetChange } from './change';
import { groupBy, unique } from '../../fleet/collections';
import { isStopped } from '../../fleet/controllers';
import { runnerFinalizersOf } from '../../fleet/finalizers';
import { DEPLOYMENT, isPool, SCALE_SET } from '../../fleet/kinds';
import { needsOf } from '../../fleet/needs';
import { identityOf, isA, KubeObject, titleOf, titlesOf } from '../../fleet/objects';
import { runnersOf } from '../../fleet/runners';
import { isRegistered } from '../../fleet/scale-sets';
import { Finding } from '../finding';

/** A pool with finalizers goes only once its controller has unregistered the runners, for which it needs credentials. */
export function* checkDeletionsFinish({ before, after, deleted }: FleetChange): Generator<Finding> {
  const pools = deleted.filter(isPool);
  const hasFinalizer = (object: KubeObject): boolean => runnerFinalizersOf(object).length > 0;
  const withHeldRunners = runnersOf(pools, before.objects).filter(({ object }) => hasFinalizer(object));
  const held = unique([...pools.filter(hasFinalizer), ...withHeldRunners.map(({ pool }) => pool)]);
  if (!held.length) return;

  // Controllers and credentials are deleted after the pools.
  const meanwhile = after.after(deleted);
  const abandoned = held.filter((pool) => before.sees(DEPLOYMENT) && meanwhile.watchersOf(pool).every(isStopped));
  if (abandoned.length) {
    yield errorOn(
      abandoned,
      'would-hang',
      `There is no running controller for ${titlesOf(abandoned)}, which would hang on finalizers.`,
      'Apply or start the controller first. If it is gone for good, delete the pools with "kubectl delete --wait=false ' +
        '--cascade=foreground", and follow "actions-runners doctor".',
    );
  }

  const needs = held.filter((pool) => !isA(pool, SCALE_SET) || isRegistered(pool)).flatMap(needsOf);
  const unmet = needs.filter(({ isCredential, needed }) => isCredential && meanwhile.lacks(needed));
  for (const group of groupBy(unmet, ({ needed }) => identityOf(needed)).values()) {
    const message = `${titleOf(group[0].needed)} does not exist, and the controller needs it to unregister the runners.`;
    const users = group.map(({ neededBy }) => neededBy);
    yield errorOn(users, 'would-hang', message, 'Create it again first.');
  }
}
