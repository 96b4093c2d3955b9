import { isDeepStrictEqual } from 'node:util';
import { chartVersion, keysOfOtherReleases, newerRelease, withoutOtherReleases } from './chart-version';
import { CheckedRelease, NOT_RENDERED } from './checked';
import { conform } from './conform';
import { isMapping, Mapping } from '../manifests';
import { checkGaroOperator } from './controllers/garo';
import { checkLegacyController } from './controllers/legacy';
import { checkScaleSetController } from './controllers/scale-set';
import { checkKeyFormats } from './key-formats';
import { checkMarkers } from './markers';
import { checkScaleSetValues } from './scale-set/values';
import { PlacedFinding } from '../rules/finding';
import { checkLabels, checkMetadata } from '../rules/formats';
import { within } from '../rules/problem';
import { checkValue } from '../rules/schema';
import { WIRE_TYPES } from '../rules/types';
import { ChartName } from '../sources/charts/chart-names';
import { EXPERIMENTAL, isExperimental } from '../sources/charts/experimental';
import { SCALE_SET } from '../sources/charts/scale-set';
import { isBlank, keysOf, overlay, valueAt, withValue } from '../sources/data';
import { Reporter } from '../sources/findings';
import { isAbsent, isPartial, Release, valuesOf } from '../sources/helm/release';
import { noEffect } from '../sources/wordings';

const RULES: Record<ChartName, (checked: CheckedRelease) => void> = {
  'gha-runner-scale-set': checkScaleSetValues,
  'gha-runner-scale-set-controller': checkScaleSetController,
  'actions-runner-controller': checkLegacyController,
  'github-actions-runner-operator': checkGaroOperator,
};

/** The chart fills in the first, and a rule of its own reports the second. */
const LENIENT = /^(template|listenerTemplate)\.spec\.containers$/;

export function checkRelease(release: Release, findings: PlacedFinding[]): CheckedRelease {
  const { chart, isWrapped } = release;
  const given = valuesOf(release);
  const isComplete = isWrapped && !release.layers.some(isAbsent) && !isPartial(release);
  const reporter = new Reporter(findings, given, { substitutes: isWrapped, isComplete, isPartial: isPartial(release) });

  if (chart.name === 'experimental' || isExperimental(given.value)) {
    reporter.on(release.origin).unread({
      code: 'not-read',
      message: "these values are for one of upstream's experimental charts, which have another shape",
      consequence: 'they are neither checked nor imported',
      fix: "for a pool, give what helm template or helm get manifest prints; for a controller, the usual chart's values",
    });
    return { release: { ...release, chart: EXPERIMENTAL }, given, values: {}, reporter };
  }

  const version = chartVersion(release, given.value);
  const read = withoutOtherReleases(withoutHelpers(given.value, release), release, version ?? chart.version, reporter);
  const current = withoutFormerSwitches(read, release, reporter);
  const own = withoutEmptyGroups(current, release, reporter);
  const shape = {
    ...chart,
    isCustomResource: chart === SCALE_SET,
    lenient: LENIENT,
    newer: newerRelease(chart, version),
    elsewhere: keysOfOtherReleases(chart, version ?? chart.version),
  };
  const { value: values, isSound } = conform(overlay(chart.presets, own), shape, reporter);
  const checked = { release, version, given, values, reporter };
  const open = isSound ? { ...checked, values: withoutClosedGates(checked) } : checked;
  if (isSound) for (const check of [checkKubernetesParts, checkKeyFormats, RULES[chart.name]]) check(open);
  checkMarkers(open.values, reporter);
  return open;
}

/** Helm's `global`, an umbrella chart's switch, and keys that only hold anchors are not meant for the templates. */
function withoutHelpers(values: Mapping, { chart, layers, origin }: Release): Mapping {
  const isSubchart = origin.locate([]).path.length > 0;
  const anchors = layers.flatMap((layer) => (isAbsent(layer) ? [] : (layer.anchorKeys ?? [])));
  const helpers = new Set(['global', ...(isSubchart ? ['enabled'] : []), ...anchors]);
  const known = chart.definitions[chart.root].properties!;
  return Object.fromEntries(Object.entries(values).filter(([key]) => !helpers.has(key) || Object.hasOwn(known, key)));
}

