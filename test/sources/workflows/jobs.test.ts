import fc from 'fast-check';
import { parseDocuments } from '../../../src/manifests';
import { isWorkflow, jobsOf, workflowIn } from '../../../src/sources/workflows/jobs';
import { combinationsOf } from '../../../src/sources/workflows/matrix';

const workflow = (file, content) =>
  workflowIn([...parseDocuments(typeof content === 'string' ? content : JSON.stringify(content), file)][0]);
const jobs = (job) => [...jobsOf([workflow('ci.yml', { jobs: { build: job } })])];
const asked = (runsOn, matrix?) =>
  jobs({ 'runs-on': runsOn, strategy: { matrix } }).map(({ labels, group }) => [group ?? [], labels].flat().join(' '));
const UNSEEN = '${{ fromJSON(needs.plan.outputs.list) }}';

test.each<[string, unknown, unknown, string[]]>([
  ['a string', 'a', undefined, ['a']],
  ['a list', ['a', 22.04], undefined, ['a 22.04']],
  ['a group', { group: 'g' }, undefined, ['g']],
  ['a group with its level, and a label', { group: 'enterprise/g', labels: 'a' }, undefined, ['g a']],
  ['an axis', '${{ matrix.os }}', { os: ['a', 'b'] }, ['a', 'b']],
  ['another letter case and no spaces', '${{Matrix.OS}}', { os: ['a'] }, ['a']],
  ['an axis of lists', '${{ matrix.os }}', { os: [['a', 'b']] }, ['a b']],
  ['an axis of groups', '${{ matrix.os }}', { os: [{ group: 'g', labels: ['a'] }] }, ['g a']],
  ['a property', "${{ matrix.to['runs-on'][0] }}", { to: [{ 'runs-on': ['a'] }] }, ['a']],
  ['parts of a label', ['a', '${{ matrix.os }}-${{ matrix.n }}'], { os: ['b'], n: [1, 2] }, ['a b-1', 'a b-2']],
  ['JSON', '${{ fromJSON(matrix.os) }}', { os: ['["a","b"]'] }, ['a b']],
  ['a fallback', "${{ matrix.os || 'b' }}", { include: [{ os: 'a' }, { n: 1 }] }, ['a', 'b']],
  ['an exclusion', '${{ matrix.os }}', { os: ['a', 'b'], n: [1, 2], exclude: [{ os: 'b' }, { n: 2 }] }, ['a']],
  [
    'a part of an exclusion',
    '${{ matrix.to.os }}',
    { to: [{ os: 'a', n: 1 }, { os: 'b' }], exclude: [{ to: { n: 1 } }] },
    ['b'],
  ],
  [
    'an inclusion of what was excluded',
    '${{ matrix.os }}',
    { os: ['a'], exclude: [{ os: 'a' }], include: [{ os: 'a' }] },
    ['a'],
  ],
  ['a known axis beside an unknown one', '${{ matrix.os }}', { os: ['a'], n: UNSEEN }, ['a']],
  ['an unknown axis', '${{ matrix.os }}', { os: UNSEEN }, []],
  ['an unknown matrix', '${{ matrix.os }}', UNSEEN, []],
  ['an unknown exclusion', '${{ matrix.os }}', { os: ['a'], exclude: UNSEEN }, []],
  ['a key that an unknown inclusion may add', "${{ matrix.os || 'b' }}", { n: [1], include: UNSEEN }, ['b']],
  ['a variable', ['a', '${{ vars.POOL }}'], undefined, []],
  ['a variable with a fallback', "${{ vars.POOL || 'a' }}", undefined, ['a']],
  ['a condition', "${{ matrix.n == 1 && 'a' || 'b' }}", { n: [1] }, ['a']],
  ['a condition that only a run can tell', "${{ github.ref == 'main' && 'a' || 'b' }}", undefined, ['a', 'b']],
  ['format', "${{ format('{0}-{{x}}', matrix.os) }}", { os: ['a'] }, ['a-{x}']],
  ['case', "${{ case(vars.A, 'a', matrix.n > 1, 'b', 'c') }}", { n: [1] }, ['a', 'c']],
  ['a list for each branch', `\${{ fromJSON(vars.A && '["a","b"]' || '["c"]') }}`, undefined, ['a b', 'c']],
  ['a condition in a label', ['a', 'b-${{ vars.A && 1 || 2 }}'], undefined, ['a b-1', 'a b-2']],
  ['a condition in an axis', '${{ matrix.os }}', { os: ["${{ vars.A && 'a' || 'b' }}"] }, ['a', 'b']],
  ['two conditions, which may be one', ["${{ vars.A && 'a' || 'b' }}", "${{ vars.A && 'c' || 'd' }}"], undefined, []],
  ['an expression that GitHub refuses', '${{ matrix.os + }}', { os: ['a'] }, []],
  ['an input', 'a-${{ inputs.size }}', undefined, []],
])('runs-on with %s', (_, runsOn, matrix, expected) => expect(asked(runsOn, matrix)).toEqual(expected));

