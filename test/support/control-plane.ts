import { ChildProcess, spawn, spawnSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './free-port';

export interface ControlPlaneOptions {
  /** Also run kube-controller-manager: garbage collection, namespace deletion, workloads, role aggregation. */
  controllerManager?: boolean;
}

/** Polls until `probe` gives a truthy value without throwing. */
export async function eventually<T>(what: string, probe: () => T | Promise<T>, seconds = 90) {
  const deadline = Date.now() + seconds * 1000;
  let lastError: unknown = '';
  while (Date.now() < deadline) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      lastError = error;
    }
    await sleep(250);
  }
  throw new Error(`timed out waiting for ${what}. ${lastError}`);
}

/** etcd and kube-apiserver on loopback ports, with RBAC on. There is no kubelet, so pods never start. */
export class ControlPlane {
  public directory = '';
  public server = '';
  /** The path of an administrator's kubeconfig. */
  public kubeconfig = '';
  public readonly processes: ChildProcess[] = [];

  public get caFile() {
    return join(this.directory, 'apiserver.crt');
  }

  /** The environment in which `kubectl` is ours and talks to this cluster. */
  public get env() {
    const PATH = `${process.env.KUBEBUILDER_ASSETS}:${process.env.PATH}`;
    // Go's programs here are short-lived, and spend a good part of their time collecting garbage.
    return {
      ...process.env,
      PATH,
      GOGC: '400',
      KUBECONFIG: this.kubeconfig,
      KUBECACHEDIR: join(this.directory, 'cache'),
    };
  }

  public async start(options: ControlPlaneOptions = {}) {
    this.directory = mkdtempSync(join(tmpdir(), 'control-plane-'));
    const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const port = await freePort();
    const token = randomUUID();
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const signingKey = this.write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    this.server = `https://127.0.0.1:${port}`;
    this.kubeconfig = this.kubeconfigFor(token);

    this.launch('etcd', [
      `--data-dir=${join(this.directory, 'etcd')}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      '--unsafe-no-fsync',
    ]);
    // The API server gives up on etcd after twenty seconds, and a busy machine can need longer.
    await this.waitFor('etcd', async () => (await fetch(`${etcd}/health`)).ok);
    this.launch('kube-apiserver', [
      `--etcd-servers=${etcd}`,
      `--cert-dir=${this.directory}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--token-auth-file=${this.write('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
      '--authorization-mode=RBAC',
      '--allow-privileged=true',
      // Service addresses stay on loopback too, since the API server dials them for webhooks.
      '--service-cluster-ip-range=127.96.0.0/16',
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
    ]);
    await this.waitFor('kube-apiserver', () => this.tryKubectl(['get', '--raw=/readyz']).status === 0);

    if (options.controllerManager) {
      this.launch('kube-controller-manager', [
        `--kubeconfig=${this.kubeconfig}`,
        '--secure-port=0',
        '--leader-elect=false',
        `--root-ca-file=${this.caFile}`,
        `--service-account-private-key-file=${signingKey}`,
      ]);
      await this.waitFor('kube-controller-manager', () => this.kubectl(['get', 'serviceaccount', 'default']));
    }
  }

  public async stop() {
    const running = this.processes.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    rmSync(this.directory, { recursive: true, force: true });
  }

  /** Runs kubectl as the administrator. `input` is text, or objects to send as a List. */
  public tryKubectl(args: string[], input?: string | object[]) {
    const text = Array.isArray(input) ? JSON.stringify({ apiVersion: 'v1', kind: 'List', items: input }) : input;
    return spawnSync('kubectl', args, { input: text, env: this.env, encoding: 'utf8', maxBuffer: Infinity });
  }

  /** Like `tryKubectl`, but gives standard output, and throws on failure. */
  public kubectl(args: string[], input?: string | object[]) {
    const { status, stdout, stderr } = this.tryKubectl(args, input);
    if (status !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  /** Client-side apply with strict validation. */
  public apply(input: string | object[], ...flags: string[]) {
    return this.kubectl(['apply', '--validate=strict', '-f', '-', ...flags], input);
  }

  public get(...args: string[]) {
    return JSON.parse(this.kubectl(['get', ...args, '-o', 'json']));
  }

  public waitForCrds() {
    return eventually('the CRDs', () => this.kubectl(['wait', '--for=condition=Established', 'crd', '--all']));
  }

  /** Writes a kubeconfig for a bearer token, such as one from `kubectl create token`, and gives its path. */
  public kubeconfigFor(token: string) {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: this.server, 'certificate-authority': this.caFile } }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    return this.write(`kubeconfig-${randomUUID()}`, JSON.stringify(config));
  }

  private write(name: string, content: string | Buffer) {
    const file = join(this.directory, name);
    writeFileSync(file, content);
    return file;
  }

  private async waitFor(binary: string, isReady: () => unknown) {
    try {
      await eventually(binary, isReady, 150);
    } catch (error) {
      throw new Error(`${error}\n${readFileSync(join(this.directory, `${binary}.log`), 'utf8').slice(-2000)}`);
    }
  }

  private launch(binary: string, args: string[]) {
    const log = openSync(join(this.directory, `${binary}.log`), 'w');
    this.processes.push(spawn(binary, args, { env: this.env, stdio: ['ignore', log, log] }));
    closeSync(log);
  }
}

/** Call inside `describeWith(['cluster'], …)`: the block gets a fresh control plane. */
export function useControlPlane(options: ControlPlaneOptions = {}) {
  const cluster = new ControlPlane();
  beforeAll(() => cluster.start(options));
  afterAll(() => cluster.stop());
  return cluster;
}
