import { ClusterFinding } from './finding';
import { Survey } from './survey';
import { groupBy, someOf } from '../../fleet/collections';
import { DEPLOYMENT, resourceOf, STATEFUL_SET } from '../../fleet/kinds';

export function* checkReadAccess(survey: Survey): Generator<ClusterFinding> {
  if (isTeam(survey)) {
    yield {
      code: 'controller-unseen',
      isNote: true,
      subject: `namespace ${survey.namespace}`,
      cause: 'You may read this namespace only, so its pools were checked, but not their controller and listeners.',
      fix: 'If jobs wait and there is no finding, ask whoever runs the controller to run doctor.',
    };
    return;
  }
  const places = [...groupBy(survey.unseen, ({ namespace }) => namespace)].map(([namespace, refused]) => ({
    namespace,
    resources: refused
      .map(({ kind }) => resourceOf(kind))
      .sort()
      .join(', '),
  }));
  for (const [resources, group] of groupBy(places, (place) => `${place.namespace && ' '}${place.resources}`)) {
    const namespaces = group.map(({ namespace }) => namespace).sort();
    const narrow = survey.namespace ? '' : ', or with --namespace for a namespace that you can read';
    yield {
      code: 'cannot-see',
      subject: namespaces[0] ? `namespace ${someOf(namespaces)}` : 'the cluster as a whole',
      cause: `You are forbidden to read ${resources.trim()} there, so whatever depends on them was not checked.`,
      fix: `Run doctor as a user who may get and list them${narrow}.`,
    };
  }
}

/** Whether the user sees all that a team owns, and no controller. The Role of `teams` gives that. */
export function isTeam(survey: Survey): boolean {
  const isBeyondTeam = ({ kind, namespace }: Survey['unseen'][0]): boolean =>
    namespace !== survey.namespace || kind === DEPLOYMENT || kind === STATEFUL_SET;
  return !!survey.namespace && !survey.sees(DEPLOYMENT) && survey.unseen.every(isBeyondTeam);
}
