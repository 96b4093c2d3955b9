// The jobs that `bench:jobs` times, and the images that they pull.
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Workflow } from '../test/e2e/support/actions/job';
import { MANIFEST_TYPE } from '../test/node/images/registry';
import { BUILD } from '../test/node/machine/root';
import { nodeFile } from '../test/node/support/cluster';
import { OutsideRegistry } from '../test/node/support/outside';

export interface Workload extends Workflow {
  /** Gives Docker the containerd image store, in every pod. */
  hasNewStore?: boolean;
}

/** Publishes BusyBox with layers of random files, which weigh the same on the wire and on disk. */
function publish({ pushes }: OutsideRegistry, name: string, megabytes: number[], config: object): void {
  const tars = [readFileSync(join(BUILD, 'layers/busybox.tar')), ...megabytes.map(randomLayer)];
  const add = (mediaType: string, bytes: Buffer) => ({
    mediaType,
    digest: pushes.add({ type: 'application/octet-stream', bytes }),
    size: bytes.length,
  });
  const description = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: { Env: ['PATH=/bin'], ...config },
    rootfs: { type: 'layers', diff_ids: tars.map((tar) => `sha256:${createHash('sha256').update(tar).digest('hex')}`) },
    history: tars.map(() => ({ created_by: 'bench' })),
  };
  const manifest = {
    schemaVersion: 2,
    mediaType: MANIFEST_TYPE,
    config: add('application/vnd.oci.image.config.v1+json', Buffer.from(JSON.stringify(description))),
    layers: tars.map((tar) => add('application/vnd.oci.image.layer.v1.tar+gzip', gzipSync(tar, { level: 1 }))),
  };
  pushes.add({ type: MANIFEST_TYPE, bytes: Buffer.from(JSON.stringify(manifest)) }, `${name}:latest`);
}

function randomLayer(megabytes: number, index: number): Buffer {
  const folder = mkdtempSync(nodeFile('layer-'));
  for (let file = 0; file < megabytes * 10; file++) writeFileSync(join(folder, `${file}`), randomBytes(100_000));
  const args = ['--create', `--transform=s,^\\.,layer-${index},`, '.'];
  const tar = execFileSync('tar', args, { cwd: folder, maxBuffer: Infinity });
  rmSync(folder, { recursive: true });
  return tar;
}

export function publishImages(hub: OutsideRegistry): void {
  publish(hub, 'bench/base', [100, 100, 100, 100], { Cmd: ['sh'] });
  publish(hub, 'bench/database', [80, 50, 20], { Cmd: ['httpd', '-f', '-p', '8000'], StopSignal: 'SIGKILL' });
}

/** Uses that much CPU time, however busy the machine is, and leaves a file. */
function work(seconds: number, file: string, megabytes: number): string {
  return `RUN (ulimit -t ${seconds}; while :; do :; done); head -c ${megabytes}000000 /dev/urandom >${file}`;
}

function checkOut(...dockerfile: string[]): string {
  return `cat >Dockerfile <<'END'\n${dockerfile.join('\n')}\nEND\nhead -c 1000000 /dev/urandom >source`;
}

const ONE_STAGE = checkOut('FROM bench/base', work(20, '/dependencies', 10), 'COPY source /');

/** The job for which the targets hold. `flags` are for Docker's inline cache. */
export function buildAndPush(flags = ''): Workflow {
  return { steps: [ONE_STAGE, `docker buildx build ${flags} --push -t shop/app .`] };
}

export const INLINE_CACHE = '--cache-from type=registry,ref=shop/app --cache-to type=inline';

export const WITH_SERVICE: Workflow = {
  services: { database: { image: 'bench/database', ports: ['8000:8000'] } },
  steps: ['curl -s --retry 50 --retry-connrefused localhost:8000/layer-0/0 | wc -c'],
};

/** The image of `buildAndPush`, which here passes through the job's own Docker. */
const BUILD_THEN_PUSH = { steps: [ONE_STAGE, 'docker build -t shop/app .', 'docker push shop/app'] };

/** Jobs of other shapes, to which nothing was tuned. */
export const OTHER_JOBS: Record<string, Workload> = {
  'two stages: build, run, push': {
    steps: [
      checkOut(
        ...['FROM bench/base AS compile', work(10, '/dependencies', 50), 'COPY source /', work(3, '/program', 15)],
        ...['FROM busybox', 'COPY --from=compile /program /'],
      ),
      'docker build -t shop/tool .',
      'docker run --rm shop/tool test -s /program',
      'docker push shop/tool',
    ],
  },
  'tests in a container, with a service': {
    container: 'debian',
    services: { database: 'bench/database' },
    steps: ['(ulimit -t 5; while :; do :; done) || curl -sf database:8000/layer-0/0 | wc -c'],
  },
  'build, then push': BUILD_THEN_PUSH,
  'build, then push, with the image store of Docker 29': { ...BUILD_THEN_PUSH, hasNewStore: true },
};
