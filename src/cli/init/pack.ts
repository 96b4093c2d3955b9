import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { PACKAGE_ROOT } from '../own-package';

/** The running package, as a tarball that npm installs. */
export function packOwnPackage(): Buffer {
  const scratch = mkdtempSync(join(tmpdir(), 'actions-runners-'));
  try {
    // pnpm installs equal files as hard links, which npm would pack as links and then leave out when it installs them.
    const isInstalled = PACKAGE_ROOT.split(sep).includes('node_modules');
    const cwd = isInstalled ? join(scratch, 'package') : PACKAGE_ROOT;
    if (isInstalled) cpSync(PACKAGE_ROOT, cwd, { recursive: true, dereference: true });
    // On Windows, only a shell can start npm.
    const { status, stderr } = spawnSync('npm pack --ignore-scripts --loglevel=error', {
      cwd,
      shell: true,
      encoding: 'utf8',
      env: { ...process.env, npm_config_pack_destination: scratch },
    });
    const tarball = readdirSync(scratch).find((name) => name.endsWith('.tgz'));
    if (status !== 0 || !tarball) throw new Error(`npm pack failed, so nothing was written: ${stderr.trim()}`);
    return readFileSync(join(scratch, tarball));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
