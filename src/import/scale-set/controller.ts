import { CheckedRelease } from '../../check/checked';
import { controllerVersion } from '../../check/scale-set/fleet';
import { selectorLabels } from '../../sources/charts/names';
import { FLAG_KEYS } from '../../sources/charts/scale-set-controller';
import { compact, unless } from '../../sources/data';
import { compareVersions } from '../../upstream';
import * as scaleSet from '../../upstream/scale-set';
import { AppBuilder } from '../common/app-builder';
import { TrackedValues } from '../common/tracked-values';
import { accountProps, deploymentName, imageProps, namespaceProps, workloadProps } from '../common/workload';
import { Declaration } from '../program/expression';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

/** `poolVersion` is that of a pool's chart among the inputs. */
export function declareScaleSetController(
  app: AppBuilder,
  checked: CheckedRelease,
  settings: TrackedValues,
  poolVersion?: string,
): Declaration {
  const { release, values } = checked;
  const running = runningVersion(checked, poolVersion);
  const isUpgrade = compareVersions(running, scaleSet.OLDEST_VERSION) < 0;
  const version = isUpgrade ? scaleSet.DEFAULT_VERSION : running;
  if (isUpgrade) {
    settings.reporter.warning([], {
      code: 'controller-version',
      message: `the controller is of release ${running}, and the library installs none before ${scaleSet.OLDEST_VERSION}`,
      consequence: `the app upgrades it to ${version}, which does not run pools of the old release`,
      fix: 'delete the pools before you apply the app, and create them again afterwards',
    });
  }
  const namespace = settings.take('namespaceOverride') ?? release.namespace;
  const name = deploymentName(settings, release, scaleSet.PART_OF.controller) ?? 'arc';
  const ofChart = release.name && {
    ...selectorLabels(release.name, scaleSet.PART_OF.controller, values),
    'app.kubernetes.io/namespace': namespace ?? scaleSet.DEFAULT_NAMESPACE,
  };
  if (scaleSet.isNewerThanKnown(version)) {
    const consequence = `the app leaves the CRDs alone, since the library's go up to ${scaleSet.NEWEST_MINOR}`;
    settings.reporter.note(
      [],
      `the controller is of release ${version}`,
      consequence,
      "apply that release's CRDs yourself",
    );
  }

  const manager = {
    name: scaleSet.CONTAINER,
    ...imageProps(settings, version, isUpgrade),
    env: settings.take('env'),
    volumeMounts: settings.take('volumeMounts'),
  };
  const gracePeriod = scaleSet.gracePeriodOf(version);
  const props = {
    version: unless(version, scaleSet.DEFAULT_VERSION),
    includeCrds: unless(!scaleSet.isNewerThanKnown(version), true),
    ...namespaceProps(release, namespace),
    selector: release.selector ?? ofChart,
    labels: settings.take('labels'),
    replicas: settings.changed('replicaCount') || undefined,
    ...accountProps(settings, name),
    ...flagProps(settings, version),
    metrics: metricsOf(settings.under('metrics')),
    ...workloadProps(settings, manager, {
      volumes: settings.take('volumes'),
      terminationGracePeriodSeconds: unless(settings.take('terminationGracePeriodSeconds'), gracePeriod),
    }),
  };
  const comment = isUpgrade
    ? `This upgrades the controller from ${running}, which does not run that release's pools.`
    : undefined;
  return app.declareNamed('ScaleSetController', name, props, settings.reporter, comment);
}

function runningVersion(checked: CheckedRelease, poolVersion: string | undefined): string {
  const { release, values, reporter } = checked;
  const likely = checked.version ?? poolVersion ?? scaleSet.DEFAULT_VERSION;
  // A build of upstream's main branch keeps any pool, and may lack the flags that the newest release dropped.
  const isAhead = scaleSet.isCanary(values.image?.tag) && compareVersions(likely, scaleSet.DEFAULT_VERSION) === 0;
  const version = controllerVersion(checked) ?? (isAhead ? `${scaleSet.NEWEST_MINOR}.0` : likely);
  if (version !== controllerVersion(checked) && version !== release.version?.value) {
    const fix = 'compare that with the running controller, and set version if it differs';
    reporter
      .on(release.origin)
      .note([], "the files do not pin the controller's release", `the app assumes ${version}`, fix);
  }
  return version;
}

function flagProps(settings: TrackedValues, version: string): Record<string, unknown> {
  const props = Object.entries(FLAG_KEYS).map(([prop, [key]]) => {
    if (prop === 'logLevel' && !LOG_LEVELS.includes(settings.peek(key))) {
      return [
        prop,
        settings.leave(key, 'listeners take only named levels', `set logLevel to ${LOG_LEVELS.join(', ')}`),
      ];
    }
    const hasFlag = scaleSet.isWithin(version, scaleSet.spanOf(prop));
    if (!hasFlag) return [prop, settings.leave(key, `release ${version} has no such flag`)];
    // The chart passes no flag for a count of 0.
    const value = settings.changed(key) || undefined;
    if (prop === 'pprofAddress') return [prop, unless(value, scaleSet.OFF)];
    return [prop, prop === 'healthProbeAddress' ? unless(value, scaleSet.presetOf(version, prop)) : value];
  });
  return Object.fromEntries(props);
}

function metricsOf(metrics: TrackedValues): object | undefined {
  const [controllerAddress, listenerAddress, listenerPath] = [
    'controllerManagerAddr',
    'listenerAddr',
    'listenerEndpoint',
  ].map((key) => metrics.take(key));
  if (!controllerAddress || (controllerAddress === scaleSet.OFF && listenerAddress === scaleSet.OFF)) return undefined;
  const fix = 'remove podMonitors: false if the cluster has the Prometheus Operator';
  metrics.reporter.note([], 'are served as before', 'no PodMonitor scrapes them, as with the chart', fix);
  const addresses = {
    controllerAddress: unless(controllerAddress, scaleSet.DEFAULT_METRICS.address),
    listenerAddress: unless(listenerAddress, scaleSet.DEFAULT_METRICS.address),
    listenerPath: unless(listenerPath, scaleSet.DEFAULT_METRICS.path),
  };
  return { ...compact(addresses), podMonitors: false };
}
