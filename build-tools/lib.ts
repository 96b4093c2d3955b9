import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Leaves npm only cdk8s-plus-27's code to bundle. Its manual and assembly take 4.5 MB. It also optionally depends on
 * `backport`, which it never imports, and which would add 190 packages.
 */
function trimCdk8sPlus(): void {
  const file = 'node_modules/cdk8s-plus-27/package.json';
  const { optionalDependencies: _, ...manifest } = JSON.parse(readFileSync(file, 'utf8'));
  if (!manifest.files) writeFileSync(file, JSON.stringify({ ...manifest, files: ['lib', 'NOTICE'] }, undefined, 2));
  // npm trusts this cache over the manifest, and may have written it again since.
  rmSync('node_modules/.package-lock.json', { force: true });
}

function modified(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function isStale(): boolean {
  const built = Math.min(...['.jsii', 'lib/index.js', 'bundled/LICENSES.txt'].map(modified));
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => join('src', file));
  return ['package.json', 'build-tools/bundle.ts', 'src', ...sources].some((file) => modified(file) > built);
}

trimCdk8sPlus();
if (isStale()) {
  rmSync('lib', { recursive: true, force: true });
  execFileSync('tsx', ['build-tools/bundle.ts'], { stdio: 'inherit' });
  // `npm pack` prints its result on standard output, so the compiler's goes to standard error.
  execFileSync('jsii', ['--silence-warnings=reserved-word'], { stdio: ['ignore', 2, 2] });
}
