// Times pods with GitHub's runner on a real node: from their creation until the runner listens, and until the first
// step of a container job. Also times how long an idle pod takes to go.
// Usage: npm run bench:start-up -- [ROUNDS] [FILE…], where each file holds a further AutoscalingRunnerSet to time.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHART, templateIn } from './chart-pod';
import { ContainerMode } from '../src';
import { apply } from '../test/node/support/cluster';
import { Namespace } from '../test/node/support/namespace';
import { Pool, scaleSet } from '../test/node/support/pools';
import { site } from '../test/node/support/servers';

type Template = Pool['template'];

const [OURS, THE_CHARTS, NO_DOCKER] = ['our dind pod', "the Helm chart's dind pod", 'no Docker'];

const namespace = new Namespace();
const registry = site('registry.public.test');

/** Milliseconds until a runner without a job listens, and from its eviction until its pod is gone. */
async function timeIdle(template: Template, hasDocker: boolean): Promise<{ listening: number; leaving: number }> {
  const createdAt = Date.now();
  const runner = await namespace.createRunner({ template });
  const listening = (await runner.listening()) - createdAt;
  if (hasDocker && !(await runner.listenedAfterDocker())) throw new Error('the runner listened before Docker answered');
  const evictedAt = Date.now();
  await runner.evict();
  await runner.goes();
  return { listening, leaving: Date.now() - evictedAt };
}

/** Milliseconds until the first step of a job that already waits. With Docker, it is a container job. */
async function timeFirstStep(template: Template, hasDocker: boolean): Promise<number> {
  const createdAt = Date.now();
  const runner = await namespace.createRunner({ template });
  const container = hasDocker ? `${registry.host}/library/busybox` : undefined;
  const job = runner.queue({ container, steps: ['echo first step'] });
  await runner.outputsOf(job);
  await namespace.deletePods();
  await runner.goes();
  return Date.parse(/^(\S+) first step$/m.exec(job.uploads.get(job.id)!)![1]) - createdAt;
}

function median(values: number[]): number {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

async function main([rounds = '5', ...files]: string[]): Promise<void> {
  const ours = scaleSet(namespace, { containerMode: ContainerMode.dind() });
  await apply(ours.objects);
  const pods = Object.entries({
    ...(existsSync(CHART) && { [THE_CHARTS]: templateIn(CHART) }),
    [OURS]: ours.template,
    ...Object.fromEntries(files.map((file) => [file, templateIn(file)])),
    [NO_DOCKER]: scaleSet(namespace).template,
  }).map(([name, template]) => ({ name, template, times: [] as Record<string, number>[] }));

  // They take turns, so a busy machine slows all alike. A first round, which does not count, pulls the images.
  for (let round = 0; round <= Number(rounds); round++) {
    for (const { name, template, times } of pods) {
      const hasDocker = name !== NO_DOCKER;
      // A pod goes on the kubelet's tick, once a second. Jobs come at any moment, so the rounds spread over that second.
      const offset = (1000 * round) / Number(rounds);
      await sleep(offset);
      const idle = await timeIdle(template, hasDocker);
      await sleep(offset);
      const firstStep = await timeFirstStep(template, hasDocker);
      if (round) times.push({ ...idle, firstStep });
    }
  }

  const seconds = ({ times }: (typeof pods)[number], what: string) => times.map((taken) => taken[what] / 1000);
  const row = (cells: string[]) => cells.map((cell) => cell.padStart(11)).join('');
  console.log(`Seconds, as medians of ${rounds}. The ratio is that of listening to the first row's.`);
  console.log(row(['listening', 'least', 'most', 'ratio', 'first step', 'leaving']));
  for (const pod of pods) {
    const listening = seconds(pod, 'listening');
    const figures = [
      median(listening),
      Math.min(...listening),
      Math.max(...listening),
      median(listening) / median(seconds(pods[0], 'listening')),
      median(seconds(pod, 'firstStep')),
      median(seconds(pod, 'leaving')),
    ];
    console.log(`${row(figures.map((figure) => figure.toFixed(2)))}  ${pod.name}`);
  }
}

void Promise.all([namespace.create(), registry.start()])
  .then(() => main(process.argv.slice(2)))
  .finally(() => (registry.stop(), namespace.delete()));
