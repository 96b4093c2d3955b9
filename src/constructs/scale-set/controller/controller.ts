import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { registerFleet } from './fleet';
import { scaleSetPolicies } from './guards';
import { ImportedController } from './imported';
import { IScaleSetController } from './interface';
import { checkManager, imageOf, managerContainer, ManagerProps } from './manager';
import { addMonitoring, checkMonitoring } from './monitoring';
import { PoolTeam, ScaleSetControllerAttributes, ScaleSetControllerProps } from './props';
import { addControllerRights } from './rbac';
import { addTeam, checkTeam, isNamespaceEmitted } from './teams';
import { checkText, checkUnique, DNS_LABEL } from '../../../rules/formats';
import { Report, show, within } from '../../../rules/problem';
import { checkVersion } from '../../../rules/releases';
import { checkNotReserved } from '../../../rules/reserved-labels';
import { compareVersions } from '../../../upstream';
import {
  CONTAINER,
  CONTROLLER_LABELS,
  DEFAULT_NAMESPACE,
  DEFAULT_VERSION,
  gracePeriodOf,
  OLDEST_VERSION,
  PART_OF,
  presetOf,
  VERSION_LABEL,
} from '../../../upstream/scale-set';
import { admitPods } from '../../common/admission';
import { validate, validateProps } from '../../common/checks';
import { addFoundation, checkControllerProps, claimLease } from '../../common/controller';
import { addDeployment } from '../../common/deployment';
import { addBudget } from '../../common/disruption-budget';
import { Emitter, MANAGED_BY } from '../../common/emitter';
import { objectsIn } from '../../common/guards/controller';
import { addGuards } from '../../common/guards/guards';
import { nameFromId } from '../../common/names';
import { templateOf } from '../../common/pod-props';
import { watchedBy } from '../../common/pool-setup';
import { warnOfUnknownRelease } from '../../common/unknown-release';
import { checkOptions } from '../pool/checks';
import { SCALE_SET_TYPES } from '../types';

/** Leaves room for the longest suffix, `-single-namespace-watch`, within 63 characters. */
const LONGEST_DERIVED_NAME = 40;

/** actions-runner-controller for runner scale sets, with its CRDs, Namespace and RBAC. */
export class ScaleSetController extends Construct implements IScaleSetController {
  /** Refers to a controller that another app or a Helm release installs. It emits nothing. */
  public static fromAttributes(
    scope: Construct,
    id: string,
    attributes: ScaleSetControllerAttributes,
  ): IScaleSetController {
    return new ImportedController(scope, id, attributes);
  }

