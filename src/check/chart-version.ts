import { Mapping } from '../manifests';
import { getOrAdd } from '../manifests/values';
import { Chart } from '../sources/charts/chart';
import { SCALE_SET } from '../sources/charts/scale-set';
import { SCALE_SET_CONTROLLER } from '../sources/charts/scale-set-controller';
import { isBlank, keysOf, valueAt, withValue } from '../sources/data';
import { Reporter } from '../sources/findings';
import { Release } from '../sources/helm/release';
import { noEffect } from '../sources/wordings';
import { compareVersions, releaseOfTag } from '../upstream';
import { isWithin, Span } from '../upstream/scale-set';

/** The chart's version: the pinned one, or else a newer one than usual where its range, image or keys call for that. */
export function chartVersion({ chart, version, lowestVersion }: Release, values: Mapping): string | undefined {
  if (version || ![SCALE_SET, SCALE_SET_CONTROLLER].includes(chart)) return version?.value;
  const used = Object.entries(chart.keys).filter(([key, { span }]) => span && !isBlank(valueAt(values, key)));
  const tag = valueAt(values, 'image.tag');
  return [lowestVersion, typeof tag === 'string' && releaseOfTag(tag), ...used.map(([, { span }]) => span!.since)]
    .filter((one): one is string => !!one && compareVersions(one, chart.version) > 0)
    .sort(compareVersions)
    .at(-1);
}

/** A release whose keys we cannot all know. */
export interface NewerRelease {
  readonly version: string;
  /** Whether enough is known of it to tell a slip from a new key. */
  readonly isOutlined: boolean;
}

export function newerRelease(chart: Chart, version: string | undefined): NewerRelease | undefined {
  if (!version || compareVersions(version, chart.version) <= 0) return undefined;
  return { version, isOutlined: compareVersions(version, chart.newestMinor ?? chart.version) <= 0 };
}

/** Reports the keys that only other releases of the chart read, and removes them. */
export function withoutOtherReleases(
  values: Mapping,
  { chart }: Release,
  version: string,
  reporter: Reporter,
): Mapping {
  let rest = values;
  for (const [key, span] of keysOfOtherReleases(chart, version)) {
    const [value, { preset }] = [valueAt(values, key), chart.keys[key]];
    if (isBlank(value) || value === preset) continue;
    const remedy = span.until ? span.successor && `use ${span.successor}` : `use release ${span.since} or later`;
    reporter.warning(key, noEffect(`release ${version} of the chart does not read it`, remedy));
    rest = withValue(rest, keysOf(key), preset ?? null) as Mapping;
  }
  return rest;
}

const KEYS_OF_OTHER_RELEASES = new Map<string, Map<string, Span>>();

export function keysOfOtherReleases({ name, keys }: Chart, version: string): ReadonlyMap<string, Span> {
  const isOther = (span?: Span): span is Span => !!span && !isWithin(version, span);
  return getOrAdd(
    KEYS_OF_OTHER_RELEASES,
    `${name} ${version}`,
    () => new Map(Object.entries(keys).flatMap(([key, { span }]) => (isOther(span) ? [[key, span]] : []))),
  );
}
