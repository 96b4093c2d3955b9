import { compareVersions, minorOf, releaseOfTag } from '../versions';

/** The release that is installed unless the user names another. Raise it only to one that has run. */
export const DEFAULT_VERSION = '0.14.2';
/** The oldest release that has all the flags which this library sets. */
export const OLDEST_VERSION = '0.10.0';
/** The newest minor release that these tables describe. */
export const NEWEST_MINOR = '0.15';

/** The releases from `since` up to, but without, `until`. */
export interface Span {
  readonly since?: string;
  readonly until?: string;
  /** For a setting that was dropped: the one that took its place. */
  readonly successor?: string;
}

/** What only some releases have. A setting goes by the name of its prop. */
const FEATURES = {
  // Settings of the controller.
  healthProbeAddress: { since: '0.14.2' },
  pprofAddress: { since: '0.14.2' },
  workqueueRateLimiter: { since: '0.14.2' },
  updateStrategy: { until: '0.15.0' },
  runnerMaxConcurrentReconciles: { until: '0.15.0', successor: 'ephemeralRunnerMaxConcurrentReconciles' },
  autoscalingRunnerSetMaxConcurrentReconciles: { since: '0.15.0' },
  autoscalingListenerMaxConcurrentReconciles: { since: '0.15.0' },
  ephemeralRunnerSetMaxConcurrentReconciles: { since: '0.15.0' },
  ephemeralRunnerMaxConcurrentReconciles: { since: '0.15.0' },

  // Settings of a pool.
  listenerMetrics: { since: '0.11.0' },
  vault: { since: '0.12.0' },
  clientId: { since: '0.12.0' },
  runnerLabels: { since: '0.14.0' },
  /** Labels and annotations for the objects that the controller makes. */
  childMetadata: { since: '0.14.0' },
  listenerConfig: { since: '0.15.0' },

  // Behaviour.
  /** The chart has the container mode `kubernetes-novolume`. */
  chartHasNoVolume: { since: '0.13.0' },
  /** A listener that is to serve metrics crashes unless its pool lists them. */
  needsMetricsListed: { since: '0.11.0', until: '0.12.0' },
  /** It keeps pools of the other patch releases of its minor one. */
  keepsOtherPatches: { since: '0.12.0' },
  /** It notes a runner's failures as times, and cannot read the booleans of earlier releases. */
  timesFailures: { since: '0.12.0' },
  /** It restarts a listener when the pool's `values-hash` annotation changes. */
  readsValuesHash: { until: '0.15.0' },
  /** It compares a pool's listener and runner set with what it would make, where it else compares hashes of the spec. */
  comparesChildren: { since: '0.15.0' },
  /** An idle runner's phase is `Pending`, and a count by phase appears only once a runner has had that phase. */
  idleIsPending: { since: '0.15.0' },
  /** It edits a listener's pod in place. */
  editsListenerPod: { since: '0.15.0' },
  /** It takes up to 30 seconds to stop. */
  stopsSlowly: { since: '0.15.0' },
} satisfies Record<string, Span>;

export type Feature = keyof typeof FEATURES;

/** The releases that have a feature or a setting. All have one that the table does not list. */
export function spanOf(feature: string): Span {
  return FEATURES[feature as Feature] ?? {};
}

export function isWithin(version: string, { since, until }: Span): boolean {
  return (!since || compareVersions(version, since) >= 0) && (!until || compareVersions(version, until) < 0);
}

/** A release that is newer than any we know is taken to be like the newest. */
export function has(version: string, feature: Feature): boolean {
  return isWithin(version, spanOf(feature));
}

/** The minor release of Kubernetes whose pods a release knows, where that is older than this library's. */
export function podMinorOf(version: string): number | undefined {
  if (isWithin(version, { until: '0.11.0' })) return 28;
  return isWithin(version, { until: '0.13.0' }) ? 32 : undefined;
}

export function isNewerThanKnown(version: string): boolean {
  return compareVersions(version, NEWEST_MINOR) > 0;
}

/** A build from upstream's main branch, which keeps pools of any version. */
export function isCanary(tag = ''): boolean {
  return tag.startsWith('canary-');
}

/** Whether a controller of this release or tag deletes a pool with this version label. False when there is no telling. */
export function deletesPool(controller: string | undefined, label: string | undefined): boolean {
  const release = releaseOfTag(controller);
  if (!release) return false;
  return has(release, 'keepsOtherPatches') ? minorOf(release) !== minorOf(label) : release !== label;
}
