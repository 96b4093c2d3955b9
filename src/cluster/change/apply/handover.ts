import { someOf, unique } from '../../../fleet/collections';
import { Controller, isStopped, versionOfImage } from '../../../fleet/controllers';
import { rightToPool, userOf } from '../../../fleet/grants';
import { SCALE_SET } from '../../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, namespacesOf, titleOf } from '../../../fleet/objects';
import { Container } from '../../../k8s';
import { FleetChange } from '../../../rules/change/change';
import { REVOKE, Skew, skewsDuring, skewsOf, versionFindings } from '../../../rules/change/versions';
import { Finding } from '../../../rules/finding';
import { named, variableIn } from '../../../upstream';
import { IMAGE_VARIABLE } from '../../../upstream/scale-set';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { liveObjects, podsOf, watchedBy } from '../../client/live';
import { readFleet } from '../../client/read-fleet';
import { Snapshot } from '../../client/snapshot';
import { refuseOnErrors } from '../findings';
import { Step } from '../step';

/** How to get from the scale-set controller that runs to the one in the manifests without losing a pool. */
export interface Handover {
  /** Live controllers that would delete the pools once these have their new version label. */
  readonly stop: readonly Controller[];
  /** Whether the new controller would delete the pools as they are stored now. */
  readonly poolsFirst: boolean;
  /** Those that the manifests make harmless, by taking the controller's right to delete pools away. */
  readonly revoked: readonly Skew[];
  /** The deletions that no order of steps prevents. */
  readonly findings: readonly Finding[];
}

/** Derived from the cluster alone, so that a run after an interruption comes to the same plan. */
export async function handoverFor(
  cluster: Cluster,
  change: FleetChange,
  manifests: readonly KubeObject[],
): Promise<Handover> {
  const { before, after, changed } = change;
  const held = new Set(manifests.map(identityOf));
  const isHeld = (object: KubeObject): boolean => held.has(identityOf(object));
  const hasPools = changed.some((object) => isA(object, SCALE_SET));
  const running = before.controllers.map((controller) =>
    hasPools && controller.family === 'scale-set' && isHeld(controller.deployment)
      ? versionsRunning(cluster, controller)
      : [controller],
  );
  const skews = skewsDuring(change, (await Promise.all(running)).flat());
  const mayNow = await mayDeleteNow(cluster, skews);
  // The manifests cannot take away what comes from roles that we may not read, or from another authorizer.
  const meanwhile = before.after(changed);
  const rights = skews.map((skew, index) => {
    const [granted, stillGranted] = [before, meanwhile].map((fleet) => fleet.letsDelete(skew.controller)(skew.pool));
    const now = mayNow?.[index] ?? (granted || !before.seesGrants(skew.pool.metadata.namespace));
    return { ...skew, now, afterwards: stillGranted || (now && !granted) };
  });

  const threats = rights.filter(({ afterwards }) => afterwards);
  const lasts = ({ controller, pool }: Skew): boolean =>
    after.controllers.includes(controller) && after.find(pool) === pool;
  const isOrdered = (skew: Skew): boolean => isHeld(skew.controller.deployment) && isHeld(skew.pool) && !lasts(skew);
  const ordered = threats.filter(isOrdered);
  const isOld = ({ controller }: Skew): boolean => before.find(controller.deployment) === controller.deployment;
  const outgoing = new Set(ordered.filter(isOld).map(({ controller }) => controller.deployment));
  const others = threats.filter((skew) => !isOrdered(skew) && !isStopped(skew.controller));
  const byOtherTools = `Other tools than "actions-runners apply" would lose them: first, in a change of its own, ${REVOKE}.`;
  return {
    stop: before.controllers.filter(({ deployment }) => outgoing.has(deployment)),
    poolsFirst: ordered.length > 0,
    revoked: rights.filter(({ now, afterwards }) => now && !afterwards),
    findings: [
      ...versionFindings(others),
      ...versionFindings(ordered).map((finding): Finding => ({ ...finding, severity: 'warning', fix: byOtherTools })),
    ],
  };
}

/** The controller at each version. A rollout that was started by other means may still have a pod of the old one. */
async function versionsRunning(cluster: Cluster, controller: Controller): Promise<Controller[]> {
  const pods = (await unlessForbidden(podsOf(cluster, controller))) ?? [];
  const running = pods.map((pod) => versionOfImage(imageOf(pod, controller)));
  return unique([controller.version, ...running]).map((version) => ({ ...controller, version }));
}

/** The API server's answer for each, unless the user may not ask. */
async function mayDeleteNow(cluster: Cluster, skews: readonly Skew[]): Promise<boolean[] | undefined> {
  const specs = skews.map(({ controller, pool: { metadata } }) => ({
    ...userOf(controller),
    resourceAttributes: { ...rightToPool('delete', metadata.name), namespace: metadata.namespace },
  }));
  return (await unlessForbidden(cluster.review('SubjectAccessReview', specs)))?.map((answer) => answer !== 'false');
}

/** Those of the skews whose controller may delete the pool at this moment. What cannot be found out counts as yes. */
async function threatsNow(cluster: Cluster, skews: readonly Skew[]): Promise<Skew[]> {
  const answers = await mayDeleteNow(cluster, skews);
  if (answers) return skews.filter((_, index) => answers[index]);
  const fleet = await readFleet(new Snapshot(cluster), namespacesOf(skews.map(({ pool }) => pool)));
  return skews.filter(
    ({ controller, pool }) => !fleet.seesGrants(pool.metadata.namespace) || fleet.letsDelete(controller)(pool),
  );
}

/** Comes after the roles are applied, and before any version changes. */
export function awaitingRevocation(cluster: Cluster, { revoked }: Handover): Step[] {
  if (!revoked.length) return [];
  const names = someOf(unique(revoked.map(({ controller }) => titleOf(controller.deployment))));
  const obstacle = async (): Promise<string | undefined> =>
    (await threatsNow(cluster, revoked)).length
      ? 'the API server still allows it. Run apply again, which then stops the controller'
      : undefined;
  const run = (): Promise<void> => cluster.waitFor(`${names} to lose the right to delete pools`, obstacle);
  return [{ title: `Wait until ${names} may not delete pools`, run }];
}

/** Someone may have applied a pool of the old version since the run began. */
export function confirmingVersions(cluster: Cluster, controllers: readonly Controller[]): Step {
  const run = async (): Promise<void> => {
    const stored = (await liveObjects(cluster, [SCALE_SET], watchedBy(controllers))).filter(
      (pool) => !isTerminating(pool),
    );
    refuseOnErrors(
      versionFindings(await threatsNow(cluster, skewsOf(controllers, stored))),
      'the controller was not started',
    );
  };
  return { title: 'Check that every pool has the new version', run };
}

/** From the variable, if there is one, because admission webhooks may rewrite the image itself. */
export function imageOf(pod: KubeObject, { container }: Controller): string | undefined {
  const running = named<Container>(pod.spec.containers, container.name);
  return variableIn(running, IMAGE_VARIABLE)?.value ?? running?.image;
}
