import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { checkCollisions, checkOptions, checkPool } from './checks';
import { checkAgainstDefaults } from './defaults';
import { poolGuard } from './guard';
import { JOB_POD_FILE, jobPodConfigMap } from './hook';
import { asHookMakesIt, checkJobPod, jobPodOf, jobPullSecretsOf } from './job-pod';
import { checkListenerTemplate, listenerInputsHash, listenerPodOf } from './listener';
import { cleanupAnnotations, hasJobPods } from './names';
import { forKubernetesOf, Pool, resolvePool } from './pool';
import { RunnerScaleSetProps } from './props';
import { checkProtection, jobPodsOf, withProtection } from './protection';
import { addPoolRights, untilPoolIsGone } from './rbac';
import { checkRunnerTemplate, runnerPodOf } from './runner-pod';
import { addSchedule } from './schedule-jobs';
import { addPlaceholders } from './spare-capacity';
import { specOf } from './spec';
import { validateStart } from './start-checks';
import { caSourceOf } from './trust';
import { checkPodAnnotations } from '../../../rules/pod-template-rules';
import { within } from '../../../rules/problem';
import {
  API_VERSION,
  has,
  PART_OF,
  POOL_NAME_LABEL,
  POOL_NAMESPACE_LABEL,
  VALUES_HASH_ANNOTATION,
  VERSION_LABEL,
} from '../../../upstream/scale-set';
import { admitPods } from '../../common/admission';
import { validateBuildCache } from '../../common/build-cache';
import { validate, validateProps } from '../../common/checks';
import { Emitter, Meta } from '../../common/emitter';
import { keptForRunners, POOL_WAVE } from '../../common/gitops';
import { guardPool } from '../../common/guards/guards';
import { addJobAccount, JobAccess } from '../../common/job-access';
import { jsonFile, orderAfter } from '../../common/manifest';
import { PodTemplate } from '../../common/pod-template';
import { poolEmitter } from '../../common/pool-setup';
import { addProtection } from '../../common/protection';
import { useRegistryCache } from '../../common/registry-cache';
import { RunnerPoolBase } from '../../common/runner-pool';
import { fleetOf } from '../controller/fleet';
import { SCALE_SET_TYPES } from '../types';

/** A pool of single-use runners that grows and shrinks with its jobs: an AutoscalingRunnerSet and its RBAC. */
export class RunnerScaleSet extends RunnerPoolBase {
  /** The name of the AutoscalingRunnerSet. */
  public readonly name: string;
  /** The namespace of the pool and its runners. */
  public readonly namespace: string;
  /** What workflows put in `runs-on`. */
  public readonly runsOn: string;
  public readonly runsOnLabels: string[];
  /** The ServiceAccount of the runners. In a Kubernetes container mode, jobs have another: see `subject`. */
  public readonly serviceAccountName: string;
  /** The AutoscalingRunnerSet, for `addJsonPatch`. */
  public readonly apiObject: ApiObject;
  /** @internal */
  protected readonly _jobs: JobAccess;

