import { accountsBoundBy } from './bindings';
import { AppBuilder } from './common/app-builder';
import { TrackedValues } from './common/tracked-values';
import { declareGaroOperator, declareGaroPool } from './garo';
import { declareLegacyController } from './legacy/controller';
import { declareLegacyPool, referToLegacyController } from './legacy/pool';
import { Declaration } from './program/expression';
import { declareScaleSetController } from './scale-set/controller';
import { valuesOfScaleSet } from './scale-set/object';
import { declareScaleSet } from './scale-set/pool';
import { draftFromGaroPool, draftFromLegacyPool } from './to-scale-set/drafts';
import { declareSuccessor } from './to-scale-set/successor';
import { Checked, CheckedObject, CheckedRelease } from '../check/checked';
import { isMadeByController } from '../check/object';
import { deployedControllers } from '../check/scale-set/fleet';
import { groupBy, isMapping } from '../manifests/values';
import { PlacedFinding } from '../rules/finding';
import { show } from '../rules/problem';
import { Chart } from '../sources/charts/chart';
import { GARO_OPERATOR } from '../sources/charts/garo-operator';
import { LEGACY_CONTROLLER } from '../sources/charts/legacy-controller';
import { SCALE_SET } from '../sources/charts/scale-set';
import { SCALE_SET_CONTROLLER } from '../sources/charts/scale-set-controller';
import { textsIn } from '../sources/data';
import { Reporter } from '../sources/findings';
import { Source } from '../sources/source';

export interface ConvertOptions {
  /** For objects that name none. */
  readonly namespace?: string;
  readonly toScaleSet?: boolean;
}

type Declare<T> = (app: AppBuilder, checked: CheckedRelease, settings: TrackedValues) => T;

/** Turns inputs that have no blocking finding into constructs, and notes all that it leaves out. */
export function convert(checked: Checked, options: ConvertOptions, findings: PlacedFinding[]): AppBuilder {
  const app = new AppBuilder();
  const releasesOf = (chart: Chart): CheckedRelease[] =>
    checked.releases.filter(({ release }) => release.chart === chart);
  const declareAll = <T>(chart: Chart, declare: Declare<T>): T[] =>
    releasesOf(chart).map((one) => declareRelease(app, one, declare));

  const boundAccounts = new Set(checked.others.flatMap(accountsBoundBy).map(({ value }) => value.name));
  const poolVersion = releasesOf(SCALE_SET).find(({ version }) => version)?.version;
  const controllers = declareAll(SCALE_SET_CONTROLLER, (...args) => declareScaleSetController(...args, poolVersion));
  declareAll(SCALE_SET, (_, { release, version }, settings) => {
    const at = { release: release.name, namespace: release.namespace, version, isVersionAssumed: !release.version };
    declareScaleSet(app, settings, { ...at, suggestedName: release.suggestedName, boundAccounts }, controllers);
  });
  const imported = declareScaleSetObjects(app, checked, controllers, options);

  const pools = checked.objects.filter(
    ({ object }) => !['AutoscalingRunnerSet', 'HorizontalRunnerAutoscaler'].includes(object.kind),
  );
  const namespaceOf = (pool: CheckedObject): string | undefined =>
    pool.object.metadata.namespace ?? checked.autoscalers.get(pool)?.object.metadata.namespace ?? options.namespace;
  if (options.toScaleSet) {
    const [[legacy], [garo]] = [LEGACY_CONTROLLER, GARO_OPERATOR].map(releasesOf);
    for (const { reporter } of [LEGACY_CONTROLLER, GARO_OPERATOR].flatMap(releasesOf)) {
      const consequence = "only GitHub's address and the credentials pass to the scale sets";
      reporter.note([], 'scale sets do not use this controller', consequence, 'uninstall it once its pools are gone');
    }
    for (const pool of pools) {
      const draft =
        pool.object.kind === 'GithubActionRunner'
          ? draftFromGaroPool(pool, garo?.values)
          : draftFromLegacyPool(pool, checked.autoscalers.get(pool), legacy?.values);
      const comment = 'If the cluster has a scale-set controller already, use ScaleSetController.fromAttributes.';
      const controller = controllers[0] ?? app.share('ScaleSetController', 'arc', {}, pool.reporter, comment);
      declareSuccessor(app, pool, draft, { controller, namespace: namespaceOf(pool) });
    }
  } else {
    const legacy = declareAll(LEGACY_CONTROLLER, declareLegacyController);
    const operators = declareAll(GARO_OPERATOR, declareGaroOperator);
    const usesWebhooks = [...checked.autoscalers.values()].some(({ object }) => object.spec.scaleUpTriggers?.length);
    for (const pool of pools) {
      const isGaro = pool.object.kind === 'GithubActionRunner';
      const namespace = namespaceOf(pool) ?? assumeNamespace(pool, isGaro ? operators[0] : legacy[0]);
      if (isGaro) {
        declareGaroPool(app, pool, namespace, operators);
        continue;
      }
      const own = legacy.find(({ props }) => props.watchNamespace === namespace) ?? legacy[0];
      const controller = own ?? referToLegacyController(app, pool, usesWebhooks);
      declareLegacyPool(app, pool, { controller, namespace, autoscaler: checked.autoscalers.get(pool) });
    }
  }

  for (const source of checked.others.filter((one) => !imported.has(one))) reportOther(source, findings);
  return app;
}

