// Which builder a pod's `docker` command chooses. test/node/build-cache.test.ts runs it with Docker and BuildKit.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { dockerCommandTemplate } from '../../../src/constructs/common/docker-command';

const [COMMAND] = Object.values(dockerCommandTemplate({ usesBuildCache: true }).metadata!.annotations!);
const [OWN, OTHER] = process.arch === 'x64' ? ['amd64', 'arm64'] : ['arm64', 'amd64'];

/** It prints each build's builder, arguments and input. With DIES, the cache goes down during a build. */
const DOCKER = `#!/bin/bash
case "$1 $2" in
  'images '*) printf '%s\\n' $IMAGES ;;
  'buildx inspect') [ -e down ] && echo 'Error: refused' || echo "Platforms: linux/\${ARCH:-${OWN}}, linux/386" ;;
  *)
    echo "\${BUILDX_BUILDER:-local}: $* $(cat)"
    [[ $DIES && $BUILDX_BUILDER ]] && touch down && exit 1
    exit \${STATUS:-0} ;;
esac`;

function run(script: string, files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'docker-command-'));
  for (const [path, text] of Object.entries({
    'ours/docker': COMMAND,
    'real/docker': DOCKER,
    Dockerfile: 'FROM node:22',
    ...files,
  })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text, { mode: 0o755 });
  }
  const env = { HOME: cwd, PATH: `${cwd}/ours:${cwd}/real:${process.env.PATH}` };
  const { stdout, stderr, status } = spawnSync('bash', ['-c', script], { cwd, env, encoding: 'utf8', input: '' });
  rmSync(cwd, { recursive: true });
  return { builds: stdout.split('\n').flatMap((line) => line.trim() || []), stderr, status };
}

const SELECTED = { '.docker/buildx/current': '{"Key":"unix:///var/run/docker.sock","Name":"theirs","Global":false}' };

test.each([
  ['docker build -t "a b" .', 'buildx build -t a b .'],
  ['docker image build .', 'buildx build .'],
  ['docker buildx b --push .', 'buildx b --push .'],
  ['docker buildx bake', 'buildx bake'],
  ['echo FROM node | docker build -', 'buildx build - FROM node'],
  ['docker build --network none --build-arg API=http://localhost:80/ .', expect.any(String)],
  ['IMAGES="postgres <none> test" docker build -f stages .', 'buildx build -f stages .'],
  [`ARCH=${OTHER} docker build --platform=linux/${OTHER} .`, expect.any(String)],
])('%s runs on the cache', (script, args) => {
  const { builds, stderr } = run(script, { stages: 'FROM node AS test\nRUN test postgres' });
  expect(builds.map((build) => build.split(/(?<=^\S+): /))).toEqual([['build-cache', args]]);
  expect(stderr).toBe('');
});

test.each([
  ['IMAGES=node docker build .', "it may use the job's own image node", {}],
  [
    'IMAGES=ghcr.io/acme/base docker build app',
    'image base',
    { 'app/Dockerfile': '\uFEFFfrom $REGISTRY/base:$TAG\r\n' },
  ],
  ['IMAGES=base docker build -f other .', 'image base', { other: 'ARG IMAGE\nFROM ${IMAGE:-base}' }],
  ['IMAGES=tools docker build --file=other .', 'image tools', { other: 'FROM node\nCOPY --from=tools /a /' }],
  ['IMAGES=base docker build --build-arg IMAGE=base:1 .', 'image base', {}],
  ['IMAGES=base IMAGE=base docker build --build-arg IMAGE .', 'image base', {}],
  ['echo FROM base | IMAGES=base docker build -f - .', 'image base', {}],
  ['docker build --network host .', 'it uses --network', {}],
  ['docker buildx build --push -t localhost:5000/shop .', 'it names a registry on localhost', {}],
  ['DOCKER_BUILDKIT=0 docker build .', 'DOCKER_BUILDKIT is 0', {}],
  ['docker buildx build .', 'the job has selected the builder theirs', SELECTED],
  [`ARCH=${OTHER} docker build .`, `the cache runs on ${OTHER}`, {}],
])('%s runs locally, and says why', (script, reason, files) => {
  const { builds, stderr } = run(script, files);
  expect(builds).toEqual([expect.stringMatching(/^local: /)]);
  expect(stderr).toMatch(/^Building without the build cache, since /);
  expect(stderr).toContain(reason);
});

test('a builder that the command names is left to it, and `docker build` ignores a selected one', () => {
  const script = 'docker build --builder=x .; BUILDX_BUILDER=x docker build .; docker builder prune; docker build .';
  expect(run(script, SELECTED)).toMatchObject({
    builds: ['local: build --builder=x .', 'x: build .', 'local: builder prune', 'build-cache: buildx build .'],
    stderr: '',
  });
});

test('a build runs locally when the cache is down or dies, with all its input, and not when it merely fails', () => {
  const stderr = '::warning::The build cache does not answer, so this build runs locally.\nError: refused\n';
  expect(run('docker build .', { down: '' })).toEqual({ builds: ['local: build .'], stderr, status: 0 });
  expect(run('echo FROM node | DIES=1 docker build -')).toEqual({
    builds: ['build-cache: buildx build - FROM node', 'local: build - FROM node'],
    stderr,
    status: 0,
  });
  expect(run('STATUS=7 docker build .')).toEqual({ builds: ['build-cache: buildx build .'], stderr: '', status: 7 });
});
