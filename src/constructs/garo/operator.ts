import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { garoPolicies } from './guards';
import {
  checkWatchedAndServer,
  GaroOperatorAttributes,
  GaroOperatorReference,
  IGaroOperator,
} from './operator-reference';
import { GaroOperatorProps } from './props';
import { addOperatorRbac } from './rbac';
import { GARO_TYPES } from './types';
import * as k8s from '../../k8s';
import { checkServiceName } from '../../rules/controller-rules';
import { checkText, HTTP_URL } from '../../rules/formats';
import { GITHUB_COM, originOf } from '../../rules/github';
import { Report, within } from '../../rules/problem';
import { markAs } from '../../rules/schema';
import { named } from '../../upstream';
import * as garo from '../../upstream/garo';
import { refuse, validate, validateProps } from '../common/checks';
import { claim } from '../common/claims';
import { addFoundation, checkAuthSecret, checkControllerProps, isInline } from '../common/controller';
import { addDeployment, credentialsAnnotation } from '../common/deployment';
import { addBudget } from '../common/disruption-budget';
import { account, emitterFor } from '../common/emitter';
import { AuthSupport } from '../common/github-auth';
import { objectsIn } from '../common/guards/controller';
import { addGuards } from '../common/guards/guards';
import { addServiceMonitor, checkServiceMonitor } from '../common/monitors';
import { inRegistry, nameFromId } from '../common/names';
import { envOf, mainContainerOf, templateOf } from '../common/pod-props';

/** The image names its user, and the kubelet can tell that it is not root only from a number. */
const USER = 65532;

const AUTH: AuthSupport = { ...garo.CREDENTIALS, fix: 'give the operator a GitHub App, or each pool a token' };

/** The garo operator 0.11.1 (`garo.tietoevry.com`), with its CRD. */
export class GaroOperator extends Construct implements IGaroOperator {
  /** An operator that is installed elsewhere. Nothing is emitted. */
  public static fromAttributes(scope: Construct, id: string, attributes: GaroOperatorAttributes): IGaroOperator {
    return new GaroOperatorReference(scope, id, attributes);
  }

