import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, AppProps, Chart, Names, YamlOutputType } from 'cdk8s';
import { objectsOf, resolveDependencies } from './chart-order';
import { ClusterChart, clusterOf, WRITES_CLUSTERS } from './cluster-chart';
import { nameFromId } from './names';
import { OutputFile, writeOutput } from './output-folder';
import { groupBy } from '../../manifests/values';

const numbered = (index: number): string => `${String(index).padStart(4, '0')}-`;

/**
 * An `App` for large fleets. It writes the same objects to the same files, faster, and gives each `ClusterChart` a
 * folder. It deletes the files of an earlier run that it does not write again, unless they were edited.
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
    // cdk8s reports failed validations before it writes anything.
    if (constructs.some(({ node }) => node.validate().length)) return super.synth();

    const isOrdered = resolveDependencies(constructs);
    const charts = isOrdered ? this.charts : constructs.filter(Chart.isChart);
    const parts = [...groupBy(charts, clusterOf)].flatMap(([cluster, members]) =>
      cluster
        ? clusterFiles(cluster, members)
        : members.flatMap((chart, index) =>
            this.chartFiles(chart, (isOrdered ? numbered(index) : '') + Names.toDnsLabel(chart)),
          ),
    );
    const files = [...groupBy(parts, ({ name }) => name)].map(([name, same]) => ({
      ...same[0],
      name: name + this.outputFileExtension,
      objects: same.flatMap(({ objects }) => objects),
    }));
    writeOutput(this.outdir, files);

    if (this.recordsMetadata) {
      const paths = constructs.filter(ApiObject.isApiObject).map(({ name, node }) => [name, { path: node.path }]);
      const text = JSON.stringify({ version: '1.0.0', resources: Object.fromEntries(paths) });
      writeFileSync(join(this.outdir, 'construct-metadata.json'), text);
    }
  }

  /** Where cdk8s puts a chart's objects, without the files' extension. */
  private chartFiles(chart: Chart, name: string): OutputFile[] {
    const objects = objectsOf(chart);
    if (this.yamlOutputType === YamlOutputType.FILE_PER_CHART) return [{ name, objects }];
    if (this.yamlOutputType === YamlOutputType.FILE_PER_APP) return [{ name: 'app', objects }];
    const folder = this.yamlOutputType === YamlOutputType.FILE_PER_RESOURCE ? '' : `${name}/`;
    return objects.map((object) => ({
      name: folder + `${object.kind}.${object.metadata?.name}`.replace(/[^\w.-]/g, ''),
      objects: [object],
    }));
  }
}

/** A `ClusterChart` gets a file only if it has objects of its own. */
function clusterFiles({ node: { id: cluster }, context }: ClusterChart, charts: Chart[]): OutputFile[] {
  return charts
    .map((chart) => ({ chart, objects: objectsOf(chart) }))
    .filter(({ chart, objects }) => objects.length || chart !== clusterOf(chart))
    .map(({ chart, objects }, index) => ({
      name: `${cluster}/${numbered(index)}${nameFromId(chart.node.id, 63)}`,
      cluster,
      context,
      objects,
    }));
}
