import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ApiObject, App, AppProps, Chart, Names, YamlOutputType } from 'cdk8s';
import { clusterOf, WRITES_CLUSTERS } from './cluster-chart';
import { nameFromId } from './names';
import { isSecret, writePrivateFile } from '../../manifests/private-files';
import { toYamlStream } from '../../manifests/write';

interface OutputFile {
  readonly text: string;
  readonly hasSecret?: boolean;
}

const fileOf = (objects: unknown[]): OutputFile => ({ text: toYamlStream(objects), hasSecret: objects.some(isSecret) });

const numbered = (index: number): string => `${String(index).padStart(4, '0')}-`;

/**
 * An `App` for large fleets. It writes the same objects to the same files, with a faster YAML writer, and gives each
 * `ClusterChart` a folder. Output types other than a file per chart are left to cdk8s.
 */
export class FastApp extends App {
  private readonly recordsMetadata: boolean;

  constructor(props: AppProps = {}) {
    super(props);
    this.recordsMetadata = props.recordConstructMetadata ?? process.env.CDK8S_RECORD_CONSTRUCT_METADATA === 'true';
    Object.defineProperty(this, WRITES_CLUSTERS, { value: this.yamlOutputType === YamlOutputType.FILE_PER_CHART });
  }

  public synth(): void {
    const constructs = this.node.findAll();
    const found = constructs.filter(Chart.isChart);
    const isLeftToCdk8s = this.yamlOutputType !== YamlOutputType.FILE_PER_CHART || this.recordsMetadata;
    if (isLeftToCdk8s && !found.some(clusterOf)) return super.synth();
    // cdk8s reports failed validations before it writes anything.
    if (constructs.some(({ node }) => node.validate().length)) return super.synth();

    // `toJson` derives the charts' order, so it comes first; nothing is written if it throws.
    const files = new Map(found.map((chart) => [chart, fileOf(chart.toJson())]));
    const isOrdered = found.some((chart) => chart.node.dependencies.some(Chart.isChart));
    mkdirSync(this.outdir, { recursive: true });
    const counts = new Map<unknown, number>();
    for (const chart of isOrdered ? this.charts : found) {
      const cluster = clusterOf(chart);
      if (chart === cluster && !files.get(chart)!.text) continue;
      const index = counts.get(cluster) ?? 0;
      counts.set(cluster, index + 1);
      const name = cluster
        ? join(cluster.node.id, numbered(index) + nameFromId(chart.node.id, 63))
        : (isOrdered ? numbered(index) : '') + Names.toDnsLabel(chart);
      this.write(name + this.outputFileExtension, files.get(chart)!);
    }
    if (this.recordsMetadata) {
      const paths = constructs.filter(ApiObject.isApiObject).map(({ name, node }) => [name, { path: node.path }]);
      const text = JSON.stringify({ version: '1.0.0', resources: Object.fromEntries(paths) });
      this.write('construct-metadata.json', { text });
    }
  }

  private write(name: string, { text, hasSecret }: OutputFile): void {
    const file = join(this.outdir, name);
    mkdirSync(dirname(file), { recursive: true });
    (hasSecret ? writePrivateFile : writeFileSync)(file, text);
  }
}
