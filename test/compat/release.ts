import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../package/shell';
import { ROOT } from '../support/paths';

/** The last release. Programs written against it must keep working, but for the breaks that the changelog lists. */
export const RELEASED = '59e2745';
/** What users stored with any of these must still open. */
export const ALL_RELEASES = ['204544f', RELEASED];

const TRANSPILE = ['--outdir=lib', '--format=cjs', '--platform=node', '--loader:.json=copy'];

export const tool = (name: string) => join(ROOT, 'node_modules', '.bin', name);

/** Builds a release from this repository's history, with today's dependencies. */
export async function buildRelease(commit: string, directory: string, { checksTypes = commit === RELEASED } = {}) {
  const archive = spawnSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: Infinity });
  if (archive.status !== 0) throw new Error(`this clone lacks commit ${commit}; run git fetch --unshallow`);
  spawnSync('tar', ['-x', '-C', directory], { input: archive.stdout });
  symlinkSync(join(ROOT, 'node_modules'), join(directory, 'node_modules'));
  // Only the last release's API is compared, so the others need no type check.
  if (checksTypes) await run(directory, tool('jsii'), ['--silence-warnings=reserved-word']);
  else await run(directory, tool('esbuild'), ['src/**/*.ts', 'src/**/*.json', ...TRANSPILE]);
}

/** Makes a project with the release's examples, in which the package is the checkout `library`. */
export function makeProject(directory: string, release: string, library: string) {
  cpSync(join(release, 'examples'), directory, { recursive: true });
  cpSync(join(__dirname, 'print-urns.ts'), join(directory, 'print-urns.ts'));
  mkdirSync(join(directory, 'node_modules'));
  symlinkSync(library, join(directory, 'node_modules', 'cdk8s-actions-runners'));
  for (const name of ['@pulumi', 'cdk8s', 'constructs']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(directory, 'node_modules', name));
  }
}
