// Runs a command in the network of a real node: the one that REAL_NODE names, or else a new one. Without a command,
// it keeps a node up. See CONTRIBUTING.md.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { checkMachine, Refusal, startNode } from './machine/machine';
import { buildRoot, isBuilt, TIED } from './machine/root';
import { Binaries, findBuildx, findControlPlane, findRunner } from '../support/binaries';

async function main(command: string[]) {
  checkMachine();
  const kubernetes = directoryOf(findControlPlane());
  if (command.length && process.env.REAL_NODE) return run(command, process.env.REAL_NODE, kubernetes);
  if (!isBuilt()) {
    if (spawnSync('mmdebstrap', ['--version']).error) throw new Refusal('install mmdebstrap');
    buildRoot();
  }

  const node = startNode({ kubernetes, runner: directoryOf(findRunner()), buildx: directoryOf(findBuildx()) });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => node.stop().then(() => process.exit(130)));
  try {
    await node.ready();
    if (command.length) return await run(command, node.folder, kubernetes);
    console.log(`The node is up until you press Ctrl-C. To use it:\nexport REAL_NODE=${node.folder}`);
    return await new Promise<never>(() => undefined);
  } finally {
    await node.stop();
  }
}

function directoryOf(found: Binaries) {
  if ('missing' in found) throw new Refusal(found.missing);
  return found.directory;
}

async function run(command: string[], folder: string, kubernetes: string) {
  const env = {
    ...process.env,
    PATH: `${kubernetes}:${process.env.PATH}`,
    REAL_NODE: folder,
    KUBECONFIG: join(folder, 'kubeconfig'),
    KUBECACHEDIR: join(folder, 'cache'),
    NODE_EXTRA_CA_CERTS: join(folder, 'apiserver.crt'),
    // The machine's proxy is out of reach.
    ...{ NO_PROXY: '*', no_proxy: '*' },
  };
  const [program, ...args] = [...TIED, 'nsenter', `--net=${join(folder, '..', 'net')}`, ...command];
  const [status] = await once(spawn(program, args, { env, stdio: 'inherit' }), 'exit');
  return status ?? 1;
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error) => {
    const skips = error instanceof Refusal && !process.env.FAIL_ON_SKIP;
    console.warn(
      skips ? `Skipping what needs a real node (${error.message.trim()}).` : `No real node: ${error.message}`,
    );
    process.exitCode = skips ? 0 : 1;
  },
);
