import { FACTS, Family, isRelease } from '../upstream';
import { checkFieldsKnownIn } from './newer-fields';
import { Report, show } from './problem';
import { DEFAULT_VERSION, isWithin, OLDEST_VERSION, podMinorOf, spanOf } from '../upstream/scale-set';

export function checkVersion(version: string, report: Report): void {
  if (isRelease(version)) return;
  const fix = isRelease(version.slice(1)) ? `write it as ${version.slice(1)}` : `write it like ${DEFAULT_VERSION}`;
  const message = `(${show(version)}) matches no release`;
  report(['version'], 'controller-version', message, fix, 'the controller would not run its pools');
}

export function checkCrdVersion(family: Family, version: string, report: Report): void {
  const usual = FACTS[family].DEFAULT_VERSION;
  const hasReleases = family === 'scale-set';
  if (version === usual || (hasReleases && isRelease(version) && isWithin(version, { since: OLDEST_VERSION }))) return;
  const fix = hasReleases ? `use ${OLDEST_VERSION} or later, written like ${usual}` : `use ${usual}, or remove it`;
  report(['version'], 'controller-version', `(${show(version)}) is no release whose CRDs this library has`, fix);
}

/** A prop, its value, and the feature that it needs where that has another name. */
export type Use = [prop: string, value: unknown, feature?: string];

/** Reports each prop that is set, though `version` does not have it yet or any more. */
export function checkSupported(version: string, uses: Use[], report: Report): void {
  for (const [prop, value, feature = prop] of uses) {
    const { since, until, successor } = spanOf(feature);
    if (value === undefined || value === null) continue;
    if (!isWithin(version, { since })) {
      const message = `needs controller ${since}, not ${version}`;
      report(prop.split('.'), 'controller-version', message, 'upgrade the controller, or remove it');
    } else if (!isWithin(version, { until })) {
      const message = `was dropped in controller ${until}, and would stop ${version} from starting`;
      report(prop.split('.'), 'controller-version', message, successor ? `use ${successor}` : 'remove it');
    }
  }
}

/** Reports the fields of a scale set's pod that `version` drops. */
export function checkPodSupported(version: string, template: unknown, report: Report): void {
  const minor = podMinorOf(version);
  if (minor) checkFieldsKnownIn(minor, template, 'k8s.PodTemplateSpec', report, 'remove it, or upgrade the controller');
}
