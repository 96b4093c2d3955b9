import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { mutatingWebhooks, validatingWebhooks } from './admission';
import { ADMISSION_PORT, checkLegacyController } from './controller-checks';
import { LegacyControllerProps } from './controller-props';
import { ILegacyController, LegacyControllerAttributes, LegacyControllerReference } from './controller-reference';
import { CONTROLLER_AUTH, credentialsEnv } from './credentials';
import { legacyPolicies } from './guards';
import { addProcess, selectorFor, suffixed } from './process';
import { addControllerRbac } from './rbac';
import { addServer, serversOf } from './server';
import { RUNNER_DEFAULTS } from './start-checks';
import { LEGACY_TYPES } from './types';
import { WebhookCertificate } from './webhook-certificate';
import { originOf } from '../../rules/github';
import { markAs } from '../../rules/schema';
import { DIND_IMAGE } from '../../upstream';
import { CERTIFICATE_FOLDER, DEFAULT_LEASE, DEFAULT_NAMESPACE, FLAGS, RUNNER_IMAGE } from '../../upstream/legacy';
import { validate, validateProps } from '../common/checks';
import { addFoundation, claimLease } from '../common/controller';
import { flags } from '../common/deployment';
import { account, Emitter, emitterFor } from '../common/emitter';
import { objectsIn } from '../common/guards/controller';
import { addGuards } from '../common/guards/guards';
import { inRegistry, nameFromId } from '../common/names';
import { watchedBy } from '../common/pool-setup';
import { isApp } from '../common/start-checks';

/** Leaves room for `-actions-metrics-server`. */
const NAME_FROM_ID_LIMIT = 40;

/** The legacy Actions Runner Controller 0.27.6 (`actions.summerwind.dev`), with its CRDs, webhooks and servers. */
export class LegacyController extends Construct implements ILegacyController {
  /** A controller that is installed elsewhere. Nothing is emitted. */
  public static fromAttributes(
    scope: Construct,
    id: string,
    attributes: LegacyControllerAttributes,
  ): ILegacyController {
    return new LegacyControllerReference(scope, id, attributes);
  }

