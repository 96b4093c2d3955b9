import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { autoscalerSpecOf, checkAsScaling } from './autoscaler';
import { expandMode } from './container-mode';
import { POOL_AUTH } from './credentials';
import { withLegacyDrain } from './drain';
import { withPlatformLabels } from './platform-labels';
import { checkAmongPools, checkLegacyPoolProps } from './pool-checks';
import { PoolParts } from './pool-parts';
import { LegacyPoolProps } from './pool-props';
import { jobPodsOf, podsPerJob, stemOf } from './protection';
import { addPlaceholders } from './spare-capacity';
import { RUNNER_DEFAULTS, validateStart } from './start-checks';
import { LEGACY_TYPES } from './types';
import * as legacy from '../../apis/legacy';
import * as k8s from '../../k8s';
import { checkLegacyPool, LegacyPool, matchesJobLabels } from '../../rules/legacy';
import { Report, within } from '../../rules/problem';
import { checkThen } from '../../rules/schema';
import {
  API_VERSION,
  AUTOSCALER,
  KUBERNETES_MODE_RULES,
  NAME_LIMIT,
  REPORT_STATUS,
  SERVER_KEYS,
} from '../../upstream/legacy';
import { admitPods } from '../common/admission';
import { validateBuildCache } from '../common/build-cache';
import { withBuildCache, withBuildx } from '../common/build-cache-client';
import { validate, validateProps } from '../common/checks';
import { clusterOf } from '../common/cluster-chart';
import { dockerClientTemplate } from '../common/docker-client';
import { account, Emitter, Meta } from '../common/emitter';
import { ARGO_SYNC_WAVE, keptForRunners, POOL_WAVE } from '../common/gitops';
import { guardPool } from '../common/guards/guards';
import { addJobAccount, checkJobPodsReached, JobAccess, jobAccountOf } from '../common/job-access';
import { jobHooksTemplate } from '../common/job-hooks';
import { Guard, orderAfter } from '../common/manifest';
import { mergeTemplates, withoutUnset } from '../common/merge';
import { nameFromId } from '../common/names';
import { platformPlacement, templateOf } from '../common/pod-props';
import { PodTemplate } from '../common/pod-template';
import { asProps, poolEmitter, poolNamespaceOf, selfHosted } from '../common/pool-setup';
import { addProtection, scaleDownTemplate, selectingSettings } from '../common/protection';
import { proxyTemplate } from '../common/proxy';
import { useRegistryCache } from '../common/registry-cache';

const POOL_LABEL = 'cdk8s-actions-runners/pool';

/** A schedule's minimum would win over the maximum, and the delay would keep runners that take jobs meanwhile. */
const PAUSED_AUTOSCALER = {
  minReplicas: 0,
  maxReplicas: 0,
  scheduledOverrides: undefined,
  scaleDownDelaySecondsAfterScaleOut: 0,
};

/** What differs between the two kinds of pool. */
export interface PoolKind<Props> {
  readonly kind: LegacyPool['kind'];
  /** Where the spec keeps the runner's settings. */
  readonly configPath: string;
  /** Reports what this kind cannot say of a pod. */
  readonly checkPod?: (pod: k8s.PodSpec, report: Report) => void;
  /** The spec to check, with the pod shaped as in `template` so that problems name the user's path. */
  readonly specOf: (parts: PoolParts, props: Props) => object;
  /** The same spec as it is written. */
  readonly written?: (spec: any) => object;
}

export interface AddedPool {
  readonly apiObject: ApiObject;
  readonly autoscaler?: ApiObject;
  readonly runsOnLabels: string[];
  readonly jobs: JobAccess;
}

