import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { poolNameFromId } from './names';
import { GaroRunnerPoolProps } from './props';
import { runnerPodOf, withScripts, withTemplateHash } from './runner-pod';
import { GARO_TYPES } from './types';
import { checkText, DATA_KEY } from '../../rules/formats';
import { checkGaroOverlap, checkGaroPool, GaroPool, PrefixIndex } from '../../rules/garo';
import { checkRunnerLabels } from '../../rules/github';
import { Report, show, within } from '../../rules/problem';
import { checkThen } from '../../rules/schema';
import { TOKEN_KEY } from '../../upstream';
import { API_VERSION, GARO_POOL_LABEL, POOL_CREDENTIALS } from '../../upstream/garo';
import { admitPods } from '../common/admission';
import { validateBuildCache } from '../common/build-cache';
import { validate, validateProps } from '../common/checks';
import { indexPool } from '../common/claims';
import { checkDrain } from '../common/drain';
import { AuthSupport } from '../common/github-auth';
import { POOL_WAVE } from '../common/gitops';
import { guardPool } from '../common/guards/guards';
import { addJobAccount, JobAccess, jobAccountOf } from '../common/job-access';
import { checkJobHooks } from '../common/job-hooks';
import { Guard, orderAfter } from '../common/manifest';
import { withoutUnset } from '../common/merge';
import { mainContainerOf } from '../common/pod-props';
import { asProps, checkPoolProps, poolEmitter, poolNamespaceOf, selfHosted } from '../common/pool-setup';
import { addProtection } from '../common/protection';
import { useRegistryCache } from '../common/registry-cache';
import { RunnerPoolBase } from '../common/runner-pool';
import { addSpareCapacity } from '../common/spare-capacity';
import { checkTemplateStarts, validateOrWarn } from '../common/start-checks';

const AUTH: AuthSupport = { ...POOL_CREDENTIALS, fix: 'give the pool a token, or the operator a GitHub App' };
const PROP_PATHS = { 'spec.podTemplateSpec': 'template', spec: '', metadata: '' };

/** A pool of long-lived runners for the garo operator, which adds one whenever all are busy. */
export class GaroRunnerPool extends RunnerPoolBase {
  /** The name of the pool's object, with which the names of its runners start. */
  public readonly name: string;
  /** The namespace of the pool and its runners. */
  public readonly namespace: string;
  /** The pool's object, for JSON patches. */
  public readonly apiObject: ApiObject;
  public readonly runsOn: string;
  public readonly runsOnLabels: string[];
  /** @internal */
  protected readonly _jobs: JobAccess;