function withoutFormerSwitches(values: Mapping, { chart }: Release, reporter: Reporter): Mapping {
  return Object.entries(chart.formerSwitches ?? {}).reduce((rest, [key, name]) => {
    const isOn = valueAt(rest, key);
    if (typeof isOn !== 'boolean') return rest;
    reporter.warning(key, {
      code: 'wrong-type',
      message: 'is a boolean, as only older releases of the chart take it',
      consequence: `with release ${chart.version}, ${NOT_RENDERED}`,
      fix: `write {${name}: ${isOn}}`,
      repair: `imported as {${name}: ${isOn}}`,
    });
    return withValue(rest, keysOf(key), { [name]: isOn }) as Mapping;
  }, values);
}

/** A key with nothing under it is null, which makes Helm delete the chart's own values there. */
function withoutEmptyGroups(values: Mapping, { chart, isWrapped }: Release, reporter: Reporter): Mapping {
  const groups = Object.keys(chart.presets).filter((key) => chart.definitions[`${chart.root}.${key}`]);
  const isEmptied = (value: unknown): boolean => value !== undefined && !isMapping(value) && isBlank(value);
  const emptied = [...groups, 'template.spec'].filter((key) => isEmptied(valueAt(values, key)));
  return emptied.reduce((rest, key) => {
    if (!isMapping(valueAt(chart.presets, key))) return rest;
    // Whether a null reaches Helm depends on how the wrapper is applied, and one group is read only with its server.
    reporter[isWrapped || key === 'actionsMetrics' ? 'warning' : 'error'](key, {
      code: 'empty-group',
      message: 'has nothing under it',
      consequence: `Helm deletes the chart's defaults there, and ${NOT_RENDERED}`,
      fix: 'remove the line',
      repair: "imported with the chart's defaults",
    });
    return withValue(rest, keysOf(key), {}) as Mapping;
  }, values);
}

/** Reports the settings that the chart does not read with these values, and puts the chart's own in their place. */
function withoutClosedGates({ release: { chart }, values, reporter }: CheckedRelease): unknown {
  let rest = values;
  for (const { keys, needs } of chart.gates.filter(({ isOpen }) => !isOpen(values))) {
    for (const key of keys) {
      const [value, preset] = [valueAt(rest, key), valueAt(chart.presets, key)];
      if (isBlank(value) || isDeepStrictEqual(withoutBlanks(value), preset)) continue;
      reporter.warning(key, noEffect(`it counts only with ${needs}`, 'remove it, or change that'));
      rest = withValue(rest, keysOf(key), preset);
    }
  }
  return rest;
}

function withoutBlanks(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const kept = Object.entries(value).filter(([, field]) => !isBlank(field));
  return Object.fromEntries(kept.map(([key, field]) => [key, withoutBlanks(field)]));
}

/** Applies the API server's rules to the keys that the chart copies. Whole pods are their chart's concern. */
function checkKubernetesParts({ release: { chart }, values, reporter }: CheckedRelease): void {
  for (const [key, schema] of Object.entries(chart.keys)) {
    const value = valueAt(values, key);
    if (typeof value !== 'object' || isBlank(value)) continue;
    const report = reporter.rules(key, 'Kubernetes refuses the object');
    const type = (schema.items ?? schema).$ref;
    if (/(labels|nodeSelector)$/i.test(key) && isMapping(value)) {
      checkLabels(value as Record<string, string>, [], report);
    } else if (/annotations$/i.test(key)) {
      checkMetadata({ annotations: value }, (_, ...problem) => report([], ...problem));
    } else if (typeof type === 'string' && /^k8s\.(?!PodSpec|PodTemplateSpec)/.test(type)) {
      if (!schema.items) {
        checkValue(value, type, WIRE_TYPES, report);
      } else if (Array.isArray(value)) {
        value.forEach((item, at) => checkValue(item, type, WIRE_TYPES, within(report, at)));
      }
    }
  }
}
