import { planOf } from './offline';
import { GitHubScope } from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { garoPools, legacyPools, scaleSets } from '../support/fleets';
import { openCrd } from '../support/objects';
import { asReleased } from '../support/released';

const problems = async (before: any[], after: any[]) =>
  (await planOf(before, after)).unsafe.map(({ problem }) => problem);
const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
const elsewhere = { github: GitHubScope.organization('other') };

test('a rename that keeps runsOn shares a scale set, and the safe way keeps the name', async () => {
  const plan = await planOf(scaleSets({ old: { runsOn: 'linux' } }), scaleSets({ fresh: { runsOn: 'Linux' }, b: {} }));
  expect(plan.unsafe).toMatchObject([{ safeWay: expect.stringContaining("name: 'old'") }]);
  expect(plan.pools.map(({ name, effect, unsafe }) => [name, effect, unsafe])).toEqual([
    ['fresh', 'create', true],
    ['b', 'create', false],
    ['old', 'delete', true],
  ]);
  expect(await problems(scaleSets({ old: {} }), scaleSets({ fresh: {} }))).toEqual([]);
});

test.each([
  [scaleSets, elsewhere, ['changes its github']],
  [scaleSets, { runnerGroup: 'shop' }, ['changes its runnerGroup']],
  [garoPools, elsewhere, ['changes its github from ci to other']],
  [legacyPools, elsewhere, ['changes its github from ci to other']],
  [legacyPools, { runnerGroup: 'shop' }, []],
])('an edited scope or group: %p %j', async (fleet, props, expected) => {
  expect(await problems(fleet({ a: {} }), fleet({ a: props }))).toEqual(saying(...expected));
});

test('a CRD that loses a field is unsafe, and one that gains it is not', async () => {
  const crd = (...fields: string[]) => [
    openCrd(kinds.SCALE_SET, {
      type: 'object',
      properties: Object.fromEntries(fields.map((f) => [f, { type: 'string' }])),
    }),
  ];
  expect(await problems(crd('a', 'b'), crd('a'))).toEqual(saying('lacks spec.b'));
  expect(await planOf(crd('a'), crd('a', 'b'))).toMatchObject({
    unsafe: [],
    crds: [{ reasons: ['spec.b: field added'] }],
  });
});

test("an upgrade with the library's own CRDs is safe", async () => {
  const at = (version: string) => scaleSets({ a: {} }, { version, includeCrds: true });
  expect(await problems(at('0.13.1'), at('0.14.2'))).toEqual([]);
});

test('a CRD, Namespace or controller may go only with the pools that need it', async () => {
  const fleet = scaleSets({ a: {} });
  const without = (kind: string) => fleet.filter((object) => object.kind !== kind);
  expect(await problems([openCrd(kinds.LISTENER), ...fleet], fleet)).toEqual(
    saying('Removing CustomResourceDefinition'),
  );
  expect(await problems(fleet, without('Namespace'))).toEqual(saying('Removing Namespace ci'));
  expect(await problems(fleet, without('Deployment'))).toEqual(saying('leave no controller'));
  expect(await problems([openCrd(kinds.GARO_POOL), reference(kinds.NAMESPACE, 'spare'), ...fleet], fleet)).toEqual([]);
  expect(await problems([openCrd(kinds.SCALE_SET), ...fleet], garoPools({}))).toEqual([]);
});

describe('a version change', () => {
  const at = (version: string, pools: Record<string, object> = { a: {} }) => scaleSets(pools, { version });

  test('is unsafe under a controller that may delete pools, also those of other folders', async () => {
    const plan = await planOf(asReleased(at('0.13.1')), asReleased(at('0.14.2')));
    expect(plan).toMatchObject({
      unsafe: [{ safeWay: expect.stringContaining('take "delete"') }],
      pools: [{ unsafe: true }],
    });
    expect(await problems(asReleased(at('0.13.1', {})), asReleased(at('0.14.2', {})))).toEqual(
      saying('every pool at 0.13.1'),
    );
  });

  test('is safe for a patch release, and once the right is taken away', async () => {
    expect(await problems(asReleased(at('0.14.1')), asReleased(at('0.14.2')))).toEqual([]);
    expect(await problems(asReleased(at('0.13.1')), at('0.14.2'))).toEqual([]);
  });

  test('gets a note when the controller is in another repository', async () => {
    const poolAt = (version: string) => at(version).filter(({ kind }) => kind === kinds.SCALE_SET.kind);
    const { pools } = await planOf(poolAt('0.13.1'), poolAt('0.14.2'));
    expect(pools).toMatchObject([{ unsafe: false, notes: saying('controller was not seen') }]);
  });
});