  constructor(scope: Construct, id: string, props: RunnerScaleSetProps) {
    super(scope, id);
    props = validateProps(this, props, 'RunnerScaleSetProps', SCALE_SET_TYPES);
    const { version } = props.controller;
    validate(this, (report) => {
      checkAgainstDefaults(props, fleetOf(props.controller).poolDefaults ?? {}, report);
      checkOptions(props, version, report);
    });
    const pool = withProtection(resolvePool(this, props));
    validate(this, (report) => {
      checkPool(this, pool, report);
      checkProtection(pool, report);
    });
    validateBuildCache(this, pool);

    const jobPod = hasJobPods(pool.mode) ? jobPodOf(pool) : undefined;
    const template = runnerPodOf(pool, jobPod);
    const listenerTemplate = listenerPodOf(pool);
    validate(this, (outer) => {
      const report = forKubernetesOf(pool, outer);
      checkRunnerTemplate(pool, template, report);
      if (pool.listenerTemplate?.spec) checkListenerTemplate(listenerTemplate, report);
      // The controller passes these objects' annotations on to their pods.
      for (const [key, pod] of Object.entries({ ephemeralRunner: template, autoscalingListener: listenerTemplate })) {
        const { annotations } = pool.objectMetadata?.[key as 'ephemeralRunner'] ?? {};
        if (annotations) {
          checkPodAnnotations(annotations, pod.spec, within(report, 'objectMetadata', key, 'annotations'));
        }
      }
      if (hasJobPods(pool.mode)) checkJobPod(pool, jobPod, report);
    });
    validateStart(this, pool, template);
    useRegistryCache(this, pool, pool.namespace, !!props.registryCache);
    validate(this, (report) => checkCollisions(this, pool, report));

    this.name = pool.names.pool;
    this.namespace = pool.namespace;
    this.runsOn = pool.runsOn ?? this.name;
    this.runsOnLabels = [this.runsOn];
    this.serviceAccountName = template.spec!.serviceAccountName!;

    const emitter = poolEmitter(this, { ...pool, labels: labelsOf(pool) }, this.namespace);
    addInputs(emitter, pool, jobPod);
    addPoolRights(emitter, pool);
    const jobPods = jobPodsOf(pool, template, jobPod);
    addProtection(emitter, pool, jobPods);
    const body = { spec: specOf(pool, { template, listenerTemplate }) };
    const type = `${API_VERSION}/AutoscalingRunnerSet`;
    this.apiObject = emitter.add('Resource', type, this.name, body, poolMetaOf(pool), poolGuard(pool));
    const schedule = pool.minRunnersSchedule && addSchedule(emitter, pool, pool.minRunnersSchedule);
    if (pool.spareCapacity) addPlaceholders(emitter, pool, template, jobPod);
    orderAfter(this.apiObject, pool.fleet.owned?.deployment);
    guardPool(this, pool.controller, pool);
    if (pool.controller.node.root === this.node.root) pool.fleet.expectPool?.(pool.names.label, this.namespace);

    const tenant = { owner: this, controller: pool.fleet.owned && pool.controller };
    admitPods(pool.controller.namespace, { ...tenant, others: { listener: listenerTemplate } });
    admitPods(this.namespace, {
      ...tenant,
      perJob: { runner: template, job: jobPods.hasJobPods ? asHookMakesIt(pool, jobPod) : undefined },
      others: { schedule },
      most: [['maxRunners'], pool.maxRunners],
      restrictedFix: `set the pool's podSecurity to "restricted", with no container mode or kubernetes()`,
      createsNamespace: pool.createNamespace,
    });

    this._jobs = new JobAccess(emitter, pool, jobPods);
  }
}

function labelsOf({ names, namespace, controller, labels }: Pool): Record<string, string> {
  return {
    'app.kubernetes.io/name': names.label,
    'app.kubernetes.io/instance': names.label,
    'app.kubernetes.io/part-of': PART_OF.pool,
    ...labels,
    [VERSION_LABEL]: controller.version,
    [POOL_NAME_LABEL]: names.label,
    [POOL_NAMESPACE_LABEL]: namespace,
  };
}

function poolMetaOf(pool: Pool): Meta {
  const own = pool.objectMetadata?.autoscalingRunnerSet;
  return {
    labels: { 'app.kubernetes.io/component': 'autoscaling-runner-set', ...own?.labels },
    annotations: {
      ...POOL_WAVE,
      ...pool.annotations,
      ...own?.annotations,
      ...cleanupAnnotations(pool.names, pool.mode),
      ...(has(pool.controller.version, 'readsValuesHash') && { [VALUES_HASH_ANNOTATION]: listenerInputsHash(pool) }),
    },
  };
}

/** Adds what the pool's pods and the controller read: credentials, the private CA and the pod of jobs. */
function addInputs(emitter: Emitter, pool: Pool, jobPod: PodTemplate | undefined): void {
  const secretData = pool.auth._secretData;
  if (secretData) {
    const meta = untilPoolIsGone(pool, pool.objectMetadata?.githubConfigSecret);
    emitter.secret('Secret', pool.names.secret, secretData, meta);
  }
  pool.auth._addExternalSecret(emitter, { name: pool.names.secret });
  const pem = pool.caCertificate?._options.pem;
  if (pem) {
    const { name, key } = caSourceOf(pool)!;
    const data = { [key]: `${pem.trim().replaceAll('\r', '')}\n` };
    emitter.add('CaCertificate', 'v1/ConfigMap', name, { data }, { annotations: keptForRunners(pool.annotations) });
  }
  if (!jobPod) return;
  const data = { [JOB_POD_FILE]: jsonFile(emitter.scope, 'JobPod', jobPod) };
  emitter.add('JobPod', 'v1/ConfigMap', jobPodConfigMap(pool), { data });
  addJobAccount(emitter, pool.names.pool, jobPod, jobPullSecretsOf(pool));
}
