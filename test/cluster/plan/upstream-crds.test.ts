import { planOf } from './offline';
import { crdsOf } from '../../../src/crds';
import { describeWith } from '../../support/needs';
import { upstreamCrds } from '../support/helm-fleet';

describeWith(['shared'], "taking over upstream's CRDs of the same release", () => {
  test.each([
    ['scale-set', 'scale-set'],
    ['legacy', 'summerwind'],
    ['garo', 'garo'],
  ] as const)('breaks nothing: %s', async (family, folder) => {
    const { crds, unsafe } = await planOf(upstreamCrds(folder), crdsOf(family));
    expect(crds).not.toEqual([]);
    expect([...unsafe, ...crds.flatMap(({ reasons }) => reasons).filter((one) => one.startsWith('breaks'))]).toEqual(
      [],
    );
  });
});
