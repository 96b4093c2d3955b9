import { deletionRights, Skew } from './deletion-right';
import { Verdict } from './verdict';
import { groupBy, someOf, unique } from '../../../fleet/collections';
import { Controller, controllersAmong, isStopped, versionOfImage, watches } from '../../../fleet/controllers';
import { familyOf, isPool, SCALE_SET } from '../../../fleet/kinds';
import { identityOf, isA, isTerminating, KubeObject, qualifiedName, titleOf, titlesOf } from '../../../fleet/objects';
import { labelOf } from '../../../fleet/owners';
import { Container } from '../../../k8s';
import { named, variableIn } from '../../../upstream';
import { deletesPool, IMAGE_VARIABLE, VERSION_LABEL } from '../../../upstream/scale-set';
import { Cluster } from '../../client/cluster';
import { liveControllers, liveObjects, podsOf, watchedBy } from '../../client/live';
import { Step } from '../step';

const WAITS =
  'Until the versions agree, such a pool goes on as it is: its changes wait, and a new one gets no runners.';
export const REVOKE = `take "delete" on ${SCALE_SET.plural} away from the controller's account`;

/** How to get from the scale-set controller that runs to the one in the manifests without losing a pool. */
export interface Handover {
  /** Live controllers that would delete the pools once these have their new version label. */
  readonly stop: readonly Controller[];
  /** Whether the new controller would delete the pools as they are stored now. */
  readonly poolsFirst: boolean;
  /** Whether a controller of another version takes over. */
  readonly changesVersion: boolean;
  /** Those that the manifests make harmless, by taking the controller's right to delete pools away. */
  readonly revoked: readonly Skew[];
}

export function isScaleSetController({ family }: Controller): boolean {
  return family === 'scale-set';
}

export function skewsOf(controllers: readonly Controller[], pools: readonly KubeObject[]): Skew[] {
  return controllers.flatMap((controller) =>
    pools
      .filter((pool) => watches(controller, pool) && deletesPool(controller.version, labelOf(pool, VERSION_LABEL)))
      .map((pool) => ({ controller, pool })),
  );
}

/** Derived from the cluster alone, so that a run after an interruption comes to the same plan. */
export async function planHandover(
  cluster: Cluster,
  objects: readonly KubeObject[],
  verdict: Verdict,
): Promise<Handover> {
  const ours = controllersAmong(objects);
  const identities = new Set(objects.map(identityOf));
  const found = await liveControllers(cluster);
  const live = found ?? controllersAmong(await cluster.get(ours.map(({ deployment }) => deployment)));
  const others = live.filter(({ deployment }) => !identities.has(identityOf(deployment)));
  const pools = objects.filter(isPool);

  const unwatched = pools.filter((pool) => ![...ours, ...others].some((controller) => watches(controller, pool)));
  for (const [family, group] of groupBy(unwatched, familyOf)) {
    const names = titlesOf(group);
    verdict.warnings.push(
      found
        ? `no ${family} controller watches ${names}, so there will be no runners until one does.`
        : `you may not list Deployments, so the controller of ${names} and its version were not checked.`,
    );
  }

  const wanted = pools.filter((pool) => isA(pool, SCALE_SET));
  const successors = ours.filter(isScaleSetController);
  const replaced = live.filter((controller) => isScaleSetController(controller) && !others.includes(controller));
  const outgoing = (await Promise.all(replaced.map((controller) => versionsRunning(cluster, controller)))).flat();
  const stored = await storedPools(cluster, [...successors, ...replaced]);
  const skews = [
    ...skewsOf([...successors, ...outgoing], [...wanted, ...stored]),
    ...skewsOf(others.filter(isScaleSetController), wanted),
  ];
  const rights = await deletionRights(cluster, skews, objects);
  const isWanted = new Set(wanted);

  const lasting = rights.filter(({ controller, pool }) => isWanted.has(pool) && !outgoing.includes(controller));
  const alike = groupBy(lasting, (skew) => `${identityOf(skew.controller.deployment)} ${skew.afterwards}`);
  for (const group of alike.values()) {
    const [{ controller, pool, afterwards }] = group;
    const subject = `${titleOf(controller.deployment)} is version ${controller.version}`;
    const object = `${someOf(group.map((skew) => titleOf(skew.pool)))}, whose version label is ${labelOf(pool, VERSION_LABEL) ?? 'missing'}`;
    const threat = `${subject}, and would delete ${object}.`;
    if (!afterwards) {
      verdict.warnings.push(`${subject}, and leaves alone ${object}. ${WAITS}`);
    } else if (others.includes(controller) && isStopped(controller)) {
      verdict.warnings.push(`${threat} It is stopped; upgrade it before you start it.`);
    } else {
      verdict.problems.push(
        `${threat} Give both one version. Or, first, ${REVOKE}, which it is taken to have if you may not ask.`,
      );
    }
  }

  const behind = rights.filter(({ controller, pool }) => !isWanted.has(pool) && successors.includes(controller));
  const outsiders = behind.filter(({ pool }) => !identities.has(identityOf(pool)));
  const doomed = outsiders.filter(({ afterwards }) => afterwards).map(({ pool }) => pool);
  verdict.problems.push(...outsiderProblems(doomed));
  const waiting = outsiders.filter(({ afterwards }) => !afterwards).map(({ pool }) => pool);
  if (waiting.length) {
    verdict.warnings.push(`pools of another version are not in these manifests: ${withVersions(waiting)}. ${WAITS}`);
  }

  const threats = rights.filter(({ afterwards }) => afterwards);
  const stop = replaced.filter(({ deployment }) =>
    threats.some(({ controller }) => controller.deployment === deployment),
  );
  return {
    stop,
    poolsFirst: stop.length > 0 || behind.some(({ afterwards }) => afterwards),
    changesVersion:
      behind.length > 0 ||
      outgoing.some((old) => successors.some(({ version }) => deletesPool(old.version, version?.replace(/^v/, '')))),
    revoked: rights.filter(({ now, afterwards }) => now && !afterwards),
  };
}

