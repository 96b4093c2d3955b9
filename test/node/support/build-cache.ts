import { Testing } from 'cdk8s';
import { CertManager } from './cert-manager';
import { apply } from './cluster';
import { Namespace } from './namespace';
import { PATIENCE_SECONDS, Pod } from './pod';
import { addWorkVolume } from './volumes';
import { BuildCache, BuildCacheProps } from '../../../src';
import { eventually } from '../../support/control-plane';

export const BUILDKIT_VARIABLES = ['BUILDKITD_BINARY', 'BUILDCTL_BINARY'];

/** A BuildCache in a test's namespace. Nothing of it runs before `start`. */
export class TestBuildCache {
  public readonly construct: BuildCache;
  /** The one that `ready` last found. */
  public pod!: Pod;
  private readonly objects: any[];
  private readonly certManager = new CertManager();

  constructor(
    private readonly namespace: Namespace,
    props: BuildCacheProps = {},
  ) {
    const chart = Testing.chart();
    this.construct = new BuildCache(chart, 'Builds', { namespace: namespace.name, storageSize: '10Gi', ...props });
    this.objects = Testing.synth(chart);
  }

  /** Issues new certificates, the first time or again. */
  public issueCertificates() {
    return apply(this.certManager.issue(this.objects).filter(({ kind }) => kind === 'Secret'));
  }

  public async start() {
    await addWorkVolume();
    await apply(this.certManager.issue(this.objects));
    await this.ready();
    return this;
  }

  /** Waits until its Service's name leads to it. */
  public async ready() {
    const { name, namespace } = this.construct;
    const isCurrent = ({ metadata }: any) =>
      metadata.labels?.['app.kubernetes.io/instance'] === name && !metadata.deletionTimestamp;
    const { metadata } = await eventually(
      "the cache's pod",
      async () => (await this.namespace.pods()).find(isCurrent),
      PATIENCE_SECONDS,
    );
    this.pod = new Pod(namespace, metadata.name);
    const lookUp = () => this.pod.exec('buildkitd', ['getent', 'hosts', `${name}.${namespace}.svc`]);
    await this.pod.until(
      'its name',
      async ({ status }) => status.containerStatuses[0].ready && (await lookUp()).startsWith(`${status.podIP} `),
    );
  }
}
