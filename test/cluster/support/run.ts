import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Plan } from '../../../src/cluster/change/plan/model';
import { toYamlStream } from '../../../src/manifests';
import { CLI } from '../../support/cli';

async function run(command: string, args: string[], env: NodeJS.ProcessEnv, input = '', cwd?: string) {
  const child = spawn(command, args, { env, cwd });
  child.stdin.on('error', () => undefined).end(input);
  const [[status, signal], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { status, signal, stdout, stderr };
}

/** Runs `actions-runners` without blocking, so that servers in this process can answer it. */
export function cli(env: NodeJS.ProcessEnv, args: string[], input?: string) {
  return run(process.execPath, [CLI, ...args], env, input);
}

/** Like `cli`, but a failure throws with the command's messages. */
export async function succeed(env: NodeJS.ProcessEnv, args: string[]) {
  const result = await cli(env, args);
  if (result.status !== 0) throw new Error(`actions-runners ${args.join(' ')}: ${result.stderr}${result.stdout}`);
  return result;
}

/** Pastes printed commands into a shell in which `actions-runners` is the one under test. */
export async function paste(env: NodeJS.ProcessEnv, commands: readonly string[], cwd = dirname(CLI)) {
  const script = [`actions-runners() { '${process.execPath}' '${CLI}' "$@"; }`, ...commands].join('\n');
  const { status, stderr } = await run('bash', ['-eo', 'pipefail', '-c', script], env, '', cwd);
  if (status !== 0) throw new Error(`${commands.join('\n')}\n${stderr}`);
}

/** Writes the objects into `folder` as cdk8s would, and gives the folder. */
export function withManifests(folder: string, objects: object[]) {
  writeFileSync(join(folder, 'app.k8s.yaml'), toYamlStream(objects));
  return folder;
}

export async function findingsOf(env: NodeJS.ProcessEnv, ...args: string[]) {
  const { stdout, stderr } = await cli(env, ['doctor', '--json', ...args]);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).findings as {
    code: string;
    subject: string;
    cause: string;
    fix: string;
    evidence?: string[];
    commands: string[];
  }[];
}

export async function planAgainstCluster(env: NodeJS.ProcessEnv, folder: string) {
  const { status, stdout, stderr } = await cli(env, ['plan', folder, '--format=json']);
  if (!stdout) throw new Error(stderr);
  return { status, ...(JSON.parse(stdout) as Plan) };
}
