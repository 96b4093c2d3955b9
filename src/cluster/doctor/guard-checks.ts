import { Survey } from './survey';
import { groupBy } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { GUARD_KINDS, isGuard } from '../../fleet/kinds';
import { isTerminating, KubeObject, titleOf, titlesOf } from '../../fleet/objects';
import { isFromLibrary, labelOf } from '../../fleet/owners';
import { Finding } from '../../rules/finding';
import { GUARD_LABEL } from '../../upstream';

const CONSEQUENCES: Record<Controller['family'], string> = {
  'scale-set':
    'a twin in another namespace is accepted and gets no runners, and the controller can be deleted while they drain',
  legacy: 'the controller can be deleted before them',
  garo: 'a pool of another namespace can take their name, and the operator can be deleted before them',
};

/** Names the pools of this library's controllers that the guards do not compare requests with. */
export function* checkGuards(survey: Survey): Generator<Finding> {
  if (!GUARD_KINDS.every((kind) => survey.fleet.sees(kind))) return;
  const guards = survey.fleet.all(...GUARD_KINDS).filter(isGuard);
  const policies = new Set(guards.filter(({ spec }) => !spec.policyName).map(({ metadata }) => metadata.name));
  const bindings = guards.filter(({ spec }) => policies.has(spec.policyName));
  const byFamily = groupBy(bindings, (binding) => labelOf(binding, GUARD_LABEL));
  const pools = survey.pools.filter((pool) => !isTerminating(pool));

  for (const [controller, own] of groupBy(pools, (pool) => survey.fleet.watchersOf(pool)[0])) {
    if (!controller || !isFromLibrary(controller.deployment)) continue;
    const title = titleOf(controller.deployment);
    const covered = new Set(byFamily.get(controller.family)?.map(({ spec }) => spec.paramRef?.namespace));
    const uncovered = own.filter(({ metadata }) => !covered.has(metadata.namespace));
    const note = (among: KubeObject[]): Omit<Finding, 'message' | 'fix'> => ({
      code: 'unguarded',
      severity: 'note',
      subject: titlesOf(among, 10),
    });
    if (!covered.size) {
      yield {
        ...note(own),
        message: `${title} has no guards, so only "actions-runners apply" and "delete" refuse a change that would lose a pool or a job.`,
        fix: 'On Kubernetes 1.30 or later, give the controller guards: true, and apply it with cluster rights.',
      };
      continue;
    }
    for (const [namespace, among] of groupBy(uncovered, ({ metadata }) => metadata.namespace)) {
      yield {
        ...note(among),
        message: `The guards of ${title} do not cover namespace ${namespace}, so ${CONSEQUENCES[controller.family]}.`,
        fix: `Add ${namespace} to the controller's poolNamespaces, and apply it.`,
      };
    }
  }
}
