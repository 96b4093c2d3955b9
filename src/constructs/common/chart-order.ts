// cdk8s's own order of charts and objects. cdk8s works it out for the whole app again for each chart, and pairs every
// object of a chart with every object of the charts that it follows; here the work grows only with the app.
import { ApiObject, Chart, DependencyGraph } from 'cdk8s';
import { IConstruct } from 'constructs';

/** Turns each dependency into one between two charts, or between objects of one chart. Tells whether charts have any. */
export function resolveDependencies(constructs: readonly IConstruct[]): boolean {
  let hasChartOrder = false;
  const order = (later: Chart, earlier: Chart): void => {
    later.node.addDependency(earlier);
    hasChartOrder = true;
  };
  for (const chart of constructs.filter(Chart.isChart)) {
    for (const nested of chart.node.children.filter(Chart.isChart)) order(chart, nested);
  }
  const dependencies = constructs.flatMap((source) => source.node.dependencies.map((target) => [source, target]));
  for (const [source, target] of dependencies) {
    const [chart, targetChart] = [Chart.of(source), Chart.of(target)];
    if (chart !== targetChart) {
      order(chart, targetChart);
      continue;
    }
    const targets = ownObjects(chart, target.node.findAll());
    for (const object of ownObjects(chart, source.node.findAll())) {
      object.node.addDependency(...targets.filter((one) => one !== object));
    }
  }
  return hasChartOrder;
}

/** What `chart.toJson()` gives, once dependencies are resolved. */
export function objectsOf(chart: Chart): any[] {
  if (chart.toJson !== Chart.prototype.toJson) return chart.toJson();
  return ownObjects(chart, new DependencyGraph(chart.node).topology()).map((object) => object.toJson());
}

function ownObjects(chart: Chart, constructs: IConstruct[]): ApiObject[] {
  return constructs.filter(ApiObject.isApiObject).filter((object) => object.chart === chart);
}
