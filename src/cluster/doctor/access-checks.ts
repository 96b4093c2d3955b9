import { Survey } from './survey';
import { legacyWebhooksOf } from './webhooks';
import { groupBy, someOf, unique } from '../../fleet/collections';
import { typeKeyOf } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { Finding } from '../../rules/finding';
import { Kind } from '../../upstream';

/** The kinds that doctor cannot do without. Others, such as claims and issuers, are checked where the user may read them. */
const REQUIRED = new Map(
  [
    ...[kinds.DEPLOYMENT, kinds.STATEFUL_SET, kinds.POD, kinds.SECRET, kinds.CONFIG_MAP, kinds.SERVICE_ACCOUNT],
    ...[kinds.ROLE, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING, kinds.CRD],
    ...[kinds.ENDPOINT_SLICE, kinds.CERTIFICATE, ...kinds.WEBHOOK_CONFIGURATIONS, ...kinds.RUNNER_KINDS],
  ].map((kind) => [typeKeyOf(kind), kind]),
);

/** The refused reads that matter. The namespace is empty for a cluster-wide one. */
function unseenIn({ snapshot, fleet }: Survey): { kind: Kind; namespace: string }[] {
  const hasWebhooks = fleet.all(...kinds.WEBHOOK_CONFIGURATIONS).flatMap(legacyWebhooksOf).length > 0;
  return snapshot.refused.flatMap(({ type, namespace = '' }) => {
    const kind = REQUIRED.get(typeKeyOf(type));
    return kind && (kind !== kinds.CERTIFICATE || hasWebhooks) ? { kind, namespace } : [];
  });
}

export function* checkReadAccess(survey: Survey): Generator<Finding> {
  if (isTeam(survey)) {
    yield {
      code: 'controller-unseen',
      severity: 'note',
      subject: `namespace ${survey.namespace}`,
      message: 'You may read this namespace only, so its pools were checked, but not their controller and listeners.',
      fix: 'If jobs wait and there is no finding, ask whoever runs the controller to run doctor.',
    };
    return;
  }
  const places = [...groupBy(unseenIn(survey), ({ namespace }) => namespace)].map(([namespace, refused]) => ({
    namespace,
    resources: unique(refused.map(({ kind }) => kinds.resourceOf(kind)))
      .sort()
      .join(', '),
  }));
  for (const [resources, group] of groupBy(places, (place) => `${place.namespace && ' '}${place.resources}`)) {
    const namespaces = group.map(({ namespace }) => namespace).sort();
    const narrow = survey.namespace ? '' : ', or with --namespace for a namespace that you can read';
    yield {
      code: 'cannot-see',
      severity: 'error',
      subject: namespaces[0] ? `namespace ${someOf(namespaces)}` : 'the cluster as a whole',
      message: `You are forbidden to read ${resources.trim()} there, so whatever depends on them was not checked.`,
      fix: `Run doctor as a user who may get and list them${narrow}.`,
    };
  }
}

/** Whether the user sees all that a team owns, and no controller. The Role of `teams` gives that. */
export function isTeam(survey: Survey): boolean {
  if (!survey.namespace || survey.fleet.sees(kinds.DEPLOYMENT)) return false;
  return unseenIn(survey).every(
    ({ kind, namespace }) => namespace !== survey.namespace || kind === kinds.DEPLOYMENT || kind === kinds.STATEFUL_SET,
  );
}
