export const ARGO_SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const ARGO_SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const FLUX_PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
export const GARDENER_SKIP_HEALTH_CHECK = 'resources.gardener.cloud/skip-health-check';

/** Argo CD applies a later wave last and prunes it first, so a pool goes while its controller and Secret exist. */
export const POOL_WAVE = { [ARGO_SYNC_WAVE]: '1' };

/** Keeps Argo CD, Flux and the Pulumi components from deleting an object that holds much else. */
export const NEVER_PRUNE = { [ARGO_SYNC_OPTIONS]: 'Prune=false,Delete=false', [FLUX_PRUNE]: 'disabled' };

type Annotations = Record<string, string>;

export function isNeverPruned(annotations: Annotations = {}): boolean {
  return annotations[FLUX_PRUNE] === NEVER_PRUNE[FLUX_PRUNE];
}

/** Argo CD waits for what it prunes before each later wave, so what a finalizer holds has to go after the last. */
export function prunedLast(given: Annotations = {}): Annotations {
  return withSyncOption(given, 'PruneLast=true');
}

/** For an object that no finalizer can hold, and that runners need until the controller has unregistered them. */
export function keptForRunners(given: Annotations = {}): Annotations {
  return { [FLUX_PRUNE]: 'disabled', ...withSyncOption(given, 'Prune=false') };
}

/** The user's own value for the option wins. */
function withSyncOption(given: Annotations, option: string): Annotations {
  const options = given[ARGO_SYNC_OPTIONS]?.split(',') ?? [];
  const nameOf = (text: string): string => text.split('=')[0].trim();
  if (options.map(nameOf).includes(nameOf(option))) return given;
  return { ...given, [ARGO_SYNC_OPTIONS]: [...options, option].join(',') };
}
