import { redactedStart } from '../../rules/redact';

const CLEAR_LINE = '\r\x1b[K';
const LONGEST_LINE = 500;

let isShown = false;

/** On a terminal, keeps one line up to date while a wait lasts. Gives the function that ends it. */
export function showProgress(describe: (seconds: number) => string): () => void {
  const { stderr, env } = process;
  if (!stderr.isTTY || env.TERM === 'dumb') return clearProgress;
  const start = Date.now();
  const timer = setInterval(() => {
    const text = redactedStart(describe(Math.round((Date.now() - start) / 1000)), LONGEST_LINE);
    // A line that wraps cannot be cleared.
    stderr.write(CLEAR_LINE + text.replace(/\p{Cc}/gu, ' ').slice(0, (stderr.columns || 80) - 1));
    isShown = true;
  }, 1000);
  return () => {
    clearInterval(timer);
    clearProgress();
  };
}

/** Makes room for other output. The line comes back by itself. */
export function clearProgress(): void {
  if (isShown) process.stderr.write(CLEAR_LINE);
  isShown = false;
}
