import { canHaveStartScript, Pool } from './pool';
import { caSourceOf } from './trust';
import { ResourceMeta } from '../../../apis/resource';
import { AutoscalingRunnerSetSpec, VaultConfig } from '../../../apis/scale-set';
import * as k8s from '../../../k8s';
import { keysSet } from '../../../rules/formats';
import { CREATED_OBJECTS, EVERY_METRIC, has, NEED_ANNOTATIONS, POOL_SETTINGS } from '../../../upstream/scale-set';
import { mergeFields } from '../../common/merge';
import { unlessEmpty } from '../../common/plain';

const ANY_ANNOTATION = { 'cdk8s-actions-runners/metadata': 'true' };

export function specOf(
  pool: Pool,
  pods: { template: k8s.PodTemplateSpec; listenerTemplate: k8s.PodTemplateSpec },
): AutoscalingRunnerSetSpec {
  const configMapKeyRef = caSourceOf(pool);
  const mustListMetrics = has(pool.controller.version, 'needsMetricsListed') && pool.fleet.owned?.hasMetrics !== false;
  const settings: AutoscalingRunnerSetSpec = {
    githubConfigUrl: pool.github._spelledUrl,
    ...credentialsOf(pool),
    // Without this field, the controller keeps whichever name the scale set had last.
    runnerScaleSetName: pool.runsOn ?? pool.names.pool,
    runnerScaleSetLabels: unlessEmpty(pool.runnerLabels),
    runnerGroup: pool.runnerGroup,
    // A schedule owns this field. An applier that also set it would undo the schedule at each sync.
    minRunners: pool.minRunnersSchedule ? undefined : pool.minRunners,
    maxRunners: pool.maxRunners,
    ...(pool.paused && { minRunners: 0, maxRunners: 0 }),
    // The controller gives the runner this `noProxy`, which only a start script can add to.
    proxy: canHaveStartScript(pool) ? pool.proxy : pool.jobProxy,
    githubServerTLS: configMapKeyRef && { certificateFrom: { configMapKeyRef } },
    ...Object.fromEntries(POOL_SETTINGS.map((key) => [key, pool[key]])),
    ...(!pool.listenerMetrics && mustListMetrics && { listenerMetrics: EVERY_METRIC }),
    ...Object.fromEntries(keysSet(pool.objectMetadata ?? {}).flatMap((object) => createdMetadata(pool, object))),
  };
  return mergeFields(pods, settings);
}

function credentialsOf({ auth, names }: Pool): { githubConfigSecret: string; vaultConfig?: VaultConfig } {
  const credentials = auth._credentials;
  if (credentials.kind !== 'vault') return { githubConfigSecret: auth._secretName(names.secret) };
  const { secretName, proxy, ...azureKeyVault } = credentials.vault;
  return { githubConfigSecret: secretName, vaultConfig: { type: 'azure_key_vault', azureKeyVault, proxy } };
}

function createdMetadata({ objectMetadata }: Pool, object: string): [field: string, ResourceMeta][] {
  const meta: ResourceMeta = Reflect.get(objectMetadata!, object);
  const needsOne = NEED_ANNOTATIONS.includes(object) && !unlessEmpty(meta.annotations);
  return CREATED_OBJECTS[object]
    ? [[CREATED_OBJECTS[object], needsOne ? { ...meta, annotations: ANY_ANNOTATION } : meta]]
    : [];
}
