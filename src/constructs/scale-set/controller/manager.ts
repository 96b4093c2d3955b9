import { ScaleSetControllerProps } from './props';
import * as k8s from '../../../k8s';
import {
  checkFloatingImage,
  checkLabelPrefixes,
  checkListenAddresses,
  portOf,
  URL_PATH,
} from '../../../rules/controller-rules';
import { checkText } from '../../../rules/formats';
import { Report, show, within } from '../../../rules/problem';
import { checkSupported, Use } from '../../../rules/releases';
import { holdsToken } from '../../../rules/tokens';
import { releaseOfTag, tagOf } from '../../../upstream';
import {
  CONTAINER,
  DEFAULT_METRICS,
  deletesPool,
  FLAGS,
  FlagValue,
  IMAGE_VARIABLE,
  OFF,
  presetOf,
  REPOSITORY,
  Setting,
  SETTINGS,
} from '../../../upstream/scale-set';
import { flags } from '../../common/deployment';
import { inRegistry } from '../../common/names';
import { unlessEmpty } from '../../common/plain';
import { mainContainerOf, templateOf } from '../../common/pod-props';

/** The controller's props with the defaults that several objects depend on. */
export interface ManagerProps extends ScaleSetControllerProps {
  readonly name: string;
  readonly version: string;
  readonly leaderElection: boolean;
}

/** The image of the controller, and so of its listeners. One with no tag gets the version as its tag. */
export function imageOf(settings: ManagerProps): string {
  const image = mainContainerOf(settings, CONTAINER).image ?? inRegistry(REPOSITORY, settings.imageRegistry);
  return /[:@][^/]+$/.test(image) || holdsToken(image.split('/').pop()) ? image : `${image}:${settings.version}`;
}

export function checkManager(settings: ManagerProps, report: Report): void {
  const { version, metrics } = settings;
  const image = imageOf(settings);
  const tag = tagOf(image);
  if (deletesPool(tag, version)) {
    const message = `(${show(image)}) would delete every pool, since they are labelled ${version}`;
    report(['image'], 'version-mismatch', message, `set version to ${releaseOfTag(tag)}`);
  }
  checkFloatingImage(image, version, within(report, 'image'));
  checkListenAddresses(addressesOf(settings), report);
  checkListenAddresses({ 'metrics.listenerAddress': metrics?.listenerAddress || undefined }, report);
  checkText(metrics?.listenerPath, URL_PATH, ['metrics', 'listenerPath'], report);
  checkLabelPrefixes(settings.excludeLabelPropagationPrefixes, within(report, 'excludeLabelPropagationPrefixes'));

  // An unknown flag stops the process.
  const asked = askedOf(settings);
  const uses = SETTINGS.map((key): Use => [key, asked[key] === OFF ? undefined : asked[key]]);
  checkSupported(version, uses, report);
}

/** The value that the user asked for, of each flag. */
function askedOf(settings: ManagerProps): Partial<Record<Setting, FlagValue>> {
  const { metrics, excludeLabelPropagationPrefixes: prefixes } = settings;
  const { preset: trackingLabels } = FLAGS.excludeLabelPropagationPrefixes;
  return {
    ...settings,
    scaleSetsOnly: true,
    leaderElectionId: settings.leaderElection ? settings.name : undefined,
    imagePullSecrets: templateOf(settings, CONTAINER).spec!.imagePullSecrets?.flatMap(({ name }) => name ?? []),
    metricsAddress: metrics && (metrics.controllerAddress ?? DEFAULT_METRICS.address),
    listenerMetricsAddress: metrics && (metrics.listenerAddress ?? DEFAULT_METRICS.address),
    listenerMetricsPath: metrics && (metrics.listenerPath ?? DEFAULT_METRICS.path),
    excludeLabelPropagationPrefixes: prefixes && [...new Set([...trackingLabels, ...prefixes])],
  };
}

function addressesOf({ version, metrics, ...settings }: ManagerProps): Record<string, string | undefined> {
  const probes = settings.healthProbeAddress ?? (presetOf(version, 'healthProbeAddress') as string | undefined);
  return {
    'metrics.controllerAddress': metrics ? (metrics.controllerAddress ?? DEFAULT_METRICS.address) : undefined,
    healthProbeAddress: probes === OFF ? undefined : probes,
    pprofAddress: settings.pprofAddress ?? undefined,
  };
}

export function managerContainer(settings: ManagerProps): k8s.Container {
  const { 'metrics.controllerAddress': metricsAddress, healthProbeAddress, pprofAddress } = addressesOf(settings);
  const asked = { ...askedOf(settings), healthProbeAddress: healthProbeAddress ?? false };
  const values = SETTINGS.map((key) => [FLAGS[key].name, asked[key] ?? presetOf(settings.version, key)]);
  const ports = Object.entries({ metrics: metricsAddress, pprof: pprofAddress }).flatMap(([name, address]) =>
    address ? [{ name, containerPort: portOf(address), protocol: 'TCP' }] : [],
  );
  const probe = (path: string, initialDelaySeconds: number, periodSeconds: number): k8s.Probe | undefined =>
    healthProbeAddress
      ? { httpGet: { path, port: portOf(healthProbeAddress) }, initialDelaySeconds, periodSeconds }
      : undefined;

  const image = imageOf(settings);
  return {
    name: CONTAINER,
    image,
    command: ['/manager'],
    args: flags(Object.fromEntries(values)),
    env: [
      { name: IMAGE_VARIABLE, value: image },
      { name: 'CONTROLLER_MANAGER_POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
    ],
    ports: unlessEmpty(ports),
    livenessProbe: probe('/healthz', 15, 20),
    readinessProbe: probe('/readyz', 5, 10),
  };
}
