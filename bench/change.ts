/**
 * Times each command that needs a cluster, with its kubectl calls, on a loopback control plane.
 *
 *     npm run bench:change -- [POOLS] [ROUNDS]
 */
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { ROOT } from './compile';
import { Result, run, SCRATCH, summarise } from './measure';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../src';
import { toYamlStream } from '../src/manifests';
import { ControlPlane } from '../test/support/control-plane';
import setUp from '../test/support/global-setup';

const [pools = 150, rounds = 1] = process.argv.slice(2).map(Number);
const tenth = Math.ceil(pools / 10);

function folderOf(name: string, size: number, imageOf: (index: number) => string): string {
  const chart = new Chart(new App(), 'Fleet');
  const controller = new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] });
  const common = {
    controller,
    namespace: 'ci',
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.token('ghp_bench'),
  };
  for (let index = 0; index < size; index++) {
    new RunnerScaleSet(chart, `Pool${index}`, { ...common, image: imageOf(index) });
  }
  const folder = join(SCRATCH, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'fleet.k8s.yaml'), toYamlStream(chart.toJson()));
  return folder;
}

const first = folderOf('first', pools + 1, () => 'runner:1');
const one = folderOf('one', pools, (index) => `runner:${index ? 1 : 2}`);
const all = folderOf('all', pools - tenth, () => 'runner:3');
const named = ['--name', 'bench', '--prune', '--yes'];
/** In order: each finds the cluster as the one before has left it. */
const WORK = {
  'apply, into an empty cluster': ['apply', first, ...named],
  'plan, no change': ['plan', first],
  'apply, no change': ['apply', first, ...named],
  'plan, one pool changed and one pruned': ['plan', one],
  'apply --dry-run of that': ['apply', one, ...named, '--dry-run'],
  'apply of that': ['apply', one, ...named],
  'plan, all pools changed and a tenth pruned': ['plan', all],
  'apply of that too': ['apply', all, ...named],
  doctor: ['doctor'],
  status: ['status'],
  roll: ['roll', 'pool0', '--namespace', 'ci'],
  'import --from-cluster': ['import', '--from-cluster'],
  delete: ['delete', all, '--yes'],
};

async function time(): Promise<Result[]> {
  const cluster = new ControlPlane();
  try {
    await cluster.start();
    const options = { env: { ...cluster.env, GOGC: undefined }, statuses: [0] };
    return Object.entries(WORK).map(([name, args]) => {
      // No controller runs here, which doctor finds. Without a controller manager, nothing else makes these accounts.
      const result = run(
        [process.execPath, join(ROOT, 'bin', 'actions-runners.js'), ...args],
        name === 'doctor' ? { ...options, statuses: [1] } : options,
      );
      for (const namespace of ['ci', 'arc-systems']) {
        spawnSync('kubectl', ['create', 'serviceaccount', 'default', '-n', namespace], { env: cluster.env });
      }
      return result;
    });
  } finally {
    await cluster.stop();
  }
}

async function main(): Promise<void> {
  const runs: Result[][] = [];
  for (let round = 0; round < rounds; round++) runs.push(await time());
  summarise(Object.keys(WORK), runs);
}

setUp();
void main();
