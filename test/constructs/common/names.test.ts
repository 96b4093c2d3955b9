import fc from 'fast-check';
import { hashOf, nameFromId } from '../../../src/constructs/common/names';
import { DNS_LABEL } from '../../../src/rules/formats';

test.each([
  ['LinuxX64', 'linux-x64'],
  ['GPUPool', 'gpu-pool'],
  ['linux_big.2', 'linux-big-2'],
  ['Größe', 'gr-e-dc469e'],
  ['payments-platform-integration-tests-linux-xl', 'payments-platform-integratio-942f9b'],
])('the id %s gives the name %s, in every release', (id, name) => {
  expect(nameFromId(id, 35)).toBe(name);
});

test('any id gives a valid name within the limit', () => {
  const id = fc.oneof(fc.string({ maxLength: 80, size: 'max' }), fc.string({ unit: 'binary' }));
  const isValid = (name) => DNS_LABEL.test(name) && name.length <= 35;
  fc.assert(
    fc.property(id, (text) => isValid(nameFromId(text, 35))),
    { seed: 1, numRuns: 500 },
  );
});

test('a hash follows the order of lists, and not of keys', () => {
  expect(hashOf({ a: 1, b: [1, 2] })).toBe(hashOf({ b: [1, 2], a: 1 }));
  expect(hashOf([1, 2])).not.toBe(hashOf([2, 1]));
});
