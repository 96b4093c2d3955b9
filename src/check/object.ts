import { newerRelease } from './chart-version';
import { CheckedObject, REWIRED } from './checked';
import { conform } from './conform';
import { checkMarkers } from './markers';
import { HINTS } from './object-hints';
import { checkCreatedMetadata, checkNamespace, checkRunner, checkScaleSetSettings } from './scale-set/spec';
import { Definitions } from '../crd-gen/generate/inline';
import { DEFINITIONS } from '../crds';
import { PlacedFinding } from '../rules/finding';
import { checkMetadata, checkText, OBJECT_NAME } from '../rules/formats';
import { checkGaroPool } from '../rules/garo';
import { checkAutoscaler, checkLegacyPool, checkRunnerSpec, checkSelectorTerms, LEGACY_RULES } from '../rules/legacy';
import { byCode, Report, show, within } from '../rules/problem';
import { checkPodSupported, checkSupported, Use } from '../rules/releases';
import { checkScaleSetNames } from '../rules/scale-set-rules';
import { checkValue } from '../rules/schema';
import { suggest } from '../rules/suggest';
import { typesWith, WIRE_TYPES } from '../rules/types';
import { fields, inert, mapOf, TEXT, typed } from '../sources/charts/keys';
import { SCALE_SET } from '../sources/charts/scale-set';
import { Reporter } from '../sources/findings';
import { Source } from '../sources/source';
import { tooLong, missing } from '../sources/wordings';
import { isRelease, minorOf, releaseOfTag } from '../upstream';
import * as garo from '../upstream/garo';
import * as legacy from '../upstream/legacy';
import * as scaleSet from '../upstream/scale-set';

interface KindRules {
  readonly apiVersion: string;
  readonly spec: string;
  readonly check: (object: any, reporter: Reporter, type: string) => void;
}

const LEGACY_TYPES = typesWith({}, LEGACY_RULES);
const BROKEN = 'the pool does not work as written';

export const WASTED = 'the pool works, but not as meant';

function legacyKind(spec: string, check: (object: any, report: Report, warn: Report) => void): KindRules {
  return {
    apiVersion: legacy.API_VERSION,
    spec: `legacy.${spec}`,
    check: (object, reporter, type) => {
      checkValue(object.spec, type, LEGACY_TYPES, reporter.rules('spec', BROKEN));
      checkSelectorTerms(object.spec.selector, reporter.rules('spec.selector', WASTED, 'warning'));
      // The runner splits such a label itself; only an autoscaler fails to.
      const split = reporter.rules([], 'an autoscaler never matches it', 'warning', 'imported as separate labels');
      const report = byCode('runner-label', split, reporter.rules([], BROKEN));
      check(object, report, reporter.rules([], WASTED, 'warning'));
    },
  };
}

const KINDS: Record<string, KindRules> = {
  AutoscalingRunnerSet: {
    apiVersion: scaleSet.API_VERSION,
    spec: 'scale-set.AutoscalingRunnerSetSpec',
    check: checkScaleSet,
  },
  RunnerDeployment: legacyKind('RunnerDeploymentSpec', checkLegacyPool),
  RunnerSet: legacyKind('RunnerSetSpec', checkLegacyPool),
  RunnerReplicaSet: legacyKind('RunnerDeploymentSpec', ({ spec }, ...reports) => {
    const [report, warn] = reports.map((outer) => within(outer, 'spec', 'template', 'spec'));
    checkRunnerSpec(spec.template.spec ?? {}, report, warn);
  }),
  Runner: legacyKind('RunnerSpec', ({ spec }, report, warn) =>
    checkRunnerSpec(spec, within(report, 'spec'), within(warn, 'spec')),
  ),
  HorizontalRunnerAutoscaler: { ...legacyKind('HorizontalRunnerAutoscalerSpec', checkAutoscaler), check: checkScaler },
  GithubActionRunner: {
    apiVersion: garo.API_VERSION,
    spec: 'garo.GithubActionRunnerSpec',
    check: checkGaro,
  },
};

/** What a controller makes for a pool, and removes with it. */
const CREATED_KINDS = scaleSet.KINDS.filter((kind) => kind !== scaleSet.SCALE_SET).map(({ kind }) => kind);

const SET_BY_CLUSTER = [
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
  ...['managedFields', 'finalizers', 'ownerReferences', 'selfLink', 'generateName'],
];

const METADATA = fields(
  {
    ...{ name: TEXT, namespace: TEXT, labels: mapOf(), annotations: mapOf() },
    ...Object.fromEntries(SET_BY_CLUSTER.map((key) => [key, {}])),
  },
  ['name'],
);

const VAULT = 'scale-set.AzureKeyVaultConfig';
const SHAPES: Definitions = {
  ...DEFINITIONS,
  // The chart renders this field, though the CRD lacks it.
  [VAULT]: fields({ ...DEFINITIONS[VAULT].properties, secretKey: inert('the CRD has no such field') }),
  ...Object.fromEntries(
    Object.entries(KINDS).map(([kind, { spec }]) => [
      kind,
      fields({ apiVersion: {}, kind: {}, metadata: METADATA, spec: typed(spec), status: {} }, ['metadata', 'spec']),
    ]),
  ),
};

export function isMadeByController({ kind, metadata }: Source['value']): boolean {
  return CREATED_KINDS.includes(kind) || (/^Runner(ReplicaSet)?$/.test(kind) && !!metadata?.ownerReferences?.length);
}

