import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useScratch } from '../support/paths';

const scratch = useScratch();

test.each([
  ['skips the command', '', 0],
  ['fails under FAIL_ON_SKIP', '1', 1],
])('on a machine that refuses namespaces, the run %s, and says why', (_, FAIL_ON_SKIP, status) => {
  const folder = scratch();
  writeFileSync(join(folder, 'unshare'), '#!/bin/sh\necho not permitted >&2\nexit 1', { mode: 0o755 });
  const env = { ...process.env, FAIL_ON_SKIP, PATH: `${folder}:${process.env.PATH}` };
  const args = ['--import', 'tsx', join(__dirname, 'on-node.ts'), 'echo', 'ran'];
  expect(spawnSync(process.execPath, args, { env, encoding: 'utf8' })).toMatchObject({
    status,
    stdout: '',
    stderr: expect.stringContaining('this machine refuses namespaces: not permitted'),
  });
});
