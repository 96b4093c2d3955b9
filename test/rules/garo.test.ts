import { checkGaroOverlap, checkGaroPool } from '../../src/rules/garo';
import { formatProblem, problemsOf } from '../../src/rules/problem';

const pool = (name = 'tools', spec = {}, runner = {}): any => {
  const wiring = { env: [{ name: 'GH_ORG', value: 'Acme' }], envFrom: [{ secretRef: { name: `${name}-regtoken` } }] };
  const podTemplateSpec = { spec: { containers: [{ name: 'runner', image: 'runner', ...wiring, ...runner }] } };
  return { metadata: { name }, spec: { organization: 'acme', minRunners: 1, maxRunners: 2, podTemplateSpec, ...spec } };
};
const problems = (object) => problemsOf((report) => checkGaroPool(object, report)).map(formatProblem);

test('a pool that wires its own token and organization passes', () => expect(problems(pool())).toEqual([]));

test.each([
  ['use at most 58', pool('a'.repeat(59))],
  ['minRunners (3) exceeds maxRunners (2)', pool('tools', { minRunners: 3 })],
  ['minTtl ("1d") is not a duration', pool('tools', { minTtl: '1d' })],
  ['reconciliationPeriod ("0s") is no time', pool('tools', { reconciliationPeriod: '0s' })],
  ['never read the Secret "tools-regtoken"', pool('tools', {}, { envFrom: [] })],
  ['env lacks GH_REPO', pool('tools', { repository: 'shop' })],
  ['env[GH_ORG] names another scope', pool('tools', { organization: 'other' })],
  ['restartPolicy is dropped', pool('tools', {}, { restartPolicy: 'Always' })],
])('a pool is refused: %s', (text, object) => expect(problems(object)).toEqual([expect.stringContaining(text)]));

test.each([
  ['ci', 'ci-large', 'acme', 1],
  ['ci-large', 'ci', 'ACME', 1],
  ['ci', 'ci', 'acme', 1],
  ['ci', 'ci-large', 'other', 0],
  ['ci-small', 'ci-large', 'acme', 0],
])('%s beside %s of %s has %i problems', (name, other, organization, count) => {
  expect(problemsOf((report) => checkGaroOverlap(pool(name), pool(other, { organization }), report))).toHaveLength(
    count,
  );
});
