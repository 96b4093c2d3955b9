import { AppBuilder } from './common/app-builder';
import { credential, idOf, scopeOf, secretAuth, serverOfApi } from './common/github';
import { ownMetadata } from './common/metadata';
import { Pod, podProps, withContainer, withoutVariables } from './common/pod';
import { TrackedValues } from './common/tracked-values';
import { accountProps, deploymentName, imageProps, namespaceProps, workloadProps } from './common/workload';
import { Call, Declaration } from './program/expression';
import { CheckedObject, CheckedRelease } from '../check/checked';
import * as k8s from '../k8s';
import { GITHUB_COM, splitLabels } from '../rules/github';
import { selectorLabels, truncated } from '../sources/charts/names';
import { unless } from '../sources/data';
import { named, TOKEN_KEY, variableIn } from '../upstream';
import {
  DEFAULT_NAMESPACE,
  REGISTRATION_VARIABLES,
  registrationSecretOf,
  RUNNER_IMAGE,
  TAG,
  VARIABLES,
} from '../upstream/garo';

const EVICTED = VARIABLES.deleteEvictedPods;

export function declareGaroOperator(
  app: AppBuilder,
  { release, values }: CheckedRelease,
  settings: TrackedValues,
): Declaration {
  const base = release.chart.name;
  const name = deploymentName(settings, release, base) ?? 'garo';

  const api = settings.changed('github.apiEndpoint');
  const serverUrl = serverOfApi(api);
  const env: k8s.EnvVar[] = settings.take('extraEnv') ?? [];
  const keepsEvicted = named(env, EVICTED)?.value === 'false';
  const container = {
    name: base,
    ...imageProps(settings, TAG),
    env: env.filter((one) => !keepsEvicted || one.name !== EVICTED),
  };
  const props = {
    ...namespaceProps(release, release.namespace),
    selector:
      release.selector ??
      (release.name && {
        name: truncated(values.nameOverride || base),
        ...selectorLabels(release.name, base, values),
      }),
    ...accountProps(settings, name),
    auth: appOf(settings.under('githubapp')),
    serverUrl: unless(serverUrl, GITHUB_COM),
    apiUrl: unless(api, `${serverUrl}/api/v3`),
    watchNamespaces: settings.take('clusterScoped')
      ? undefined
      : [settings.take('watchNamespace') ?? release.namespace ?? DEFAULT_NAMESPACE],
    deleteEvictedPods: unless(!keepsEvicted, true),
    ...workloadProps(settings, container),
  };
  return app.declareNamed('GaroOperator', name, props, settings.reporter);
}

function appOf(settings: TrackedValues): Call | undefined {
  if (!settings.take('enabled')) return undefined;
  if (settings.peek('existingSecret')) return secretAuth(settings.take('existingSecret'));
  return new Call('GitHubAuth.app', {
    appId: idOf('GITHUB_APP_ID', settings.take('integrationId')),
    privateKey: credential('GITHUB_APP_PRIVATE_KEY', settings.take('privateKey')),
  });
}

/** A garo pool's pod, with its runner so named and without what the library wires up itself. */
export function garoPod({ object: { metadata, spec }, reporter }: CheckedObject): { pod: Pod; runner: k8s.Container } {
  const secret = registrationSecretOf(metadata.name);
  const template = { ...spec.podTemplateSpec, metadata: ownMetadata(spec.podTemplateSpec.metadata) };
  const containers: k8s.Container[] = template.spec?.containers ?? [];
  const isToken = ({ secretRef }: k8s.EnvFromSource): boolean => secretRef?.name === secret;
  const runner =
    named(containers, 'runner') ?? containers.find(({ envFrom }) => envFrom?.some(isToken)) ?? containers[0];
  if (runner.name !== 'runner') {
    const where = ['spec', 'podTemplateSpec', 'spec', 'containers', containers.indexOf(runner), 'name'];
    reporter.note(where, 'becomes "runner"', 'the library wires up the container of that name');
  }
  const pod = withContainer(template, runner.name, () => ({
    ...withoutVariables(runner, /^GH_(ORG|REPO)$/),
    name: 'runner',
    image: unless(runner.image, RUNNER_IMAGE),
    envFrom: runner.envFrom?.filter((source) => !isToken(source)),
  }));
  return { pod, runner };
}

/** The labels and the group that a garo runner's variables ask for, and its pod without those. */
export function garoRegistration(
  pod: Pod,
  runner: k8s.Container,
): [props: { runnerLabels?: string[]; runnerGroup?: string }, Pod] {
  const names = [REGISTRATION_VARIABLES.labels, REGISTRATION_VARIABLES.group];
  const [labels, runnerGroup] = names.map((name) => variableIn(runner, name)?.value);
  const said = new RegExp(`^(${names.filter((name) => variableIn(runner, name)?.value).join('|')})$`);
  const rest = withContainer(pod, 'runner', (own) => withoutVariables(own, said));
  return [{ runnerLabels: unless(splitLabels([labels])), runnerGroup: unless(runnerGroup) }, rest];
}

export function declareGaroPool(
  app: AppBuilder,
  pool: CheckedObject,
  namespace: string | undefined,
  operators: Declaration[],
): void {
  const { metadata, spec } = pool.object;
  const settings = new TrackedValues(spec, pool.reporter.within('spec'));
  const attributes = { namespace: DEFAULT_NAMESPACE, hasApp: true };
  const comment = 'The operator is installed elsewhere. Pools without a token use its GitHub App.';
  const controller =
    operators[0] ?? app.share('GaroOperator.fromAttributes', 'operator', attributes, pool.reporter, comment);
  const serverUrl = (controller.props.serverUrl as string) ?? GITHUB_COM;
  const { pod, runner } = garoPod(pool);
  const [registration, rest] = garoRegistration(pod, runner);
  settings.take('podTemplateSpec');
  const props = {
    controller,
    namespace,
    github: scopeOf({
      serverUrl,
      organization: settings.take('organization'),
      repository: settings.take('repository'),
    }),
    auth: settings.peek('tokenRef.name') && secretAuth(settings.take('tokenRef.name')),
    tokenKey: unless(settings.take('tokenRef.key'), TOKEN_KEY),
    ...registration,
    minRunners: unless(settings.take('minRunners'), 1),
    maxRunners: settings.take('maxRunners'),
    minTtl: unless(settings.take('minTtl'), '0m'),
    deletionOrder: unless(settings.take('deletionOrder'), 'LeastRecent'),
    reconciliationPeriod: unless(settings.take('reconciliationPeriod'), '1m'),
    ...podProps(rest, 'runner'),
    ...ownMetadata(metadata),
  };
  settings.leaveRest('the operator does not read it');
  app.declareNamed('GaroRunnerPool', metadata.name, props, pool.reporter);
}
