import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../package/shell';
import { ROOT } from '../support/paths';

const PACMAK = join(ROOT, 'node_modules', '.bin', 'jsii-pacmak');
const CDK8S_GO = 'github.com/cdk8s-team/cdk8s-core-go/cdk8s/v2';

/** Gives `root` the Python package in `venv`, and the Python and Go examples, ready to run, in `examples`. */
export async function buildBindings(root: string) {
  const generate = (target: string, module: string) => {
    const flags = ['--code-only', '--rosetta-unknown-snippets=verbatim', `--targets=${target}`];
    return run(ROOT, PACMAK, [...flags, `--outdir=${join(root, 'dist')}`, module]);
  };
  for (const language of ['python', 'go']) {
    cpSync(join(ROOT, 'examples', language), join(root, 'examples', language), { recursive: true });
  }
  // cdk8s's own Go binding is generated too, which holds it to the version that the TypeScript example runs on.
  await Promise.all([
    generate('python,go', '.'),
    generate('go', 'node_modules/cdk8s'),
    run(root, 'python3', ['-m', 'venv', 'venv']),
  ]);
  await run(ROOT, 'python3', ['python/amend.py', join(root, 'dist', 'python')]);
  const go = join(root, 'examples', 'go');
  await run(go, 'go', ['mod', 'edit', `-replace=${CDK8S_GO}=../../dist/go/cdk8s`]);
  await Promise.all([
    run(root, join(root, 'venv', 'bin', 'pip'), ['install', '--no-compile', './dist/python']),
    run(go, 'go', ['build', '-mod=mod', './...']),
  ]);
}
