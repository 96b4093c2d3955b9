/**
 * Times `kubectl apply` of many scale sets with their Secrets and RBAC, on a loopback control plane whose controller has
 * guards, and on one whose controller has none. The pools are spread over each given number of namespaces. Needs Linux.
 *
 *     npx tsx bench/guards.ts [POOLS] [ROUNDS] [NAMESPACES...]
 */
import { readFileSync } from 'node:fs';
import { App, Chart } from 'cdk8s';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../src';
import { CRD, isPool } from '../src/fleet/kinds';
import { isA } from '../src/fleet/objects';
import { ControlPlane, eventually } from '../test/support/control-plane';
import setUp from '../test/support/global-setup';

const [pools = 500, rounds = 3, ...spreads] = process.argv.slice(2).map(Number);
const TICKS_PER_SECOND = 100;

/** One pool more than is timed shows when the guards are in force. */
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
  const first = objects.findIndex(isPool) + 1;
  return { guards, platform: platform.toJson(), probe: objects.slice(0, first), pools: objects.slice(first) };
}

/** The CPU time so far of the kubectl calls that have ended, and of etcd and the API server. */
function cpuSeconds(cluster: ControlPlane) {
  const ticks = (pid: string, field: number) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[field]) + Number(fields[field + 1]);
  };
  const [own, ofChildren] = [11, 13];
  const servers = cluster.processes.map(({ pid }) => String(pid));
  return servers.reduce((sum, pid) => sum + ticks(pid, own), ticks('self', ofChildren)) / TICKS_PER_SECOND;
}

async function time(fleet: ReturnType<typeof synthesise>) {
  const cluster = new ControlPlane();
  try {
    await cluster.start();
    const crds = fleet.platform.filter((object) => isA(object, CRD));
    cluster.apply(crds);
    await cluster.waitForCrds();
    cluster.apply([...fleet.platform.filter((object) => !crds.includes(object)), ...fleet.probe]);
    const tryDeleting = () => cluster.tryKubectl(['delete', 'namespace', 'team-0', '--dry-run=server']);
    if (fleet.guards) await eventually('the guards', () => tryDeleting().stderr.includes('denied request'));
    const [cpu, wall] = [cpuSeconds(cluster), performance.now()];
    cluster.apply(fleet.pools);
    return { cpu: cpuSeconds(cluster) - cpu, wall: (performance.now() - wall) / 1000 };
  } finally {
    await cluster.stop();
  }
}

const median = (values: number[]) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

async function main() {
  console.log('namespaces  time   without s   with s    ratio');
  for (const namespaces of spreads.length ? spreads : [1, pools]) {
    const fleets = [synthesise(namespaces, false), synthesise(namespaces, true)];
    const runs: Awaited<ReturnType<typeof time>>[][] = [[], []];
    for (let round = 0; round < rounds; round++) {
      for (const [index, fleet] of fleets.entries()) runs[index].push(await time(fleet));
    }
    for (const clock of ['cpu', 'wall'] as const) {
      const [without, guarded] = runs.map((all) => median(all.map((run) => run[clock])));
      const figures = [without, guarded, guarded / without].map((value) => value.toFixed(2).padStart(8));
      console.log([String(namespaces).padStart(10), clock.padStart(5), '  ', ...figures].join(' '));
    }
  }
}

setUp();
void main();
