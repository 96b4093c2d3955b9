import { find } from './fixtures';

export const rulesOf = (objects) => find(objects, 'PrometheusRule').spec.groups[0].rules;

export const dashboardOf = (objects) => JSON.parse(Object.values<string>(find(objects, 'ConfigMap').data)[0]);

/** The dashboard's queries as Grafana sends them for all pools. */
export const panelQueriesOf = (objects): string[] =>
  dashboardOf(objects).panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replaceAll('$pool', '.*').replaceAll('$__range', '1h')),
  );