test('on and no are text, as keys and as values', () => {
  const text = 'jobs:\n  a:\n    runs-on: x-${{ matrix.on }}\n    strategy: {matrix: {on: [no]}}';
  expect([...jobsOf([workflow('ci.yml', text)])].map(({ labels }) => labels)).toEqual([['x-no']]);
});

test('an inclusion extends the combinations that it fits, and otherwise stands alone', () => {
  const include = [{ disk: 's' }, { disk: 'l', os: 'b' }, { os: 'c' }, { os: 'c', disk: 'm' }];
  expect(combinationsOf({ os: ['a', 'b'], include })).toEqual([
    { os: 'a', disk: 's' },
    { os: 'b', disk: 'l' },
    { os: 'c' },
    { os: 'c', disk: 'm' },
  ]);
});

test('a matrix far beyond what GitHub runs is not expanded', () => {
  const matrix = Object.fromEntries([...'abcdefghijkl'].map((key) => [key, [...'0123456789']]));
  expect(asked('${{ matrix.a }}', matrix)).toEqual([]);
});

test.each<[object, boolean, string[]]>([
  [{}, true, []],
  [{ container: 'node' }, false, ['container']],
  [{ container: { image: 'node', env: { A: '${{ secrets.A }}' } } }, false, ['container']],
  [{ container: '${{ vars.IMAGE }}' }, false, []],
  [{ container: '${{ matrix.image }}', strategy: { matrix: { n: [1] } } }, true, []],
  [{ services: { db: { image: 'postgres' } } }, true, ['services']],
  [{ services: { db: { image: '' } } }, true, []],
  [{ steps: [{ uses: 'actions/checkout@v4' }, { uses: 'docker://alpine' }] }, true, ['steps.1.uses']],
])('the containers of %j', (job, lacksContainer, paths) => {
  const [found] = jobs({ 'runs-on': 'a', ...job });
  expect([found.lacksContainer, found.containers.map(({ path }) => path.join('.'))]).toEqual([lacksContainer, paths]);
});

describe('a call', () => {
  const BUILD = `on:
  workflow_call:
    inputs: {Pool: {default: usual}}
jobs:
  fixed: {runs-on: fixed}
  chosen: {runs-on: '\${{ inputs.pool }}'}
  optional: {if: inputs.extra, runs-on: '\${{ inputs.pool }}-extra'}`;
  const called = (call, ...more) =>
    [...jobsOf([workflow('w/ci.yml', { jobs: { call } }), workflow('w/build.yml', BUILD), ...more])]
      .filter(({ caller }) => caller)
      .map(({ labels, caller }) => `${labels} from ${caller!.file}`);
  const uses = './.github/workflows/build.yml';

  test('gives its inputs, or leaves their defaults', () => {
    expect(called({ uses, with: { pool: 'a' } })).toEqual(['a from w/ci.yml']);
    expect(called({ uses })).toEqual(['usual from w/ci.yml']);
    expect(called({ uses, with: { pool: '${{ vars.POOL }}' } })).toEqual([]);
    expect(called({ uses: 'acme/shared/.github/workflows/build.yml@v1', with: { pool: 'a' } })).toEqual([]);
  });

  test('is followed through a matrix and a second call', () => {
    const middle = workflow('w/middle.yml', { jobs: { on: { uses, with: { pool: '${{ inputs.os }}-big' } } } });
    const call = { uses: './middle.yml', strategy: { matrix: { os: ['a', 'b'] } }, with: { os: '${{ matrix.os }}' } };
    expect(called(call, middle)).toEqual(['a-big from w/ci.yml', 'b-big from w/ci.yml']);
  });

  test('of its own workflow ends', () => {
    const strategy = { matrix: { n: [...'0123456789'] } };
    expect(called({ uses: './ci.yml', strategy, with: { a: '${{ inputs.a }}${{ inputs.a }}x' } })).toEqual([]);
  });
});

test('any content of a job gives only labels that are text', () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom('${{ matrix.a }}', './ci.yml', UNSEEN));
  const matrix = fc.record({ a: value, include: value, exclude: value }, { requiredKeys: [] });
  const parts = { 'runs-on': value, container: value, services: value, steps: value, uses: value, with: value };
  const job = fc.record({ ...parts, strategy: fc.record({ matrix }) }, { requiredKeys: [] });
  fc.assert(
    fc.property(job, (one) => jobs(one).every(({ labels }) => labels.every((label) => typeof label === 'string'))),
    { seed: 1, numRuns: 300 },
  );
});

test("another tool's jobs are no workflow", () => {
  expect(isWorkflow({ jobs: { build: { docker: [{ image: 'node' }] } } })).toBe(false);
  expect(isWorkflow({ jobs: [{ job: 'build' }] })).toBe(false);
});
