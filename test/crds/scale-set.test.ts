import { crdsOf } from '../../src/crds';
import { crdDifferences, upstreamCrds } from '../support/crd-parity';
import { describeWith } from '../support/needs';

/** A Pod keys its claims by name, so ours refuses a repeated name when the pool is applied, not when a runner is due. */
const DELIBERATE = /\.resources\.claims x-kubernetes-list-(type|map-keys): absent -> /;

describeWith(['shared'], "the scale-set CRDs against upstream's", () => {
  const upstream = upstreamCrds('scale-set');
  const ours = crdsOf('scale-set');

  test('are the same four', () => {
    expect(ours.map((crd) => crd.metadata.name).sort()).toEqual(upstream.map((crd) => crd.metadata.name).sort());
  });

  test.each(upstream.map((crd) => [crd.metadata.name, crd]))('%s has only the listed difference', (name, crd) => {
    const generated = ours.find((candidate) => candidate.metadata.name === name);
    expect(crdDifferences(crd, generated).filter((difference) => !DELIBERATE.test(difference))).toEqual([]);
  });

  test('the comparison notices a lost field', () => {
    const damaged = structuredClone(upstream[1]);
    delete damaged.spec.versions[0].schema.openAPIV3Schema.properties.status.properties.phase;
    expect(crdDifferences(upstream[1], damaged)).toEqual(['v1alpha1.status.phase type: "string" -> absent']);
  });
});
