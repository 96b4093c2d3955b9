import { setTimeout as sleep } from 'node:timers/promises';
import { print, report } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { PoolStatus, Status, statusOf } from '../../cluster/status';
import { secondsSince } from '../../fleet/objects';
import { redact } from '../../rules/redact';
import { table } from '../terminal';

type Options = ClusterOptions & { namespace?: string; watch?: boolean; format: 'text' | 'json'; verbose?: boolean };

const LEAST_PAUSE_MS = 2000;
const UNKNOWN = '?';

export async function status(options: Options): Promise<void> {
  const cluster = await Cluster.connect(options);
  const look = (): Promise<Status> => statusOf(cluster, options.namespace);
  const { format, watch } = options;
  const render = (found: Status): string =>
    format === 'json' ? JSON.stringify(found, null, watch ? undefined : 2) : asText(found, options);
  let shown = await look();
  const isScreen = watch && format === 'text' && process.stdout.isTTY;
  const show = (): void => {
    if (isScreen) console.clear();
    print(render(shown) + (watch && format === 'text' && !isScreen ? '\n' : ''));
  };
  show();

  // A large fleet is asked less often, so that the API server is at rest for most of the time.
  for (let pause = LEAST_PAUSE_MS; watch;) {
    await sleep(pause);
    const start = Date.now();
    const now = await look().catch((error: Error) => report(`warning: ${redact(error.message)}`, 'warning'));
    pause = Math.max(LEAST_PAUSE_MS, 3 * (Date.now() - start));
    if (!now || (!isScreen && JSON.stringify(now) === JSON.stringify(shown))) continue;
    shown = now;
    show();
  }
}

function asText({ pools, notes }: Status, { verbose }: Options): string {
  const nameOf = ({ namespace, name }: PoolStatus): string => `${namespace}/${name}`;
  const poolRows = pools.map((pool) => [
    nameOf(pool),
    pool.kind,
    ...[pool.running, pool.busy, pool.idle, pool.starting].map((amount) => amount ?? UNKNOWN),
    waitingOf(pool),
    pool.min,
    pool.max,
    pool.image,
  ]);
  const jobRows = pools.flatMap((pool) =>
    pool.jobs.map((job) => [nameOf(pool), job.repository, job.workflow, job.job, ageOf(job.startedAt), job.runner]),
  );
  const poolHeader = ['POOL', 'KIND', 'UP', 'BUSY', 'IDLE', 'STARTING', 'WAITING', 'MIN', 'MAX', 'IMAGE'];
  const jobHeader = ['POOL', 'REPOSITORY', 'WORKFLOW', 'JOB', 'AGE', 'RUNNER'];
  return [
    pools.length ? table(poolHeader, poolRows, { verbose, spare: ['KIND'] }) : 'There are no pools.',
    ...(jobRows.length ? [table(jobHeader, jobRows, { verbose, spare: ['RUNNER'] })] : []),
    ...notes,
  ].join('\n\n');
}

function waitingOf({ state, waiting, isFull }: PoolStatus): string {
  if (state !== 'active') return `(${state})`;
  return waiting === undefined ? UNKNOWN : `${waiting}${isFull ? '+' : ''}`;
}

function ageOf(time: string | undefined): string | undefined {
  if (!time) return undefined;
  const seconds = Math.max(0, Math.floor(secondsSince(time)));
  const minutes = Math.floor(seconds / 60);
  if (!minutes) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${seconds % 60}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}
