import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { neutralKuberc } from './kuberc';
import { explainFailure } from './refusals';
import { KubeObject } from '../../fleet/objects';
import { toJson } from '../../manifests/write';
import { shellLine } from '../../rules/shell';

export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The limit of each wait, in seconds. */
  readonly timeout: number;
}

export interface RunOptions {
  /** Written to standard input. */
  readonly objects?: readonly KubeObject[];
  /** In seconds of silence or, for a stream that may never fall silent, in all. */
  readonly timeout?: number;
  readonly isStream?: boolean;
}

const PROCESSES_AT_ONCE = 8;
const LEAST_PATIENCE_SECONDS = 5;
/** On a busy machine, kubectl can need this long to load the cluster's schemas. */
const SECONDS_FOR_WORK = 30;

/** The user's own kubectl, so that their kubeconfig, credential plugins and proxies all apply. */
export class Kubectl {
  /** The flags that choose the cluster. */
  public readonly flags: readonly string[];
  public readonly timeout: number;
  /** How long a request may go unanswered. A short limit on waits must not cut off a healthy request. */
  public readonly patience: number;
  /** A short-lived kubectl would spend a good part of its time on collecting garbage. */
  private readonly env = { GOGC: '400', ...process.env, KUBERC: neutralKuberc() };
  private readonly waiting: (() => void)[] = [];
  private running = 0;

  constructor(public readonly options: ClusterOptions) {
    const { kubeconfig, context, timeout } = options;
    this.flags = [...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []), ...(context ? [`--context=${context}`] : [])];
    this.timeout = timeout;
    this.patience = Math.max(timeout, LEAST_PATIENCE_SECONDS);
  }

  /** Gives standard output, or throws a `Refusal` if the API server answered and a plain error if it did not. */
  public async run(args: readonly string[], options: RunOptions = {}): Promise<string> {
    if (++this.running > PROCESSES_AT_ONCE) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await this.start(args, options);
    } finally {
      this.running--;
      this.waiting.shift()?.();
    }
  }

  /** A kubectl command to paste into a shell, aimed at the same cluster. */
  public readonly command = (...args: readonly string[]): string => shellLine('kubectl', ...this.flags, ...args);

  /** The same for `actions-runners roll`. */
  public rollCommand({ kind, metadata: { name, namespace } }: KubeObject, isAmbiguous: boolean): string {
    return shellLine(
      'actions-runners',
      'roll',
      isAmbiguous ? `${kind}/${name}` : name,
      '--namespace',
      namespace!,
      ...this.flags,
    );
  }

  private async start(
    args: readonly string[],
    { objects, timeout = Math.max(this.patience, SECONDS_FOR_WORK), isStream }: RunOptions,
  ): Promise<string> {
    // The limit is ours because --request-timeout makes kubectl ignore the service account of a pod that it runs in.
    const child = spawn('kubectl', [...this.flags, ...args], {
      env: this.env,
    });
    const ended = new Promise<number | null>((resolve, reject) => {
      const silence = setTimeout(() => {
        reject(new Error(`the cluster did not answer "kubectl ${args[0]}" within ${timeout}s`));
        child.kill('SIGKILL');
        // A credential plugin may outlive kubectl and hold the pipes open.
        child.stdout.destroy();
        child.stderr.destroy();
      }, timeout * 1000);
      if (!isStream) child.stdout.on('data', () => silence.refresh());
      child.on('close', (status) => {
        clearTimeout(silence);
        resolve(status);
      });
      child.on('error', ({ code }: NodeJS.ErrnoException) => {
        const reason = code === 'ENOENT' ? 'is not on the PATH; install it' : `cannot be started (${code})`;
        reject(new Error(`kubectl ${reason}`));
      });
    });
    // If kubectl stops reading, its exit status tells why. A List would turn the server's field validation off.
    child.stdin.on('error', () => undefined).end(objects?.map((object) => toJson(object)).join('\n'));

    const [status, stdout, stderr] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
    if (status !== 0) throw explainFailure(stderr, objects ?? []);
    return stdout;
  }
}
