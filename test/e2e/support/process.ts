import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { freePort } from '../../support/free-port';

export interface Launch {
  binary: string;
  defaultFlags: string[];
  container: any;
  env: Record<string, string>;
  files: Record<string, string>;
}

const LISTENS =
  /^(--(?:metrics-addr|webhook-addr|health-probe-addr|health-probe-bind-address)=)(?:[\d.]*:)(\d+)$|^(--port=)(\d+)$/;

/**
 * A container's real binary, with its own command, variables and files, under a root folder of its own. Pods share
 * the host's network here, so the one change is that each port that it listens on is swapped for a free one.
 */
export class ContainerProcess {
  public log = '';
  public exitCode?: number;
  /** The real port behind each of the container's. */
  public readonly ports = new Map<number, number>();
  private kill = async (_signal: NodeJS.Signals) => {};

  public async start({ binary, defaultFlags, container, env, files }: Launch) {
    const root = mkdtempSync(join(tmpdir(), 'container-'));
    const [command, ...given]: string[] = [...container.command, ...(container.args ?? [])];
    for (const [path, content] of Object.entries({ ...files, '/tmp/.keep': '' })) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    copyFileSync(binary, join(root, command));
    const args = [];
    for (const arg of [...defaultFlags, ...given]) args.push(await this.relocate(arg));

    const child = spawn('unshare', ['--map-root-user', `--root=${root}`, command, ...args], {
      env: { PATH: process.env.PATH, ...env },
    });
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (this.log += chunk));
    const closed = once(child, 'close').then(([code]) => {
      this.exitCode = code ?? 137;
      rmSync(root, { recursive: true, force: true });
    });
    this.kill = (signal) => (child.kill(signal), closed);
  }

  public stop(signal: NodeJS.Signals) {
    return this.kill(signal);
  }

  /** Runs the container's own probe. */
  public async isReady({ readinessProbe, startupProbe, ports = [] }: any) {
    const { httpGet, tcpSocket } = readinessProbe ?? startupProbe ?? {};
    if (this.exitCode !== undefined) return false;
    if (!httpGet && !tcpSocket) return true;
    const port = this.realPort(ports, (httpGet ?? tcpSocket).port);
    if (!port) return false;
    if (httpGet) {
      return fetch(`http://127.0.0.1:${port}${httpGet.path}`).then(
        ({ ok }) => ok,
        () => false,
      );
    }
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => Boolean(socket.destroy()),
      () => false,
    );
  }

  public realPort(declared: { name?: string; containerPort: number }[], port: string | number) {
    return this.ports.get(declared.find(({ name }) => name === port)?.containerPort ?? Number(port));
  }

  private async relocate(arg: string) {
    const [found, addressFlag, addressPort, portFlag, port] = LISTENS.exec(arg) ?? [];
    if (!found) return arg;
    const free = await freePort();
    this.ports.set(Number(addressPort ?? port), free);
    return addressFlag ? `${addressFlag}127.0.0.1:${free}` : `${portFlag}${free}`;
  }
}
