import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { SHARED } from './paths';

const WHY_MISSING = {
  cluster: () => process.env.CONTROL_PLANE_MISSING,
  promtool: () => spawnSync('promtool', ['--version']).error && "promtool is absent; Debian's prometheus has it",
  shared: () => (existsSync(SHARED) ? undefined : '../shared is absent'),
};

/**
 * `describe` for tests that need a control plane, promtool or ../shared. Without them the block is skipped, with the
 * reason, and its body does not run. With FAIL_ON_SKIP it fails instead, except for ../shared, which a clone lacks.
 */
export function describeWith(needs: (keyof typeof WHY_MISSING)[], title: string, body: () => void) {
  const reasonAmong = (some: typeof needs) => some.map((need) => WHY_MISSING[need]()).find(Boolean);
  const reason = process.env.ONLY_UNIT_TESTS ? 'not a unit test' : reasonAmong(needs);
  const failure = !process.env.ONLY_UNIT_TESTS && reasonAmong(needs.filter((need) => need !== 'shared'));
  if (!reason) {
    describe(title, body);
  } else if (process.env.FAIL_ON_SKIP && failure) {
    test(title, () => Promise.reject(new Error(`cannot run: ${failure}`)));
  } else {
    test.skip(`${title} (skipped: ${reason})`, () => undefined);
  }
}
