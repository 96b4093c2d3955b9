import { listenerMetricsOf, listenerTemplateOf } from './listener';
import { runnerProps } from './runner-pod';
import { RESERVED_LABEL } from '../../check/scale-set/values';
import { nameFromId } from '../../constructs/common/names';
import { helmNames } from '../../constructs/scale-set/pool/names';
import { LABEL_VALUE, OBJECT_NAME } from '../../rules/formats';
import { parseGitHubUrl } from '../../rules/github';
import { show } from '../../rules/problem';
import { compact, unless } from '../../sources/data';
import { DEFAULT_NAMESPACE, DEFAULT_VERSION, isControllerKey, LONGEST_NAME, PART_OF } from '../../upstream/scale-set';
import { AppBuilder, SHORTEST_NAME_LIMIT } from '../common/app-builder';
import { inlineAuth, scopeOf, secretAuth } from '../common/github';
import { without } from '../common/pod';
import { TrackedValues } from '../common/tracked-values';
import { Call, Declaration } from '../program/expression';
import { withTypedMode } from '../shorten/container-mode';
import { withTypedPlacement } from '../shorten/placement';

export const DEFAULT_POOL_NAMESPACE = 'arc-runners';

/** The name of the release in GitHub's quick start, and of the controller's account there. */
const USUAL = { release: 'arc-runner-set', account: `arc-${PART_OF.controller}` };

const RENAMED_OBJECTS: Record<string, string> = {
  noPermissionServiceAccount: 'runnerServiceAccount',
  kubernetesModeServiceAccount: 'runnerServiceAccount',
  kubernetesModeRole: 'runnerRole',
  kubernetesModeRoleBinding: 'runnerRoleBinding',
};

/** Where a pool runs today. */
export interface Installation {
  /** The Helm release. Without one, the objects get the library's names. */
  readonly release?: string;
  /** The pool's object, where it is known apart from the values. */
  readonly name?: string;
  /** What to call a pool that nothing names. */
  readonly suggestedName?: string;
  /** The ServiceAccounts that bindings among the files name. One of the chart's shows that the pool is installed. */
  readonly boundAccounts?: ReadonlySet<string>;
  readonly namespace?: string;
  readonly version?: string;
  /** Whether the files only suggest that version. */
  readonly isVersionAssumed?: boolean;
}

/** Declares a pool from values of the scale-set chart. `controllers` are those that the app itself declares. */
export function declareScaleSet(
  app: AppBuilder,
  settings: TrackedValues,
  at: Installation,
  controllers: Declaration[],
): void {
  const given = settings.take('runnerScaleSetName');
  const runsOn = given ?? at.name ?? at.release ?? at.suggestedName ?? USUAL.release;
  const asInChart = runsOn.replaceAll('_', '-');
  const { runnerAccount, otherAccount } = helmNames(asInChart, runsOn, 'none');
  const isBound = [runnerAccount, otherAccount!].some((account) => at.boundAccounts?.has(account));
  const isInstalled =
    (!!at.release || isBound) &&
    asInChart.length <= LONGEST_NAME &&
    OBJECT_NAME.test(asInChart) &&
    LABEL_VALUE.test(runsOn);
  const name = at.name ?? (isInstalled ? asInChart : nameFromId(runsOn, SHORTEST_NAME_LIMIT));
  if (!at.release && !at.name && !given) {
    const message = `is not set, so the app calls the pool ${show(runsOn)}`;
    settings.reporter.note('runnerScaleSetName', message, 'workflows must use that in runs-on', 'give --release');
  }

  const namespace = settings.take('namespaceOverride') ?? at.namespace;
  const controller = controllerFor(app, settings, { ...at, namespace }, controllers);
  const podReporter = settings.reporter.within('template');
  const props = {
    controller,
    namespace: namespace ?? controller.props.watchNamespace ?? DEFAULT_POOL_NAMESPACE,
    helmNames: (at.name ? !!at.release : isInstalled) || undefined,
    runsOn: given && (at.release || at.name) ? given : unless(runsOn, name),
    runnerLabels: settings.take('scaleSetLabels'),
    runnerGroup: settings.take('runnerGroup'),
    github: scopeOf(parseGitHubUrl(settings.take('githubConfigUrl'), () => undefined)!),
    auth: authOf(settings),
    minRunners: settings.take('minRunners'),
    maxRunners: settings.take('maxRunners'),
    proxy: proxyOf(settings.under('proxy')),
    ...runnerProps(
      settings.take('template'),
      podReporter,
      settings.take('containerMode'),
      settings.take('githubServerTLS'),
    ),
    listenerTemplate: listenerTemplateOf(settings.take('listenerTemplate')),
    listenerMetrics: listenerMetricsFor(controller, settings),
    listenerConfig: settings.take('listenerConfig'),
    ...metadataOf(settings),
    objectMetadata: objectMetadataOf(settings.under('resourceMeta')),
  };
  for (const key of ['name', 'namespace', 'finalizers'].flatMap((one) => [
    `template.metadata.${one}`,
    `listenerTemplate.metadata.${one}`,
  ])) {
    settings.leave(key, 'the controller takes only labels and annotations from there');
  }
  const typed = withTypedPlacement('RunnerScaleSet', withTypedMode(props, name, podReporter));
  if (typed.containerMode?.args[0]?.exposeSecretsToJobs) {
    const message = "lets jobs without a container read every Secret in the pool's namespace";
    const fix = 'if every job names a container, remove that and requireJobContainer';
    podReporter.note([], message, 'the app accepts this, with exposeSecretsToJobs', fix);
  }
  app.declareNamed('RunnerScaleSet', name, typed, settings.reporter);
}

