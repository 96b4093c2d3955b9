import fc from 'fast-check';
import { quoting } from '../../../src/cluster/doctor/quote';
import { loggedFailure } from '../../../src/upstream';
import { secret } from '../support/objects';

const quote = quoting([secret('github', 'ci', { github_token: 'plain-words\n', github_app_id: '1234567' })]);

test("a Secret's values are hidden whatever they look like, but an App's id stays", () => {
  expect(quote(`App 1234567 sent plain-words, or ${btoa('plain-words\n')}`)).toBe('App 1234567 sent ***, or ***');
});

test('no part of a credential shows, wherever the quote is cut', () => {
  const credentials = fc.constantFrom(
    'plain-words',
    `ghs_${'Q'.repeat(36)}`,
    'https://me:QQQQQQQQ@proxy',
    'c0ffee00'.repeat(5),
  );
  const property = fc.property(fc.integer({ min: 550, max: 1250 }), credentials, (offset, credential) => {
    expect(quote(`${'.'.repeat(offset)} ${credential} ${'.'.repeat(5000)}`)).not.toMatch(/pl|Q|c0|.{601}/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  [
    '2026-01-01T00:00:00Z\tERROR\tRunner\tFailed\t{"ephemeralrunner": {"name":"a","namespace":"ci"}, "error": "no {room}"}',
    'Failed: no {room}',
  ],
  [
    '{"severity":"error","message":"Reconciler error","namespace":"ci","name":"a","error":"401"}',
    'Reconciler error: 401',
  ],
  ['2026-01-01T00:00:00Z\tINFO\trunner\tEnded\t{"runner": "ci/a", "exitCode": 1}', 'Ended: exitCode 1'],
  ['{"level":"error","msg":"Stopped","runner":"ci/a","error":"lost"}', 'Stopped: lost'],
  ['{"runner":"ci/a","error":"lost"}', 'lost'],
])('the log line %s is a failure of ci/a', (line, text) => {
  expect(loggedFailure(line)).toEqual({ text, objects: expect.arrayContaining(['ci/a']) });
});

test.each(['', 'null', '\t/src/main.go:12', '{"message":"Ended","exitCode":0}', '{"error":"cut'])(
  '%j is none',
  (line) => {
    expect(loggedFailure(line)).toBeUndefined();
  },
);

test("a condition's reason is no credential's name", () => {
  for (const reason of ['SecretSyncedError', 'SecretMissing', 'TokenExpired', 'SecretNotFound']) {
    expect(quoting([])(`${reason}: could not get it`)).toBe(`${reason}: could not get it`);
  }
});

test('a credential is hidden wherever the text is cut', () => {
  const token = `eyJ${'a'.repeat(700)}.${'canary'.repeat(100)}.signature`;
  for (const before of [0, 400, 590]) {
    expect(quoting([])(`${'x '.repeat(before / 2)}${token}`)).not.toMatch(/aaaa|canary/);
  }
});
