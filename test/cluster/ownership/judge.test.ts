import { judge } from '../../../src/cluster/change/ownership/judge';
import { identityOf, titleOf } from '../../../src/fleet/objects';
import { imported, objectsIn, renderedCases } from '../../import/support';
import { describeWith } from '../../support/needs';

describeWith(['shared'], "a chart's objects, against the app that imports its values", () => {
  const placed = (object: any, namespace: string, annotations = {}) => ({
    ...object,
    metadata: {
      ...object.metadata,
      namespace: /^Cluster|Configuration$/.test(object.kind) ? undefined : (object.metadata.namespace ?? namespace),
      annotations: { ...object.metadata.annotations, ...annotations },
    },
  });

  test.each(renderedCases())(
    '$title is taken over, from Helm and from helm template',
    ({ values, manifests, options }) => {
      const { release, namespace } = options;
      const objects = imported([values], options).objects.map((object) => placed(object, namespace));
      for (const marks of [{}, { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace }]) {
        const live = new Map(
          objectsIn(manifests)
            .map((object) => placed(object, namespace, marks))
            .map((object) => [identityOf(object), object]),
        );
        const pairs = objects
          .map((wanted) => ({ wanted, live: live.get(identityOf(wanted)) }))
          .filter((pair) => pair.live);
        expect(pairs.length).toBeGreaterThan(1);
        const others = judge(objects, pairs, []).filter(({ standing }) => standing !== 'predecessor');
        expect(others.map((found) => titleOf(found.live))).toEqual([]);
      }
    },
  );
});