/** Checks a pool or an autoscaler. Gives nothing for any other object. */
export function checkObject(source: Source, findings: PlacedFinding[]): CheckedObject | undefined {
  const reporter = new Reporter(findings, source);
  const kind = kindOf(source.value, reporter);
  if (!kind || isMadeByController(source.value)) return undefined;

  const lenient = /^spec\.listenerTemplate\.spec\.containers$/;
  const label = kind.apiVersion === scaleSet.API_VERSION && source.value.metadata?.labels?.[scaleSet.VERSION_LABEL];
  const newer = typeof label === 'string' ? newerRelease(SCALE_SET, releaseOfTag(label)) : undefined;
  const root = source.value.kind;
  const shape = { root, definitions: SHAPES, isCustomResource: true, lenient, newer, hints: HINTS[root] };
  const { value: object, isSound } = conform(source.value, shape, reporter);
  if (isSound) {
    const refuse = reporter.rules('metadata', 'Kubernetes refuses the object');
    checkText(object.metadata.name, OBJECT_NAME, ['name'], refuse);
    checkMetadata(object.metadata, refuse);
    checkNamespace(object.metadata.namespace, 'metadata.namespace', reporter);
    kind.check(object, reporter, kind.spec);
  }
  checkMarkers({ metadata: { name: object.metadata?.name }, spec: object.spec }, reporter);
  return { source, object, reporter, isSound };
}

function kindOf({ apiVersion, kind }: Source['value'], reporter: Reporter): KindRules | undefined {
  const refuse = reporter.rules([], 'Kubernetes knows no such kind');
  const known = Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined;
  if (known?.apiVersion === apiVersion) return known;
  const ofGroup = Object.keys(KINDS).filter((name) => KINDS[name].apiVersion === apiVersion);
  if (known && /summerwind|actions\.github|garo/.test(apiVersion)) {
    refuse(['apiVersion'], 'unknown-kind', `(${show(apiVersion)}) has no ${kind}`, `use ${known.apiVersion}`);
  } else if (ofGroup.length && !CREATED_KINDS.includes(kind)) {
    const fix = `use ${suggest(kind, ofGroup) ?? ofGroup.join(' or ')}`;
    refuse(['kind'], 'unknown-kind', `(${show(kind)}) is not of ${apiVersion}`, fix);
  }
  return undefined;
}

function checkScaleSet({ metadata, spec }: CheckedObject['object'], outer: Reporter): void {
  const version = metadata.labels?.[scaleSet.VERSION_LABEL];
  if (!(minorOf(version) && releaseOfTag(version)) && version !== 'dev' && !scaleSet.isCanary(version)) {
    outer.error(['metadata', 'labels', scaleSet.VERSION_LABEL], {
      code: 'version-mismatch',
      message: version ? `(${show(version)}) is not a plain version` : 'is missing',
      consequence: 'the controller deletes the pool',
      fix: `set it to the controller's version, such as ${scaleSet.DEFAULT_VERSION}`,
      repair: "the library sets it from the controller's version",
    });
  }
  if (metadata.name.length > scaleSet.LONGEST_NAME) {
    outer.error('metadata.name', tooLong('is too long', 'its listener cannot be created', scaleSet.LONGEST_NAME));
  }

  const reporter = outer.within('spec');
  for (const key of ['githubConfigUrl', 'githubConfigSecret', 'template'].filter((one) => !spec[one])) {
    reporter.error(key, missing('no runner registers'));
  }
  checkScaleSetSettings(spec, reporter);
  const uses: Use[] = [
    ...scaleSet.POOL_SETTINGS.map((key): Use => [key, spec[key]]),
    ['vaultConfig', spec.vaultConfig, 'vault'],
    ['runnerScaleSetLabels', spec.runnerScaleSetLabels?.[0], 'runnerLabels'],
    ...Object.values(scaleSet.CREATED_OBJECTS).map((field): Use => [field, spec[field], 'childMetadata']),
  ];
  if (isRelease(String(version))) {
    checkSupported(version, uses, reporter.rules([], 'the controller does not read it'));
    checkPodSupported(version, spec.template ?? {}, reporter.rules('template', 'no pod has it'));
  }
  const names = {
    ...spec,
    runnerGroup: spec.runnerGroup || undefined,
    runnerScaleSetName: spec.runnerScaleSetName || undefined,
  };
  checkScaleSetNames(names, reporter.rules([], 'the pool never registers'));
  for (const field of scaleSet.NEED_ANNOTATIONS.map((name) => scaleSet.CREATED_OBJECTS[name])) {
    checkCreatedMetadata(spec[field], field, reporter);
  }
  if (!spec.template) return;
  checkMetadata(spec.template.metadata ?? {}, reporter.rules('template.metadata', 'Kubernetes refuses the pod'));
  checkRunner(spec.template.spec ?? { containers: [] }, spec.template.metadata, reporter);
}

function checkScaler(autoscaler: any, reporter: Reporter): void {
  const unscaled = (repair?: string): Report =>
    reporter.rules([], 'the pool is not scaled as written', 'error', repair);
  const report = byCode('dead-trigger', unscaled(REWIRED.trigger), unscaled());
  checkAutoscaler(autoscaler, report, reporter.rules([], WASTED, 'warning'));
}

function checkGaro(pool: any, reporter: Reporter, type: string): void {
  if (!pool.spec.podTemplateSpec.spec) {
    return reporter.error('spec.podTemplateSpec.spec', missing(BROKEN, 'describe the pod'));
  }
  checkValue(pool.spec, type, WIRE_TYPES, reporter.rules('spec', BROKEN));
  const rewired = reporter.rules([], BROKEN, 'error', REWIRED.pool);
  checkGaroPool(pool, byCode('no-registration', rewired, reporter.rules([], BROKEN)));
}
