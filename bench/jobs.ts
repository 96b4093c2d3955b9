// Times real jobs on a real node, from queueing to result: on the Helm chart's Docker pod, and on ours with its caches.
// Usage: npm run bench:jobs -- [ROUNDS] [WORD…]. Words choose the jobs that have them all in their titles.
import { readdirSync, rmSync } from 'node:fs';
import { CHART, templateIn } from './chart-pod';
import { buildAndPush, INLINE_CACHE, OTHER_JOBS, publishImages, WITH_SERVICE, Workload } from './workloads';
import { ContainerMode } from '../src';
import { mergeTemplates } from '../src/constructs/common/merge';
import { podFile } from '../src/constructs/common/pod-file';
import { BUILDKIT_VARIABLES, TestBuildCache } from '../test/node/support/build-cache';
import { apply, kubectl, nodeFile } from '../test/node/support/cluster';
import { Namespace } from '../test/node/support/namespace';
import { OutsideRegistry } from '../test/node/support/outside';
import { Pool, scaleSet } from '../test/node/support/pools';
import { startRegistryCache } from '../test/node/support/registry-cache';

const [BUILD, SERVICE] = ['build and push', 'a service'];
const JOBS: Record<string, Workload> = { [BUILD]: buildAndPush(), [SERVICE]: WITH_SERVICE, ...OTHER_JOBS };

const RUNS = {
  chart: "the chart's pod",
  inline: "the chart's pod, with the inline cache",
  uncached: 'ours, without caches',
  first: 'ours, first run',
  second: 'ours, second run',
};
type Run = keyof typeof RUNS;

interface Measure {
  seconds: number;
  /** Sent by the outside registry. */
  megabytes: number;
  blobs: number;
}

/** The image store that Docker has by default from 29 on. The node's Docker is 26. */
const NEW_STORE = podFile({
  name: 'daemon-json',
  container: 'dind',
  path: '/etc/docker/daemon.json',
  text: '{"features": {"containerd-snapshotter": true}}',
});

const hub = new OutsideRegistry({ isDockerHub: true, bytesPerSecond: 50e6, latencyMs: 50 });
const containerMode = ContainerMode.dind();

/** The pod is made when the job is queued, as for a pool with no idle runner. */
async function time(namespace: Namespace, pool: Pool, { hasNewStore, ...workflow }: Workload): Promise<Measure> {
  if (hasNewStore) pool = { ...pool, template: mergeTemplates(pool.template, NEW_STORE) as Pool['template'] };
  if (pool.objects.length) await apply(pool.objects);
  hub.forget();
  const queuedAt = Date.now();
  const runner = await namespace.createRunner(pool);
  const job = runner.queue(workflow);
  await runner.outputsOf(job);
  const seconds = (Date.now() - queuedAt) / 1000;
  if (process.env.SHOW_LOGS) console.log(job.uploads.get(job.id));
  if (/build cache does not answer|without the build cache/.test(job.log)) throw new Error(job.log);
  await kubectl(['delete', 'pod', '-n', namespace.name, runner.name, '--grace-period=1']);
  return { seconds, megabytes: hub.bytesSent / 1e6, blobs: hub.blobsSent.length };
}

/** Starts two empty caches, and gives a pool that has them. */
async function cachedPool(namespace: Namespace): Promise<Pool> {
  const { registryCache } = await startRegistryCache(namespace);
  const builds = await new TestBuildCache(namespace, { registryCache }).start();
  return scaleSet(namespace, { containerMode, registryCache, buildCache: builds.construct });
}

/** One round of one job. Its runs take turns, so a busy machine slows all alike. */
async function round(namespace: Namespace, title: string): Promise<Partial<Record<Run, Measure>>> {
  const workflow = JOBS[title];
  const chart = { template: templateIn(CHART), objects: [] };
  const isBuild = title === BUILD;
  // The first of these fills the inline cache for the second, and has no use for it.
  const baselines = {
    chart: await time(namespace, chart, isBuild ? buildAndPush('--cache-to type=inline') : workflow),
    ...(isBuild && {
      inline: await time(namespace, chart, buildAndPush(INLINE_CACHE)),
      uncached: await time(namespace, scaleSet(namespace, { containerMode }), workflow),
    }),
  };
  const pool = await cachedPool(namespace);
  return { ...baselines, first: await time(namespace, pool, workflow), second: await time(namespace, pool, workflow) };
}

async function inNewNamespace<T>(work: (namespace: Namespace) => Promise<T>): Promise<T> {
  const volumes = () => readdirSync(nodeFile()).filter((name) => name.startsWith('volume-'));
  const [namespace, before] = [new Namespace(), volumes()];
  await namespace.create();
  try {
    return await work(namespace);
  } finally {
    await namespace.delete();
    for (const name of volumes()) if (!before.includes(name)) rmSync(nodeFile(name), { recursive: true });
  }
}

function report(title: string, rounds: Partial<Record<Run, Measure>>[]): void {
  const sorted = (run: Run, what: keyof Measure) => rounds.map((one) => one[run]![what]).sort((a, b) => a - b);
  const median = (run: Run, what: keyof Measure = 'seconds') => sorted(run, what)[Math.floor(rounds.length / 2)];
  const row = (cells: string[]) => cells.map((cell) => cell.padStart(10)).join('');
  console.log(`\n${row(['seconds', 'least', 'most', 'MB pulled', 'faster'])}  ${title}`);
  for (const run of Object.keys(rounds[0]) as Run[]) {
    const all = sorted(run, 'seconds');
    const figures = [median(run), all[0], all.at(-1)!, median(run, 'megabytes'), median('chart') / median(run)];
    console.log(`${row(figures.map((figure) => figure.toFixed(1)))}  ${RUNS[run]}`);
  }

  const target = (figure: number, isMet: boolean, what: string) =>
    console.log(`${row([figure.toFixed(2), isMet ? 'met' : 'MISSED'])}  ${what}`);
  if (title === BUILD) {
    const [overChart, overInline] = [median('chart') / median('second'), median('inline') / median('second')];
    const cost = median('first') / median('uncached');
    target(overChart, overChart >= 5, "a second run is at least 5 times faster than the chart's");
    target(overInline, overInline >= 2, 'and at least 2 times faster than with the inline cache');
    target(cost, cost <= 1.15, 'a first run takes at most 1.15 times as long as ours without caches');
  } else if (title === SERVICE) {
    const blobs = sorted('second', 'blobs').at(-1)!;
    target(blobs, blobs === 0, 'a second run takes no layer from outside');
  }
}

async function main([count = '3', ...wanted]: string[]): Promise<void> {
  const titles = Object.keys(JOBS).filter((title) => wanted.every((word) => title.includes(word)));
  if (!/^[1-9]\d*$/.test(count) || !titles.length) {
    throw new Error(`give a number of rounds, and then words from: ${Object.keys(JOBS).join('; ')}`);
  }
  const unset = BUILDKIT_VARIABLES.filter((name) => !process.env[name]);
  if (unset.length) throw new Error(`set ${unset.join(' and ')}, as CONTRIBUTING.md describes`);
  publishImages(hub);
  console.log(`Medians of ${count}. "faster" is against the chart's pod.`);
  for (const title of titles) {
    const rounds = [];
    while (rounds.length < Number(count)) rounds.push(await inNewNamespace((namespace) => round(namespace, title)));
    report(title, rounds);
  }
}

void hub
  .start()
  .then(() => main(process.argv.slice(2)))
  .catch((error) => (console.error(error.message), (process.exitCode = 1)))
  .finally(() => hub.stop());