  /** The name of the Deployment. */
  public readonly name: string;
  public readonly version: string;
  public readonly namespace: string;
  public readonly serviceAccountName: string;
  public readonly watchNamespace?: string;
  /** The Deployment, for `addJsonPatch`. */
  public readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ScaleSetControllerProps = {}) {
    super(scope, id);
    props = validateProps(this, props, 'ScaleSetControllerProps', { ...SCALE_SET_TYPES, isBuiltIn: true });
    this.name = props.name ?? nameFromId(id, LONGEST_DERIVED_NAME);
    this.version = props.version ?? DEFAULT_VERSION;
    this.namespace = props.namespace ?? Chart.of(this).namespace ?? DEFAULT_NAMESPACE;
    this.serviceAccountName = props.serviceAccountName ?? this.name;
    this.watchNamespace = props.watchNamespace ?? undefined;
    const { name, version, namespace, serviceAccountName, watchNamespace } = this;
    validate(this, (report) => checkVersion(version, report));
    const leaderElection = props.leaderElection ?? ((props.replicas ?? 1) > 1 || !!presetOf(version, 'leaderElection'));
    const settings: ManagerProps = { ...props, name, version, namespace, leaderElection };
    validate(this, (report) => this.check(settings, report));
    if (leaderElection) claimLease(this, namespace, name, 'name');

    const identity = {
      'app.kubernetes.io/name': PART_OF.controller,
      'app.kubernetes.io/namespace': namespace,
      'app.kubernetes.io/instance': name,
    };
    const selector = props.selector ?? identity;
    // The Helm chart for pools finds its controller by these, so such pools can use this controller too.
    const release = { ...selector, 'app.kubernetes.io/part-of': PART_OF.controller, [VERSION_LABEL]: version };
    const found = {
      [CONTROLLER_LABELS.namespace]: namespace,
      [CONTROLLER_LABELS.serviceAccountName]: serviceAccountName,
      ...(watchNamespace && { [CONTROLLER_LABELS.watchNamespace]: watchNamespace }),
    };
    const labels = { ...release, ...MANAGED_BY, ...props.labels };
    const emitter = new Emitter(this, { namespace, labels, annotations: props.annotations });

    const teams: PoolTeam[] = props.teams ?? [];
    const watched = [...watchedBy(this), ...teams.map((team) => team.namespace)];
    const ofTeams = teams.filter((team) => isNamespaceEmitted(team, settings)).map((team) => team.namespace);
    addFoundation(
      emitter,
      { ...props, poolNamespaces: [...ofTeams, ...(props.poolNamespaces ?? [])] },
      { group: 'scale-set', version, serviceAccountName, watched: watchedBy(this) },
    );
    // The Role does not depend on the version, so that no upgrade drops it.
    const mayLead = props.leaderElection !== false;
    addControllerRights(emitter, { name, version, serviceAccountName, watchNamespace, mayLead });
    const needed = objectsIn(this);
    teams.forEach((team) => addTeam(emitter, name, team, props.poolDefaults));

    const template = templateOf(props, CONTAINER);
    const image = imageOf(settings);
    const metadata = {
      labels: { 'app.kubernetes.io/component': 'controller-manager', ...release, ...selector },
      annotations: { 'kubectl.kubernetes.io/default-container': CONTAINER },
    };
    this.apiObject = addDeployment(emitter, 'Resource', {
      name,
      replicas: props.replicas ?? 1,
      selector,
      serviceAccountName,
      container: managerContainer(settings),
      templates: [
        { metadata, spec: { terminationGracePeriodSeconds: gracePeriodOf(version) } },
        template,
        { spec: { containers: [{ name: CONTAINER, image }] } },
      ],
      meta: { labels: found },
    });
    addBudget(emitter, 'DisruptionBudget', { name, selector }, props.podDisruptionBudget);
    if (teams.some((team) => team.namespace === namespace)) {
      const controller = this.apiObject.toJson().spec.template;
      admitPods(namespace, { owner: this, controller: this, others: { controller } });
    }
    const expectPool = props.metrics && addMonitoring(emitter, { name, version, selector }, props.metrics);
    warnOfUnknownRelease(this, version, "that release's rights, and only the flags that you set");

    const kubernetesVersion = props.kubernetesVersion ?? props.poolDefaults?.kubernetesVersion;
    const needsClusterRights = !watchNamespace || props.includeCrds !== false;
    const guarded = {
      ...{ family: 'scale-set' as const, name, namespace, watched: watchedBy(this) },
      ...{ poolNamespaces: [...watched, ...(props.poolNamespaces ?? [])], needs: [...needed, this.apiObject] },
    };
    addGuards(emitter, { guards: props.guards, kubernetesVersion }, guarded, scaleSetPolicies, needsClusterRights);

    const { imageRegistry } = props;
    const poolDefaults = kubernetesVersion ? { kubernetesVersion, ...props.poolDefaults } : props.poolDefaults;
    const owned = { deployment: this.apiObject, image, hasMetrics: !!props.metrics };
    registerFleet(this, { imageRegistry, poolDefaults, teams, owned, expectPool });
  }

  private check(settings: ManagerProps, report: Report): void {
    const { version, metrics, teams } = settings;
    checkControllerProps(settings, this.name, CONTAINER, report);
    checkNotReserved(settings, version, report);
    checkText(this.watchNamespace, DNS_LABEL, ['watchNamespace'], report);
    checkManager(settings, report);
    checkOptions(settings.poolDefaults ?? {}, version, within(report, 'poolDefaults'));
    teams?.forEach((team, index) => checkTeam(team, settings, within(report, 'teams', index)));
    checkUnique(teams, (team) => team.namespace, ['teams'], report);
    checkMonitoring(metrics ?? {}, within(report, 'metrics'));

    if (compareVersions(version, OLDEST_VERSION) < 0) {
      const message = `(${version}) lacks flags that this library sets`;
      report(['version'], 'controller-version', message, `use ${OLDEST_VERSION} or later`);
    }
    if (!settings.leaderElection && (settings.replicas ?? 1) > 1) {
      const message = `(false) lets ${settings.replicas} replicas fight over each pool`;
      report(['leaderElection'], 'rival-controllers', message, 'remove it');
    }

    const rival = Chart.of(this)
      .node.findAll()
      .filter((other): other is ScaleSetController => other instanceof ScaleSetController && !!other.apiObject)
      .find(({ watchNamespace: theirs }) => !theirs || !this.watchNamespace || theirs === this.watchNamespace);
    if (rival) {
      const message = `(${show(this.watchNamespace ?? 'all namespaces')}) overlaps with what ${rival.node.path} watches`;
      report(['watchNamespace'], 'rival-controllers', message, 'give each controller a namespace of its own to watch');
    }
  }
}
