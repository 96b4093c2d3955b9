import { Wording } from '../../rules/finding';
import { STALL_CONSEQUENCE } from '../../rules/fleet/update-strategy';
import { show } from '../../rules/problem';
import { SCALE_SET } from '../../sources/charts/scale-set';
import { SCALE_SET_CONTROLLER } from '../../sources/charts/scale-set-controller';
import { Source } from '../../sources/source';
import { minorOf, named, releaseOfImage, releaseOfTag } from '../../upstream';
import { CONTAINER, DEFAULT_VERSION, deletesPool, PART_OF, VERSION_LABEL } from '../../upstream/scale-set';
import { CheckedObject, CheckedRelease } from '../checked';

const DELETES = 'the controller deletes every pool of another version';

/** The release that a controller runs. An image's own tag may not tell. */
export function controllerVersion({ values, release }: CheckedRelease): string | undefined {
  return values.image?.tag ? releaseOfTag(values.image.tag) : release.version?.value;
}

/** The scale-set controllers among objects that were rendered or read from a cluster. */
export function deployedControllers(objects: Source[]): { version?: string; namespace?: string; account?: string }[] {
  return objects.flatMap(({ value: { kind, metadata, spec } }) => {
    if (kind !== 'Deployment' || metadata?.labels?.['app.kubernetes.io/part-of'] !== PART_OF.controller) return [];
    const pod = spec?.template?.spec;
    const manager = named<any>(Array.isArray(pod?.containers) ? pod.containers.filter(Boolean) : [], CONTAINER);
    const version = releaseOfImage(String(manager?.image));
    return [{ version, namespace: metadata.namespace, account: pod?.serviceAccountName }];
  });
}

/** Checks scale sets against their controller. The files may be of several clusters, so any one that fits will do. */
export function checkScaleSetFleet(releases: CheckedRelease[], objects: CheckedObject[], others: Source[]): void {
  const controllers = releases.filter(({ release }) => release.chart === SCALE_SET_CONTROLLER);
  const pools = releases.filter(({ release }) => release.chart === SCALE_SET);
  controllers.forEach(checkImage);
  checkUpdateStrategy(controllers, pools, objects);

  const versions = new Set([
    ...controllers.map(controllerVersion),
    ...deployedControllers(others).map((one) => one.version),
  ]);
  const skew = (version: string | undefined): Wording | undefined => {
    // A label that is no version has an error of its own.
    if (!minorOf(version) || !versions.size || ![...versions].every((one) => deletesPool(one, version))) {
      return undefined;
    }
    const message = `(${show(version)}) differs from the controller's ${[...versions].join(' and ')}`;
    const fix = 'give the controller and its pools one version';
    return { code: 'version-mismatch', message, consequence: DELETES, fix };
  };
  for (const { release, reporter } of pools) {
    const wording = skew(release.version?.value);
    if (wording) reporter.on(release.version!).error([], wording);
  }
  for (const { object, reporter } of objects.filter((one) => one.object.kind === 'AutoscalingRunnerSet')) {
    const wording = skew(object.metadata?.labels?.[VERSION_LABEL]);
    if (wording) reporter.error(['metadata', 'labels', VERSION_LABEL], wording);
  }
}

function checkUpdateStrategy(controllers: CheckedRelease[], pools: CheckedRelease[], objects: CheckedObject[]): void {
  if (!controllers.length || controllers.some(({ values }) => values.flags?.updateStrategy !== 'eventual')) return;
  const wording: Wording = {
    code: 'eventual-stall',
    message: 'keeps idle runners, under a controller with flags.updateStrategy "eventual"',
    consequence: STALL_CONSEQUENCE,
    fix: "remove the controller's flags.updateStrategy, or this",
  };
  for (const { values, reporter } of pools) if (values.minRunners > 0) reporter.warning('minRunners', wording);
  for (const { object, reporter } of objects) {
    const keepsIdle = object.kind === 'AutoscalingRunnerSet' && object.spec?.minRunners > 0;
    if (keepsIdle) reporter.warning('spec.minRunners', wording);
  }
}

function checkImage({ values, release, reporter }: CheckedRelease): void {
  const tag: string | undefined = values.image?.tag;
  const chart = release.version?.value;
  if (!deletesPool(tag, chart ?? DEFAULT_VERSION)) return;
  reporter[chart ? 'error' : 'warning']('image.tag', {
    code: 'version-mismatch',
    message: `(${show(tag)}) differs from the chart's ${chart ?? `version, taken to be ${DEFAULT_VERSION}`}`,
    consequence: `pools carry their chart's version, and ${DELETES}`,
    fix: 'remove the tag, and pin the version of the charts',
  });
}
