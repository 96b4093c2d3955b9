import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { API_SERVER_ADDRESS, DOCKER_HUB, namesUnder } from './addresses';
import { BUILD, CACHE, FIRST_ID } from './root';
import { selfSigned } from '../../cluster/support/certificates';
import { eventually } from '../../support/control-plane';
import { Programs, writeImages } from '../images/catalogue';

/** The exit status of the scripts when the kernel refuses them a step. */
const REFUSED = 77;

/** This machine cannot run a node, or lacks a program for it. */
export class Refusal extends Error {}

export function checkMachine() {
  if (process.platform !== 'linux') throw new Refusal('it needs Linux');
  if (process.getuid!() !== 0) throw new Refusal('it needs root, to map a range of users');
  const namespaces = ['--map-root-user', '--mount-proc', '--pid', '--fork', '--net', '--cgroup', '--uts', '--ipc'];
  const { status, error, stderr } = spawnSync('unshare', [...namespaces, 'true'], { encoding: 'utf8' });
  if (status !== 0) throw new Refusal(`this machine refuses namespaces: ${error ?? stderr}`);
}

/** Starts a node, which lasts until `stop` or the end of this process. Its `folder` is its /node. */
export function startNode(programs: Programs) {
  const state = mkdtempSync(join(CACHE, 'running-'));
  const folder = join(state, 'node');
  writeConfiguration(folder);
  const args = [
    '--mount',
    'bash',
    join(__dirname, 'enter.sh'),
    state,
    join(BUILD, 'root'),
    programs.kubernetes,
    `${FIRST_ID}`,
  ];
  // Out of reach of Ctrl-C, so that it lives to clean up.
  const child = spawn('unshare', args, { detached: true, stdio: ['pipe', 'ignore', 'pipe'] });
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);

  async function waitFor(file: string) {
    const isThere = () => existsSync(join(folder, file));
    await eventually('the node', () => isThere() || child.exitCode !== null, 600).catch((error) => {
      throw new Error(`${error.message}\n${endsOfLogs(folder)}`);
    });
    if (isThere()) return;
    const [[status], stderr] = await ended;
    throw status === REFUSED ? new Refusal(`this machine refuses a step: ${stderr}`) : new Error(stderr);
  }

  return {
    folder,
    stop: () => (child.stdin.destroy(), ended),
    ready: async () => {
      await waitFor('services.log');
      writeImages(folder, programs);
      await waitFor('ready');
    },
  };
}

function writeConfiguration(folder: string) {
  cpSync(__dirname, folder, { recursive: true });
  buildSync({ entryPoints: [join(__dirname, 'serve-images.ts')], bundle: true, platform: 'node', outdir: folder });
  const token = randomUUID();
  const cluster = { server: `https://${API_SERVER_ADDRESS}`, 'certificate-authority': 'apiserver.crt' };
  const [ofPublic, ofImage] = [
    selfSigned(`${namesUnder('public.test')},DNS:${DOCKER_HUB}`, 'public'),
    selfSigned('DNS:*.image.test', 'image'),
  ];
  const files = {
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    kubeconfig: JSON.stringify({
      clusters: [{ name: 'node', cluster }],
      users: [{ name: 'admin', user: { token } }],
      contexts: [{ name: 'node', context: { cluster: 'node', user: 'admin' } }],
      'current-context': 'node',
    }),
    'public.crt': ofPublic.cert,
    'public.key': ofPublic.key,
    'image.crt': ofImage.cert,
    'image.key': ofImage.key,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}

function endsOfLogs(folder: string) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.log'))
    .map((name) => `--- ${name}\n${readFileSync(join(folder, name), 'utf8').slice(-1500)}`)
    .join('\n');
}