/** The controller at each version. A rollout that was started by other means may still have a pod of the old one. */
async function versionsRunning(cluster: Cluster, controller: Controller): Promise<Controller[]> {
  const running = (await podsOf(cluster, controller)).map((pod) => versionOfImage(imageOf(pod, controller)));
  return unique([controller.version, ...running]).map((version) => ({ ...controller, version }));
}

async function storedPools(cluster: Cluster, controllers: readonly Controller[]): Promise<KubeObject[]> {
  if (!controllers.length) return [];
  return (await liveObjects(cluster, [SCALE_SET], watchedBy(controllers))).filter((pool) => !isTerminating(pool));
}

/** The stored pools that these controllers would delete on starting. */
export async function doomedPools(cluster: Cluster, controllers: readonly Controller[]): Promise<KubeObject[]> {
  const rights = await deletionRights(cluster, skewsOf(controllers, await storedPools(cluster, controllers)));
  return rights.filter(({ now }) => now).map(({ pool }) => pool);
}

/** Comes after the roles are applied, and before any version changes. */
export function awaitingRevocation(cluster: Cluster, { revoked }: Handover): Step[] {
  if (!revoked.length) return [];
  const names = someOf(unique(revoked.map(({ controller }) => titleOf(controller.deployment))));
  const obstacle = async (): Promise<string | undefined> =>
    (await deletionRights(cluster, revoked)).some(({ now }) => now)
      ? 'the API server still allows it. Run apply again, which then stops the controller'
      : undefined;
  const run = (): Promise<void> => cluster.waitFor(`${names} to lose the right to delete pools`, obstacle);
  return [{ title: `Wait until ${names} may not delete pools`, run }];
}

function withVersions(pools: readonly KubeObject[]): string {
  const names = pools.map((pool) => `${qualifiedName(pool)} (${labelOf(pool, VERSION_LABEL) ?? 'no version label'})`);
  return someOf(names, 10);
}

export function outsiderProblems(doomed: readonly KubeObject[]): string[] {
  const problem = `the new controller would delete pools of another version that are not in these manifests`;
  return doomed.length ? [`${problem}: ${withVersions(doomed)}. Add them to the folder, or ${REVOKE}.`] : [];
}

/** From the variable, if there is one, because admission webhooks may rewrite the image itself. */
export function imageOf(pod: KubeObject, { container }: Controller): string | undefined {
  const running = named<Container>(pod.spec.containers, container.name);
  return variableIn(running, IMAGE_VARIABLE)?.value ?? running?.image;
}