  /** The name of the Deployment. */
  public readonly name: string;
  public readonly namespace: string;
  public readonly watchNamespace?: string;
  public readonly serverUrl: string;
  public readonly hasWebhookServer: boolean;
  public readonly statusUpdateHook: boolean;
  /** The controller's ServiceAccount. */
  public readonly serviceAccountName: string;
  /** The Service of the admission webhooks. Their certificate must be valid for `<this>.<namespace>.svc`. */
  public readonly webhookServiceName: string;
  /** The Deployment, for JSON patches. */
  public readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: LegacyControllerProps) {
    super(scope, id);
    markAs(this, 'ILegacyController');
    const types = { ...LEGACY_TYPES, context: CONTROLLER_AUTH, isBuiltIn: true };
    props = validateProps(this, props, 'LegacyControllerProps', types);
    const name = (this.name = props.name ?? nameFromId(id, NAME_FROM_ID_LIMIT));
    const selector = props.selector ?? selectorFor(name);
    const servers = serversOf(name, props);
    validate(this, (report) => checkLegacyController(props, { name, selector, servers }, report));

    this.namespace = props.namespace ?? Chart.of(this).namespace ?? DEFAULT_NAMESPACE;
    this.watchNamespace = props.watchNamespace;
    this.serverUrl = originOf(props.serverUrl);
    this.hasWebhookServer = Boolean(props.webhookServer);
    this.statusUpdateHook = props.statusUpdateHook ?? false;
    const images = { runner: props.runnerDefaults?.image, docker: props.runnerDefaults?.dockerImage };
    RUNNER_DEFAULTS.set(this, { images, imageRegistry: props.imageRegistry, hasApp: isApp(props.auth) });
    this.serviceAccountName = props.serviceAccountName ?? name;
    this.webhookServiceName = suffixed(name, '-webhook');
    const { leaderElection = true, leaderElectionId = DEFAULT_LEASE } = props;
    if (leaderElection) claimLease(this, this.namespace, leaderElectionId, 'leaderElectionId');

    const { namespace, serviceAccountName } = this;
    const emitter = emitterFor(this, namespace, props);
    addFoundation(emitter, props, { group: 'legacy', serviceAccountName, watched: watchedBy(this) });
    addControllerRbac(emitter, name, account(namespace, serviceAccountName), props);

    const { auth, authSecretName = `${name}-github` } = props;
    const secretData = auth?._secretData;
    if (secretData) emitter.secret('Secret', authSecretName, secretData, { annotations: props.authSecretAnnotations });
    auth?._addExternalSecret(emitter, { name: authSecretName });
    const certificate = this.addAdmission(emitter, selector, props);
    const mounts: [string, string, string][] = [['cert', certificate, CERTIFICATE_FOLDER]];
    // The variables are optional, so it is this mount that has the kubelet name a missing Secret.
    if (auth) mounts.push(['secret', auth._secretName(authSecretName), '/etc/actions-runner-controller']);

    const process = {
      id: '',
      program: 'manager',
      selector,
      names: {
        deployment: name,
        account: serviceAccountName,
        metricsService: suffixed(name, '-metrics-service'),
        serviceMonitor: suffixed(name, '-service-monitor'),
        budget: suffixed(name, '-pdb'),
      },
      port: { name: 'webhook-server', containerPort: props.admissionWebhook?.port ?? ADMISSION_PORT },
      args: argsOf(props),
      env: credentialsEnv(auth, authSecretName),
      mounts,
      secretData,
    };
    const needed = objectsIn(this);
    this.apiObject = addProcess(emitter, process, props, props);
    servers.forEach((server) => addServer(emitter, server, name, props));

    const guarded = {
      ...{ family: 'legacy' as const, name, namespace, watched: watchedBy(this) },
      ...{ poolNamespaces: props.poolNamespaces, needs: [...needed, this.apiObject] },
    };
    addGuards(emitter, props, guarded, legacyPolicies);
  }

  /** Gives the name of the certificate's Secret. */
  private addAdmission(emitter: Emitter, selector: Record<string, string>, props: LegacyControllerProps): string {
    const { name, namespace, watchNamespace, webhookServiceName } = this;
    const options = props.admissionWebhook ?? {};
    const { port = ADMISSION_PORT, timeoutSeconds = 10, serviceType, serviceAnnotations } = options;
    const spec = { type: serviceType, selector, ports: [{ name: 'https', port: 443, targetPort: port }] };
    const meta = { labels: selector, annotations: serviceAnnotations };
    emitter.add('WebhookService', 'v1/Service', webhookServiceName, { spec }, meta);

    const certificate = props.webhookCertificate ?? WebhookCertificate.selfSigned();
    const { secretName, caBundle, annotations } = certificate._addTo(emitter, name, webhookServiceName);
    const target = { service: { name: webhookServiceName, namespace }, caBundle, watchNamespace, timeoutSeconds };
    const configurations = { Mutating: mutatingWebhooks(target), Validating: validatingWebhooks(target) };
    for (const [kind, webhooks] of Object.entries(configurations)) {
      const type = `admissionregistration.k8s.io/v1/${kind}WebhookConfiguration`;
      const objectName = `${name}-${kind.toLowerCase()}-webhook-configuration`;
      emitter.add(`${kind}Webhooks`, type, objectName, { webhooks }, { annotations });
    }
    return secretName;
  }
}

function argsOf(props: LegacyControllerProps): string[] {
  const { runnerDefaults: runners = {}, imageRegistry } = props;
  const own = flags({
    [FLAGS.leaderElection]: props.leaderElection ?? true,
    [FLAGS.leaderElectionId]: props.leaderElectionId,
    port: props.admissionWebhook?.port ?? ADMISSION_PORT,
    'sync-period': props.syncPeriod ?? '1m',
    [FLAGS.scaleDownDelay]: props.scaleDownDelay ?? '10m',
    [FLAGS.dockerImage]: runners.dockerImage ?? inRegistry(DIND_IMAGE, imageRegistry),
    [FLAGS.runnerImage]: runners.image ?? inRegistry(RUNNER_IMAGE, imageRegistry),
    [FLAGS.pullSecret]: runners.imagePullSecrets,
    [FLAGS.registryMirror]: runners.dockerRegistryMirror,
    [FLAGS.dockerGid]: runners.dockerGid,
    [FLAGS.watchNamespace]: props.watchNamespace,
    [FLAGS.statusUpdateHook]: props.statusUpdateHook,
  });
  return [...own, ...(props.extraArgs ?? [])];
}
