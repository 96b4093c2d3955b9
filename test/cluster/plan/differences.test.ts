import fc from 'fast-check';
import { comparable, differences } from '../../../src/cluster/change/plan/differences';
import { asApplied } from '../../../src/cluster/change/plan/stored';

const SEEDED = { seed: 13, numRuns: 300 };
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', '', 0, 1, false),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('name', 'a', 'constructor'), tie('value'), { noNullPrototype: true }),
  ),
}));
const sorted = (one: unknown) => JSON.stringify(one, ['a', 'constructor', 'name']);
const pool = (spec: unknown, metadata = {}): any => ({
  apiVersion: 'example.com/v1',
  kind: 'Pool',
  metadata: { name: 'a', ...metadata },
  spec,
});
const changes = (live: any, wanted: any) =>
  differences(asApplied(live, wanted), comparable(wanted)).map(({ path }) => path.join('.'));

test('two values have a difference exactly if they differ', () => {
  fc.assert(
    fc.property(value, value, (a, b) => differences(a, b).length > 0 === (sorted(a) !== sorted(b))),
    SEEDED,
  );
});

test('an object that was just applied has none, whatever others add beside it', () => {
  const isClean = (own: unknown, theirs: unknown) => {
    const wanted = pool({ own });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(wanted), theirs: 'x' };
    return !changes(pool({ own, theirs }, { annotations, finalizers: ['theirs'] }), wanted).length;
  };
  fc.assert(fc.property(value, value, isClean), SEEDED);
});

test('a new order of named items is a difference, since the controllers hash it', () => {
  const env = [{ name: 'A' }, { name: 'B' }];
  expect(differences(env, [...env].reverse())).toEqual([{ path: ['order'], from: ['A', 'B'], to: ['B', 'A'] }]);
});

test('an amount that Go has respelled is the same, but not a variable that looks like one', () => {
  const spec = (cpu: string, version: string) => pool({ requests: { cpu }, version });
  expect(changes(spec('500m', '1.1'), spec('0.5', '1.10'))).toEqual(['spec.version']);
});
