import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { COMMON_TYPES, refuse, validate, validateProps } from './checks';
import { claim, claimShared } from './claims';
import { ARGO_SYNC_OPTIONS, ARGO_SYNC_WAVE, FLUX_PRUNE, GARDENER_SKIP_HEALTH_CHECK } from './gitops';
import { Manifest } from './manifest';
import { warnOfUnknownRelease } from './unknown-release';
import { ResourceMeta } from '../../apis/resource';
import { slimCrd } from '../../crd-gen/slim';
import { CRD_HEADROOM, CrdGroup, crdsOf } from '../../crds';
import { checkMetadata } from '../../rules/formats';
import { Report, show } from '../../rules/problem';
import { checkCrdVersion } from '../../rules/releases';
import { FACTS } from '../../upstream';
import { crdsServe } from '../../upstream/scale-set';

/** How Argo CD treats the CRDs. */
export interface ArgoCdOptions {
  /**
   * The sync wave. Controllers are in wave 0 and pools in wave 1.
   * @default -1
   * @integer
   */
  readonly syncWave?: number;
  /**
   * Whether a CRD that leaves the application may be pruned. That deletes every pool.
   * @default false
   */
  readonly prune?: boolean;
  /**
   * Whether deleting the application deletes the CRDs. That deletes every pool.
   * @default false
   */
  readonly delete?: boolean;
}

/** How Flux treats the CRDs. */
export interface FluxOptions {
  /**
   * Whether a CRD that leaves the Kustomization may be pruned. That deletes every pool.
   * @default false
   */
  readonly prune?: boolean;
}

/** How Gardener's resource manager treats the CRDs. */
export interface GardenerOptions {
  /**
   * Leaves the CRDs out of their ManagedResource's health.
   * @default false
   */
  readonly skipHealthCheck?: boolean;
}

/** Metadata for CRDs. */
export interface CrdOptions extends ResourceMeta {
  /**
   * Options for Argo CD.
   * @default - applied first, never pruned or deleted
   */
  readonly argoCd?: ArgoCdOptions;
  /**
   * Options for Flux.
   * @default - never pruned
   */
  readonly flux?: FluxOptions;
  /**
   * Options for Gardener.
   * @default - none
   */
  readonly gardener?: GardenerOptions;
}

/** Properties of `RunnerCrds`. */
export interface RunnerCrdsProps extends CrdOptions {
  /**
   * Whose CRDs to emit: `scale-set`, `legacy` or `garo`.
   * @default 'scale-set'
   */
  readonly group?: 'scale-set' | 'legacy' | 'garo';
  /**
   * The release of the controller that the CRDs are for, as in its `version`. Only scale sets have more than one.
   * @default - the release that the controller installs by default
   */
  readonly version?: string;
}

/** A controller's CRDs alone, small enough for client-side `kubectl apply`. */
export class RunnerCrds extends Construct {
  /** @internal Adds a controller's CRDs, unless the user declined them or the chart has them already. */
  public static _includeIn(
    controller: Construct,
    { group, version }: { group: CrdGroup; version?: string },
    { includeCrds = true, crdOptions }: { includeCrds?: boolean; crdOptions?: CrdOptions },
  ): void {
    const first = includeCrds ? claimShared(controller, crdsClaim(group)) : undefined;
    if (includeCrds && !first) {
      new RunnerCrds(controller, 'Crds', { ...crdOptions, group, version });
    } else if (crdOptions) {
      const cause = first ? `${first.node.path} emits the CRDs` : 'includeCrds is false';
      refuse(controller, ['crdOptions'], 'no-effect', `does nothing, since ${cause}`, 'move it to the CRDs');
    }
    const emitted = first && ((first.node.tryFindChild('Crds') ?? first) as RunnerCrds)._version;
    if (version && emitted && !crdsServe(emitted, version)) {
      const message = `(${version}) needs fields that the CRDs of ${emitted} lack, and ${first.node.path} emits those`;
      const fix = `declare RunnerCrds first, with version ${version}`;
      refuse(controller, ['version'], 'controller-version', message, fix);
    }
  }

  /** @internal */
  public readonly _version: string;

  constructor(scope: Construct, id: string, props: RunnerCrdsProps = {}) {
    super(scope, id);
    props = validateProps(this, props, 'RunnerCrdsProps', COMMON_TYPES);
    const group = (props.group ?? 'scale-set') as CrdGroup;
    const version = (this._version = props.version ?? FACTS[group].DEFAULT_VERSION);
    validate(this, (report) => checkCrdVersion(group, version, report));
    if (group === 'scale-set') warnOfUnknownRelease(this, version, "that release's CRDs; to be safe, install its own");
    claim(Chart.of(this), crdsClaim(group), this);

    validate(this, (report) => {
      checkMetadata(props, report);
      // The chart's labels count towards the size too.
      const extra = {
        labels: { ...Chart.of(this).labels, ...props.labels },
        annotations: annotationsOf(props, report),
      };
      for (const full of crdsOf(group, version)) {
        const metadata = { ...full.metadata, ...extra };
        const { crd, hasHeadroom } = slimCrd({ ...full, metadata }, { headroom: CRD_HEADROOM });
        if (!hasHeadroom) {
          return report(['annotations'], 'too-large', `leave ${metadata.name} no headroom`, 'shorten them');
        }
        new Manifest(this, crd.spec.names.kind, crd);
      }
    });
  }
}

function crdsClaim(group: CrdGroup): string {
  return `the ${group} CRDs`;
}

function annotationsOf(
  { annotations = {}, argoCd, flux, gardener }: CrdOptions,
  report: Report,
): Record<string, string> {
  const result = { ...annotations };
  /** A plain annotation overrides a default, but may not contradict a typed option. */
  const set = (key: string, value: string | undefined, option: string, chosen: unknown): void => {
    if (key in annotations && chosen !== undefined && annotations[key] !== value) {
      report(['annotations', key], 'conflict', `(${show(annotations[key])}) contradicts ${option}`, 'keep one of them');
    }
    if (value !== undefined) result[key] ??= value;
  };
  set(ARGO_SYNC_WAVE, String(argoCd?.syncWave ?? -1), 'argoCd.syncWave', argoCd?.syncWave);
  set(FLUX_PRUNE, flux?.prune ? undefined : 'disabled', 'flux.prune', flux?.prune);
  const skip = gardener?.skipHealthCheck;
  set(GARDENER_SKIP_HEALTH_CHECK, skip ? 'true' : undefined, 'gardener.skipHealthCheck', skip);

  const options = new Set(annotations[ARGO_SYNC_OPTIONS]?.split(',').map((option) => option.trim()));
  if (!argoCd?.prune) options.add('Prune=false');
  if (!argoCd?.delete) options.add('Delete=false');
  if (options.size) result[ARGO_SYNC_OPTIONS] = [...options].join(',');
  return result;
}
