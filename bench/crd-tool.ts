/**
 * Compares `crd slim` with go-yq deleting descriptions. Needs a built lib/, GNU time, and go-yq as `yq` or in `YQ`.
 *
 *     npx tsx bench/crd-tool.ts FOLDER_OF_CRDS [ROUNDS]
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure, printRatio, SCRATCH } from './measure';
import { listFiles } from '../src/manifests';

const [folder, rounds = '7'] = process.argv.slice(2);
if (!folder) throw new Error('usage: tsx bench/crd-tool.ts FOLDER_OF_CRDS [ROUNDS]');

const files = listFiles([folder]);
const bundle = files.map((file) => `---\n${readFileSync(file, 'utf8')}\n`).join('');
const tenfold = join(SCRATCH, 'tenfold.yaml');
writeFileSync(tenfold, bundle.repeat(10));
console.log(`${files.length} files, ${(Buffer.byteLength(bundle) / 1e6).toFixed(1)} MB`);

const slim = [process.execPath, join(__dirname, '..', 'bin', 'actions-runners.js'), 'crd', 'slim'];
const results = measure(
  {
    'go-yq': [process.env.YQ ?? 'yq', 'del(.. | .description?)', ...files],
    'slim --all': [...slim, '--all', ...files],
    slim: [...slim, ...files],
    'ten times the input in one file': [...slim, '--all', tenfold],
  },
  // slim exits 1 when a CRD stays too large.
  { rounds: Number(rounds), statuses: [0, 1] },
);

console.log('\nRatios of CPU time');
printRatio(results, 'slim --all', 'go-yq');
printRatio(results, 'slim', 'slim --all');
printRatio(results, 'ten times the input in one file', 'slim --all');
