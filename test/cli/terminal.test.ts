import { WriteStream } from 'node:tty';
import fc from 'fast-check';
import { coloured, table } from '../../src/cli/terminal';
import { listInFull, someOf } from '../../src/fleet/collections';
import { cli } from '../cluster/support/run';

const HEADER = ['POOL', 'KIND', 'BUSY', 'IMAGE'];

test('a table fits the width, and keeps its numbers', () => {
  const cell = fc.stringMatching(/^[a-z]{1,90}$/);
  const rows = fc.array(fc.tuple(cell, cell, fc.nat(999), cell), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(rows, fc.integer({ min: 40, max: 200 }), (given, width) => {
      const lines = table(HEADER, given, { width, spare: ['KIND'] }).split('\n');
      expect(lines.filter(({ length }) => length > width)).toEqual([]);
      given.forEach(([, , busy], index) => expect(lines[index + 1]).toContain(` ${busy} `));
    }),
    { seed: 1 },
  );
});

test('a narrow table says what it leaves out, and cuts a cell in its middle', () => {
  const rows = [['ci/linux', 'AutoscalingRunnerSet', 2, 'ghcr.io/acme/a-long-name:2.338.1']];
  expect(table(HEADER, rows, { width: 40, spare: ['KIND'] }).split('\n')).toEqual([
    'POOL      BUSY  IMAGE',
    'ci/linux  2     ghcr.io/acm…name:2.338.1',
    '(--verbose adds KIND)',
  ]);
});

test('a wide character takes two columns, and is never cut in half', () => {
  const rows = [
    ['日本語のテストジョブ🚀🚀', 1],
    ['ab', 2],
  ];
  expect(table(['JOB', 'AGE'], rows, { width: 18 }).split('\n')).toEqual([
    'JOB            AGE',
    '日本語…ブ🚀🚀  1',
    'ab             2',
  ]);
});

test.each([
  [true, { TERM: 'xterm' }, '\x1b[31mx\x1b[39m'],
  [true, { TERM: 'xterm', NO_COLOR: '1' }, 'x'],
  [false, { TERM: 'xterm' }, 'x'],
])('colour on a terminal (%s) with %j', (isTTY, env, expected) => {
  const stream = { isTTY, hasColors: () => WriteStream.prototype.hasColors(16, env) };
  expect(coloured('x', 'error', stream as any)).toBe(expected);
});

test('--verbose expands a list', () => {
  expect(someOf([...'abcdef'])).toBe('a, b, c and 3 more');
  listInFull();
  expect(someOf([...'abcdef'])).toBe('a, b, c, d, e, f');
});

test('help lists the everyday commands first', async () => {
  const { stdout } = await cli(process.env, ['--help']);
  expect(stdout.match(/(?<=^ {2})[a-z]+/gm)!.slice(0, 5)).toEqual(['status', 'plan', 'apply', 'doctor', 'roll']);
});