/** The one that the controller watches, or else the one that kubectl would use. */
function assumeNamespace({ reporter }: CheckedObject, controller: Declaration | undefined): string {
  const [namespace = 'default'] = [
    controller?.props.watchNamespace ?? controller?.props.watchNamespaces,
  ].flat() as string[];
  reporter.note('metadata.namespace', 'is not set', `the app puts the pool in ${show(namespace)}`, 'give --namespace');
  return namespace;
}

function declareRelease<T>(app: AppBuilder, checked: CheckedRelease, declare: Declare<T>): T {
  const { release, given, values, reporter } = checked;
  const settings = new TrackedValues(values, reporter, release.chart.presets);
  const result = declare(app, checked, settings);
  settings.leaveRest('with these values, the chart renders nothing from it that the library needs');
  if (given.value.global) reporter.note('global', 'is not carried over', 'the chart does not read it');
  for (const patch of release.patches ?? []) {
    reporter
      .on(patch)
      .note([], 'is not carried over', 'the app lacks what it changes', 'use labels, template or addJsonPatch');
  }
  const unknown = Object.entries({
    release: release.name,
    namespace: release.namespace ?? values.namespaceOverride,
  }).flatMap(([flag, value]) => (value ? [] : flag));
  if (unknown.length) {
    const consequence = 'the app suits a new installation, but would not take over a running one';
    const fix = `give ${unknown.map((flag) => `--${flag}`).join(' and ')}`;
    reporter.on(release.origin).note([], `the files do not name the ${unknown.join(' or the ')}`, consequence, fix);
  }
  return result;
}

/** Gives the other objects that the pools took in. */
function declareScaleSetObjects(
  app: AppBuilder,
  checked: Checked,
  controllers: Declaration[],
  options: ConvertOptions,
): Set<Source> {
  const imported = new Set<Source>();
  const byName = groupBy(checked.others, ({ value }) => `${value.kind}/${value.metadata?.name}`);
  const [deployed] = deployedControllers(checked.others);
  for (const pool of checked.objects.filter(({ object }) => object.kind === 'AutoscalingRunnerSet')) {
    const { namespace } = pool.object.metadata;
    const [values, at] = valuesOfScaleSet(pool, (kind, name) => {
      const found =
        name &&
        byName.get(`${kind}/${name}`)?.find(({ value }) => (value.metadata.namespace ?? namespace) === namespace);
      if (found) imported.add(found);
      return found ? found.value : undefined;
    });
    const account = values.controllerServiceAccount ?? { name: deployed?.account, namespace: deployed?.namespace };
    const secrets = textsIn(isMapping(values.githubConfigSecret) ? values.githubConfigSecret : {});
    const settings = new TrackedValues(
      { ...values, controllerServiceAccount: account },
      pool.reporter.within('spec').withSecrets(secrets),
    );
    declareScaleSet(
      app,
      settings,
      { ...at, namespace: namespace ?? options.namespace, version: at.version ?? deployed?.version },
      controllers,
    );
    settings.leaveRest('the controller does not use it in this pool');
  }
  return imported;
}

function reportOther(source: Source, findings: PlacedFinding[]): void {
  const { kind, metadata } = source.value;
  const name = metadata?.name ? ` ${show(metadata.name)}` : '';
  const what = `the ${show(kind ?? 'object').slice(1, -1)}${name} is not imported`;
  const reporter = new Reporter(findings, source);
  if (isMadeByController(source.value)) reporter.note([], what, 'a controller makes it');
  else reporter.note([], what, 'it is no pool, autoscaler or runner release', 'keep applying it as you do');
}
