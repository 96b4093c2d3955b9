import { budgetOf, logProps, metricsOf, proxyContainer, serverOptions } from './server';
import { CheckedRelease } from '../../check/checked';
import * as k8s from '../../k8s';
import { CREDENTIAL_KEYS } from '../../sources/charts/keys';
import { selectorLabels } from '../../sources/charts/names';
import { compact, unless } from '../../sources/data';
import { CONTAINER, DEFAULT_NAMESPACE, TAG } from '../../upstream/legacy';
import { AppBuilder } from '../common/app-builder';
import { credential, inlineAuth, secretAuth } from '../common/github';
import { envList } from '../common/pod';
import { TrackedValues } from '../common/tracked-values';
import { accountProps, deploymentName, imageProps, namespaceProps, workloadProps } from '../common/workload';
import { Call, Declaration } from '../program/expression';

export function declareLegacyController(
  app: AppBuilder,
  { release, values }: CheckedRelease,
  settings: TrackedValues,
): Declaration {
  const base = release.chart.name;
  const name = deploymentName(settings, release, base) ?? base;
  settings.leave('createDummySecret', "it makes a Secret with a fake token, for the chart's own tests");

  const [authProps, authEnv] = authOf(settings.under('authSecret'));
  const manager = {
    name: CONTAINER,
    ...imageProps(settings, TAG),
    env: [...authEnv, ...envList(settings.take('env'))],
    volumeMounts: settings.take('additionalVolumeMounts'),
  };
  const metrics = metricsOf(settings.under('metrics'));
  const pod = {
    hostNetwork: settings.take('hostNetwork') || undefined,
    dnsPolicy: settings.take('dnsPolicy'),
    volumes: settings.take('additionalVolumes'),
    containers: proxyContainer(settings, metrics),
  };
  const leaderElection = !!settings.take('enableLeaderElection');
  if (!leaderElection) settings.leave('leaderElectionId', 'there is no election');
  const props = {
    ...namespaceProps(release, release.namespace),
    selector:
      release.name &&
      unless(release.selector ?? selectorLabels(release.name, base, values), selectorLabels(name, base, {})),
    labels: settings.take('labels'),
    replicas: settings.changed('replicaCount'),
    ...accountProps(settings, name),
    ...authProps,
    serverUrl: settings.take('githubEnterpriseServerURL'),
    apiProxy: compact({
      apiUrl: settings.take('githubURL'),
      uploadUrl: settings.take('githubUploadURL'),
      runnerUrl: settings.take('runnerGithubURL'),
    }),
    watchNamespace: settings.take('scope.singleNamespace')
      ? (settings.take('scope.watchNamespace') ?? release.namespace ?? DEFAULT_NAMESPACE)
      : undefined,
    syncPeriod: settings.changed('syncPeriod'),
    scaleDownDelay: settings.changed('defaultScaleDownDelay'),
    leaderElection: unless(leaderElection, true),
    leaderElectionId: leaderElection ? settings.take('leaderElectionId') : undefined,
    statusUpdateHook: settings.changed('runner.statusUpdateHook.enabled'),
    grantKubernetesMode: settings.take('rbac.allowGrantingKubernetesContainerModePermissions') || undefined,
    ...logProps(settings),
    runnerDefaults: runnerDefaultsOf(settings),
    ...admissionProps(settings, name),
    metrics,
    podDisruptionBudget: budgetOf(settings.under('podDisruptionBudget')),
    ...workloadProps(settings, manager, pod),
    webhookServer: serverOptions('githubWebhookServer', settings, { release: release.name, name, metrics }),
    actionsMetricsServer: serverOptions('actionsMetricsServer', settings, { release: release.name, name, metrics }),
  };
  if (release.version && release.version.value !== release.chart.version && !values.image?.tag) {
    const consequence = `the app runs the controller ${TAG}, as chart ${release.chart.version} does`;
    settings.reporter.on(release.version).note([], 'is not carried over', consequence, 'set image to stay on another');
  }
  return app.declareNamed('LegacyController', name, props, settings.reporter);
}

/** The props for `authSecret`, and the variable for a user name. */
function authOf(secret: TrackedValues): [props: Record<string, unknown>, env: k8s.EnvVar[]] {
  if (!secret.take('enabled')) return [{}, []];
  const name = secret.take('name');
  const username = secret.take('github_basicauth_username');
  const password = secret.take('github_basicauth_password');
  // As a plain value, like the chart's: merging a reference over that would give a variable that has both.
  const env = username ? [{ name: 'GITHUB_BASICAUTH_USERNAME', value: username }] : [];
  if (!secret.take('create')) return [{ auth: secretAuth(name) }, env];

  const auth = password
    ? new Call('GitHubAuth.basic', username, credential('GITHUB_BASICAUTH_PASSWORD', password))
    : inlineAuth(Object.fromEntries(Object.keys(CREDENTIAL_KEYS).map((key) => [key, secret.take(key)])));
  return [{ auth, authSecretName: name, authSecretAnnotations: secret.take('annotations') }, env];
}

function runnerDefaultsOf(settings: TrackedValues): object | undefined {
  return compact({
    image: settings.changed('image.actionsRunnerRepositoryAndTag'),
    imagePullSecrets: settings.take('image.actionsRunnerImagePullSecrets'),
    dockerImage: settings.changed('image.dindSidecarRepositoryAndTag'),
    dockerRegistryMirror: settings.take('dockerRegistryMirror'),
    dockerGid: settings.take('dockerGID') || undefined,
  });
}

function admissionProps(settings: TrackedValues, name: string): Record<string, unknown> {
  const admissionWebhook = compact({
    port: settings.changed('webhookPort'),
    timeoutSeconds: unless(settings.take('admissionWebHooks.timeoutSeconds'), 0, 10),
    serviceType: settings.changed('service.type'),
    serviceAnnotations: settings.take('service.annotations'),
  });
  if (settings.take('certManagerEnabled')) {
    settings.leave('admissionWebHooks.caBundle', 'cert-manager injects the CA');
    return { admissionWebhook };
  }
  const secretName = `${name}-serving-cert`;
  const caBundle = settings.take('admissionWebHooks.caBundle');
  if (!caBundle) {
    const consequence = `the library makes no keys, so the app keeps the chart's Secret ${secretName} and reads its CA from the environment`;
    const fix = "set the variable to that Secret's ca.crt, or remove webhookCertificate to use cert-manager";
    settings.reporter.note('certManagerEnabled', 'is false', consequence, fix);
  }
  const certificate = { secretName, caBundle: caBundle ?? credential('WEBHOOK_CA_BUNDLE') };
  return { admissionWebhook, webhookCertificate: new Call('WebhookCertificate.fromSecret', certificate) };
}