  constructor(scope: Construct, id: string, props: GaroRunnerPoolProps) {
    super(scope, id);
    props = validateProps(this, props, 'GaroRunnerPoolProps', { ...GARO_TYPES, context: AUTH });
    const { controller, auth, tokenKey = TOKEN_KEY } = props;
    const namespace = (this.namespace = poolNamespaceOf(this, props));
    const name = (this.name = props.name ?? poolNameFromId(id));
    validate(this, (report) => {
      checkPoolProps(this, props, report);
      checkForGaro(props, report);
      checkJobHooks(props, mainContainerOf(props, 'runner'), false, report);
    });
    validateBuildCache(this, { ...props, namespace });

    const { serverUrl, organization, repository } = props.github._target;
    const { minRunners = 1, maxRunners, minTtl, deletionOrder, reconciliationPeriod } = props;
    const tokenRef = auth && { name: auth._secretName(`${name}-github`), key: tokenKey };
    const stem = `${name}-garo`;
    const runner = runnerPodOf(name, props, jobAccountOf(stem));
    const spec = withoutUnset({
      ...{ organization: organization!, repository, minRunners, maxRunners, minTtl, deletionOrder },
      ...{ reconciliationPeriod, tokenRef, podTemplateSpec: withTemplateHash(withScripts(runner, props)) },
    });
    const pool = { metadata: { name, namespace }, spec };
    validate(this, (report) => checkWhole(pool, asProps(report, PROP_PATHS)));
    validateOrWarn(this, (reports) => {
      checkTemplateStarts(runner, maxRunners, reports);
      checkDrain(props, runner, false, reports);
    });
    validate(this, (report) => {
      // Runners' names clash across operators, namespaces and clusters.
      const index = { scope: this.node.root, key: `runner names on ${serverUrl}`, Index: PrefixIndex };
      for (const other of indexPool<GaroPool>(index, pool, this)) {
        checkGaroOverlap(pool, other, asProps(report, PROP_PATHS));
      }
    });

    useRegistryCache(this, props, namespace);
    admitPods(namespace, {
      owner: this,
      perJob: { runner },
      most: [['maxRunners'], maxRunners],
      createsNamespace: props.createNamespace,
    });

    const emitter = poolEmitter(this, props, namespace);
    const jobPods = {
      ...{ stem, podSelector: { [GARO_POOL_LABEL]: name }, hasJobPods: false, pods: [runner] },
      ...{ serverUrl, proxy: props.proxy, registryMirrors: props.containerMode?._options.registryMirrors },
      jobAccount: runner.spec!.serviceAccountName,
    };
    addJobAccount(emitter, stem, runner);
    addProtection(emitter, props, jobPods);
    const token = auth?._secretData?.[TOKEN_KEY];
    if (token) emitter.secret('Secret', tokenRef!.name, { [tokenKey]: token });
    auth?._addExternalSecret(emitter, { name: `${name}-github`, tokenKey });
    const meta = { annotations: { ...POOL_WAVE, ...props.annotations } };
    this.apiObject = emitter.add('Resource', `${API_VERSION}/GithubActionRunner`, name, { spec }, meta, afterPatches);
    if (props.spareCapacity) {
      const { namespace: controllerNamespace, imageRegistry } = controller;
      addSpareCapacity(emitter, props, {
        ...jobPods,
        namespace,
        runner,
        maxRunners,
        controllerNamespace,
        imageRegistry,
      });
    }
    orderAfter(this.apiObject, (controller as { apiObject?: ApiObject }).apiObject);
    guardPool(this, controller, { name, namespace });

    this.runsOnLabels = selfHosted(props);
    this.runsOn = JSON.stringify(this.runsOnLabels);
    this._jobs = new JobAccess(emitter, props, jobPods);
  }
}

function checkWhole(pool: GaroPool, report: Report): void {
  checkThen(pool.spec, 'garo.GithubActionRunnerSpec', GARO_TYPES, within(report, 'spec'), () =>
    checkGaroPool(pool, report),
  );
}

/** A patch that changes the template must change its hash too. */
const afterPatches: Guard = (pool, patched, report) => {
  if (!patched) return;
  checkWhole(pool, report);
  if (pool.spec?.podTemplateSpec) pool.spec.podTemplateSpec = withTemplateHash(pool.spec.podTemplateSpec);
};

function checkForGaro(props: GaroRunnerPoolProps, report: Report): void {
  const { controller, auth, tokenKey, containerMode, runnerGroup } = props;
  const { serverUrl, enterprise, repository } = props.github._target;
  if (enterprise) {
    const message = 'is an enterprise, which garo cannot serve';
    report(['github'], 'unsupported', message, 'use an organization or a repository');
  }
  if (serverUrl !== controller.serverUrl) {
    const message = `is on ${show(serverUrl)}, but the operator talks to ${show(controller.serverUrl)}`;
    report(['github'], 'github-server', message, 'give the scope and the operator the same serverUrl');
  }
  if (!auth && !controller.hasApp) {
    report(['auth'], 'credentials', `is missing, and ${controller.node.path} has no App`, AUTH.fix);
  }
  if (props.paused) {
    const fix = 'remove it, and delete the pool with "actions-runners delete --pool"';
    report(['paused'], 'unsupported', 'is not possible with garo, which always keeps one runner', fix);
  }
  checkText(tokenKey, DATA_KEY, ['tokenKey'], report);
  if (tokenKey && !auth) report(['tokenKey'], 'no-effect', 'does nothing without auth', 'remove it');
  if (containerMode?._kind.startsWith('kubernetes')) {
    const fix = 'use ContainerMode.dind(…), or a RunnerScaleSet';
    report(['containerMode'], 'unsupported', 'is not possible with garo', fix);
  }
  checkRunnerLabels(props.runnerLabels, ['runnerLabels'], report);
  if (runnerGroup && repository) {
    report(['runnerGroup'], 'runner-group', `(${show(runnerGroup)}) cannot hold a repository's runners`, 'remove it');
  }
}
