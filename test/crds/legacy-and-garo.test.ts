import { appliedSize, ANNOTATION_LIMIT } from '../../src/crd-gen/measure';
import { crdsOf } from '../../src/crds';
import { crdDifferences, upstreamCrds } from '../support/crd-parity';
import { describeWith } from '../support/needs';

/** Both are the API server's defaults. It drops the first, which GitOps tools would show as drift. */
const DELIBERATE = [
  /^crd preserveUnknownFields: false -> absent$/,
  /\.(resizePolicy|matchLabelKeys) x-kubernetes-list-type: "atomic" -> absent$/,
];

/** A doc comment cannot hold a star and a slash in a row, so one pattern spells the slash as a class. */
const respelled = (crd: object) => JSON.parse(JSON.stringify(crd).replace('*[/])', '*/)'));

describe.each([
  ['legacy', 'summerwind', 5],
  ['garo', 'garo', 1],
] as const)('the %s CRDs', (group, folder, count) => {
  const ours = crdsOf(group);

  test('leave 32 KiB of headroom with every description in place', () => {
    expect(ours).toHaveLength(count);
    ours.forEach((crd) => expect(ANNOTATION_LIMIT - appliedSize(crd)).toBeGreaterThanOrEqual(32 * 1024));
  });

  describeWith(['shared'], "against upstream's", () => {
    test.each(upstreamCrds(folder).map((crd) => [crd.metadata.name, crd]))('%s differs only as listed', (name, crd) => {
      const differences = crdDifferences(crd, respelled(ours.find((own) => own.metadata.name === name)!));
      expect(differences.filter((difference) => !DELIBERATE.some((known) => known.test(difference)))).toEqual([]);
    });
  });
});
