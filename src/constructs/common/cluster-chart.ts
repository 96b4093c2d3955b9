import { Chart, ChartProps } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { validate } from './checks';
import { claim } from './claims';
import { Report, show } from '../../rules/problem';

const CLUSTER = Symbol.for('cdk8s-actions-runners.cluster');

/** Set on an app that writes a folder for each cluster. */
export const WRITES_CLUSTERS = Symbol.for('cdk8s-actions-runners.writes-clusters');

/** A chart's props, and where the cluster is. */
export interface ClusterChartProps extends ChartProps {
  /**
   * The kubeconfig context that the folder belongs to. `plan`, `apply` and `delete` use it, and refuse another.
   * @default - the one that the command is given, or else the current one
   */
  readonly context?: string;
}

/**
 * All that goes to one cluster. A `FastApp` writes it, and the charts inside it, to a folder named by its id.
 * Objects in different clusters may have the same names.
 */
export class ClusterChart extends Chart {
  /** The kubeconfig context that its folder belongs to. */
  public readonly context?: string;

  constructor(scope: Construct, id: string, props?: ClusterChartProps) {
    super(scope, id, props);
    const context = (this.context = props?.context ?? undefined);
    const outer = clusterOf(scope);
    Object.defineProperty(this, CLUSTER, { value: true });
    validate(this, (report) => {
      if (!Reflect.get(this.node.root, WRITES_CLUSTERS)) {
        const message = "is an app that would write all clusters' files to one folder";
        report(['scope'], 'unsupported', message, 'use new FastApp(), with no yamlOutputType');
      }
      if (context !== undefined && (typeof context !== 'string' || !/^[^\p{Cc}\p{Zl}\p{Zp}]{1,253}$/u.test(context))) {
        const fix = 'use a name from "kubectl config get-contexts"';
        report(['context'], 'invalid', `(${show(context)}) cannot name a context`, fix);
      }
      if (outer) report(['scope'], 'conflict', `is in the cluster ${outer.node.path}`, 'use a plain Chart');
      if (!/^[a-z\d][\w.-]{0,99}$/i.test(id)) {
        report(['id'], 'invalid', `(${show(id)}) cannot name a folder`, 'use letters, digits, "-", "_" and "."');
      }
      // Some file systems ignore case.
      const first = claim(this.node.root, `folder ${id.toLowerCase()}`, this);
      if (first) report(['id'], 'name-taken', `(${show(id)}) names the folder of ${first.node.path}`, 'use another');
    });
  }
}

export function clusterOf(construct: IConstruct): ClusterChart | undefined {
  return construct.node.scopes.find((scope): scope is ClusterChart => CLUSTER in scope);
}

export function checkSameCluster(pool: IConstruct, controller: IConstruct, report: Report): void {
  const cluster = clusterOf(controller);
  if (!cluster || cluster === clusterOf(pool)) return;
  const message = `(${controller.node.path}) is in the cluster ${cluster.node.path}, and this pool is not`;
  report(['controller'], 'conflict', message, "use the controller of the pool's own cluster");
}