  /** The name of the Deployment. */
  public readonly name: string;
  public readonly namespace: string;
  public readonly watchNamespaces: string[];
  public readonly serverUrl: string;
  public readonly hasApp: boolean;
  public readonly imageRegistry?: string;
  /** The operator's ServiceAccount. */
  public readonly serviceAccountName: string;
  /** The Deployment, for JSON patches. */
  public readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: GaroOperatorProps = {}) {
    super(scope, id);
    markAs(this, 'IGaroOperator');
    props = validateProps(this, props, 'GaroOperatorProps', { ...GARO_TYPES, context: AUTH, isBuiltIn: true });
    const name = (this.name = props.name ?? nameFromId(id, 55));
    const namespace = (this.namespace = props.namespace ?? Chart.of(this).namespace ?? garo.DEFAULT_NAMESPACE);
    validate(this, (report) => checkOperator(props, name, report));
    const first = claim(Chart.of(this), `garo lease ${namespace}`, this);
    if (first) {
      const message = `is that of ${first.node.path}, and only one operator there can lead`;
      refuse(this, ['namespace'], 'rival-controllers', message, 'set another');
    }

    const { env, envFrom } = mainContainerOf(props, garo.CONTAINER);
    this.hasApp = Boolean(props.auth || envFrom?.length || named(env, garo.VARIABLES.privateKey));
    this.watchNamespaces = props.watchNamespaces ?? [];
    this.serverUrl = originOf(props.serverUrl);
    this.imageRegistry = props.imageRegistry;
    const serviceAccountName = (this.serviceAccountName = props.serviceAccountName ?? name);
    const selector = props.selector ?? { 'app.kubernetes.io/name': garo.CONTAINER, 'app.kubernetes.io/instance': name };

    const emitter = emitterFor(this, namespace, props);
    addFoundation(emitter, props, { group: 'garo', serviceAccountName, watched: this.watchNamespaces });
    addOperatorRbac(emitter, name, account(namespace, serviceAccountName), this.watchNamespaces);
    const inline = props.auth?._secretData;
    const secretData =
      inline &&
      Object.fromEntries(Object.entries(garo.APP_VARIABLES).map(([key, variable]) => [variable, inline[key]]));
    if (secretData) emitter.secret('Secret', props.authSecretName ?? name, secretData);
    props.auth?._addExternalSecret(emitter, { ...garo.CREDENTIALS, name });
    const needed = objectsIn(this);
    if (props.metrics) {
      const { serviceAnnotations: annotations, serviceMonitor } = props.metrics;
      const [service, port] = [nameFromId(`${name}-metrics`, 63), 'metrics'];
      const spec = { selector, ports: [{ name: port, port: 8080, targetPort: port }] };
      emitter.add('MetricsService', 'v1/Service', service, { spec }, { labels: selector, annotations });
      if (serviceMonitor) {
        addServiceMonitor(emitter, 'ServiceMonitor', { name, selector, endpoint: { port } }, serviceMonitor);
      }
    }

    addBudget(emitter, 'DisruptionBudget', { name, selector }, props.podDisruptionBudget);

    const own = {
      metadata: { annotations: secretData && credentialsAnnotation(secretData) },
      spec: { securityContext: { runAsUser: USER } },
    };
    this.apiObject = addDeployment(emitter, 'Resource', {
      name,
      replicas: props.replicas,
      selector,
      serviceAccountName,
      container: this.containerOf(props),
      templates: [own, templateOf(props, garo.CONTAINER)],
      meta: { labels: selector },
    });

    const guarded = {
      ...{ family: 'garo' as const, name, namespace, watched: this.watchNamespaces },
      ...{ poolNamespaces: props.poolNamespaces, needs: [...needed, this.apiObject] },
    };
    addGuards(emitter, props, guarded, garoPolicies);
  }

  private containerOf({ auth, authSecretName, apiUrl, deleteEvictedPods }: GaroOperatorProps): k8s.Container {
    const api = apiUrl ?? (this.serverUrl === GITHUB_COM ? 'https://api.github.com' : `${this.serverUrl}/api/v3`);
    const settings = envOf({
      [garo.VARIABLES.apiUrl]: api,
      [garo.VARIABLES.graphUrl]: api,
      ...(this.watchNamespaces.length && { [garo.VARIABLES.watchNamespaces]: this.watchNamespaces.join() }),
      ...(deleteEvictedPods !== undefined && { [garo.VARIABLES.deleteEvictedPods]: String(deleteEvictedPods) }),
    });
    const secret = auth?._secretName(authSecretName ?? this.name);
    const otherKeys = Object.entries(auth && !isInline(auth) ? garo.APP_VARIABLES : {}).map(([key, name]) => ({
      name,
      valueFrom: { secretKeyRef: { name: secret, key, optional: true } },
    }));
    return {
      name: garo.CONTAINER,
      image: inRegistry(`${garo.REPOSITORY}:${garo.TAG}`, this.imageRegistry),
      command: ['/manager'],
      args: ['--enable-leader-election'],
      env: [...settings, ...otherKeys],
      envFrom: secret ? [{ secretRef: { name: secret } }] : undefined,
      ports: [
        { name: 'metrics', containerPort: 8080 },
        { name: 'health-probe', containerPort: 8081 },
      ],
      livenessProbe: { httpGet: { path: '/healthz', port: 'health-probe' } },
      readinessProbe: { httpGet: { path: '/readyz', port: 'health-probe' } },
    };
  }
}

function checkOperator(props: GaroOperatorProps, name: string, report: Report): void {
  checkControllerProps(props, name, garo.CONTAINER, report);
  checkWatchedAndServer(props, report);
  checkText(props.apiUrl, HTTP_URL, ['apiUrl'], report);
  checkAuthSecret(props, isInline(props.auth), report);
  if (props.metrics) checkServiceName(name, report);
  if (props.metrics?.serviceMonitor) {
    checkServiceMonitor(props.metrics.serviceMonitor, within(report, 'metrics', 'serviceMonitor'));
  }
  if (mainContainerOf(props, garo.CONTAINER).env?.some((own) => own.name === garo.VARIABLES.watchNamespaces)) {
    const message = "or template sets WATCH_NAMESPACE, which the operator's rights would not follow";
    report(['env'], 'overridden', message, 'use watchNamespaces');
  }
}