function controllerFor(
  app: AppBuilder,
  settings: TrackedValues,
  at: Installation,
  controllers: Declaration[],
): Declaration {
  const account = settings.take('controllerServiceAccount') ?? {};
  const own = controllers.find(({ props }) => props.watchNamespace === at.namespace) ?? controllers[0];
  if (own) {
    const serviceAccountName = own.props.serviceAccountName ?? own.props.name ?? own.id;
    const isOther = (account.name || serviceAccountName) !== serviceAccountName;
    if (isOther || (account.namespace && account.namespace !== (own.props.namespace ?? DEFAULT_NAMESPACE))) {
      settings.leave('controllerServiceAccount', 'the pool uses the account of the controller in this app');
    }
    return own;
  }

  const attributes = {
    version: at.version ?? DEFAULT_VERSION,
    namespace: account.namespace || DEFAULT_NAMESPACE,
    serviceAccountName: account.name || USUAL.account,
  };
  const isNamed = account.name && account.namespace;
  const assumed = [
    ...(at.version && !at.isVersionAssumed ? [] : [`version ${attributes.version}`]),
    ...(isNamed ? [] : [`the account ${attributes.serviceAccountName} in ${attributes.namespace}`]),
  ];
  if (assumed.length) {
    const fix = 'compare the attributes with the running controller, which deletes a pool of another minor version';
    settings.reporter.note(
      [],
      "the pool's controller is not among these files",
      `the app assumes ${assumed.join(' and ')}`,
      fix,
    );
  }
  const comment = 'These must match the running controller, which deletes any pool of another minor version.';
  return app.share('ScaleSetController.fromAttributes', 'controller', attributes, settings.reporter, comment);
}

function listenerMetricsFor({ maker, props }: Declaration, settings: TrackedValues): unknown {
  if (maker !== 'ScaleSetController' || props.metrics) return listenerMetricsOf(settings.take('listenerMetrics'));
  return settings.leave('listenerMetrics', 'the controller has its metrics off');
}

function authOf(settings: TrackedValues): Call {
  const secret = settings.take('githubConfigSecret');
  if (!settings.take('keyVault.type')) {
    return typeof secret === 'string' ? secretAuth(secret) : inlineAuth(secret ?? {});
  }
  const vault = { secretName: secret, ...settings.take('keyVault.azureKeyVault') };
  return new Call('GitHubAuth.fromAzureKeyVault', { ...vault, proxy: proxyOf(settings.under('keyVault.proxy')) });
}

function proxyOf(proxy: TrackedValues): object | undefined {
  const server = (scheme: string): object | undefined =>
    compact({ url: proxy.take([scheme, 'url']), credentialSecretRef: proxy.take([scheme, 'credentialSecretRef']) });
  const servers = compact({ http: server('http'), https: server('https') });
  if (!servers) return void proxy.leave('noProxy', 'there is no proxy');
  // The controller joins the entries with commas, so one entry may hold several hosts.
  const hosts = proxy.take('noProxy')?.flatMap((entry: string) => entry.split(/[\s,]+/).filter(Boolean));
  return { ...servers, noProxy: unless(hosts) };
}

function metadataOf(settings: TrackedValues): Record<string, unknown> {
  const kept = (kind: string, isReserved: (key: string) => boolean): object | undefined => {
    const keys = Object.keys(settings.peek(kind) ?? {}).filter(isReserved);
    keys.forEach((key) => settings.leave([kind, key], 'the library sets that itself'));
    return without(settings.take(kind), { test: isReserved });
  };
  return {
    labels: kept('labels', (key) => RESERVED_LABEL.test(key)),
    annotations: kept('annotations', isControllerKey),
  };
}

function objectMetadataOf(objects: TrackedValues): object | undefined {
  const entries = Object.keys(objects.peek([]) ?? {}).flatMap((name) => {
    const metadata = compact(metadataOf(objects.under([name])));
    return metadata ? [[RENAMED_OBJECTS[name] ?? name, metadata]] : [];
  });
  return compact(Object.fromEntries(entries));
}
