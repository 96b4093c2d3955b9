// Times a runner from its pod's creation until it listens: on an empty node, and on one that a placeholder fills.
// Usage: npm run bench:spare-capacity -- [ROUNDS]
import { setTimeout as sleep } from 'node:timers/promises';
import { apply, kubectl } from '../test/node/support/cluster';
import { Namespace } from '../test/node/support/namespace';
import { Pool } from '../test/node/support/pools';
import { isRunning, onePlaceholder, poolThatFillsTheNode } from '../test/node/support/spare-capacity';

const [namespace, home] = [new Namespace(), new Namespace()];

async function timeStart(pool: Pool, placeholders: number, offset: number): Promise<number> {
  await kubectl(['scale', 'deployment', '--all', '-n', home.name, `--replicas=${placeholders}`]);
  if (placeholders) await onePlaceholder(home, isRunning);
  else await kubectl(['wait', 'pod', '--all', '-n', home.name, '--for=delete']);
  // The kubelet and the scheduler work on ticks of a second, and jobs come at any moment.
  await sleep(2000 + offset);
  const createdAt = Date.now();
  const runner = await namespace.createRunner(pool);
  const seconds = ((await runner.listening()) - createdAt) / 1000;
  await runner.evict();
  await runner.goes();
  return seconds;
}

async function main(rounds: number): Promise<void> {
  const pool = await poolThatFillsTheNode(namespace, home);
  await apply(pool.objects);
  const [empty, full]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    full.push(await timeStart(pool, 1, (1000 * round) / rounds));
    empty.push(await timeStart(pool, 0, (1000 * round) / rounds));
  }
  console.log(`Seconds until the runner listens: the median, least and most of ${rounds}.`);
  for (const [name, times] of Object.entries({ 'empty node': empty, 'full node': full })) {
    times.sort((a, b) => a - b);
    const figures = [times[Math.floor(rounds / 2)], times[0], times[rounds - 1]];
    console.log(name.padEnd(12), figures.map((seconds) => seconds.toFixed(2)).join('  '));
  }
}

void Promise.all([namespace.create(), home.create()])
  .then(() => main(Number(process.argv[2] ?? 7)))
  .finally(() => Promise.all([namespace.delete(), home.delete()]));
