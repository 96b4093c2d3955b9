import { garoErrorOf } from './pool-checks';
import { isRunning, setNamedBy } from './runners';
import { Survey } from './survey';
import { isReady } from '../../fleet/controllers';
import * as kinds from '../../fleet/kinds';
import { isPaused } from '../../fleet/limits';
import { isA, isTerminating, KubeObject } from '../../fleet/objects';
import { isRegistered } from '../../fleet/scale-sets';
import { Container } from '../../k8s';
import { named, releaseOfTag } from '../../upstream';
import { deletesPool, has, VALUES_HASH_ANNOTATION, VERSION_LABEL } from '../../upstream/scale-set';

/** Why a live pool, as it is now specified, cannot take a job. What the user may not see is taken to be in order. */
export function obstacleOf(survey: Survey, pool: KubeObject): string | undefined {
  if (isTerminating(pool)) return 'it is being deleted';
  const { namespace } = pool.metadata;
  if (survey.fleet.sees(kinds.DEPLOYMENT) && !survey.fleet.watchersOf(pool).some(isReady)) {
    return 'no ready controller watches it';
  }
  if (isA(pool, kinds.GARO_POOL) && garoErrorOf(pool)) return "the operator's last attempt failed";
  if (isPaused(pool, survey.autoscalerOf(pool))) return undefined;
  const isScaleSet = isA(pool, kinds.SCALE_SET);
  const obstacle = isScaleSet ? scaleSetObstacle(survey, pool) : undefined;
  if (obstacle) return obstacle;

  // The garo operator keeps one runner even when the minimum is zero.
  const wanted = isScaleSet ? pool.spec.minRunners : (pool.spec?.replicas ?? 1);
  if (!wanted) return undefined;
  if (!survey.fleet.sees(kinds.POD, namespace)) return 'you may not list its pods';
  const running = survey.runnerPodsOf(pool).filter(isRunning);
  if (!running.length) return 'no runner is running';
  return running.some((pod) => isCurrent(survey, pool, pod)) ? undefined : 'no runner of its new template is running';
}

export type Readiness = 'ready' | 'paused' | 'unseen';

/** What may be said of a pool that has no obstacle. */
export function readinessOf(survey: Survey, pool: KubeObject): Readiness {
  if (isPaused(pool, survey.autoscalerOf(pool))) return 'paused';
  const [controller] = survey.fleet.watchersOf(pool);
  const needed = isA(pool, kinds.SCALE_SET) ? [kinds.LISTENER, kinds.POD] : [];
  return controller && needed.every((kind) => survey.fleet.sees(kind, controller.namespace)) ? 'ready' : 'unseen';
}

/** What must stay the same for a while, since a pod that is about to exit is running too. */
export function podsToLast(survey: Survey, pool: KubeObject): string {
  const listeners = survey.partsOf(pool, kinds.LISTENER).map((listener) => survey.podOf(listener));
  const [oldest] = oldestFirst(
    survey.runnerPodsOf(pool).filter((pod) => isRunning(pod) && isCurrent(survey, pool, pod)),
  );
  return [...listeners, oldest].map((object) => object?.metadata.uid).join();
}

function scaleSetObstacle(survey: Survey, pool: KubeObject): string | undefined {
  const { metadata, spec, status } = pool;
  const [controller] = survey.fleet.watchersOf(pool);
  if (deletesPool(controller?.version, metadata.labels?.[VERSION_LABEL])) return 'its controller has another version';
  if (!isRegistered(pool)) return 'it is not registered with GitHub';
  if (status?.phase === 'Outdated') return 'GitHub no longer accepts its runner';
  const set = newestSetOf(survey, pool);
  if (!set || !hasImageOf(pool, set)) return 'the controller has not acted on its template';
  if (!controller || !survey.fleet.sees(kinds.LISTENER, controller.namespace)) return undefined;

  const release = releaseOfTag(controller.version);
  const hashOf = (object: KubeObject): unknown => object.metadata.annotations?.[VALUES_HASH_ANNOTATION] ?? '';
  const listener = survey
    .partsOf(pool, kinds.LISTENER)
    .filter((found) => setNamedBy(found)?.metadata.name === set.metadata.name)
    .filter((found) => found.spec.githubConfigSecret === spec.githubConfigSecret)
    .find((found) => !release || !has(release, 'readsValuesHash') || hashOf(found) === hashOf(pool));
  if (!listener) return 'it has no listener with its present settings';
  const pod = survey.podOf(listener);
  return !survey.fleet.sees(kinds.POD, controller.namespace) || (pod && isRunning(pod))
    ? undefined
    : 'its listener is not running';
}

export function newestSetOf(survey: Survey, pool: KubeObject): KubeObject | undefined {
  return oldestFirst(survey.partsOf(pool, kinds.EPHEMERAL_RUNNER_SET, kinds.RUNNER_REPLICA_SET)).at(-1);
}

function oldestFirst(objects: KubeObject[]): KubeObject[] {
  return objects.sort((one, other) => one.metadata.creationTimestamp!.localeCompare(other.metadata.creationTimestamp!));
}

/** By its owners, since admission may rewrite a pod's own image. Only `roll` replaces a garo pod. */
function isCurrent(survey: Survey, pool: KubeObject, pod: KubeObject): boolean {
  const [owners, set] = [survey.ownersOf(pod), newestSetOf(survey, pool)];
  return (!set || set === pool || owners.includes(set)) && hasImageOf(pool, owners[0]);
}

function hasImageOf(pool: KubeObject, part: KubeObject): boolean {
  const settings = kinds.legacySettingsOf(pool);
  const image = settings.image || named<Container>(settings.containers, 'runner')?.image;
  return !image || JSON.stringify(part.spec).includes(`"image":${JSON.stringify(image)}`);
}