/** Checks a pool's props and adds its objects to it. */
export function addLegacyPool<Props extends LegacyPoolProps>(
  pool: Construct,
  given: Props,
  type: PoolKind<Props>,
): AddedPool {
  const { kind } = type;
  const props = validateProps(pool, given, `${kind}Props`, { ...LEGACY_TYPES, context: POOL_AUTH });
  const { controller } = props;
  const namespace = poolNamespaceOf(pool, props);
  validate(pool, (report) => checkLegacyPoolProps(pool, props, report));
  validateBuildCache(pool, { ...props, namespace, isWindows: props.os === 'windows' });

  const name = props.name ?? nameFromId(pool.node.id, NAME_LIMIT[kind]);
  const options = withoutUnset(props.scaling?._choice.options);
  const scaling = options && autoscalerSpecOf(options);
  const parts = partsOf(name, kind, props, scaling);
  const metadata = { name, namespace };
  const { githubAPICredentialsFrom } = parts.config;
  const autoscaler = scaling && {
    metadata: { name: options.name ?? name, namespace },
    spec: { scaleTargetRef: { kind, name }, ...scaling, githubAPICredentialsFrom },
  };

  validate(pool, (report) => type.checkPod?.(parts.template.spec, within(report, 'template', 'spec')));
  const template = withLegacyDrain(parts.template, props) as PoolParts['template'];
  const spec = withoutUnset(type.specOf({ ...parts, template }, props));
  const object = { kind, metadata, spec } as LegacyPool;
  validate(pool, (outer) => {
    checkWhole(object, asProps(outer, propPaths(type.configPath)));
    if (autoscaler) checkAsScaling(autoscaler, object, options, outer);
  });
  validateStart(pool, props, parts);
  const cluster = clusterOf(pool);
  const neighbours = cluster ? [cluster] : [controller, Chart.of(pool)];
  validate(pool, (outer) => checkAmongPools(pool, object, neighbours, asProps(outer, { spec: '' })));
  const jobPods = jobPodsOf({ kind, name }, props, parts.template);
  validate(pool, (report) => checkJobPodsReached(selectingSettings(props), jobPods.obstacle, report));
  useRegistryCache(pool, props, namespace);
  admitPods(namespace, {
    owner: pool,
    perJob: podsPerJob(props, parts.template, parts.config.workVolumeClaimTemplate),
    most: options ? [['scaling', 'maxRunners'], options.maxRunners] : [['scaling'], parts.replicas],
    createsNamespace: props.createNamespace,
  });

  const emitter = poolEmitter(pool, props, namespace);
  addDependencies(emitter, name, props, kind);
  addAccountOfJobs(emitter, jobPods.stem, template, reportsStatus(props, kind));
  addProtection(emitter, props, jobPods);
  const guard: Guard = (patchedObject, patched, report) => patched && checkWhole(patchedObject, report);
  const resting = props.paused && !autoscaler ? { ...spec, replicas: 0 } : spec;
  const body = { spec: type.written?.(resting) ?? resting };
  const inWave = (wave: object): Meta => ({ annotations: { ...wave, ...props.annotations } });
  const apiObject = emitter.add('Resource', `${API_VERSION}/${kind}`, name, body, inWave(POOL_WAVE), guard);
  if (props.spareCapacity) addPlaceholders(emitter, props, parts, jobPods);
  orderAfter(apiObject, (controller as { apiObject?: ApiObject }).apiObject);
  guardPool(pool, controller, { namespace });
  const jobs = new JobAccess(emitter, props, jobPods);
  const added = { apiObject, runsOnLabels: selfHosted(props), jobs };
  if (!autoscaler) return added;

  // The webhook server indexes an autoscaler by its pool's scope, so the pool must exist first.
  const [scalerType, meta] = [`${API_VERSION}/${AUTOSCALER.kind}`, inWave({ [ARGO_SYNC_WAVE]: '2' })];
  const scalerSpec = { ...autoscaler.spec, ...(props.paused && PAUSED_AUTOSCALER) };
  const scaler = emitter.add('Autoscaler', scalerType, autoscaler.metadata.name, { spec: scalerSpec }, meta);
  scaler.addDependency(apiObject);
  return { ...added, autoscaler: scaler };
}

function checkWhole(object: LegacyPool, report: Report): void {
  checkThen(object.spec, `legacy.${object.kind}Spec`, LEGACY_TYPES, within(report, 'spec'), () =>
    checkLegacyPool(object, report),
  );
}

/** The props from which the parts of a pool's object come. */
function propPaths(config: string): Record<string, string> {
  const same = ['workDir', 'volumeSizeLimit', 'dockerVarRunVolumeSizeLimit', 'image'].map((key) => [key, key]);
  const renamed = {
    labels: 'runnerLabels',
    group: 'runnerGroup',
    workVolumeClaimTemplate: 'containerMode.workVolumeClaim',
  };
  const settings = [...same, ...Object.entries(renamed)].map(([key, prop]) => [`${config}.${key}`, prop]);
  return { ...Object.fromEntries(settings), metadata: '', spec: '' };
}

function needsOwnAccount({ containerMode, template }: LegacyPoolProps): boolean {
  return containerMode?._kind === 'kubernetes' && !template?.spec?.serviceAccountName;
}

