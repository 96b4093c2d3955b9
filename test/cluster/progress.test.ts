import { clearProgress, showProgress } from '../../src/cluster/client/progress';

const CLEAR = '\r\x1b[K';
const { stderr, env } = process;
const original = { isTTY: stderr.isTTY, columns: stderr.columns };

/** What two seconds of a wait write, with other output after the first. */
function written(isTTY: boolean, term: string) {
  jest.useFakeTimers();
  const write = jest.spyOn(stderr, 'write').mockReturnValue(true);
  jest.replaceProperty(process, 'env', { ...env, TERM: term });
  Object.assign(stderr, { isTTY, columns: 30 });
  const end = showProgress((seconds) => `${seconds}s ghp_0123456789\x1b\n${'x'.repeat(99)}`);
  jest.advanceTimersByTime(1000);
  clearProgress();
  jest.advanceTimersByTime(1000);
  end();
  jest.advanceTimersByTime(5000);
  return write.mock.calls.map(([text]) => text);
}

afterEach(() => {
  jest.useRealTimers().restoreAllMocks();
  Object.assign(stderr, original);
});

test('a terminal gets one plain line that fits, which makes room for other output and then goes', () => {
  const line = (seconds: number) => `${CLEAR}${seconds}s ghp_***  ${'x'.repeat(17)}`;
  expect(written(true, 'xterm')).toEqual([line(1), CLEAR, line(2), CLEAR]);
});

test.each([
  [false, 'xterm'],
  [true, 'dumb'],
])('a log gets nothing (terminal: %s, %s)', (isTTY, term) => {
  expect(written(isTTY, term)).toEqual([]);
});
