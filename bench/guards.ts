/**
 * Times `kubectl apply` of many scale sets with their Secrets and RBAC, on a loopback control plane whose controller has
 * guards, and on one whose controller has none. The pools are in 1, 20 or as many namespaces as there are pools.
 *
 *     npx tsx bench/guards.ts [POOLS] [ROUNDS]
 */
import { App, Chart } from 'cdk8s';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../src';
import { CRD, NAMESPACE } from '../src/cluster/kinds';
import { isA, reference } from '../src/cluster/objects';
import { ControlPlane, eventually } from '../test/support/control-plane';
import setUp from '../test/support/global-setup';

const [pools = 500, rounds = 3] = process.argv.slice(2).map(Number);
const TARGET = 1.5;

function synthesise(namespaces: number, guards: boolean) {
  const app = new App();
  const [platform, chart] = [new Chart(app, 'Platform'), new Chart(app, 'Pools')];
  const poolNamespaces = Array.from({ length: namespaces }, (_, index) => `team-${index}`);
  const controller = new ScaleSetController(platform, 'Arc', { poolNamespaces, guards });
  const common = { controller, github: GitHubScope.organization('acme'), auth: GitHubAuth.token('ghp_bench') };
  for (let index = 0; index <= pools; index++) {
    new RunnerScaleSet(chart, `Pool${index}`, { ...common, namespace: poolNamespaces[index % namespaces] });
  }
  const objects = chart.toJson();
  const first = objects.findIndex(({ kind }) => kind === 'AutoscalingRunnerSet') + 1;
  return { platform: platform.toJson(), probe: objects.slice(0, first), pools: objects.slice(first) };
}

function secondsFor(action: () => unknown) {
  const start = performance.now();
  action();
  return (performance.now() - start) / 1000;
}

/** The seconds for the pools, and for the platform before them. */
async function time(fleet: ReturnType<typeof synthesise>, guards: boolean) {
  const cluster = new ControlPlane();
  try {
    await cluster.start();
    const crds = fleet.platform.filter((object) => isA(object, CRD));
    let platform = secondsFor(() => cluster.apply(crds));
    await cluster.waitForCrds();
    platform += secondsFor(() => cluster.apply(fleet.platform.filter((object) => !crds.includes(object))));
    cluster.apply(fleet.probe);
    // A refusal shows that the guards are in force.
    const isRefused = () =>
      cluster.tryKubectl(['delete', '--dry-run=server', '-f', '-'], [reference(NAMESPACE, 'team-0')]).status;
    if (guards) await eventually('the guards', isRefused);
    return { pools: secondsFor(() => cluster.apply(fleet.pools)), platform };
  } finally {
    await cluster.stop();
  }
}

const median = (values: number[]) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

async function main() {
  console.log('namespaces  without s  with s  ratio  ratio with the platform');
  for (const namespaces of new Set([1, Math.min(20, pools), pools])) {
    const fleets = [synthesise(namespaces, false), synthesise(namespaces, true)];
    const runs: Awaited<ReturnType<typeof time>>[][] = [[], []];
    for (let round = 0; round < rounds; round++) {
      for (const [index, fleet] of fleets.entries()) runs[index].push(await time(fleet, index === 1));
    }
    const [without, guarded] = runs.map((all) => median(all.map((run) => run.pools)));
    const [wholeWithout, wholeGuarded] = runs.map((all) => median(all.map((run) => run.pools + run.platform)));
    const figures = [without, guarded, guarded / without, wholeGuarded / wholeWithout].map((value) => value.toFixed(2));
    console.log([String(namespaces).padStart(10), ...figures.map((text) => text.padStart(8))].join(' '));
    if (guarded / without > TARGET) process.exitCode = 1;
  }
}

setUp();
void main();