function reportsStatus({ controller }: LegacyPoolProps, kind: LegacyPool['kind']): boolean {
  return controller.statusUpdateHook && kind === 'RunnerDeployment';
}

/** An account's name becomes a label value under Cilium. */
function accountNameOf(pool: string): string {
  return nameFromId(`${pool}-runner`, 63);
}

function partsOf(
  name: string,
  kind: LegacyPool['kind'],
  props: LegacyPoolProps,
  scaling?: legacy.HorizontalRunnerAutoscalerSpec,
): PoolParts {
  const { enterprise, organization, repository } = props.github._target;
  const { ephemeral, workDir, volumeSizeLimit, volumeStorageMedium, dockerVarRunVolumeSizeLimit } = props;
  const mode = expandMode(props);
  const poolLabel = { [POOL_LABEL]: name };
  const own = {
    metadata: props.selector ? undefined : { labels: poolLabel },
    spec: {
      containers: [{ name: 'runner' }],
      serviceAccountName: needsOwnAccount(props) ? accountNameOf(name) : jobAccountOf(stemOf(kind, name)),
    },
  };
  const generated = mergeTemplates(own, mode.template, platformPlacement(props));
  const proxy = proxyTemplate(props, generated);
  const layers = [
    proxy,
    dockerClientTemplate(props),
    scaleDownTemplate(props),
    jobHooksTemplate(props),
    templateOf(props, 'runner'),
  ];
  const client = { container: 'runner', hasDocker: props.containerMode?._kind === 'dind' };
  const building = withBuildCache(mergeTemplates(generated, ...layers), props, client);
  const { imageRegistry } = RUNNER_DEFAULTS.get(props.controller) ?? {};
  const template = withBuildx(building, props, imageRegistry) as PoolParts['template'];
  const labels =
    scaling && matchesJobLabels(scaling)
      ? withPlatformLabels(props.runnerLabels ?? [], template.spec)
      : props.runnerLabels;
  return {
    name,
    replicas: scaling ? undefined : (props.scaling?._choice.replicas ?? 1),
    selector: props.selector ?? { matchLabels: poolLabel },
    template,
    config: {
      ...(repository ? { repository: `${organization}/${repository}` } : { enterprise, organization }),
      ...{ labels, group: props.runnerGroup, ephemeral, workDir },
      ...{ volumeSizeLimit, volumeStorageMedium, dockerVarRunVolumeSizeLimit },
      ...mode.config,
      githubAPICredentialsFrom: props.auth && { secretRef: { name: props.auth._secretName(`${name}-github`) } },
    },
  };
}

function addAccountOfJobs(emitter: Emitter, stem: string, pod: PodTemplate, needsStatus: boolean): void {
  addJobAccount(emitter, stem, pod);
  // The controller gives this right only to accounts that it makes itself.
  if (!needsStatus || pod.spec!.serviceAccountName !== jobAccountOf(stem)) return;
  const subjects = [account(emitter.shared.namespace, jobAccountOf(stem))];
  emitter.grant('Status', { name: `${stem}-status`, rules: [REPORT_STATUS], subjects });
}

/** Adds the Secret and the account that the pool names. */
function addDependencies(emitter: Emitter, name: string, props: LegacyPoolProps, kind: LegacyPool['kind']): void {
  const { auth, controller, containerMode } = props;
  const { serverUrl } = props.github._target;
  const secretData = auth?._secretData;
  const beside: Record<string, string> =
    serverUrl === controller.serverUrl ? {} : { [SERVER_KEYS.enterpriseUrl]: serverUrl };
  const meta = { annotations: keptForRunners(props.annotations) };
  if (secretData) emitter.secret('Secret', `${name}-github`, { ...secretData, ...beside }, meta);
  auth?._addExternalSecret(emitter, { name: `${name}-github`, beside });

  if (!needsOwnAccount(props)) return;
  // With an account of its own, the pool needs no controller that may hand out these rights.
  const accountName = accountNameOf(name);
  const rules = [
    ...KUBERNETES_MODE_RULES,
    ...(reportsStatus(props, kind) ? [REPORT_STATUS] : []),
    ...(containerMode!._options.additionalRoleRules ?? []),
  ];
  emitter.add('ServiceAccount', 'v1/ServiceAccount', accountName);
  emitter.grant('Runner', { name: accountName, rules, subjects: [account(emitter.shared.namespace, accountName)] });
}
